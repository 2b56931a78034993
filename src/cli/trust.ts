import { GEMINI_PORT } from '../formats/gemini-url.js';
import { dayOf } from '../formats/time.js';
import { listPins, updatePin } from '../reader/pin-requests.js';
import { typedUrl } from './arguments.js';
import type { Command } from './command.js';
import { table } from './terminal/table.js';

export function addTrustCommands(program: Command): void {
  const trust = program
    .command('trust')
    .description('list and change the certificates pinned for capsules')
    .examples('trust list', 'trust remove example.org');

  trust
    .command('list', { isDefault: true })
    .description('list the pins')
    .argument('[host]')
    .option('--json', "print the MCP tool's result, with every pin")
    .examples('trust list example.org')
    .reports<object, [string?]>(async ({ core, report }, site) => {
      report(await listPins(core, site && typedUrl(site).host), ({ entries }) => {
        const rows = entries.map(({ host, port, fingerprint, first_seen, expires, expired }) => [
          host,
          port,
          fingerprint,
          dayOf(first_seen),
          `${expires ? dayOf(expires) : 'unknown'}${expired ? ' (expired)' : ''}`,
        ]);
        return table(['Host', 'Port', 'Fingerprint', 'First seen', 'Expires'], rows) || 'No pins.';
      });
    });

  trust
    .command('pin')
    .description('trust a certificate from now on, in place of the old one')
    .argument('<host[:port]>')
    .argument('<fingerprint>', 'SHA-256 of the certificate')
    .option('--json', "print the MCP tool's result")
    .examples('trust pin example.org 3a7b…e901')
    .reports<object, [string, string]>(async ({ core, report }, site, fingerprint) => {
      const { host, port } = typedSite(site);
      report(await updatePin(core, { action: 'pin', host, port, fingerprint }), ({ message }) => message);
    });

  trust
    .command('remove')
    .description('forget a pin, so that the next certificate is trusted')
    .argument('<host[:port]>')
    .argument('[fingerprint]', 'remove the pin only if it is this one')
    .option('--json', "print the MCP tool's result")
    .examples('trust remove example.org')
    .reports<object, [string, string?]>(async ({ core, report }, site, given) => {
      const { host, port } = typedSite(site);
      const current = (await core.pins.list(host)).find((pin) => pin.port === (port ?? GEMINI_PORT))?.fingerprint;
      const fingerprint = given ?? current ?? NO_FINGERPRINT;
      report(await updatePin(core, { action: 'remove', host, port, fingerprint }), ({ message }) => message);
    });
}

/** The port is left out unless it was typed. */
function typedSite(site: string): { host: string; port?: number } {
  const { host, port } = typedUrl(site);
  return port === GEMINI_PORT && !site.includes(`:${GEMINI_PORT}`) ? { host } : { host, port };
}

/** Matches no pin, for a host that has none. */
const NO_FINGERPRINT = '0'.repeat(64);
