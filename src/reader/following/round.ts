// What the two kinds of check share: asking many sites, and making one result of their answers.
import { PorchlightError } from '../../errors/error.js';
import { shorten } from '../../formats/clean-text.js';
import { newestFirst } from '../../formats/feed.js';
import { NOON } from '../../formats/feed-dates.js';
import type { PeriodRequest } from '../../formats/time.js';
import { formatTime } from '../../formats/time.js';
import { tryParseUrl } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import { toErrorResult } from '../../page/results/error.js';
import { type FollowedSiteReport, type News, type NewsEntry, SITE_STATUSES } from '../../page/results/following.js';
import { askEach, type BatchCall, type Outcome } from '../batch.js';
import { publicText, publicUrl } from '../request-info.js';
import type { SiteLogs } from './find-logs.js';
import { MAX_FEED_BYTES } from './log-page.js';
import type { Post } from './posts.js';

export interface NewsRequest extends PeriodRequest {
  readonly limit?: number | null;
  readonly offset?: number;
  readonly refresh?: boolean;
  /** Marks nothing as seen. */
  readonly peek?: boolean;
  /** Gives the posts that have been seen too. */
  readonly all?: boolean;
}

export interface NewsCall extends BatchCall {
  readonly signal: AbortSignal;
  readonly timeUp: AbortSignal;
  /** Gives the largest result that the caller can take, of those that `make` builds with up to `most` entries. */
  readonly fit?: (most: number, make: (size: number) => News) => News;
}

export interface SiteEntry extends Post {
  readonly site: string;
}

/** What is said of a site that could be read. */
export interface Findings extends Pick<SiteLogs, 'error' | 'failedPage'> {
  readonly logs: readonly string[];
  readonly hasDatedLog: boolean;
  readonly warnings: readonly string[];
}

export type SiteCounts = Pick<News, 'sites_not_due' | 'sites_left' | 'next_step'>;

interface Window extends Pick<NewsRequest, 'limit'>, Pick<NewsCall, 'fit'> {
  /** How many entries to skip. It is 0 where the earlier ones have been marked as seen, whatever the `offset`. */
  readonly start: number;
  readonly offset: number;
  /** With more sites than this, those at which all went well are only counted. */
  readonly maxRoutine?: number;
}

/** Why posts may be missing. */
export const WARNINGS = {
  cut: `A log was cut off, so posts at its end may be missing. A feed is read up to ${MAX_FEED_BYTES / 2 ** 20} MiB.`,
  moreYears:
    'A log has pages for more years or months than were read. Name the site, with since and until, for earlier ones.',
  moreLogs: 'The site has more logs than the four that are followed. Follow the others by their own URLs.',
  neighbour:
    "A log outside the followed folder may be a neighbour's, and is no longer read. To keep it, follow its own URL.",
  readLate:
    'Some pages were read for the first time. Their posts with dates from before you followed the site count as old, ' +
    'even if they were added lately. To see them, name the site, with since and until.',
  gap: 'Posts may be missing: some left the log, or the log itself went, before they were shown.',
} as const;

export const MAX_SITES_ASKED = 50;
const DEFAULT_LIMIT = 50;
const MAX_TITLE_CHARS = 300;
const MAX_URL_CHARS = 2048;
const MAX_META_CHARS = 200;
/** One slow name must not hold up the round. */
const LOOKUP_SECONDS = 2;
const LONGEST_OWN_DELAY_SECONDS = 60;

/** Sites that share an address share its pace, so they queue together, in the order given. */
export async function askSites<Site extends { readonly url: string }, Answer>(
  core: Core,
  sites: readonly Site[],
  call: NewsCall,
  ask: (site: Site) => Promise<Answer>,
): Promise<{ site: Site; outcome: Outcome<Answer> }[]> {
  const lookup = { roles: ['reader'], signal: call.timeUp, timeoutSeconds: LOOKUP_SECONDS } as const;
  const jobs = await Promise.all(
    sites.map(async (site) => {
      const url = tryParseUrl(site.url);
      // The site's own request will say what is wrong with its name.
      const queue = url && sites.length > 1 ? await core.gate.addressOf(url, lookup).catch(() => url.host) : undefined;
      return { site, url: site.url, queue };
    }),
  );
  const answers = await askEach(core.log, jobs, call, ({ site }) => ask(site));
  return answers.map(({ job: { site }, outcome }) => ({
    site,
    outcome: outcome instanceof PorchlightError && isOwnDelay(outcome) ? 'left' : outcome,
  }));
}

/** Our own pacing or time limit kept the request from leaving, and the next call can make it. */
export function isOwnDelay({ kind, details }: PorchlightError): boolean {
  return kind === 'wait' && (details.retry_after_seconds ?? 0) <= LONGEST_OWN_DELAY_SECONDS;
}

export function findingsOf({ logs, error, failedPage }: SiteLogs): Findings {
  return {
    logs: logs.map(({ own }) => publicUrl(own.address)),
    hasDatedLog: logs.some(({ isDated }) => isDated),
    error,
    failedPage,
    warnings: [
      ...(logs.some(({ pages }) => pages.some(({ isCut }) => isCut)) ? [WARNINGS.cut] : []),
      ...(logs.some(({ years }) => years.hasMore) ? [WARNINGS.moreYears] : []),
    ],
  };
}

/** A site has `nothing_new` only if it has no error and no warning. */
export function statusOf(
  { hasDatedLog, error, failedPage, warnings }: Findings,
  postCount: number,
): Omit<FollowedSiteReport, 'url'> {
  const warning = warnings.length > 0 && { warning: warnings.join(' ') };
  if (error && isOwnDelay(error)) return { status: 'left', ...warning };
  const where = failedPage && { failed_page: publicText(failedPage) };
  if (error) return { ...failure(error), ...where, ...(postCount > 0 && { status: 'new' }), ...warning };
  if (postCount > 0) return { status: 'new', ...warning };
  return warning ? { status: 'incomplete', ...warning } : { status: hasDatedLog ? 'nothing_new' : 'not_a_feed' };
}

/** Names a site's logs, unless its only one is the site itself. */
export function logFields(site: string, logs: readonly string[]): { feed?: string; logs?: string[] } {
  const feed = logs.find((log) => log !== site);
  return { ...(feed && { feed }), ...(logs.length > 1 && { logs: [...logs] }) };
}

export function failure(cause: PorchlightError): Required<Pick<FollowedSiteReport, 'status' | 'error'>> {
  const { error } = toErrorResult(cause);
  return { status: 'failed', error: error.meta ? { ...error, meta: shorten(error.meta, MAX_META_CHARS) } : error };
}

/** One window of the entries, cut to fit, and those that are in it. Each site has its share before any has more. */
export function presentNews<Entry extends SiteEntry>(
  entries: readonly Entry[],
  reports: readonly FollowedSiteReport[],
  counts: SiteCounts,
  { start, offset, limit, fit, maxRoutine = Infinity }: Window,
): { news: News; given: Entry[] } {
  const queue = roundRobin(entries).slice(start);
  const window = queue.slice(0, limit ?? DEFAULT_LIMIT);
  const shown = new Map(window.map((entry) => [entry, presentEntry(entry)]));
  const ordered = reports.toSorted((a, b) => SITE_STATUSES.indexOf(a.status) - SITE_STATUSES.indexOf(b.status));
  // Dozens of sites at which all went well would cost a model more than the posts do.
  const isRoutine = ({ url, status, ...more }: FollowedSiteReport): boolean =>
    reports.length > maxRoutine && (status === 'new' || status === 'nothing_new') && Object.keys(more).length === 0;

  const make = (size: number): News => {
    const given = window.slice(0, size);
    const rest = new Map<string, number>();
    for (const { site } of queue.slice(given.length)) rest.set(site, (rest.get(site) ?? 0) + 1);
    const sites = ordered
      .map((report) => (rest.has(report.url) ? { ...report, more: rest.get(report.url) } : report))
      .filter((report) => !isRoutine(report));
    return {
      kind: 'news',
      entries: given.sort(newestFirst).flatMap((entry) => shown.get(entry) ?? []),
      total_entries: entries.length,
      truncated: rest.size > 0,
      next_offset: rest.size > 0 ? offset + given.length : null,
      sites: sites.slice(0, size),
      ...(size < sites.length && { sites_omitted: sites.length - size }),
      ...(sites.length < reports.length && { sites_read: reports.length - sites.length }),
      ...counts,
    };
  };
  const most = Math.max(window.length, reports.length);
  const news = fit ? fit(most, make) : make(most);
  return { news, given: window.slice(0, news.entries.length) };
}

/** Every site's newest post, then every site's second, and so on. */
function roundRobin<Entry extends SiteEntry>(entries: readonly Entry[]): Entry[] {
  const counts = new Map<string, number>();
  const ranked = entries.toSorted(newestFirst).map((entry) => {
    const turn = counts.get(entry.site) ?? 0;
    counts.set(entry.site, turn + 1);
    return { entry, turn };
  });
  return ranked.sort((a, b) => a.turn - b.turn).map(({ entry }) => entry);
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
