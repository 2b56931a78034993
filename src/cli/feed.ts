import type { Command } from 'commander';
import { dayOf } from '../formats/time.js';
import { withDefaultScheme } from '../formats/url.js';
import { Reader } from '../reader/reader.js';
import type { Invocation } from './action.js';
import { action } from './action.js';
import { examples, wholeNumber } from './arguments.js';
import { paint, remark } from './terminal/output.js';
import { remarkOnGap, reportStatus } from './terminal/status.js';

interface FeedFlags {
  readonly since?: string;
  readonly limit?: number;
  readonly offset?: number;
}

export function addFeedCommand(program: Command): void {
  program
    .command('feed')
    .summary('list the entries of a feed')
    .description('List the entries of a gemlog, a phlog menu, or an Atom, RSS or twtxt feed, newest first.')
    .argument('<url>')
    .option('--since <date>', 'leave out entries before this date or time')
    .option('--limit <number>', 'list no more than this (default: 50)', wholeNumber(1))
    .option('--offset <number>', 'skip this many', wholeNumber(0))
    .option('--json', "print the MCP tool's result")
    .addHelpText('after', examples('feed geminiprotocol.net/news/ --since 2024-01-01'))
    .action(action(runFeed));
}

async function runFeed({ core, options, signal, report }: Invocation<FeedFlags>, url: string): Promise<void> {
  const result = await new Reader(core).feed(withDefaultScheme(url), options, { signal });
  if (result.kind !== 'feed') return reportStatus(result, options.json);

  report(result, ({ title, entries, format }) => {
    const lines = entries.flatMap((entry) => [
      `${paint('dim', entry.updated ? dayOf(entry.updated) : 'undated   ')}  ${entry.title ?? '(no title)'}`,
      ...(entry.url && format !== 'twtxt' ? [`${' '.repeat(12)}${paint('cyan', entry.url)}`] : []),
    ]);
    return [...(title ? [paint('bold', title), ''] : []), ...(lines.length > 0 ? lines : ['No entries.'])].join('\n');
  });
  if (options.json) return;
  for (const link of result.feed_links ?? []) remark(`The feed may be at ${link}`);
  if (result.next_offset !== null)
    remark(`There are ${result.total_entries} in all: add --offset ${result.next_offset}`);
  remarkOnGap(result.incomplete);
}
