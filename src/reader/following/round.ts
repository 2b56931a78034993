// What the two kinds of check share: making one result of many sites' answers.
import type { PorchlightError } from '../../errors/error.js';
import { shorten } from '../../formats/clean-text.js';
import type { FeedEntry } from '../../formats/feed.js';
import { NOON } from '../../formats/feed-dates.js';
import { formatTime, type PeriodRequest } from '../../formats/time.js';
import { toErrorResult } from '../../page/results/error.js';
import { type FollowedSiteReport, type News, type NewsEntry, SITE_STATUSES } from '../../page/results/following.js';
import type { BatchCall } from '../batch.js';

export interface NewsRequest extends PeriodRequest {
  readonly limit?: number | null;
  readonly offset?: number;
  readonly refresh?: boolean;
  /** Marks nothing as seen. */
  readonly peek?: boolean;
}

/** Gives the largest result that the caller can take, of those that `make` builds with up to `most` entries. */
type Fit = (most: number, make: (size: number) => News) => News;

/** If `signal` aborts, nothing is marked as seen. */
export interface NewsCall extends BatchCall {
  readonly signal: AbortSignal;
  readonly timeUp: AbortSignal;
  readonly fit?: Fit;
}

export interface SiteEntry extends FeedEntry {
  readonly site: string;
  readonly change?: NewsEntry['change'];
}

export type SiteCounts = Pick<News, 'sites_read' | 'sites_not_due' | 'sites_left' | 'next_step'>;

export const MAX_SITES_ASKED = 50;
const DEFAULT_LIMIT = 50;
const MAX_TITLE_CHARS = 300;
const MAX_URL_CHARS = 2048;
const MAX_META_CHARS = 200;

export function statusOf(
  { isFeed, missed }: { isFeed: boolean; missed: PorchlightError | null },
  postCount: number,
): Omit<FollowedSiteReport, 'url'> {
  if (postCount > 0) return { status: 'new' };
  if (isFeed) return { status: 'nothing_new' };
  return missed ? failure(missed) : { status: 'not_a_feed' };
}

export function failure(cause: PorchlightError): Required<Pick<FollowedSiteReport, 'status' | 'error'>> {
  const { error } = toErrorResult(cause);
  return { status: 'failed', error: error.meta ? { ...error, meta: shorten(error.meta, MAX_META_CHARS) } : error };
}

/** The same for a post that two of the sites lead to, such as a front page and its log. */
export function duplicateKey({ url, title, updated, site }: SiteEntry): string {
  return `${url ?? site} ${updated} ${title}`;
}

export function withoutDoubles<Entry extends SiteEntry>(entries: readonly Entry[]): Entry[] {
  const seen = new Set<string>();
  return entries.filter((entry) => seen.size < seen.add(duplicateKey(entry)).size);
}

/** One window of `entries`, from `start`. It is cut to fit, so the caller reads from it how many were given. */
export function presentNews(
  entries: readonly SiteEntry[],
  reports: readonly FollowedSiteReport[],
  more: SiteCounts,
  { start, offset, limit, fit }: { start: number; offset: number; limit?: number | null; fit?: Fit },
): News {
  const window = entries.slice(start, start + (limit ?? DEFAULT_LIMIT)).map(presentEntry);
  const sites = reports.toSorted((a, b) => SITE_STATUSES.indexOf(a.status) - SITE_STATUSES.indexOf(b.status));
  const make = (size: number): News => {
    const given = window.slice(0, size);
    const truncated = start + given.length < entries.length;
    return {
      kind: 'news',
      entries: given,
      total_entries: entries.length,
      truncated,
      next_offset: truncated ? offset + given.length : null,
      sites: sites.slice(0, size),
      ...(size < sites.length && { sites_omitted: sites.length - size }),
      ...more,
    };
  };
  const most = Math.max(window.length, sites.length);
  return fit ? fit(most, make) : make(most);
}

function presentEntry({ title, url, updated, site, change }: SiteEntry): NewsEntry {
  return {
    title: title && shorten(title, MAX_TITLE_CHARS),
    url: url && shorten(url, MAX_URL_CHARS),
    // Noon stands in for a time that the site did not give, and would cost a model ten tokens a post.
    updated: updated === null ? null : formatTime(updated).replace(`T${NOON}+00:00`, ''),
    site,
    ...(change && { change }),
  };
}
