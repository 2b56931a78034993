import { counted } from '../formats/quantities.js';
import { shellWord } from '../formats/shell-word.js';
import { dayOf } from '../formats/time.js';
import type { PageCheck } from '../library/recheck/check-pages.js';
import type { KeptPages, NewlyHidden } from '../library/recheck/holdings.js';
import type { RecheckReport, SiteReport } from '../library/recheck/recheck-site.js';
import type { Refreshed } from '../library/self-index/refresh.js';
import { typedUrl } from './arguments.js';
import type { Command } from './command.js';
import { remarkIfNotErased, removalsOf } from './terminal/library-changes.js';
import { withProgress } from './terminal/progress.js';

export function addRecheckCommand(program: Command): void {
  program
    .command('recheck')
    .summary('read robots.txt and self-indexes again, and apply retention')
    .description('Read robots.txt and self-indexes again now, delete what they bar, and apply the retention periods.')
    .argument('[url...]', 'sites, folders or pages (default: all that the library holds)')
    .option('--dry-run', 'say what would change, and change nothing')
    .examples('recheck --dry-run', 'recheck gemini://example.org/')
    .reports<{ dryRun?: boolean }, [string[]]>(async ({ core, options, signal, report }, typed) => {
      const urls = typed.map(typedUrl);
      const { recheck } = await import('../library/recheck/recheck.js');
      const result = await withProgress((progress) =>
        recheck(core, {
          urls,
          signal,
          dryRun: options.dryRun,
          onProgress: ({ done, total }) =>
            progress.update(`${done} of ${counted(total, 'site')} rechecked`, done / total),
        }),
      );
      report(result, describe);
      remarkIfNotErased(result);
    });
}

function describe(result: RecheckReport): string {
  const { sites, dry_run: isDryRun } = result;
  if (sites.length === 0) return 'The library is empty, so there is nothing to recheck.';
  const checked = counted(sites.filter(({ state }) => state !== 'not_held').length, 'site');
  const hidden = hiddenOf(result);
  const summary = [
    `Rechecked ${checked}.`,
    `${isDryRun ? 'Would remove' : 'Removed'} ${removalsOf(result) ?? 'nothing'}.`,
    ...(hidden ? [`${isDryRun ? 'Would hide' : 'Hid'} ${hidden}.`] : []),
  ].join(' ');
  const lines = sites.flatMap((site) => newsOf(site, isDryRun).map((news) => `${site.site}: ${news}`));
  return [...lines, isDryRun ? `${summary} This was a dry run: nothing was changed.` : summary].join('\n');
}

/** A site where all is as it was has none. */
function newsOf(site: SiteReport, isDryRun: boolean): string[] {
  const { state, error, unreachable_since: since, kept, actions_skipped: actions } = site;
  const [removals, hidden] = [removalsOf(site), hiddenOf(site)];
  const unanswered = site.given_pages.filter((page) => page.state === 'unknown');
  return [
    ...(state === 'not_held' ? ['the library holds nothing of it.'] : []),
    ...(state === 'unreachable' ? [`unreachable since ${since && dayOf(since)}. [${error?.code}]`] : []),
    ...(state === 'unknown' ? [newsOfUnknown(site)] : []),
    ...site.invitations.map(
      ({ url, line, barring_line }) =>
        `line ${barring_line} of ${url} bars * from pages that are kept, because line ${line} invites Porchlight.`,
    ),
    ...site.self_indexes.flatMap((index) => newsOfIndex(index, isDryRun)),
    ...[...site.absent_pages, ...unanswered].map(newsOfPage),
    ...(actions > 0 ? [`did not ask for ${counted(actions, 'link')} that may change something.`] : []),
    ...(removals ? [`${isDryRun ? 'would remove' : 'removed'} ${removals}.`] : []),
    ...(hidden ? [`${isDryRun ? 'would hide' : 'hid'} ${hidden}.`] : []),
    ...(kept && state !== 'not_held' ? [`${isDryRun ? 'would keep' : 'kept'} ${keptInWords(kept)}.`] : []),
  ];
}

function newsOfUnknown({ site, error, unaccepted_certificate: fingerprint }: SiteReport): string {
  if (!fingerprint) return `left as it is. ${error?.message} [${error?.code}]`;
  const accept = `porchlight trust pin ${shellWord(site.replace('gemini://', ''))} ${fingerprint}`;
  return `its certificate is not the pinned one. Until you accept it, a no hides pages and nothing else changes. [${error?.code}]\n  If you accept it, which deletes those pages, run: ${accept}`;
}

function newsOfPage(page: PageCheck): string {
  if (page.state === 'unknown') return `left ${page.url} as it is. ${page.error.message} [${page.error.code}]`;
  return `${page.url} is ${page.state}.`;
}

function hiddenOf(hidden: NewlyHidden): string | null {
  const { hidden_until_accepted: all, hidden_from_web: web, hidden_from_assistants: assistants } = hidden;
  const parts = [
    all > 0 && `${counted(all, 'page')} from everyone`,
    web > 0 && `${counted(web, 'page')} from the web`,
    assistants > 0 && `${counted(assistants, 'page')} from AI assistants`,
  ];
  return parts.filter(Boolean).join(' and ') || null;
}

function keptInWords({ pages, in_search: search, in_archive: archive }: KeptPages): string {
  if (pages === 0) return 'nothing under the URLs given';
  return `${counted(search, 'page')} in search and copies of ${counted(archive, 'page')}`;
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
