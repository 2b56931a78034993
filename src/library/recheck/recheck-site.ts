import { covers } from '../../formats/scope.js';
import { siteUrlAt } from '../../formats/site.js';
import { formatTime } from '../../formats/time.js';
import { parseUrl, type SiteUrl } from '../../formats/url.js';
import { meansUnreachable, problemOf, type SiteProblem, siteError } from '../problem.js';
import { withdrawIndex } from '../removal.js';
import { type Refreshed, refreshIndex } from '../self-index/refresh.js';
import type { ChangeCounts } from './changes.js';
import { checkPages, type HeldUrls, type PageFindings, type PageRecheck } from './check-pages.js';
import { isInScope, type KeptPages } from './holdings.js';
import { readRules } from './read-rules.js';
import { expireUnreachable } from './retention.js';

export interface SiteRecheck extends PageRecheck {
  readonly origin: string;
  /** The parts of the site to look at. */
  readonly scopes: readonly SiteUrl[];
  readonly dryRun: boolean;
}

export interface SiteReport extends PageFindings, ChangeCounts {
  readonly site: string;
  /**
   * `unreachable`: nothing answered. `unknown`: something did, but robots.txt could not be read. `not_held`: the library
   * has nothing of the site, which was not asked.
   */
  readonly state: 'reachable' | 'unreachable' | 'unknown' | 'not_held';
  readonly error: SiteProblem | null;
  readonly unreachable_since: string | null;
  readonly self_indexes: readonly Refreshed[];
  /** What is left under the URLs that were given. Null if none was. */
  readonly kept: KeptPages | null;
}

export interface RecheckReport extends ChangeCounts {
  /** If true, the counts say what would be removed. */
  readonly dry_run: boolean;
  readonly sites: readonly SiteReport[];
}

type SiteFindings = Partial<SiteReport> & Pick<SiteReport, 'state'>;

const NO_PAGES: PageFindings = { pages_checked: 0, actions_skipped: 0, given_pages: [], absent_pages: [] };

export async function recheckSite(site: SiteRecheck): Promise<SiteReport> {
  const { library, changes, origin, scopes, given } = site;
  const isKnown = library.holdsAnyOf(origin) || library.rules.foldersOf(origin).length > 0;
  const { state, ...findings } = isKnown ? await look(site) : ({ state: 'not_held' } as const);
  const blank = { error: null, unreachable_since: null, self_indexes: [], ...NO_PAGES };
  return { site: origin, state, ...blank, ...findings, ...changes.total(given.length > 0 ? scopes : null) };
}

async function look(site: SiteRecheck): Promise<SiteFindings> {
  const { library, changes, origin, signal } = site;
  const { core, rules, unreachable } = library;
  const folders = rules
    .foldersOf(origin)
    .filter((folder) => touches(site, folder))
    .flatMap((folder) => rules.of(origin, folder).map(({ url }) => parseUrl(url)));
  try {
    const urls = [...heldUrls(site).all, ...folders];
    await readRules(core, origin, urls, { signal, onRobotsRead: changes.onRobotsRead });
  } catch (caught) {
    const error = siteError(caught);
    if (meansUnreachable(error)) {
      changes.make(() => expireUnreachable(library, origin));
      const since = formatTime(unreachable.since(origin) ?? core.clock.now());
      return { state: 'unreachable', error: problemOf(error), unreachable_since: since };
    }
    if (error.code !== 'BLOCKED' && !site.dryRun) library.write(() => unreachable.markReached(origin));
    return { state: 'unknown', error: problemOf(error) };
  }
  const self_indexes = await refreshIndexes(site);
  return { state: 'reachable', self_indexes, ...(await checkPages(site, heldUrls(site))) };
}

async function refreshIndexes(site: SiteRecheck): Promise<Refreshed[]> {
  const { library, changes, origin, dryRun, signal } = site;
  const options = { dryRun, signal, onRemoved: changes.count, onRobotsRead: changes.onRobotsRead };
  const results: Refreshed[] = [];
  // Inner folders first: when one withdraws, the index above it may speak for its pages again.
  for (const index of library.selfIndexes.on(origin).reverse()) {
    if (!touches(site, index.folder)) continue;
    const result = await refreshIndex(library, parseUrl(index.url), options);
    if (dryRun && result.state === 'withdrawn') changes.make(() => withdrawIndex(library, index));
    results.push(result);
  }
  return results;
}

function heldUrls({ library: { captures, search }, origin, scopes }: SiteRecheck): HeldUrls {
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
