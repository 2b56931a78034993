import { counted } from '../../formats/quantities.js';
import { dayOf } from '../../formats/time.js';
import type { SiteUrl } from '../../formats/url.js';
import { recheck } from '../../library/recheck/recheck.js';
import type { RecheckReport, SiteReport } from '../../library/recheck/recheck-site.js';
import type { Refreshed } from '../../library/self-index/refresh.js';
import type { Invocation } from '../action.js';
import { remarkIfNotErased, removalsOf } from '../terminal/library-changes.js';
import { withProgress } from '../terminal/progress.js';

export async function runRecheck(
  { core, options, signal, report }: Invocation<{ dryRun?: boolean }>,
  urls: SiteUrl[],
): Promise<void> {
  const result = await withProgress((progress) =>
    recheck(core, {
      urls,
      signal,
      dryRun: options.dryRun,
      onProgress: ({ done, total }) => progress.update(`${done} of ${counted(total, 'site')} rechecked`, done / total),
    }),
  );
  report(result, describe);
  remarkIfNotErased(result);
}

function describe(result: RecheckReport): string {
  const { sites, dry_run: isDryRun } = result;
  if (sites.length === 0) return 'The library is empty, so there is nothing to recheck.';
  const checked = counted(sites.filter(({ state }) => state !== 'not_held').length, 'site');
  const summary = `Rechecked ${checked}. ${isDryRun ? 'Would remove' : 'Removed'} ${removalsOf(result) ?? 'nothing'}.`;
  const lines = sites.flatMap((site) => newsOf(site, isDryRun).map((news) => `${site.site}: ${news}`));
  return [...lines, isDryRun ? `${summary} This was a dry run: nothing was changed.` : summary].join('\n');
}

/** A site where all is as it was has none. */
function newsOf(site: SiteReport, isDryRun: boolean): string[] {
  const { state, error, unreachable_since: since } = site;
  const removals = removalsOf(site);
  return [
    ...(state === 'not_held' ? ['the library holds nothing of it.'] : []),
    ...(state === 'unreachable' ? [`unreachable since ${since && dayOf(since)}. [${error?.code}]`] : []),
    ...(state === 'unknown' ? [`left as it is. ${error?.message} [${error?.code}]`] : []),
    ...site.self_indexes.flatMap((index) => newsOfIndex(index, isDryRun)),
    ...(removals ? [`${isDryRun ? 'would remove' : 'removed'} ${removals}.`] : []),
  ];
}

function newsOfIndex(index: Refreshed, isDryRun: boolean): string[] {
  const name = `the self-index ${index.url}`;
  switch (index.state) {
    case 'unchanged':
      return [];
    case 'updated':
      return [`read ${name} again: ${counted(index.pages, 'page')}.`];
    case 'outdated':
      return [`would read ${name} again.`];
    case 'withdrawn':
      return [`${name} is gone, and ${isDryRun ? 'would be' : 'was'} withdrawn.`];
    case 'failed':
      return [`kept ${name} as it was. ${index.error.message} [${index.error.code}]`];
  }
}
