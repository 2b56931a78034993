import { covers } from '../../formats/scope.js';
import { isSamePage, siteOf, siteUrlAt } from '../../formats/site.js';
import { formatTime } from '../../formats/time.js';
import { parseUrl, type SiteUrl } from '../../formats/url.js';
import type { Library } from '../library.js';
import type { SiteProblem } from '../problem.js';
import { meansUnreachable, problemOf, siteError } from '../problem.js';
import { withdrawIndex } from '../removal.js';
import type { Refreshed } from '../self-index/refresh.js';
import { refreshIndex } from '../self-index/refresh.js';
import { Changes } from './changes.js';
import { isAbsent, type PageCheck, PageChecker, pagesToCheck } from './check-pages.js';
import { countKept, holdingsOf, isInScope, type KeptPages, type NewlyHidden } from './holdings.js';
import { readRules } from './read-rules.js';
import { expireUnreachable } from './retention.js';

export interface SiteRecheck {
  readonly origin: string;
  /** The parts of the site to look at. */
  readonly scopes: readonly SiteUrl[];
  /** The URLs that somebody gave. None in a recheck of the whole library. */
  readonly given: readonly SiteUrl[];
  readonly dryRun: boolean;
  readonly sampleSize: number;
  readonly signal: AbortSignal;
}

type SiteFindings = Partial<SiteReport> & Pick<SiteReport, 'state'>;

/** How many of the pages beneath a given URL are asked for, once that URL has turned out to be gone. */
const MAX_PAGES_BENEATH = 100;

export async function recheckSite(library: Library, request: SiteRecheck): Promise<SiteReport> {
  const { origin, scopes, given } = request;
  const changes = new Changes(library, origin, request.dryRun);
  const isKnown = library.holdsAnyOf(origin) || library.rules.foldersOf(origin).length > 0;
  const { state, ...findings } = isKnown ? await look(library, request, changes) : ({ state: 'not_held' } as const);
  const { removed, hidden, seen } = changes.total(() =>
    given.length > 0 ? countKept(holdingsOf(library, origin), scopes) : null,
  );
  const blank = { error: null, unreachable_since: null, self_indexes: [], pages_checked: 0, actions_skipped: 0 };
  return {
    site: origin,
    state,
    ...blank,
    given_pages: [],
    absent_pages: [],
    ...findings,
    removed_from_search: removed.fromSearch,
    removed_from_archive: removed.fromArchive,
    ...hidden,
    kept: seen,
  };
}

async function look(library: Library, request: SiteRecheck, changes: Changes): Promise<SiteFindings> {
  const { origin, signal } = request;
  const { core, rules, unreachable } = library;
  const folders = rules
    .foldersOf(origin)
    .filter((folder) => touches(request, folder))
    .flatMap((folder) => rules.of(origin, folder).map(({ url }) => parseUrl(url)));
  try {
    const urls = [...heldUrls(library, request).all, ...folders];
    await readRules(core, origin, urls, { signal, onRobotsRead: changes.onRobotsRead });
  } catch (caught) {
    const error = siteError(caught);
    if (meansUnreachable(error)) {
      changes.make(() => expireUnreachable(library, origin));
      const since = formatTime(unreachable.since(origin) ?? core.clock.now());
      return { state: 'unreachable', error: problemOf(error), unreachable_since: since };
    }
    if (error.code !== 'BLOCKED' && !changes.isDryRun) library.write(() => unreachable.markReached(origin));
    return { state: 'unknown', error: problemOf(error) };
  }
  const self_indexes = await refreshIndexes(library, request, changes);
  return { state: 'reachable', self_indexes, ...(await checkPages(library, request, changes)) };
}

async function checkPages(
  library: Library,
  request: SiteRecheck,
  changes: Changes,
): Promise<Pick<SiteReport, 'pages_checked' | 'actions_skipped' | 'given_pages' | 'absent_pages'>> {
  const { all, fetched } = heldUrls(library, request);
  const checker = new PageChecker(library, changes, request.signal, request.given);
  const given_pages: PageCheck[] = [];
  for (const given of request.given) {
    const beneath = fetched.filter((url) => covers(given, url));
    // The URL of a whole site does not single out a page of its self-index.
    const isWholeSite = covers(given, siteOf(given));
    const isGiven = (url: SiteUrl): boolean => isSamePage(given, url) || (covers(given, url) && covers(url, given));
    const names = (isWholeSite ? beneath : all).filter(isGiven);
    const page = names.find(({ href }) => href === given.href) ?? names[0] ?? (beneath[0] && given);
    if (!page) continue;
    const check = await checker.check(page);
    given_pages.push(check);
    if (!isAbsent(check)) continue;
    for (const url of [...names, ...beneath.slice(0, MAX_PAGES_BENEATH)]) await checker.check(url);
  }
  for (const url of pagesToCheck(library, fetched, request.sampleSize)) await checker.check(url);
  const checks = [...checker.checks.values()];
  const actions_skipped = checks.filter(({ state }) => state === 'action').length;
  return { pages_checked: checker.answered, actions_skipped, given_pages, absent_pages: checks.filter(isAbsent) };
}

async function refreshIndexes(library: Library, request: SiteRecheck, changes: Changes): Promise<Refreshed[]> {
  const results: Refreshed[] = [];
  // Inner folders first: when one withdraws, the index above it may speak for its pages again.
  for (const index of library.selfIndexes.on(request.origin).reverse()) {
    if (!touches(request, index.folder)) continue;
    const result = await refreshIndex(library, parseUrl(index.url), {
      ...request,
      onRemoved: (removed) => changes.count(removed),
      onRobotsRead: changes.onRobotsRead,
    });
    if (changes.isDryRun && result.state === 'withdrawn') changes.make(() => withdrawIndex(library, index));
    results.push(result);
  }
  return results;
}

/** `fetched` leaves out pages known only from a self-index, whose owner was promised that one download is all. */
function heldUrls(
  { captures, search }: Library,
  { origin, scopes }: SiteRecheck,
): { all: SiteUrl[]; fetched: SiteUrl[] } {
  const [fetched, listed] = [new Set(captures.urls(`${origin}/`)), new Set<string>()];
  for (const { url, selfIndex } of search.pagesOf(origin)) (selfIndex ? listed : fetched).add(url);
  const inScope = (hrefs: Set<string>): SiteUrl[] =>
    [...hrefs]
      .sort()
      .map(parseUrl)
      .filter((url) => isInScope(url, scopes));
  const own = inScope(fetched);
  return { all: [...own, ...inScope(listed)], fetched: own };
}

/** Whether a folder holds one of the scopes, or lies in one. */
function touches({ scopes }: SiteRecheck, folder: string): boolean {
  return scopes.some((scope) => covers(scope, siteUrlAt(scope, folder)) || covers(siteUrlAt(scope, folder), scope));
}

export interface SiteReport extends NewlyHidden {
  readonly site: string;
  /**
   * `unreachable`: nothing answered. `unknown`: something did, but robots.txt could not be read. `not_held`: the library
   * has nothing of the site, which was not asked.
   */
  readonly state: 'reachable' | 'unreachable' | 'unknown' | 'not_held';
  readonly error: SiteProblem | null;
  readonly unreachable_since: string | null;
  readonly self_indexes: readonly Refreshed[];
  /** How many held pages were asked for, to see whether they are still there. */
  readonly pages_checked: number;
  /** How many were not, because asking for them may change something on the site. */
  readonly actions_skipped: number;
  /** What each URL that was given now answers. One with no page at or beneath it in the library is not asked for. */
  readonly given_pages: readonly PageCheck[];
  /** The pages asked for that were missing or gone. */
  readonly absent_pages: readonly PageCheck[];
  readonly removed_from_search: number;
  readonly removed_from_archive: number;
  /** What is left under the URLs that were given. Null if none was. */
  readonly kept: KeptPages | null;
}

export interface RecheckReport extends NewlyHidden {
  /** If true, the counts say what would be removed. */
  readonly dry_run: boolean;
  readonly sites: readonly SiteReport[];
  readonly removed_from_search: number;
  readonly removed_from_archive: number;
}
