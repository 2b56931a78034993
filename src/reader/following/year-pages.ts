// Reads a log that has a page for each year, or for each month.
import { PorchlightError } from '../../errors/error.js';
import { type Feed, type FeedEntry, mayBePost } from '../../formats/feed.js';
import { covers, folderAround } from '../../formats/scope.js';
import { barePath } from '../../formats/site.js';
import type { Period } from '../../formats/time.js';
import { type SiteUrl, tryParseUrl } from '../../formats/url.js';
import { monthLinksAmong, type YearLink } from '../log-links.js';
import { type FoundPage, MAX_PREVIEWED_POSTS } from './log.js';
import type { LogPage } from './log-page.js';

interface YearSearch {
  readonly yearsWanted: Period;
  readonly monthsWanted: Period;
  open(url: SiteUrl, from: FoundPage): Promise<FoundPage | PorchlightError>;
  /** False for a page that has been met under another of its names. */
  isNewPage(page: FoundPage): boolean;
}

interface YearPages {
  /** The latest first. A year that only lists its months gives way to those. */
  readonly yearPages: FoundPage[];
  /** The period has more pages than were read. */
  readonly hasMoreYears: boolean;
  readonly monthsListed: SiteUrl[];
  readonly failures: PorchlightError[];
}

const MAX_YEAR_PAGES = 3;
const MAX_YEAR_AND_MONTH_PAGES = 7;

/** `own` is the log's page, which links to the `years`. */
export async function readYearPages(
  own: FoundPage,
  years: readonly YearLink[],
  search: YearSearch,
): Promise<YearPages> {
  const { yearsWanted, monthsWanted, open, isNewPage } = search;
  const toRead = yearsToRead(own, years, yearsWanted);
  const isLatestEnough = yearsWanted.since === null && yearsWanted.until === null;
  const queue = toRead.slice(0, MAX_YEAR_PAGES).map((link) => ({ ...link, from: own }));
  const yearPages: FoundPage[] = [];
  const monthsListed: SiteUrl[] = [];
  const failures: PorchlightError[] = [];
  for (let asked = 0; asked < MAX_YEAR_AND_MONTH_PAGES; asked++) {
    const link = queue.shift();
    if (!link || (isLatestEnough && yearPages.length > 0)) break;
    const { url, year, month, from } = link;
    const page = await open(url, from);
    if (page instanceof PorchlightError) {
      failures.push(page);
      continue;
    }
    const { feed, months } = postsOrMonthsOn(page, link);
    const wanted = monthsToRead(months, monthsWanted, yearPages.length > 0);
    monthsListed.push(...months.map((each) => each.url));
    queue.unshift(...wanted.map((each) => ({ ...each, from: page })));
    if (feed && isNewPage(page)) yearPages.push({ ...page, feed, year, month });
  }
  const hasMoreYears = !isLatestEnough && (toRead.length > MAX_YEAR_PAGES || queue.length > 0);
  return { yearPages, hasMoreYears, monthsListed, failures };
}

/** Those that may hold posts of the period which the log's own page lacks. No period stands for the present. */
function yearsToRead({ feed }: LogPage, years: readonly YearLink[], { since, until }: Period): YearLink[] {
  const dates = (feed && !feed.isListing ? feed.entries : [])
    .flatMap(({ updated }) => updated ?? [])
    .sort((a, b) => a - b);
  const [oldest = 0, newest = 0] = [dates[0], dates.at(-1)];
  if (dates.length > MAX_PREVIEWED_POSTS && oldest <= (since ?? until ?? newest)) return [];
  const from = (start: number): YearLink[] =>
    years.filter(({ year }) => Date.UTC(year + 1) > start && Date.UTC(year) <= (until ?? Infinity));
  const inPeriod = from(since ?? (until === null ? newest : 0));
  // A log that has been quiet for years is still a log.
  return inPeriod.length > 0 || until !== null ? inPeriod : from(newest).slice(0, 1);
}

/** A year's page lists its posts, or only its months. `link` is what led to the page. */
function postsOrMonthsOn(found: LogPage, link: YearLink): { feed: Feed | null; months: YearLink[] } {
  const { page, links, feed } = found;
  if (link.month !== undefined) return { feed: feed ?? undatedPostsOn(found), months: [] };
  const months = monthLinksAmong(links, { ...link, url: page.url });
  const isMonth = ({ url }: FeedEntry): boolean => months.some((month) => month.url.href === url);
  return !feed || (feed.isListing && feed.entries.every(isMonth)) ? { feed: null, months } : { feed, months: [] };
}

/** Those of the period. With none, and no posts in hand, it is the latest: a log that has been quiet is still a log. */
function monthsToRead(months: readonly YearLink[], { since, until }: Period, hasPosts: boolean): YearLink[] {
  const inPeriod = months.filter(
    ({ year, month = 0 }) => Date.UTC(year, month + 1) > (since ?? 0) && Date.UTC(year, month) <= (until ?? Infinity),
  );
  return inPeriod.length > 0 || hasPosts || until !== null ? inPeriod : months.slice(0, 1);
}

/** The pages in a month's folder are posts, even if they have no dates. */
function undatedPostsOn({ page, links }: LogPage): Feed | null {
  const folder = folderAround(page.url);
  const isPost = (url: SiteUrl | null): boolean =>
    url !== null && covers(folder, url) && barePath(url.path) !== barePath(folder.path) && mayBePost(url.path);
  const entries = links
    .filter(({ url }) => isPost(tryParseUrl(url)))
    .map(({ url, label }) => ({ title: label || null, url, updated: null }));
  return entries.length > 0 ? { format: page.kind === 'menu' ? 'menu' : 'gemtext', title: null, entries } : null;
}
