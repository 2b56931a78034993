import { covers, siteUrlAt } from '../../formats/scope.js';
import { formatTime } from '../../formats/time.js';
import { parseUrl, type SiteUrl } from '../../formats/url.js';
import type { Library } from '../library.js';
import { meansUnreachable, problemOf, siteError } from '../problem.js';
import { asKept, rememberRobots } from '../remember-robots.js';
import { type Refreshed, refreshIndex } from '../self-index/refresh.js';
import { withdrawIndex } from '../self-index/withdraw.js';
import { Changes } from './changes.js';
import { checkPages, pagesToCheck } from './check-pages.js';
import { readRules } from './read-rules.js';
import type { SiteReport } from './report.js';
import { expireUnreachable } from './retention.js';

export interface SiteOrder {
  readonly origin: string;
  /** The parts of the site to look at. */
  readonly scopes: readonly SiteUrl[];
  readonly dryRun: boolean;
  readonly sampleSize: number;
  readonly signal: AbortSignal;
}

type Findings = Partial<SiteReport> & Pick<SiteReport, 'state'>;

export async function recheckSite(library: Library, order: SiteOrder): Promise<SiteReport> {
  const changes = new Changes(library, order.dryRun);
  const isKnown = isHeld(library, order.origin) || library.consent.filesOf(order.origin).length > 0;
  const { state, ...findings } = isKnown ? await look(library, order, changes) : ({ state: 'not_held' } as const);
  const { fromSearch, fromArchive } = changes.total();
  const blank = { error: null, unreachable_since: null, self_indexes: [], pages_checked: 0 };
  return {
    site: order.origin,
    state,
    ...blank,
    ...findings,
    removed_from_search: fromSearch,
    removed_from_archive: fromArchive,
  };
}

function isHeld({ captures, search, selfIndexes }: Library, origin: string): boolean {
  const prefix = `${origin}/`;
  return selfIndexes.on(origin).length > 0 || search.count(prefix) > 0 || captures.lastSeenUnder(prefix) !== null;
}

async function look(library: Library, order: SiteOrder, changes: Changes): Promise<Findings> {
  const { origin, signal } = order;
  const { core, consent, sites } = library;
  const folders = consent.filesOf(origin).flatMap(({ url, folder }) => (touches(order, folder) ? url : []));
  try {
    for await (const file of readRules(core, origin, [...heldUrls(library, order).all, ...folders], signal)) {
      changes.make(() => rememberRobots(library, [asKept(file)]));
    }
  } catch (caught) {
    const error = siteError(caught);
    if (meansUnreachable(error)) {
      changes.make(() => expireUnreachable(library, origin));
      const since = formatTime(sites.unreachableSince(origin) ?? core.clock.now());
      return { state: 'unreachable', error: problemOf(error), unreachable_since: since };
    }
    if (error.code !== 'BLOCKED' && !changes.isDryRun) sites.markReached(origin, core.clock.now());
    return { state: 'unknown', error: problemOf(error) };
  }
  const self_indexes = await refreshIndexes(library, order, changes);
  const pages = pagesToCheck(library, heldUrls(library, order).fetched, order.sampleSize);
  return { state: 'reachable', self_indexes, pages_checked: await checkPages(library, pages, changes, signal) };
}

async function refreshIndexes(library: Library, order: SiteOrder, changes: Changes): Promise<Refreshed[]> {
  const results: Refreshed[] = [];
  // Inner folders first: when one withdraws, the index above it may speak for its pages again.
  for (const index of library.selfIndexes.on(order.origin).reverse()) {
    if (!touches(order, index.folder)) continue;
    const result = await refreshIndex(library, parseUrl(index.url), {
      ...order,
      onRemoved: (removed) => changes.count(removed),
    });
    if (changes.isDryRun && result.state === 'withdrawn') changes.make(() => withdrawIndex(library, index));
    results.push(result);
  }
  return results;
}

/** `fetched` leaves out pages known only from a self-index, whose owner was promised that one download is all. */
function heldUrls(
  { captures, search }: Library,
  { origin, scopes }: SiteOrder,
): { all: SiteUrl[]; fetched: SiteUrl[] } {
  const [fetched, listed] = [new Set(captures.urls(`${origin}/`)), new Set<string>()];
  for (const { url, selfIndex } of search.pagesOf(origin)) (selfIndex ? listed : fetched).add(url);
  const inScope = (hrefs: Set<string>): SiteUrl[] =>
    [...hrefs]
      .sort()
      .map(parseUrl)
      .filter((url) => scopes.some((scope) => covers(scope, url)));
  const own = inScope(fetched);
  return { all: [...own, ...inScope(listed)], fetched: own };
}

/** Whether a folder holds one of the scopes, or lies in one. */
function touches({ scopes }: SiteOrder, folder: string): boolean {
  return scopes.some((scope) => covers(scope, siteUrlAt(scope, folder)) || covers(siteUrlAt(scope, folder), scope));
}
