import { withDefaultScheme } from '../formats/url.js';
import type { FeedRequest } from '../reader/feed.js';
import { Reader } from '../reader/reader.js';
import { wholeNumber } from './arguments.js';
import type { Command, Invocation } from './command.js';
import { paint, printJson, printPaged, remark } from './terminal/output.js';
import { renderEntry } from './terminal/page.js';
import { remarkOnGap, reportStatus } from './terminal/status.js';

interface FeedFlags extends FeedRequest {
  readonly pager: boolean;
}

export function addFeedCommand(program: Command): void {
  program
    .command('feed')
    .summary('list the entries of a feed')
    .description(
      'List the entries of a gemlog, a phlog menu, or an Atom, RSS or twtxt feed, newest first. A front page will do.',
    )
    .argument('<url>')
    .option('--since <when>', 'leave out entries before a date, or older than a span such as 7d, 2w, 3m or 1y')
    .option('--until <when>', 'leave out entries after a date, or newer than a span')
    .option('--limit <number>', 'list no more than this (default: 50)', wholeNumber(1))
    .option('--offset <number>', 'skip this many', wholeNumber(0))
    .option('--no-pager', 'print a long list without $PAGER')
    .option('--json', "print the MCP tool's result")
    .examples(
      'feed geminiprotocol.net/news/ --since 2024-01-01',
      'feed geminiprotocol.net/news/ --since 2023 --until 2023',
    )
    .reports(runFeed);
}

async function runFeed({ core, options, signal }: Invocation<FeedFlags>, url: string): Promise<void> {
  const result = await new Reader(core).feed(withDefaultScheme(url), options, { signal });
  if (result.kind !== 'feed') return reportStatus(result, options.json);
  if (options.json) return printJson(result);

  const { title, entries, format, not_a_feed } = result;
  const list = entries.map((entry) =>
    renderEntry(entry.updated, entry.title ?? '(no title)', format === 'twtxt' ? null : entry.url),
  );
  const whyEmpty = not_a_feed ? 'This page is not a feed: it lists no dated posts.' : 'No entries.';
  printPaged([...(title ? [paint('bold', title), ''] : []), list.join('\n') || whyEmpty].join('\n'), options.pager);
  if (result.logs) remark(`From ${new Intl.ListFormat('en').format(result.logs)}`);
  if (result.warning) remark(result.warning);
  for (const link of result.feed_links ?? []) remark(`The feed may be at ${link}`);
  if (result.next_offset !== null)
    remark(`There are ${result.total_entries} in all: add --offset ${result.next_offset}`);
  remarkOnGap(result.incomplete);
}
