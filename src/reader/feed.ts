import { PorchlightError } from '../errors/error.js';
import { shorten } from '../formats/clean-text.js';
import { type FeedEntry, newestFirst } from '../formats/feed.js';
import { formatTime, isInPeriod, type PeriodRequest, parsePeriod } from '../formats/time.js';
import type { SiteUrl } from '../formats/url.js';
import { parseFeed, titleOfFeed } from '../page/feed.js';
import { hasContent } from '../page/page.js';
import { cacheFieldsOf, presentStatus } from '../page/present.js';
import type { FeedResult } from '../page/results/feed.js';
import { waysToSayHello } from '../page/say-hello.js';
import { titleOfPage } from '../page/text/page-text.js';
import { fill } from '../page/window.js';
import { findLogs, type SiteLogs } from './following/find-logs.js';
import { type LogPage, logPageOf, type PageOpener } from './following/log-page.js';
import { entriesOf } from './following/posts.js';
import { findingsOf } from './following/round.js';
import { HINTED_RANK, logLinksAmong } from './log-links.js';
import { publicUrl } from './request-info.js';

/** With `since` or `until`, undated entries are left out. */
export interface FeedRequest extends PeriodRequest {
  readonly limit?: number | null;
  readonly offset?: number;
  readonly refresh?: boolean;
}

const DEFAULT_LIMIT = 50;
const MAX_WINDOW_CHARS = 50_000;
const MAX_TITLE_CHARS = 1000;
const MAX_URL_CHARS = 2048;
const MAX_FEED_LINKS = 5;

export async function readFeed(
  reader: PageOpener,
  url: SiteUrl,
  request: FeedRequest,
  signal: AbortSignal | undefined,
  followed: SiteUrl[],
): Promise<FeedResult> {
  const [limit, offset] = [request.limit ?? DEFAULT_LIMIT, request.offset ?? 0];
  const period = parsePeriod(request, reader.core.clock.now());
  const search = { signal, period, offset, refresh: request.refresh && offset === 0 };
  const { page, provenance } = await reader.open(url, { ...search, follow_redirects: true }, signal, followed);
  if (!hasContent(page)) return presentStatus(page, provenance);
  if (page.kind === 'binary') throw new PorchlightError('NOT_A_FEED');

  const front = await logPageOf(reader, page, page.url, search);
  const found = await findLogs(reader, page.url, { ...search, front });
  const pages = found.logs.flatMap((log) => log.pages).filter(({ feed }) => feed);
  const [first] = pages;
  const feed = first?.feed ?? parseFeed(page);
  if (!feed) throw new PorchlightError('NOT_A_FEED');

  const isWanted = ({ updated }: FeedEntry): boolean => isInPeriod(updated, period);
  const wanted = pages.length > 1 ? entriesOf(found, isWanted) : feed.entries.filter(isWanted).sort(newestFirst);
  const hasSeveralLogs = found.logs.filter(({ isDated }) => isDated).length > 1;
  const title = hasSeveralLogs ? titleOfPage(page) : titleOfFeed(feed, first?.page ?? page);
  const { incomplete } = front.page;
  const candidates = wanted.slice(offset, offset + limit + 1).map(({ title, url, updated }, index) => {
    const item = {
      title: title && shorten(title, MAX_TITLE_CHARS),
      url: url && shorten(url, MAX_URL_CHARS),
      updated: updated === null ? null : formatTime(updated),
    };
    return { offset: offset + index, size: (item.title?.length ?? 0) + (item.url?.length ?? 0), item };
  });
  const { items, nextOffset } = fill(candidates, MAX_WINDOW_CHARS, limit);
  const ways = page.kind === 'text' ? [] : waysToSayHello(page);
  return {
    kind: 'feed',
    format: feed.format,
    title: title && shorten(title, MAX_TITLE_CHARS),
    entries: items,
    total_entries: wanted.length,
    ...remarksOn(found),
    ...(!first && adviceOnPage(front)),
    ...(ways.length > 0 && { say_hello: ways }),
    truncated: nextOffset !== null,
    next_offset: nextOffset,
    ...(incomplete && { incomplete }),
    ...cacheFieldsOf(provenance.cached),
    request_info: { url: provenance.info.url },
  };
}

function remarksOn(found: SiteLogs): { logs?: string[]; warning?: string } {
  const { error, warnings } = findingsOf(found);
  const logs = found.logs.filter(({ isDated }) => isDated).map(({ own }) => publicUrl(own.address));
  const reasons = [...warnings, ...(error ? [`A page that may be a log could not be read. ${error.message}`] : [])];
  return {
    ...(logs.some((log) => log !== publicUrl(found.site)) && { logs }),
    ...(reasons.length > 0 && { warning: reasons.join(' ') }),
  };
}

function adviceOnPage(page: LogPage): { not_a_feed: true; next_step: string; feed_links?: string[] } {
  const urls = logLinksAmong(page.links).flatMap(({ url, rank }) => (rank >= HINTED_RANK ? url.href : []));
  const links = urls.filter((url) => url.length <= MAX_URL_CHARS).slice(0, MAX_FEED_LINKS);
  if (links.length === 0) return { not_a_feed: true, next_step: 'This page lists no dated posts. Fetch it as a page.' };
  return { not_a_feed: true, next_step: 'This page lists no dated posts. Try one of feed_links.', feed_links: links };
}
