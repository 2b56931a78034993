import { PorchlightError } from '../errors/error.js';
import { shorten } from '../formats/clean-text.js';
import type { Feed, FeedEntry } from '../formats/feed.js';
import { parseGemtextFeed, parseMenuFeed, parseTwtxt } from '../formats/feed-lines.js';
import { parseXmlFeed } from '../formats/feed-xml.js';
import { formatTime, parseIsoTime } from '../formats/time.js';
import { withQuery } from '../formats/url.js';
import type { ReadablePage } from '../page/entries.js';
import { linksOf } from '../page/links.js';
import { hasContent } from '../page/page.js';
import { cacheFieldsOf, presentStatus } from '../page/present.js';
import type { FeedResult } from '../page/results/feed.js';
import { waysToSayHello } from '../page/say-hello.js';
import { fill } from '../page/window.js';
import type { Opened } from './request-info.js';

export interface FeedRequest {
  /** An ISO 8601 date or time. Older and undated entries are left out. */
  readonly since?: string | null;
  readonly limit?: number | null;
  readonly offset?: number;
  readonly refresh?: boolean;
}

interface FeedOptions {
  readonly since: number | null;
  readonly limit: number;
  readonly offset: number;
}

const DEFAULT_LIMIT = 50;
const MAX_WINDOW_CHARS = 50_000;
const MAX_TITLE_CHARS = 1000;
const MAX_URL_CHARS = 2048;
const SOUNDS_LIKE_A_FEED = /atom|rss|feed|twtxt|gemlog|phlog|glog|blog|posts/i;

export function feedOptionsFor({ since, limit, offset = 0 }: FeedRequest): FeedOptions {
  const time = since ? parseIsoTime(since) : null;
  if (since && time === null) {
    throw new PorchlightError('INVALID_REQUEST', 'since is not a date.', {
      nextStep: 'Write it as 2026-03-05 or 2026-03-05T12:00Z.',
    });
  }
  return { since: time, limit: limit ?? DEFAULT_LIMIT, offset };
}

export function presentFeed({ page, provenance }: Opened, { since, limit, offset }: FeedOptions): FeedResult {
  if (!hasContent(page)) return presentStatus(page, provenance);
  const feed = page.kind === 'binary' ? null : feedOf(page);
  if (!feed || page.kind === 'binary') throw new PorchlightError('NOT_A_FEED');

  const timeOf = ({ updated }: FeedEntry): number => updated ?? -Number.MAX_VALUE;
  const wanted = feed.entries
    .filter((entry) => since === null || timeOf(entry) >= since)
    .sort((a, b) => timeOf(b) - timeOf(a));
  const candidates = wanted.slice(offset, offset + limit + 1).map(({ title, url, updated }, index) => {
    const item = {
      title: title && shorten(title, MAX_TITLE_CHARS),
      url: url && shorten(url, MAX_URL_CHARS),
      updated: updated === null ? null : formatTime(updated),
    };
    return { offset: offset + index, size: (item.title?.length ?? 0) + (item.url?.length ?? 0), item };
  });
  const { items, nextOffset } = fill(candidates, MAX_WINDOW_CHARS, limit);
  const feedLinks = feed.entries.length === 0 ? likelyFeeds(page) : [];
  const ways = page.kind === 'text' ? [] : waysToSayHello(page);
  return {
    kind: 'feed',
    format: feed.format,
    title: feed.title && shorten(feed.title, MAX_TITLE_CHARS),
    entries: items,
    total_entries: wanted.length,
    ...(feedLinks.length > 0 && { feed_links: feedLinks }),
    ...(ways.length > 0 && { say_hello: ways }),
    truncated: nextOffset !== null,
    next_offset: nextOffset,
    ...(page.incomplete && { incomplete: page.incomplete }),
    ...cacheFieldsOf(provenance.cached),
    request_info: { url: provenance.info.url },
  };
}

/** Goes by the content: servers label feeds with all sorts of types, and Gopher with none. */
function feedOf(page: ReadablePage): Feed | null {
  if (page.kind === 'menu') return parseMenuFeed(page.items);
  const url = withQuery(page.url, null);
  const other = page.text.trimStart().startsWith('<') ? parseXmlFeed(page.text, url) : parseTwtxt(page.text, url);
  const gemtext = parseGemtextFeed(page.text, url);
  if (gemtext.entries.length > 0) return other?.format === 'twtxt' || !other ? gemtext : other;
  return other ?? (page.kind === 'gemtext' ? gemtext : null);
}

function likelyFeeds(page: ReadablePage): string[] {
  const links = linksOf(page).filter(({ reference, text }) =>
    SOUNDS_LIKE_A_FEED.test(`${reference.replace(/^\w+:\/\/[^/]*/, '')} ${text}`),
  );
  return [...new Set(links.map(({ url }) => url))]
    .filter((url) => /^(gemini|gopher):/.test(url) && url.length <= MAX_URL_CHARS)
    .slice(0, 5);
}
