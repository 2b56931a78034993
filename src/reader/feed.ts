import { PorchlightError } from '../errors/error.js';
import { shorten } from '../formats/clean-text.js';
import { newestFirst } from '../formats/feed.js';
import { formatTime, isWithin, type Period, type PeriodRequest, parsePeriod } from '../formats/time.js';
import type { TextOrMenuPage } from '../page/entries.js';
import { isFeed, parseFeed } from '../page/feed.js';
import { hasContent } from '../page/page.js';
import { cacheFieldsOf, presentStatus } from '../page/present.js';
import type { FeedResult } from '../page/results/feed.js';
import { waysToSayHello } from '../page/say-hello.js';
import { fill } from '../page/window.js';
import { linksOn, logLinksAmong } from './log-links.js';
import type { Opened } from './request-info.js';

/** With `since` or `until`, undated entries are left out. */
export interface FeedRequest extends PeriodRequest {
  readonly limit?: number | null;
  readonly offset?: number;
  readonly refresh?: boolean;
}

interface FeedOptions {
  readonly period: Period;
  readonly limit: number;
  readonly offset: number;
}

const DEFAULT_LIMIT = 50;
const MAX_WINDOW_CHARS = 50_000;
const MAX_TITLE_CHARS = 1000;
const MAX_URL_CHARS = 2048;
const MAX_FEED_LINKS = 5;

export function feedOptionsFor(request: FeedRequest, now = Date.now()): FeedOptions {
  return { period: parsePeriod(request, now), limit: request.limit ?? DEFAULT_LIMIT, offset: request.offset ?? 0 };
}

export function presentFeed({ page, provenance }: Opened, { period, limit, offset }: FeedOptions): FeedResult {
  if (!hasContent(page)) return presentStatus(page, provenance);
  const feed = page.kind === 'binary' ? null : parseFeed(page);
  if (!feed || page.kind === 'binary') throw new PorchlightError('NOT_A_FEED');

  const wanted = feed.entries.filter(({ updated }) => isWithin(updated, period)).sort(newestFirst);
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
    title: feed.title && shorten(feed.title, MAX_TITLE_CHARS),
    entries: items,
    total_entries: wanted.length,
    ...(!isFeed(feed) && adviceOnPage(page)),
    ...(ways.length > 0 && { say_hello: ways }),
    truncated: nextOffset !== null,
    next_offset: nextOffset,
    ...(page.incomplete && { incomplete: page.incomplete }),
    ...cacheFieldsOf(provenance.cached),
    request_info: { url: provenance.info.url },
  };
}

function adviceOnPage(page: TextOrMenuPage): { not_a_feed: true; next_step: string; feed_links?: string[] } {
  const urls = logLinksAmong(linksOn(page)).map(({ url }) => url.href);
  const links = urls.filter((url) => url.length <= MAX_URL_CHARS).slice(0, MAX_FEED_LINKS);
  if (links.length === 0) return { not_a_feed: true, next_step: 'This page lists no dated posts. Fetch it as a page.' };
  return { not_a_feed: true, next_step: 'This page lists no dated posts. Try one of feed_links.', feed_links: links };
}
