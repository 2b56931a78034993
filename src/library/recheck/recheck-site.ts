import { QUEUE_SECONDS } from '../../crawl/ask.js';
import type { PorchlightError } from '../../errors/error.js';
import { covers } from '../../formats/scope.js';
import { siteUrlAt, userFolderOf } from '../../formats/site.js';
import { formatTime } from '../../formats/time.js';
import { parseUrl, type SiteUrl } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import type { RobotsFile, VisitOptions } from '../../gate/visit.js';
import { HIDDEN_FROM, hiddenUnder } from '../policy.js';
import { meansUnreachable, problemOf, type SiteProblem, siteError } from '../problem.js';
import { withdrawIndex } from '../removal.js';
import { type Refreshed, refreshIndex } from '../self-index/refresh.js';
import type { ChangeCounts } from './changes.js';
import { checkPages, type HeldUrls, type PageFindings, type PageRecheck } from './check-pages.js';
import { isInScope, type KeptPages } from './holdings.js';
import { type Invitation, invitationsDespiteNo } from './invitation.js';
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
  /** The fingerprint of a certificate with another key than the pinned one. Under it, only a no was taken in. */
  readonly unaccepted_certificate: string | null;
  /** The invitations to Porchlight that keep pages in, although the same file bars them to `*`. */
  readonly invitations: readonly Invitation[];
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

const KEEPING_ROLES = ['search', 'archive'] as const;
const NO_PAGES: PageFindings = { pages_checked: 0, actions_skipped: 0, given_pages: [], absent_pages: [] };

export async function recheckSite(site: SiteRecheck): Promise<SiteReport> {
  const { library, changes, origin, scopes, given } = site;
  const isKnown = library.holdsAnyOf(origin) || library.rules.foldersOf(origin).length > 0;
  const { state, ...findings } = isKnown ? await look(site) : ({ state: 'not_held' } as const);
  const blank = {
    error: null,
    unreachable_since: null,
    unaccepted_certificate: null,
    invitations: [],
    self_indexes: [],
  };
  // A site that has asked for a pause was not tried.
  if (findings.error?.code !== 'SLOW_DOWN') markTried(site);
  return {
    site: origin,
    state,
    ...blank,
    ...NO_PAGES,
    ...findings,
    ...changes.total(given.length > 0 ? scopes : null),
  };
}

async function look(site: SiteRecheck): Promise<SiteFindings> {
  const { library, changes, origin, signal } = site;
  const visiting = { signal, onRobotsRead: changes.onRobotsRead };
  const files = await readRules(library.core, origin, urlsWithRules(site), visiting).catch(siteError);
  if (!Array.isArray(files)) return lookPastFailure(site, files);
  const self_indexes = await refreshIndexes(site);
  const held = heldUrls(site);
  const findings = await checkPages(site, held);
  const invitations = invitationsDespiteNo(files, held.all);
  return { state: 'reachable', invitations, self_indexes, ...findings };
}

/** For a site whose robots.txt could not be read. */
async function lookPastFailure(site: SiteRecheck, error: PorchlightError): Promise<SiteFindings> {
  const { library, changes, origin, signal } = site;
  const { core, unreachable } = library;
  if (meansUnreachable(error)) {
    changes.make(() => expireUnreachable(library, origin));
    const since = formatTime(unreachable.since(origin) ?? core.clock.now());
    return { state: 'unreachable', error: problemOf(error), unreachable_since: since };
  }
  if (error.code !== 'BLOCKED' && !site.dryRun) library.write(() => unreachable.markReached(origin));
  const fingerprint = error.details.presented_fingerprint;
  if (error.code !== 'CERTIFICATE_CHANGED' || !fingerprint) return { state: 'unknown', error: problemOf(error) };

  const pastChange = core.excusing((change) => change.same_key || change.presented_fingerprint === fingerprint);
  const visiting = { signal, onRobotsRead: changes.onUnverifiedRobotsRead };
  const files = await readRules(pastChange, origin, urlsWithRules(site), visiting).catch(siteError);
  if (!Array.isArray(files)) return { state: 'unknown', error: problemOf(error) };
  const invitations = invitationsDespiteNo(files, heldUrls(site).all);
  return { state: 'unknown', error: problemOf(error), unaccepted_certificate: fingerprint, invitations };
}

/**
 * Reads a site's robots.txt afresh, and then that of each user's folder that one of the URLs is in. It throws if the
 * site's own cannot be read. A user's that cannot be read is passed over, and the kept one stands.
 */
async function readRules(
  { gate }: Core,
  origin: string,
  urls: readonly SiteUrl[],
  visiting: Pick<VisitOptions, 'signal' | 'onRobotsRead'>,
): Promise<RobotsFile[]> {
  const front = parseUrl(origin);
  const options = { ...visiting, queueSeconds: QUEUE_SECONDS };
  const first = gate.begin(front, { ...options, roles: ['search'] });
  const siteRules = await gate.robotsFor(front, first, { fresh: true });

  const files = new Set(siteRules);
  const asked = new Set<string>();
  for (const url of urls) {
    const folder = userFolderOf(url);
    const key = `${url.path.startsWith('/')} ${folder}`;
    if (!folder || asked.has(key)) continue;
    const role = KEEPING_ROLES.find((each) => !(hiddenUnder(siteRules, url) & HIDDEN_FROM[each]));
    if (!role) continue;
    asked.add(key);
    const visit = { ...gate.begin(url, { ...options, roles: [role] }), robots: new Map(first.robots) };
    const read = await gate.robotsFor(url, visit, { fresh: true }).catch(siteError);
    if (Array.isArray(read)) for (const file of read) files.add(file);
  }
  return [...files];
}

/** A URL in each folder whose robots.txt matters. */
function urlsWithRules(site: SiteRecheck): SiteUrl[] {
  const { rules } = site.library;
  const kept = rules
    .foldersOf(site.origin)
    .filter((folder) => touches(site, folder))
    .flatMap((folder) => rules.of(site.origin, folder).map(({ url }) => parseUrl(url)));
  return [...heldUrls(site).all, ...kept];
}

/** A restored site is shown again even if it did not answer, since the archive is most needed for sites that are gone. */
function markTried(site: SiteRecheck): void {
  const { library, origin, dryRun } = site;
  const folders = dryRun ? [] : library.restored.foldersOf(origin).filter((folder) => touches(site, folder));
  if (folders.length > 0) library.write(() => folders.map((folder) => library.restored.markTried(origin, folder)));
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
