import { counted, formatBytes } from '../../formats/quantities.js';
import type { SiteUrl } from '../../formats/url.js';
import type { DropReason } from '../../library/self-index/index-filter.js';
import type { SubmitReport } from '../../library/self-index/install.js';
import { submitIndex } from '../../library/self-index/submit.js';
import type { Invocation } from '../action.js';
import { remarkIfNotErased } from '../terminal/library-changes.js';
import { withProgress } from '../terminal/progress.js';

const DROPPED: Readonly<Record<DropReason, string>> = {
  outside: 'outside the folder that the index speaks for',
  barred: 'barred by robots.txt',
  forgotten: 'forgotten here',
  invalid: 'not valid',
  duplicate: 'listed before',
};

export async function runSubmit({ core, signal, report }: Invocation<object>, url: SiteUrl): Promise<void> {
  const result = await withProgress((progress) =>
    submitIndex(core, url, {
      signal,
      onProgress(now) {
        if (now.step === 'downloading') progress.update(`Downloading: ${formatBytes(now.bytes)}`);
        else progress.update(`Indexing: ${counted(now.pages, 'page')}`, now.fraction);
      },
    }),
  );
  report(result, describe);
  remarkIfNotErased(result);
}

function describe({ url, pages, hidden_from_web, removed, dropped, shortened }: SubmitReport): string {
  const reasons = Object.entries(dropped).filter(([, count]) => count > 0);
  return [
    `${counted(pages, 'page')} of ${url} can now be searched.`,
    ...(hidden_from_web > 0
      ? [`A portal shows ${hidden_from_web} of them only on Gemini and Gopher: robots.txt bars webproxy.`]
      : []),
    ...(removed > 0 ? [`Removed ${counted(removed, 'page')} that the index does not list.`] : []),
    ...reasons.map(([reason, count]) => `Dropped ${counted(count, 'URL')}: ${DROPPED[reason as DropReason]}.`),
    ...(shortened > 0 ? [`Took only the first words of ${counted(shortened, 'very long page')}.`] : []),
  ].join('\n');
}
