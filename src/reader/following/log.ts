// What a log is made of, and which of a site's logs are worth following.
import type { FeedEntry } from '../../formats/feed.js';
import { barePath } from '../../formats/site.js';
import type { KnownLog } from '../../store/state/follow-store.js';
import { yearLinksAmong } from '../log-links.js';
import type { LogPage } from './log-page.js';

/**
 * What earlier checks knew of a page. It was `read`; or its link is `new` on a page that was; or it is `old`, and may
 * have been there unread since the site was first followed.
 */
export type PageAge = 'read' | 'new' | 'old';

export interface FoundPage extends LogPage {
  readonly age: PageAge;
  /** Set on a log's page for one year, or for one month of it. */
  readonly year?: number;
  readonly month?: number;
}

/** A page that lists posts. One with no dates is only watched for links and changes. */
export interface Log {
  readonly own: FoundPage;
  /** Its own page, then those of its years or months that were read. */
  readonly pages: readonly FoundPage[];
  readonly entries: readonly FeedEntry[];
  readonly isDated: boolean;
  /** The period has more pages of years or months than were read. */
  readonly hasMoreYears: boolean;
  /** The page of a year or a month failed. */
  readonly lacksYear: boolean;
  readonly known?: KnownLog;
}

/** A page with no more posts than this may only be showing the latest of a log. */
export const MAX_PREVIEWED_POSTS = 5;

/** Until its first reading after the upgrade. */
export function isFromVersion2(log: KnownLog | undefined): boolean {
  return log?.linksSeenAt !== undefined;
}

/** 0 for a log with no dates. An undated post in a month's folder counts from the start of that month. */
function newestIn({ entries, pages }: Log): number {
  const months = pages.map(({ year, month }) => (year && month !== undefined ? Date.UTC(year, month) : 0));
  return entries.reduce((newest, { updated }) => Math.max(newest, updated ?? 0), Math.max(0, ...months));
}

/** What is stored of a log. */
export function knownLogOf(log: Log, now: number): KnownLog {
  const { own, known, isDated, lacksYear } = log;
  // A date in the future is a mistake, and would hide the years before it.
  const latest = lacksYear ? 0 : Math.min(newestIn(log), now);
  return {
    url: own.address.href,
    newest: isDated ? latest || (known?.newest ?? null) : null,
    isLarge: own.isLarge || undefined,
    yearPage: latestYearPage(log),
  };
}

/** Only where the log's own page does nothing but list its years, and the latest of them has one page. */
function latestYearPage({ own, pages, lacksYear }: Log): KnownLog['yearPage'] {
  if (own.feed || lacksYear || own.address.href !== own.page.url.href) return undefined;
  const [first, second] = yearLinksAmong(own.links);
  if (!first || first.year !== pages[1]?.year || first.year === second?.year) return undefined;
  return { url: first.url.href, year: first.year };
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
