import { counted, formatDuration } from '../formats/quantities.js';
import { formatTime } from '../formats/time.js';
import { typedUrl } from './arguments.js';
import type { Command } from './command.js';
import { table } from './terminal/table.js';

export function addHoldsCommands(program: Command): void {
  const holds = program
    .command('holds')
    .description('list and clear the pauses that servers asked for with status 44')
    .examples('holds', 'holds clear example.org');

  holds
    .command('list', { isDefault: true })
    .description('list the hosts that are held')
    .examples('holds list')
    .reports(async ({ core: { state }, report }) => {
      const [active, now] = [await state.pacing.activeHolds(), await state.sql.now()];
      const listed = active.map(({ host, endsAt, strikes }) => ({
        host,
        until: formatTime(endsAt),
        seconds_left: Math.ceil((endsAt - now) / 1000),
        strikes,
      }));
      const rows = listed.map(({ host, until, seconds_left, strikes }) => [
        host,
        until,
        formatDuration(seconds_left),
        strikes,
      ]);
      report({ holds: listed }, () => table(['Host', 'Until', 'Left', '44s in a row'], rows) || 'No host is held.');
    });

  const clear = holds
    .command('clear')
    .summary('end a hold early')
    .description('End a hold early. Some servers lengthen a ban for each request made during it.')
    .argument('[host]')
    .option('--all', 'clear every hold')
    .examples('holds clear example.org')
    .reports<{ all?: boolean }, [string?]>(async ({ core, options, report }, site) => {
      if ((site === undefined) === !options.all) clear.error('error: name one host, or give --all');
      const cleared = await core.state.pacing.clearHolds(site === undefined ? null : typedUrl(site).host);
      report({ cleared }, () => (cleared > 0 ? `Cleared ${counted(cleared, 'hold')}.` : 'There was no such hold.'));
    });
}
