import { isIP } from 'node:net';
import { InvalidArgumentError } from 'commander';
import { cleanLine } from '../formats/clean-text.js';
import { counted, formatDuration } from '../formats/quantities.js';
import type { Core } from '../gate/core.js';
import type { BanCommand, BanCommandResult } from '../serve/ban-control.js';
import type { Ban, Offence } from '../serve/surge-guard.js';
import type { Command } from './command.js';
import { table } from './terminal/table.js';

interface OffenceCount {
  readonly offence: Offence;
  readonly banned: number;
  readonly on_probation: number;
  readonly longest_seconds_left: number;
}

export function addBansCommands(program: Command): void {
  const bans = program
    .command('bans')
    .description('count and lift the bans of your host, guard and portal')
    .examples('bans', 'bans lift 192.0.2.7');

  bans
    .command('list', { isDefault: true })
    .description('count the bans by offence; no address is known')
    .examples('bans list')
    .reports(async ({ core, report }) => {
      const { bans: found, servers } = await run(core, { action: 'list' });
      const now = core.clock.now();
      const offences = [...new Set(found.map(({ offence }) => offence))].sort().map((each) => count(found, each, now));
      const banned = found.filter(({ endsAt }) => endsAt > now).length;
      report({ servers, banned, on_probation: found.length - banned, offences }, () => [
        describeCounts(offences),
        describeServers(core, servers),
      ]);
    });

  const lift = bans
    .command('lift')
    .description('end a ban and its probation, in running servers too')
    .argument('[address]', 'an IP address', ipAddress)
    .option('--all', 'lift every ban')
    .examples('bans lift 192.0.2.7', 'bans lift --all')
    .reports<{ all?: boolean }, [string?]>(async ({ core, options, report }, address) => {
      if ((address === undefined) === !options.all) lift.error('error: name one address, or give --all');
      const { bans: lifted, servers } = await run(core, { action: 'lift', address });
      report({ servers, lifted: lifted.length }, () =>
        lifted.length > 0
          ? `Lifted ${counted(lifted.length, 'ban')}.`
          : `There was no ban to lift.\n${describeServers(core, servers)}`,
      );
    });
}

async function run({ settings, clock }: Core, command: BanCommand): Promise<BanCommandResult> {
  const { runBanCommand } = await import('../serve/ban-control.js');
  return runBanCommand(settings.places.dataDir, command, clock.now());
}

function count(bans: readonly Ban[], offence: Offence, now: number): OffenceCount {
  const secondsLeft = bans
    .filter((ban) => ban.offence === offence)
    .map(({ endsAt }) => Math.ceil((endsAt - now) / 1000));
  const banned = secondsLeft.filter((seconds) => seconds > 0).length;
  const longest = secondsLeft.reduce((most, seconds) => Math.max(most, seconds), 0);
  return { offence, banned, on_probation: secondsLeft.length - banned, longest_seconds_left: longest };
}

function describeCounts(counts: readonly OffenceCount[]): string {
  const rows = counts.map(({ offence, banned, on_probation, longest_seconds_left }) => [
    offence,
    banned,
    on_probation,
    banned > 0 ? formatDuration(longest_seconds_left) : '',
  ]);
  return table(['Offence', 'Banned', 'On probation', 'Longest wait'], rows) || 'No address is banned.';
}

/** A service often has a data folder of its own, so the folder is named. */
function describeServers({ settings }: Core, servers: number): string {
  const where = `the data folder ${cleanLine(settings.places.dataDir)}`;
  if (servers > 0) return `${counted(servers, 'server is', 'servers are')} running on ${where}.`;
  return `No server is running on ${where}. If yours uses another, set PORCHLIGHT_DATA_DIR.`;
}

function ipAddress(text: string): string {
  if (isIP(text)) return text;
  throw new InvalidArgumentError('Give one address, such as 192.0.2.7 or 2001:db8::7.');
}
