import { dayOf } from '../../formats/time.js';
import { withDefaultScheme } from '../../formats/url.js';
import { Reader } from '../../reader/reader.js';
import type { Invocation } from '../action.js';
import type { FeedOptions } from '../commands/fetch.js';
import { paint, remark } from '../terminal/output.js';
import { remarkOnGap, reportStatus } from './outcome.js';

export async function runFeed({ core, options, signal, report }: Invocation<FeedOptions>, url: string): Promise<void> {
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
