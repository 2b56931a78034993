import { ask, type CrawledReply } from '../../crawl/ask.js';
import { isActionLink } from '../../formats/action-link.js';
import { covers } from '../../formats/scope.js';
import { isSamePage, siteOf } from '../../formats/site.js';
import { DAY_MS } from '../../formats/time.js';
import type { SiteUrl } from '../../formats/url.js';
import type { Role } from '../../gate/consent.js';
import { failureOf } from '../../page/failure.js';
import { hasContent } from '../../page/page.js';
import type { Library } from '../library.js';
import { problemOf, type SiteProblem, siteError } from '../problem.js';
import { absenceOf, applyAbsence, type Removed, totalRemoved } from '../removal.js';
import type { Changes } from './changes.js';
import { isLongMissing } from './retention.js';

/** `missing` is a 51 or its like on Gopher, and `gone` a 52. `unknown` is any other failure, or no answer. */
export type PageCheck =
  | { readonly url: string; readonly state: 'present' | 'missing' | 'gone' | 'barred' | 'action' }
  | { readonly url: string; readonly state: 'unknown'; readonly error: SiteProblem };

export interface PageFindings {
  /** How many held pages were asked for, to see whether they are still there. */
  readonly pages_checked: number;
  /** How many were not, because asking for them may change something on the site. */
  readonly actions_skipped: number;
  /** What each URL that was given now answers. One with no page at or beneath it in the library is not asked for. */
  readonly given_pages: readonly PageCheck[];
  /** The pages asked for that were missing or gone. */
  readonly absent_pages: readonly PageCheck[];
}

export interface PageRecheck {
  readonly library: Library;
  readonly changes: Changes;
  /** The URLs that somebody gave. None in a recheck of the whole library. */
  readonly given: readonly SiteUrl[];
  readonly sampleSize: number;
  readonly signal: AbortSignal;
}

/** `fetched` leaves out pages known only from a self-index, whose owner was promised that one download is all. */
export type HeldUrls = Readonly<Record<'all' | 'fetched', readonly SiteUrl[]>>;

/** How many of the pages beneath a given URL are asked for, once that URL has turned out to be gone. */
const MAX_PAGES_BENEATH = 100;

/** Asks one site for pages, each once, and applies retention to the answers. It stops at a sign of trouble. */
export async function checkPages(site: PageRecheck, { all, fetched }: HeldUrls): Promise<PageFindings> {
  const answers = new Map<string, PageCheck>();
  let trouble: SiteProblem | undefined;
  const check = async (url: SiteUrl): Promise<PageCheck> => {
    const known = answers.get(url.href);
    if (known) return known;
    if (trouble) return { url: url.href, state: 'unknown', error: trouble };
    const answer = await askFor(site, url).catch((caught): PageCheck => {
      const error = siteError(caught);
      if (error.code === 'BLOCKED_BY_ROBOTS') return { url: url.href, state: 'barred' };
      trouble = problemOf(error);
      return { url: url.href, state: 'unknown', error: trouble };
    });
    answers.set(url.href, answer);
    return answer;
  };

  const given_pages: PageCheck[] = [];
  for (const given of site.given) {
    const beneath = fetched.filter((url) => covers(given, url));
    // The URL of a whole site does not single out a page of its self-index.
    const isWholeSite = covers(given, siteOf(given));
    const isGiven = (url: SiteUrl): boolean => isSamePage(given, url) || (covers(given, url) && covers(url, given));
    const names = (isWholeSite ? beneath : all).filter(isGiven);
    const page = names.find(({ href }) => href === given.href) ?? names[0] ?? (beneath[0] && given);
    if (!page) continue;
    const answer = await check(page);
    given_pages.push(answer);
    if (!isAbsent(answer)) continue;
    for (const url of [...names, ...beneath.slice(0, MAX_PAGES_BENEATH)]) await check(url);
  }
  for (const url of pagesToCheck(site.library, fetched, site.sampleSize)) await check(url);
  const checks = [...answers.values()];
  const count = (state: PageCheck['state']): number => checks.filter((each) => each.state === state).length;
  // The one request that met trouble was not answered.
  const pages_checked = checks.length - count('action') - count('barred') - (trouble ? 1 : 0);
  return { pages_checked, actions_skipped: count('action'), given_pages, absent_pages: checks.filter(isAbsent) };
}

/**
 * The pages to ask for: each whose copies are due for deletion, since it may have come back, and a few of the rest,
 * other ones each day. So a 52 is heard in the end even where nobody crawls again.
 */
function pagesToCheck(library: Library, held: readonly SiteUrl[], sampleSize: number): SiteUrl[] {
  const start = (Math.floor(library.core.clock.now() / DAY_MS) * sampleSize) % held.length;
  const isSampled = (index: number): boolean => (index - start + held.length) % held.length < sampleSize;
  return held.filter((url, index) => isSampled(index) || isLongMissing(library, url.href));
}

/** It asks for no action link but those that were given. An older library may hold others. */
async function askFor({ library, changes, given, signal }: PageRecheck, url: SiteUrl): Promise<PageCheck> {
  if (isActionLink(url) && given.every(({ href }) => href !== url.href)) {
    changes.make(() => deleteIfLongMissing(library, url.href));
    return { url: url.href, state: 'action' };
  }
  const { core, captures, policy } = library;
  const latest = captures.latest(url.href);
  const roles: Role[] = latest && policy.mayKeep(url, 'archive') ? ['archive'] : ['search'];
  const sendOptions = latest?.kind === 'missing' ? { maxBytes: core.settings.library.archiveMaxSize } : {};
  const answer = await ask(core, url, { roles, signal, onRobotsRead: changes.onRobotsRead }, sendOptions);
  const { page } = answer;
  if (page.kind === 'failure' && page.status === 44) throw failureOf(page);
  changes.make(() => applyAnswer(library, answer));
  if (page.kind !== 'failure') return { url: url.href, state: 'present' };
  const state = absenceOf(page);
  return state ? { url: url.href, state } : { url: url.href, state: 'unknown', error: problemOf(failureOf(page)) };
}

function isAbsent({ state }: PageCheck): boolean {
  return state === 'missing' || state === 'gone';
}

/** A page's vanishing and its return go into its history. A change of content is left to `crawl` and `archive save`. */
function applyAnswer(library: Library, { page, reply }: CrawledReply): Removed {
  const url = page.url.href;
  const latest = library.captures.latest(url);
  const isMissing = absenceOf(page) === 'missing';
  const isBack = latest?.kind === 'missing' && (hasContent(page) || page.kind === 'redirect');
  if (latest && (isMissing || isBack))
    library.captures.keep(reply, reply.fetchedAt, latest.isVersion ? 'version' : 'copy');
  const expired = isMissing ? deleteIfLongMissing(library, url) : {};
  return totalRemoved([applyAbsence(library, page), expired]);
}

function deleteIfLongMissing(library: Library, url: string): Partial<Removed> {
  const fromArchive = isLongMissing(library, url) ? library.captures.delete({ url }).pages : 0;
  if (fromArchive > 0) library.crawls.markGone(url, library.core.clock.now());
  return { fromArchive };
}
