// Reads a log that has a page for each year, or for each month.
import { PorchlightError } from '../../errors/error.js';
import { type Feed, isNamedAsLog, mayBePost } from '../../formats/feed.js';
import { covers, folderAround, namesFolder } from '../../formats/scope.js';
import { barePath } from '../../formats/site.js';
import type { Period } from '../../formats/time.js';
import { type SiteUrl, tryParseUrl } from '../../formats/url.js';
import { isFolderLink, isYearLink, spanOf, type YearLink, yearLinksAmong } from '../log-links.js';
import type { LogPage } from './log-page.js';
import { type FoundPage, isTemporary, type Visit } from './visit.js';

interface PageLink extends YearLink {
  /** It was added since the page that lists it was last read. */
  readonly isNew: boolean;
  /** The year whose page lists this month. */
  readonly parent?: PageLink;
}

/** A page with no more posts than this may only be showing the latest of a log. */
export const MAX_PREVIEWED_POSTS = 5;
export const MAX_YEAR_AND_MONTH_PAGES = 7;
const MAX_YEARS = 3;

export class YearPages {
  /** Those that list posts. */
  readonly pages: FoundPage[] = [];
  /** More pages were wanted than could be read. */
  hasMore = false;
  hasFailed = false;
  readonly #visit: Visit;
  readonly #own: FoundPage;
  readonly #isInLog: (url: SiteUrl) => boolean;
  readonly #links: PageLink[] = [];
  /** The latest first. */
  #unread: PageLink[] = [];

  /** `own` is the log's page, and `links` the years or months that it lists. */
  constructor(visit: Visit, own: FoundPage, links: readonly YearLink[], isInLog: (url: SiteUrl) => boolean) {
    this.#visit = visit;
    this.#own = own;
    this.#isInLog = isInLog;
    this.#add(links, own);
  }

  get hasLinks(): boolean {
    return this.#links.length > 0;
  }

  get unreadCount(): number {
    return this.#unread.length;
  }

  /**
   * Reads the pages of the period, those that are new, and those for each of `times`. No period stands for the present.
   * It stops once the visit has asked for `limit` pages.
   */
  async readPeriod({ since, until }: Period, times: readonly number[], limit: number): Promise<void> {
    const { feed } = this.#own;
    const dates = (feed && !feed.isListing ? feed.entries : []).flatMap(({ updated }) => updated ?? []);
    const [oldest = 0, newest = 0] = [dates.sort((a, b) => a - b)[0], dates.at(-1)];
    const isAllOnOwnPage = dates.length > MAX_PREVIEWED_POSTS && oldest <= (since ?? until ?? newest);
    const hasPeriod = since !== null || until !== null;
    let yearsAsked = 0;
    const isWithin = (maxYears: number, { month }: PageLink): boolean => month !== undefined || yearsAsked < maxYears;
    const isNeeded = (link: PageLink): boolean => link.isNew || times.some((time) => overlaps(link, time, time));
    const isInPeriod = (link: PageLink): boolean => hasPeriod && !isAllOnOwnPage && overlaps(link, since, until);
    // A log that has been quiet for years is still a log.
    const mayBeLatest = (link: PageLink): boolean =>
      !isAllOnOwnPage && until === null && this.pages.length === 0 && overlaps(link, newest, null);

    while (this.#visit.pagesAsked < limit) {
      const link =
        this.#unread.find((each) => isNeeded(each) || (isInPeriod(each) && isWithin(MAX_YEARS, each))) ??
        this.#unread.find((each) => mayBeLatest(each) && isWithin(hasPeriod ? 1 : MAX_YEARS, each));
      if (!link) break;
      if (link.month === undefined) yearsAsked++;
      await this.#read(link);
    }
    this.hasMore = this.#unread.some((link) => isNeeded(link) || isInPeriod(link));
  }

  /** A post may be added to any old page. So the pages of these logs take turns, the one that has waited longest first. */
  static async readInTurn(logs: readonly YearPages[], visit: Visit, limit: number): Promise<void> {
    while (visit.pagesAsked < limit && !visit.errors.some(({ kind }) => kind === 'wait')) {
      const [next] = logs
        .flatMap((log) => log.#unread.map((link) => ({ log, link })))
        .sort((a, b) => visit.byTurn(a.link.url, b.link.url) || latestFirst(a.link, b.link));
      if (!next) return;
      const { log, link } = next;
      await log.#read(link);
      if (visit.pagesAsked >= limit && log.#unread.some(({ parent }) => parent === link)) visit.keepTurn(link.url);
    }
  }

  /** The one page that leads to all posts from `time` on, if there is one. */
  solePageFrom(time: number): YearLink | undefined {
    const [outer, ...months] = this.#links.filter((link) => overlaps(link, time, null));
    if (months.some(({ parent }) => parent !== outer)) return undefined;
    const hasOwnPosts = this.pages.some(({ year, month }) => year === outer?.year && month === undefined);
    return months.length === 1 && !hasOwnPosts ? months[0] : outer;
  }

  #add(links: readonly YearLink[], from: FoundPage, parent?: PageLink): void {
    const wasListed = ({ url }: YearLink): boolean => this.#visit.was('listed', url);
    // If none was listed before, the log has been rearranged, and its old pages only have new names.
    const mayBeNew = parent?.isNew || (from.age === 'read' && links.some(wasListed));
    const added = links
      .filter(({ url }) => this.#isInLog(url))
      .map((link) => ({ ...link, parent, isNew: mayBeNew && !wasListed(link) }));
    this.#links.push(...added);
    this.#visit.noteListed(added);
    this.#unread = [...this.#unread, ...added].sort(latestFirst);
  }

  async #read(link: PageLink): Promise<void> {
    const { url, year, month } = link;
    this.#unread = this.#unread.filter((each) => each !== link);
    const page = await this.#visit.open(url, link);
    if (page instanceof PorchlightError) {
      if (page.kind === 'wait') this.#visit.keepTurn(url);
      if (!isTemporary(page) && page.kind !== 'robots') return;
      if (link.isNew) this.#visit.keepNew(url);
      this.#visit.errors.push(page);
      this.hasFailed = true;
      return;
    }
    const months = month === undefined ? yearLinksOn(page).filter((each) => each.year === year && 'month' in each) : [];
    this.#add(months, page, link);
    const feed = withoutYearFolders(page.feed ?? undatedPostsOn(page, link));
    if (feed && this.#visit.isFirstMeeting(page)) this.pages.push({ ...page, feed, year, month });
  }
}

/** A link that a log lists with its day is a post, even if it is named as a month. */
export function yearLinksOn({ links, feed }: LogPage): YearLink[] {
  const posts = new Set(feed?.isListing ? [] : feed?.entries.map(({ url }) => url));
  return yearLinksAmong(links).filter(({ url, month }) => month === undefined || !posts.has(url.href));
}

/** In a server's listing, the folders of years and months are no posts. */
export function withoutYearFolders(feed: Feed | null): Feed | null {
  if (!feed?.isListing) return feed;
  const isYearFolder = (url: string): boolean => isFolderLink(url) && isYearLink({ url, label: '' });
  const entries = feed.entries.filter(({ url }) => !url || !isYearFolder(url));
  return entries.length > 0 ? { ...feed, entries } : null;
}

/** The pages in a month's folder are posts, even if they have no dates. So are those of a year, in a folder named as a log. */
function undatedPostsOn({ page, links }: LogPage, { month }: YearLink): Feed | null {
  const folder = folderAround(page.url);
  const isOfLog = month !== undefined || isNamedAsLog(barePath(folder.path).replace(/[^/]*$/, ''));
  const isPost = (url: SiteUrl | null): boolean =>
    url !== null && covers(folder, url) && barePath(url.path) !== barePath(folder.path) && mayBePost(url.path);
  const entries = (isOfLog && namesFolder(page.url) ? links : [])
    .filter(({ url }) => isPost(tryParseUrl(url)))
    .map(({ url, label }) => ({ title: label || null, url, updated: null }));
  const format = page.kind === 'menu' ? 'menu' : 'gemtext';
  return entries.length > 0 ? { format, title: null, entries, isListing: true } : null;
}

/** Null stands for no end on that side. */
export function overlaps(page: Omit<YearLink, 'url'>, since: number | null, until: number | null): boolean {
  const { start, end } = spanOf(page);
  return end > (since ?? 0) && start <= (until ?? Infinity);
}

function latestFirst(a: YearLink, b: YearLink): number {
  return spanOf(b).end - spanOf(a).end;
}
