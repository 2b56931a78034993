// What a log is made of, and which of a site's logs are worth following.
import { type FeedEntry, isNamedAsLog } from '../../formats/feed.js';
import { barePath } from '../../formats/site.js';
import { DAY_MS } from '../../formats/time.js';
import type { KnownLog } from '../../store/state/follow-store.js';
import { spanOf } from '../log-links.js';
import type { LogPage } from './log-page.js';
import type { FoundPage } from './visit.js';
import { withoutYearFolders, type YearPages } from './year-pages.js';

/** A page that lists posts. One with no dates is only watched for links and changes. */
export interface Log {
  readonly own: FoundPage;
  readonly years: YearPages;
  readonly known?: KnownLog;
  /** Its own page, then those of its years or months that were read. */
  readonly pages: readonly FoundPage[];
  readonly entries: readonly FeedEntry[];
  readonly isDated: boolean;
}

/** With the pages of its years that have been read by now. */
export function logOf({ own: found, years, known }: Pick<Log, 'own' | 'years' | 'known'>): Log {
  const { feed, page } = found;
  // Beside the folders of years, only the listing of a log's own folder has posts. Any other has the site's files.
  const ownPosts = isNamedAsLog(page.url.path) ? withoutYearFolders(feed) : null;
  const own = years.pages.length > 0 && feed?.isListing ? { ...found, feed: ownPosts } : found;
  const pages = [own, ...years.pages];
  const entries = pages.flatMap(({ feed }) => feed?.entries ?? []);
  const isDated = pages.some(({ feed }) => feed) || (years.hasLinks && typeof known?.newest === 'number');
  return { own, years, known, pages, entries, isDated };
}

/** Until its first reading after the upgrade. */
export function isFromVersion2(log: KnownLog | undefined): boolean {
  return log?.linksSeenAt !== undefined;
}

/** 0 for a log with no dates. An undated post on a year's or a month's page counts from its start. */
function newestIn({ entries, pages }: Log): number {
  const starts = pages.map(({ year, month }) => (year ? spanOf({ year, month }).start : 0));
  return entries.reduce((newest, { updated }) => Math.max(newest, updated ?? 0), Math.max(0, ...starts));
}

/** What is stored of a log. */
export function knownLogOf(log: Log, now: number): KnownLog {
  const { own, years, known, isDated } = log;
  // A date in the future is a mistake, and would hide the years before it.
  const latest = years.hasFailed ? 0 : Math.min(newestIn(log), now);
  const onlyListsYears = isDated && !own.feed && own.address.href === own.page.url.href;
  const sole = onlyListsYears ? years.solePageFrom(now + DAY_MS) : undefined;
  return {
    url: own.address.href,
    newest: isDated ? latest || (known?.newest ?? null) : null,
    isLarge: own.isLarge || undefined,
    yearPage: sole && { url: sole.url.href, year: sole.year, month: sole.month },
  };
}

/** Leaves out the pages that only repeat another log or lead to one. The log with the latest post comes first. */
export function worthFollowing(logs: readonly Log[], front: LogPage | null): Log[] {
  const isFront = ({ own }: Log): boolean => own.page === front?.page;
  const isXml = ({ own }: Log): boolean => own.feed?.format === 'atom' || own.feed?.format === 'rss';
  const dated = logs.filter((log) => log.isDated && !(isFront(log) && log.own.feed?.isListing));
  if (dated.length === 0) return logs.toSorted((a, b) => newestIn(b) - newestIn(a));

  const addresses = new Set(dated.map(({ own }) => barePath(own.page.url.href)));
  const leadsToLog = (url: string | null): boolean => url !== null && addresses.has(barePath(url));
  const kept = dated.filter((log) => log.known || !(isFront(log) || isXml(log)));
  for (const log of dated.filter((each) => !kept.includes(each))) {
    // An XML feed may link to the same posts on the web.
    const names = ({ url, title }: FeedEntry): string[] =>
      (isXml(log) ? [url, title] : [url]).filter((name) => name !== null);
    const listed = new Set(kept.flatMap(({ entries }) => entries.flatMap(names)));
    const isRepeat = (entry: FeedEntry): boolean =>
      names(entry).some((name) => listed.has(name)) || (entry.url !== front?.page.url.href && leadsToLog(entry.url));
    if (kept.length === 0 || !log.entries.every(isRepeat)) kept.push(log);
  }
  const isWatched = (log: Log): boolean =>
    !log.isDated &&
    !isFront(log) &&
    !log.own.links.some(({ url }) => !log.known && leadsToLog(url) && url !== front?.page.url.href);
  return [...kept.sort((a, b) => newestIn(b) - newestIn(a)), ...logs.filter(isWatched)];
}
