import type { Command } from 'commander';
import { NAMED_LIFETIME_DAYS } from '../../trust/identities.js';
import { action } from '../action.js';
import { examples, wholeNumber } from '../arguments.js';
import { createIdentity, exportIdentity, importIdentity, listIdentities, removeIdentity, useIdentity } from './run.js';

export function addIdentityCommands(program: Command): void {
  const identity = program
    .command('identity')
    .description('make, import, export and use identities (client certificates)')
    .addHelpText('after', examples('identity create ash --url gemini://example.org/club/'));
  const command = (name: string, description: string, example: string): Command =>
    identity
      .command(name, { isDefault: name === 'list' })
      .description(description)
      .option('--json', 'print JSON')
      .addHelpText('after', examples(`identity ${example}`));
  const SCOPE = 'send it to this URL and those below it';

  command('list', 'list the identities, and where each is sent', 'list').action(action(listIdentities));

  command('create', 'make an identity; servers see its name', 'create ash --url gemini://example.org/club/')
    .argument('<name>')
    .option('--url <url>', SCOPE)
    .option('--days <number>', 'how long it is valid', wholeNumber(1, 36_500), NAMED_LIFETIME_DAYS)
    .action(action(createIdentity));

  command('import', 'take in an identity made elsewhere, such as in Lagrange', 'import ash ash.crt ash.key')
    .argument('<name>')
    .argument('<files...>', 'the certificate and its key in PEM form, in one file or two')
    .option('--url <url>', SCOPE)
    .action(action(importIdentity));

  command('export', 'write an identity and its private key as PEM', 'export ash ash.pem')
    .argument('<name>', 'or its fingerprint')
    .argument('<file>', 'a new file, or - for standard output')
    .action(action(exportIdentity));

  command('use', 'send an identity to a URL and those below it', 'use ash gemini://example.org/club/')
    .argument('<name>', 'or its fingerprint')
    .argument('<url>')
    .action(action(useIdentity));

  command('remove', 'destroy an identity, or stop sending it to one URL', 'remove ash --url gemini://example.org/club/')
    .argument('<name>', 'or its fingerprint')
    .option('--url <url>', 'only stop sending it there')
    .option('-y, --yes', 'destroy it without asking')
    .action(action(removeIdentity));
}
