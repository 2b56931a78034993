// Reads the logs that a site is known to have, and looks among its pages for others.
import { PorchlightError } from '../../errors/error.js';
import { isActionLink } from '../../formats/action-link.js';
import { isNamedAsLog } from '../../formats/feed.js';
import { pathOfLink } from '../../formats/feed-log.js';
import { findPostDate } from '../../formats/feed-post.js';
import { folderAround, isUnder, namesFolder } from '../../formats/scope.js';
import { barePath, isFrontPage, pageKey, siteOf } from '../../formats/site.js';
import { DAY_MS, type Period } from '../../formats/time.js';
import { originOf, parseUrl, type SiteUrl } from '../../formats/url.js';
import type { KnownLog } from '../../store/state/follow-store.js';
import { HINTED_RANK, isFolderLink, type LogLink, logLinksAmong, yearLinksAmong } from '../log-links.js';
import { type FoundPage, isFromVersion2, type Log, MAX_PREVIEWED_POSTS, type PageAge, worthFollowing } from './log.js';
import { type LogPage, type PageOpener, type PageRequest, readLogPage } from './log-page.js';
import { readYearPages } from './year-pages.js';

export interface SiteLogs {
  /** The URL that was given, past any permanent redirect. */
  readonly site: SiteUrl;
  /** The page at that URL, if it was read. */
  readonly front: FoundPage | null;
  /** The one with the latest post first. */
  readonly logs: readonly Log[];
  /** Known logs that could not be read, and are to be asked for again. */
  readonly failed: readonly KnownLog[];
  /** A known log is gone or empty. */
  readonly hasLostLog: boolean;
  /** A known log was given up, since it lies outside the followed folder. */
  readonly hadNeighboursLog: boolean;
  /** Why a log, or a page that may be one, could not be read. */
  readonly error: PorchlightError | null;
  /** The URL of that page, unless it is the one that was given. */
  readonly failedPage?: string;
  /** Null if only the known logs were read. An `unfinished` search is worth making again soon. */
  readonly search: 'finished' | 'unfinished' | null;
  /** The pages that were read, and the links that were worth a look. */
  readonly visited: { readonly read: readonly SiteUrl[]; readonly listed: readonly SiteUrl[] };
}

/** What earlier checks learned of a followed site. */
export interface SiteHistory {
  readonly logs: readonly KnownLog[];
  /** When to look for other logs. */
  readonly search: 'now' | 'if a log is lost' | 'not yet';
  /** From when a log's posts are wanted, or those of a log that is not known yet. */
  wantedFrom(log?: KnownLog): number | null;
  /** Higher for a page that was read later, and -1 for one that never was. */
  lastRead(url: SiteUrl): number;
  wasListed(url: SiteUrl): boolean;
}

export interface LogSearch extends PageRequest {
  /** Says which pages to read, of a log that has one for each year. */
  readonly period: Period;
  readonly history?: SiteHistory;
  /** The page at the URL, if the caller has it. */
  readonly front?: LogPage;
}

interface Candidate extends LogLink {
  readonly from: FoundPage;
  readonly depth: number;
}

export const GONE = 52;
/** The front page is one of them. The pages of the last log's years and months may be extra. */
const MAX_PAGES_SEARCHED = 8;
const MAX_DEPTH = 2;
/** Taken from a link's rank for each step from the front page, so that nearer links are tried first. */
const RANK_PER_DEPTH = 1.5;
const [YEAR_MS, MONTH_MS] = [365 * DAY_MS, 31 * DAY_MS];

const NO_HISTORY: SiteHistory = {
  logs: [],
  search: 'now',
  wantedFrom: () => null,
  lastRead: () => -1,
  wasListed: () => false,
};

/** Throws only if no page at all could be read. */
export function findLogs(reader: PageOpener, url: SiteUrl, search: LogSearch): Promise<SiteLogs> {
  return new LogFinder(reader, url, search).find();
}

class LogFinder {
  readonly #reader: PageOpener;
  readonly #url: SiteUrl;
  readonly #search: LogSearch;
  readonly #history: SiteHistory;
  /** By the URL that was asked for. */
  readonly #answers = new Map<string, FoundPage | PorchlightError>();
  /** The `pageKey` of each page that has been judged. */
  readonly #judged = new Set<string>();
  readonly #logs: Log[] = [];
  readonly #candidates: Candidate[] = [];
  readonly #listed: SiteUrl[] = [];
  readonly #errors: PorchlightError[] = [];
  #isSearching = false;

  constructor(reader: PageOpener, url: SiteUrl, search: LogSearch) {
    this.#reader = reader;
    this.#url = url;
    this.#search = search;
    this.#history = search.history ?? NO_HISTORY;
    if (search.front) this.#answers.set(url.href, { ...search.front, age: 'old' });
  }

  async find(): Promise<SiteLogs> {
    const { search } = this.#history;
    this.#isSearching = search === 'now';
    const known = await this.#ownLogs();
    const failures: { log: KnownLog; error: PorchlightError }[] = [];
    for (const log of known) {
      const page = (await this.#rememberedYearList(log)) ?? (await this.#open(parseUrl(log.url), null, log.isLarge));
      if (page instanceof PorchlightError) failures.push({ log, error: page });
      else if (this.#isNewPage(page)) this.#logs.push(await this.#logAt(page, log));
    }
    const hasLostLog =
      failures.some(({ error }) => error.kind === 'permanent') ||
      this.#logs.some((log) => !log.isDated && typeof log.known?.newest === 'number');
    // A 52 from a log must never pass for the answer of the followed URL, which would end the following.
    const isLogGone = failures.some(({ error }) => error.details.status === GONE);
    this.#isSearching ||= isLogGone || (hasLostLog && search !== 'not yet');
    await this.#tryCandidates();

    const front = this.#front();
    if (this.#pagesRead().length === 0) {
      this.#search.signal?.throwIfAborted();
      throw this.#answers.get(this.#url.href) ?? failures[0]?.error;
    }
    const failed = failures.filter(({ log, error }) => this.#shouldRetry(log, error));
    const errors = [...failed.map(({ error }) => error), ...this.#errors];
    // While a known log is down, the front page is not watched in its place.
    const logs = this.#logs.filter(({ isDated, known }) => isDated || known || failed.length === 0);
    const isUnfinished = errors.some(({ kind }) => kind !== 'robots');
    return {
      site: front?.address ?? this.#url,
      front,
      logs: worthFollowing(logs, front),
      failed: failed.map(({ log }) => log),
      hasLostLog,
      hadNeighboursLog: known.length < this.#history.logs.length,
      error: errors[0] ?? null,
      failedPage: [...this.#answers].find(([url, answer]) => answer === errors[0] && url !== this.#url.href)?.[0],
      search: this.#isSearching ? (isUnfinished ? 'unfinished' : 'finished') : null,
      visited: { read: this.#pagesRead().map(({ address }) => address), listed: this.#listed },
    };
  }

  /** Version 0.2 could take a neighbour's log for the site's. A log that has moved out of the folder since is kept. */
  async #ownLogs(): Promise<readonly KnownLog[]> {
    const { logs } = this.#history;
    const isOwn = (log: KnownLog): boolean => !isFromVersion2(log) || !this.#isNeighbour(parseUrl(log.url));
    if (logs.every(isOwn)) return logs;
    // The front page may redirect to the folder that the log is in.
    const front = await this.#open(this.#url, null);
    if (front instanceof PorchlightError) throw front;
    return logs.filter(isOwn);
  }

  /**
   * Stands in for a page that only lists a log's years, which saves a request. That is safe while the latest of them is
   * the present year all over the world, its page still has posts, and no earlier ones are wanted.
   */
  async #rememberedYearList(log: KnownLog): Promise<FoundPage | null> {
    if (!log.yearPage || this.#isSearching || this.#search.refresh) return null;
    // If another log is lost, the search for it starts from the real front page.
    if (log.url === this.#url.href && this.#history.logs.length > 1) return null;
    const { url, year } = log.yearPage;
    const times = [this.#periodFor(log).since ?? 0, this.#reader.core.clock.now() + DAY_MS];
    if (times.some((time) => new Date(time).getUTCFullYear() !== year)) return null;
    const yearPage = await this.#open(parseUrl(url), null);
    if (yearPage instanceof PorchlightError || !yearPage.feed) return null;
    const address = parseUrl(log.url);
    const links = [{ url, label: String(year) }];
    return { ...yearPage, address, page: { ...yearPage.page, url: address }, links, feed: null, isLarge: false };
  }

  /** Between searches, only a link that has just appeared is tried. */
  async #tryCandidates(): Promise<void> {
    const before = this.#answers.size - Number(this.#answers.has(this.#url.href));
    if (this.#isSearching) await this.#readFront();
    for (const log of this.#logs) this.#addCandidates(log, 0);

    const failures: { error: PorchlightError; isNamed: boolean }[] = [];
    while (this.#answers.size - before < MAX_PAGES_SEARCHED) {
      const candidate = this.#nextCandidate();
      if (!candidate) break;
      this.#candidates.splice(this.#candidates.indexOf(candidate), 1);
      if (await this.#mayAct(candidate)) continue;
      const page = await this.#open(candidate.url, candidate.from);
      if (!(page instanceof PorchlightError)) await this.#judge(page, candidate);
      else if (page.kind === 'wait') return void this.#errors.push(page);
      else failures.push({ error: page, isNamed: candidate.isNamed });
    }
    // Most pages are not logs, so a failure is reported only if the page is named as one, or if no log was found.
    const hasLog = this.#hasDatedLog();
    const isWorthTelling = ({ error, isNamed }: (typeof failures)[number]): boolean =>
      isTemporary(error) ? isNamed || !hasLog : error.kind === 'robots' && isNamed && !hasLog;
    this.#errors.push(...failures.filter(isWorthTelling).map(({ error }) => error));
  }

  /** Where the person is signed in, any link may do something, so only one that is named as a log is tried. */
  async #mayAct({ url, isNamed }: Candidate): Promise<boolean> {
    if (url.scheme !== 'gemini' || (isNamed && !isActionLink(url, { isSignedIn: true }))) return false;
    return (await this.#reader.core.identities.forUrl(url)) !== null;
  }

  async #readFront(): Promise<void> {
    const front = await this.#open(this.#url, null);
    if (front instanceof PorchlightError) this.#errors.push(front);
    else if (this.#isNewPage(front)) this.#logs.unshift(await this.#logAt(front));
  }

  async #judge(page: FoundPage, { rank, isNamed, depth }: Candidate): Promise<void> {
    if (this.#isNeighbour(page.page.url) || !this.#isNewPage(page)) return;
    // A page that could be an article counts as a log only if its name hints at one.
    const isDoubtful = page.feed?.isUnsure && rank < HINTED_RANK;
    const log = await this.#logAt(isDoubtful ? { ...page, feed: null } : page);
    // A log whose posts have no dates is still the page on which they appear.
    if (log.isDated || (isNamed && page.links.some(({ url }) => this.#mayBeOwnPost(url)))) this.#logs.push(log);
    if (depth < MAX_DEPTH) this.#addCandidates(log, depth);
  }

  #addCandidates({ own: from, entries, isDated }: Log, depth: number): void {
    const { feed, page } = from;
    const isFront = from === this.#front();
    // If the followed URL is itself a log, no other is looked for.
    const isPlainlyLog = isDated && !isFrontPage(page.url) && (isNamedAsLog(page.url.path) || !namesFolder(page.url));
    // In a folder listing that is named as a log, every link is a post.
    if (isPlainlyLog && (isFront || feed?.isListing)) return;

    const posts = new Set(feed?.isListing ? [] : entries.map(({ url }) => url));
    const hasFewPosts = posts.size <= MAX_PREVIEWED_POSTS;
    const origin = originOf(page.url);
    const links = from.links.filter(({ url, label }) => {
      if (!url.startsWith(origin)) return false;
      // The link to a log may say when that was last written in.
      if (posts.has(url)) return isNamedAsLog(pathOfLink(url)) || (hasFewPosts && isFolderLink(url));
      return isFolderLink(url) || findPostDate(label || url) === null;
    });
    for (const link of logLinksAmong(links)) {
      if (!isInFolder(this.#folder(), link.url) || (isDated && !isFront && !link.isNamed)) continue;
      this.#listed.push(link.url);
      this.#candidates.push({ ...link, from, depth: depth + 1 });
    }
  }

  /** After the named logs come the pages that were read longest ago, so that repeated searches cover a large site. */
  #nextCandidate(): Candidate | undefined {
    const { lastRead } = this.#history;
    const isWorthIt = ({ url, from, isNamed }: Candidate): boolean =>
      !this.#answers.has(url.href) &&
      !this.#judged.has(pageKey(url)) &&
      (this.#isSearching || (this.#ageOf(url, from) === 'new' && (isNamed || !this.#hasDatedLog())));
    const isLikely = ({ isNamed, depth }: Candidate): number => Number(isNamed && depth === 1);
    const score = ({ rank, depth }: Candidate): number => rank - RANK_PER_DEPTH * depth;
    return this.#candidates
      .filter(isWorthIt)
      .sort((a, b) => isLikely(b) - isLikely(a) || lastRead(a.url) - lastRead(b.url) || score(b) - score(a))[0];
  }

  /** The page that lists the years stays the log, since next year's will join it. */
  async #logAt(found: FoundPage, known?: KnownLog): Promise<Log> {
    // A log that has moved out of the followed folder takes its years with it.
    const folders = [this.#folder(), folderAround(found.page.url)];
    const years = yearLinksAmong(found.links).filter(({ url }) => folders.some((folder) => isInFolder(folder, url)));
    this.#listed.push(...years.map(({ url }) => url));
    const { yearPages, hasMoreYears, monthsListed, failures } = await readYearPages(found, years, {
      yearsWanted: this.#periodFor(known, YEAR_MS),
      monthsWanted: this.#periodFor(known, MONTH_MS),
      open: (url, from) => this.#open(url, from),
      isNewPage: (page) => this.#isNewPage(page),
    });
    const errors = failures.filter((error) => isTemporary(error) || error.kind === 'robots');
    this.#listed.push(...monthsListed);
    this.#errors.push(...errors);
    // A folder of year folders lists no posts itself.
    const own = yearPages.length > 0 && found.feed?.isListing ? { ...found, feed: null } : found;
    const pages = [own, ...yearPages];
    const entries = pages.flatMap(({ feed }) => feed?.entries ?? []);
    const isDated = pages.some(({ feed }) => feed) || (years.length > 0 && typeof known?.newest === 'number');
    return { own, pages, entries, isDated, hasMoreYears, lacksYear: errors.length > 0, known };
  }

  /** A search goes further back by `spanMs`, since a post may still be added to last year's page, or last month's. */
  #periodFor(known: KnownLog | undefined, spanMs = 0): Period {
    const { period } = this.#search;
    const from = this.#history.wantedFrom(known);
    if (from === null) return period;
    const since = known && this.#isSearching ? from - spanMs : from;
    return { since: Math.min(since, period.since ?? since), until: null };
  }

  async #open(url: SiteUrl, from: FoundPage | null, wasLarge = false): Promise<FoundPage | PorchlightError> {
    const answer =
      this.#answers.get(url.href) ??
      (await readLogPage(this.#reader, url, this.#search, wasLarge).then(
        (page) => ({ ...page, age: this.#ageOf(url, from) }),
        (error: unknown) => {
          if (this.#search.signal?.aborted) return new PorchlightError('ASK_AGAIN');
          if (error instanceof PorchlightError) return error;
          throw error;
        },
      ));
    this.#answers.set(url.href, answer);
    return answer;
  }

  #ageOf(url: SiteUrl, from: FoundPage | null): PageAge {
    if (this.#history.lastRead(url) >= 0) return 'read';
    return !from || from.age === 'old' || this.#history.wasListed(url) ? 'old' : 'new';
  }

  /** False for a page that has been met under another of its names. */
  #isNewPage({ page }: FoundPage): boolean {
    const isFirst = !this.#judged.has(pageKey(page.url));
    this.#judged.add(pageKey(page.url));
    return isFirst;
  }

  /** A missing log is given up when the front page no longer links to it, or the server says that it is gone. */
  #shouldRetry(log: KnownLog, { kind, details }: PorchlightError): boolean {
    const front = this.#front();
    if (kind !== 'permanent' || !front) return true;
    return details.status !== GONE && front.links.some(({ url }) => barePath(url) === barePath(log.url));
  }

  #front(): FoundPage | null {
    const answer = this.#answers.get(this.#url.href);
    return !answer || answer instanceof PorchlightError ? null : answer;
  }

  #pagesRead(): FoundPage[] {
    return [...this.#answers.values()].flatMap((answer) => (answer instanceof PorchlightError ? [] : answer));
  }

  #hasDatedLog(): boolean {
    return this.#logs.some(({ isDated }) => isDated);
  }

  #folder(): SiteUrl {
    return folderAround(this.#front()?.page.url ?? this.#url);
  }

  #isNeighbour(url: SiteUrl): boolean {
    return originOf(url) === originOf(this.#folder()) && !isInFolder(this.#folder(), url);
  }

  #mayBeOwnPost(url: string): boolean {
    const folder = this.#folder();
    return url.startsWith(originOf(folder)) && barePath(pathOfLink(url)).length > barePath(folder.path).length;
  }
}

/** A user's folder within it is another site. */
function isInFolder(folder: SiteUrl, url: SiteUrl): boolean {
  return isUnder(folder, url) && siteOf(url).href === siteOf(folder).href;
}

function isTemporary({ kind }: PorchlightError): boolean {
  return ['temporary', 'connection', 'dns', 'wait'].includes(kind);
}
