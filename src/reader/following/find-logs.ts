// Reads the logs that a site is known to have. When a search is due, it looks for others, and at their older pages.
import { PorchlightError } from '../../errors/error.js';
import { folderAround } from '../../formats/scope.js';
import { barePath } from '../../formats/site.js';
import { DAY_MS, type Period } from '../../formats/time.js';
import { parseUrl, type SiteUrl } from '../../formats/url.js';
import type { KnownLog } from '../../store/state/follow-store.js';
import type { PageEvent } from './history.js';
import { isFromVersion2, type Log, logOf, worthFollowing } from './log.js';
import type { LogPage, PageOpener } from './log-page.js';
import { isInFolder, isNeighbour, searchForLogs } from './log-search.js';
import { type FoundPage, isTemporary, Visit, type VisitRequest } from './visit.js';
import { MAX_YEAR_AND_MONTH_PAGES, overlaps, YearPages, yearLinksOn } from './year-pages.js';

export interface SiteLogs {
  /** The URL that was given, past any permanent redirect. */
  readonly site: SiteUrl;
  /** The page at that URL, if it was read. */
  readonly front: FoundPage | null;
  /** The one with the latest post first. */
  readonly logs: readonly Log[];
  /** Known logs that could not be read, and are to be asked for again. */
  readonly failed: readonly KnownLog[];
  /** The URLs of the known logs that are gone or empty. */
  readonly lostLogs: readonly string[];
  /** A known log was given up, since it lies outside the followed folder. */
  readonly hadNeighboursLog: boolean;
  /** Why a log, or a page that may be one, could not be read. */
  readonly error: PorchlightError | null;
  /** The URL of that page, unless it is the one that was given. */
  readonly failedPage?: string;
  /** Null if only the known logs were read. An `unfinished` search is worth making again soon. */
  readonly search: 'finished' | 'unfinished' | null;
  readonly visited: Record<PageEvent, readonly SiteUrl[]>;
}

export interface LogRequest extends VisitRequest {
  /** Says which pages to read, of a log that has one for each year. */
  readonly period: Period;
  /** The page at the URL, if the caller has it. */
  readonly front?: LogPage;
}

export const GONE = 52;
/** Beside the known logs. The front page is one of them. */
const MAX_PAGES_SEARCHED = 8;
/** With the years and months of a log that is found last. */
const MAX_PAGES_IN_ALL = 12;
/** How many of a search's pages are kept for the older years and months of the known logs. */
const PAGES_KEPT_FOR_YEARS = 4;
/** A search reads back this far from a log's latest post, since that is where a late one is likeliest to be. */
const LOOK_BACK_MS = 31 * DAY_MS;

/** Throws only if no page at all could be read. */
export function findLogs(reader: PageOpener, url: SiteUrl, request: LogRequest): Promise<SiteLogs> {
  return new LogFinder(reader, url, request).find();
}

class LogFinder {
  readonly #reader: PageOpener;
  readonly #url: SiteUrl;
  readonly #request: LogRequest;
  readonly #visit: Visit;
  #isSearching: boolean;

  constructor(reader: PageOpener, url: SiteUrl, request: LogRequest) {
    this.#reader = reader;
    this.#url = url;
    this.#request = request;
    this.#visit = new Visit(reader, request);
    this.#isSearching = (request.history?.search ?? 'now') === 'now';
    if (request.front) this.#visit.add(url, request.front);
  }

  async find(): Promise<SiteLogs> {
    const { history, signal } = this.#request;
    const visit = this.#visit;
    const known = await this.#ownLogs(history?.logs ?? []);
    const knownLogs: Log[] = [];
    const failures: { log: KnownLog; error: PorchlightError }[] = [];
    for (const log of known) {
      const read = (await this.#readByShortcut(log)) ?? (await this.#readKnown(log));
      if (read instanceof PorchlightError) failures.push({ log, error: read });
      else if (read) knownLogs.push(read);
    }
    const lostLogs = [
      ...failures.flatMap(({ log, error }) => (error.kind === 'permanent' ? log.url : [])),
      ...knownLogs.flatMap(({ isDated, known }) => (!isDated && typeof known?.newest === 'number' ? known.url : [])),
    ];
    const hasLostLog = lostLogs.length > 0;
    // A 52 from a log must never pass for the answer of the followed URL, which would end the following.
    const isLogGone = failures.some(({ error }) => error.details.status === GONE);
    this.#isSearching ||= isLogGone || (hasLostLog && history?.search !== 'not yet');
    const found = await this.#search(knownLogs, hasLostLog);

    const [front, visited] = [this.#front(), visit.pagesByEvent()];
    if (visited.read.length === 0) {
      signal?.throwIfAborted();
      throw visit.answerTo(this.#url) ?? failures[0]?.error;
    }
    const failed = failures.filter(({ log, error }) => this.#shouldRetry(log, error));
    const errors = [...failed.map(({ error }) => error), ...visit.errors];
    const failedPage = visit.urlOf(errors[0]);
    // While a known log is down, the front page is not watched in its place.
    const logs = found.filter(({ isDated, known }) => isDated || known || failed.length === 0);
    const isUnfinished = errors.some(({ kind }) => kind !== 'robots');
    return {
      site: front?.address ?? this.#url,
      front,
      logs: worthFollowing(logs, front),
      failed: failed.map(({ log }) => log),
      lostLogs,
      hadNeighboursLog: known.length < (history?.logs.length ?? 0),
      error: errors[0] ?? null,
      failedPage: failedPage === this.#url.href ? undefined : failedPage,
      search: this.#isSearching ? (isUnfinished ? 'unfinished' : 'finished') : null,
      visited,
    };
  }

  /** Version 0.2 could take a neighbour's log for the site's. A log that has moved out of the folder since is kept. */
  async #ownLogs(logs: readonly KnownLog[]): Promise<readonly KnownLog[]> {
    const isOwn = (log: KnownLog): boolean => !isFromVersion2(log) || !isNeighbour(this.#folder(), parseUrl(log.url));
    if (logs.every(isOwn)) return logs;
    // The front page may redirect to the folder that the log is in.
    const front = await this.#visit.open(this.#url);
    if (front instanceof PorchlightError) throw front;
    return logs.filter(isOwn);
  }

  /** Null if it has become another name of a log that was read already. */
  async #readKnown(log: KnownLog): Promise<Log | PorchlightError | null> {
    const page = await this.#visit.open(parseUrl(log.url), log);
    if (page instanceof PorchlightError) return page;
    return this.#visit.isFirstMeeting(page) ? this.#readLog(page, log) : null;
  }

  /**
   * Goes straight to the present year's or month's page, past the page that only lists it. That is safe while it is the
   * present all over the world, it still has posts, and no earlier ones are wanted.
   */
  async #readByShortcut(log: KnownLog): Promise<Log | null> {
    const { history, refresh } = this.#request;
    const { yearPage } = log;
    if (!yearPage || !history || this.#isSearching || refresh) return null;
    // If another log is lost, the search for it starts from the real front page.
    if (log.url === this.#url.href && history.logs.length > 1) return null;
    const tomorrow = this.#reader.core.clock.now() + DAY_MS;
    const times = [this.#periodFor(log).since ?? 0, tomorrow, ...history.waitingTimes(log)];
    if (!times.every((time) => overlaps(yearPage, time, time))) return null;
    const link = { ...yearPage, url: parseUrl(yearPage.url) };
    const page = await this.#visit.open(link.url);
    if (page instanceof PorchlightError) return null;
    const address = parseUrl(log.url);
    const list = { ...page, address, page: { ...page.page, url: address }, links: [], feed: null, isLarge: false };
    const read = await this.#readLog(list, log, undefined, [link]);
    return read.entries.length > 0 && this.#visit.isFirstMeeting(list) ? read : null;
  }

  /** Gives the known logs too. */
  async #search(known: readonly Log[], hasLostLog: boolean): Promise<Log[]> {
    const visit = this.#visit;
    const start = visit.pagesAsked - Number(Boolean(visit.answerTo(this.#url)));
    const readLog = (page: FoundPage): Promise<Log> => this.#readLog(page, undefined, start + MAX_PAGES_IN_ALL);
    const inHand = [...known];
    if (this.#isSearching) {
      const front = await visit.open(this.#url);
      if (front instanceof PorchlightError) visit.errors.push(front);
      else if (visit.isFirstMeeting(front)) inHand.unshift(await readLog(front));
    }
    const readsOlderYears = this.#isSearching && this.#request.history !== undefined;
    const yearsOf = (logs: readonly Log[]): YearPages[] =>
      logs.flatMap(({ isDated, years }) => (readsOlderYears && isDated ? years : []));
    const unread = yearsOf(known).reduce((sum, { unreadCount }) => sum + unreadCount, 0);
    // A year may turn out to be a list of months, so one that is unread counts for more than a page.
    const kept = Math.min(2 * unread, PAGES_KEPT_FOR_YEARS);
    const logs = await searchForLogs({
      core: this.#reader.core,
      visit,
      folder: this.#folder(),
      front: this.#front(),
      logs: inHand,
      hasLostLog,
      isOnlyNew: !this.#isSearching,
      limit: start + MAX_PAGES_SEARCHED - kept,
      readLog,
    });
    // The front page comes last, so that a year which it lists too stays with its log.
    await YearPages.readInTurn(yearsOf(logs).reverse(), visit, start + MAX_PAGES_SEARCHED);
    return logs.map(logOf);
  }

  /** The page that lists the years stays the log, since next year's will join it. */
  async #readLog(own: FoundPage, known?: KnownLog, limit = Infinity, links = yearLinksOn(own)): Promise<Log> {
    // A log that has moved out of the followed folder takes its years with it.
    const folders = [this.#folder(), folderAround(own.page.url)];
    const years = new YearPages(this.#visit, own, links, (url) => folders.some((folder) => isInFolder(folder, url)));
    const waiting = this.#request.history?.waitingTimes(known) ?? [];
    const most = this.#visit.pagesAsked + MAX_YEAR_AND_MONTH_PAGES;
    await years.readPeriod(this.#periodFor(known), waiting, Math.min(limit, most));
    return logOf({ own, years, known });
  }

  #periodFor(known: KnownLog | undefined): Period {
    const { period, history } = this.#request;
    const from = history?.wantedFrom(known) ?? null;
    if (from === null) return period;
    const since = known && this.#isSearching ? from - LOOK_BACK_MS : from;
    return { since: Math.min(since, period.since ?? since), until: null };
  }

  /**
   * A missing log is given up when the server says that it is gone, or when the front page no longer links to it and
   * no page that it may have moved to is down.
   */
  #shouldRetry(log: KnownLog, { kind, details }: PorchlightError): boolean {
    const front = this.#front();
    if (kind !== 'permanent' || !front) return true;
    const isLinked = front.links.some(({ url }) => barePath(url) === barePath(log.url));
    return details.status !== GONE && (isLinked || this.#visit.errors.some(isTemporary));
  }

  #front(): FoundPage | null {
    const answer = this.#visit.answerTo(this.#url);
    return !answer || answer instanceof PorchlightError ? null : answer;
  }

  #folder(): SiteUrl {
    return folderAround(this.#front()?.page.url ?? this.#url);
  }
}
