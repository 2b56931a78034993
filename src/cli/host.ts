import { InvalidArgumentError } from 'commander';
import { cleanLine } from '../formats/clean-text.js';
import type { Command } from './command.js';
import {
  checkAnyPortIsOn,
  LOG_OFFENDERS,
  type ServerFlags,
  serveUntilStopped,
  withServerOptions,
} from './server-options.js';

interface HostFlags extends ServerFlags {
  readonly index?: boolean;
  readonly lang?: string;
}

export function addHostCommands(program: Command): void {
  const command = program
    .command('host')
    .description('serve a folder over Gemini and Gopher')
    .argument('<dir>', 'the folder to serve')
    .option('--index', 'opt in to search: serve a current /search-index.gmi.gz, and a search box at /search')
    .option('--lang <tags>', 'the language of the gemtext, such as en or de,fr', languageTags);
  withServerOptions(command)
    .option(...LOG_OFFENDERS)
    .examples('host ./capsule', 'host /srv/capsule --host :: --hostname example.org --index')
    .reports<HostFlags, [string]>(async (call, dir) => {
      const { core, options } = call;
      checkAnyPortIsOn(options.geminiPort, options.gopherPort);
      const { hostFolder } = await import('../host/host.js');
      const server = await hostFolder(core, dir, { ...options, hostnames: options.hostname });
      await serveUntilStopped(call, server, `Serving ${cleanLine(dir)}`);
    });
}

function languageTags(text: string): string {
  if (text.split(',').every((tag) => /^[a-z]{2,8}(-[a-z\d]{1,8})*$/i.test(tag))) return text;
  throw new InvalidArgumentError('Give language tags such as en, pt-BR or de,fr.');
}
