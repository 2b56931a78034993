// Looks among a site's pages for logs that are not known yet.
import { PorchlightError } from '../../errors/error.js';
import { isActionLink } from '../../formats/action-link.js';
import { isNamedAsLog } from '../../formats/feed.js';
import { pathOfLink } from '../../formats/feed-log.js';
import { findPostDate } from '../../formats/feed-post.js';
import { isUnder, namesFolder } from '../../formats/scope.js';
import { barePath, isFrontPage, siteOf } from '../../formats/site.js';
import { originOf, type SiteUrl } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import { HINTED_RANK, isFolderLink, type LogLink, logLinksAmong } from '../log-links.js';
import type { Log } from './log.js';
import { type FoundPage, isTemporary, type Visit } from './visit.js';
import { MAX_PREVIEWED_POSTS } from './year-pages.js';

export interface SearchStart {
  readonly core: Core;
  readonly visit: Visit;
  /** The followed folder, and its front page if that was read. */
  readonly folder: SiteUrl;
  readonly front: FoundPage | null;
  /** The logs in hand, whose links are the first candidates. */
  readonly logs: readonly Log[];
  readonly hasLostLog: boolean;
  /** Between searches, only a link that has just appeared is tried. */
  readonly isOnlyNew: boolean;
  /** It stops once the visit has asked for so many pages. */
  readonly limit: number;
  readLog(page: FoundPage): Promise<Log>;
}

interface Candidate extends LogLink {
  readonly isNew: boolean;
  readonly depth: number;
}

const MAX_DEPTH = 2;
/** Taken from a link's rank for each step from the front page, so that nearer links are tried first. */
const RANK_PER_DEPTH = 1.5;

/** Gives the logs in hand, and then those that it finds. */
export function searchForLogs(start: SearchStart): Promise<Log[]> {
  return new LogSearch(start).run();
}

class LogSearch {
  readonly #start: SearchStart;
  readonly #logs: Log[];
  readonly #candidates: Set<Candidate>;

  constructor(start: SearchStart) {
    this.#start = start;
    this.#logs = [...start.logs];
    this.#candidates = new Set(start.logs.flatMap((log) => candidatesOn(log, 0, start)));
  }

  async run(): Promise<Log[]> {
    const { core, visit, limit } = this.#start;
    const failures = new Map<Candidate, PorchlightError>();
    for (let turn = 0; visit.pagesAsked < limit; turn++) {
      const worthTrying = [...this.#candidates].filter((each) => this.#isWorthTrying(each));
      const candidate = nextOf(worthTrying, visit, turn);
      if (!candidate) break;
      this.#candidates.delete(candidate);
      if (await mayAct(core, candidate)) continue;
      const page = await visit.open(candidate.url, candidate);
      if (page instanceof PorchlightError) failures.set(candidate, page);
      else await this.#judge(candidate, page);
      if (failures.get(candidate)?.kind === 'wait') break;
    }
    for (const [candidate, error] of failures) this.#noteFailure(candidate, error);
    return this.#logs;
  }

  get #hasDatedLog(): boolean {
    return this.#logs.some(({ isDated }) => isDated);
  }

  #isWorthTrying({ url, isNew, isNamed }: Candidate): boolean {
    const { visit, isOnlyNew } = this.#start;
    if (visit.answerTo(url) || visit.hasJudged(url)) return false;
    return !isOnlyNew || (isNew && (isNamed || !this.#hasDatedLog));
  }

  /** Keeps the page if it is a log, and takes its links as candidates. */
  async #judge({ url, rank, isNamed, depth }: Candidate, page: FoundPage): Promise<void> {
    const { visit, folder, limit, readLog } = this.#start;
    if (isNeighbour(folder, page.page.url) || !visit.isFirstMeeting(page)) return;
    // A page that could be an article counts as a log only if its name hints at one.
    const log = await readLog(page.feed?.isUnsure && rank < HINTED_RANK ? { ...page, feed: null } : page);
    // A log whose posts have no dates is still the page on which they appear.
    if (log.isDated || (isNamed && page.links.some((link) => mayBeOwnPost(folder, link.url)))) this.#logs.push(log);
    const more = depth < MAX_DEPTH ? candidatesOn(log, depth, this.#start) : [];
    for (const each of more) this.#candidates.add(each);
    if (visit.pagesAsked >= limit && more.some((each) => this.#isWorthTrying(each))) visit.keepTurn(url);
  }

  /** Most pages are not logs, so a failure is reported only if the page is named as one, or a log is still sought. */
  #noteFailure({ url, isNamed, isNew }: Candidate, error: PorchlightError): void {
    const { visit, hasLostLog } = this.#start;
    const isSought = !this.#hasDatedLog || (hasLostLog && isNew);
    const mayBeLog = isTemporary(error) && (error.kind === 'wait' || isNamed || isSought);
    if (mayBeLog) visit.keepTurn(url);
    if (isNew && isTemporary(error)) visit.keepNew(url);
    if (mayBeLog || (error.kind === 'robots' && isNamed && !this.#hasDatedLog)) visit.errors.push(error);
  }
}

function candidatesOn({ own, entries, isDated }: Log, depth: number, start: SearchStart): Candidate[] {
  const { visit, folder, front } = start;
  const { feed, page, age } = own;
  const isFront = page === front?.page;
  // If the followed URL is itself a log, no other is looked for.
  const isPlainlyLog = isDated && !isFrontPage(page.url) && (isNamedAsLog(page.url.path) || !namesFolder(page.url));
  // In a folder listing that is named as a log, every link is a post.
  if (isPlainlyLog && (isFront || feed?.isListing)) return [];

  const posts = new Set(feed?.isListing ? [] : entries.map(({ url }) => url));
  const hasFewPosts = posts.size <= MAX_PREVIEWED_POSTS;
  const links = own.links.filter(({ url, label }) => {
    if (!url.startsWith(originOf(page.url))) return false;
    // The link to a log may say when that was last written in.
    if (posts.has(url)) return isNamedAsLog(pathOfLink(url)) || (hasFewPosts && isFolderLink(url));
    return isFolderLink(url) || findPostDate(label || url) === null;
  });
  const wanted = logLinksAmong(links).filter(
    ({ url, isNamed }) => isInFolder(folder, url) && (isNamed || isFront || !isDated),
  );
  visit.noteListed(wanted);
  const isNew = (url: SiteUrl): boolean => age !== 'old' && !visit.was('listed', url) && !visit.was('read', url);
  return wanted.map((link) => ({ ...link, isNew: isNew(link.url), depth: depth + 1 }));
}

/** The one that has waited longest. A link that is named as a log need not wait, but only at every other turn. */
function nextOf(candidates: readonly Candidate[], visit: Visit, turn: number): Candidate | undefined {
  const isLikely = ({ isNamed, depth }: Candidate): number => Number(isNamed && depth === 1);
  const score = ({ rank, depth }: Candidate): number => rank - RANK_PER_DEPTH * depth;
  return candidates.toSorted((a, b) => {
    const byName = isLikely(b) - isLikely(a);
    return (turn % 2 === 0 && byName) || visit.byTurn(a.url, b.url) || byName || score(b) - score(a);
  })[0];
}

/** Where the person is signed in, any link may do something, so only one that is named as a log is tried. */
async function mayAct({ identities }: Core, { url, isNamed }: Candidate): Promise<boolean> {
  if (url.scheme !== 'gemini' || (isNamed && !isActionLink(url, { isSignedIn: true }))) return false;
  return (await identities.forUrl(url)) !== null;
}

function mayBeOwnPost(folder: SiteUrl, url: string): boolean {
  return url.startsWith(originOf(folder)) && barePath(pathOfLink(url)).length > barePath(folder.path).length;
}

export function isNeighbour(folder: SiteUrl, url: SiteUrl): boolean {
  return originOf(url) === originOf(folder) && !isInFolder(folder, url);
}

/** A user's folder within it is another site. */
export function isInFolder(folder: SiteUrl, url: SiteUrl): boolean {
  return isUnder(folder, url) && siteOf(url).href === siteOf(folder).href;
}
