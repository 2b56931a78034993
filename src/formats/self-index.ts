import { cleanLine } from './clean-text.js';
import { FEED_FORMATS, type FeedFormat } from './feed.js';
import { NOON } from './feed-dates.js';
import { decodeToBytes, encodePath } from './percent.js';
import { isWithin } from './scope.js';
import { resolvedPath, userFolderOf } from './site.js';
import { dayOf, formatTime, parseIsoTime } from './time.js';
import { originOf, type SiteUrl } from './url.js';

export const INDEX_NAME = 'search-index.gmi.gz';
/** The only name under which a file that is not gzipped counts. */
export const UNPACKED_INDEX_NAME = 'search-index.gmi';
export const MAX_LAST_POSTS = 5;

/** What the `* name: value` lines below an entry say of its page. */
export interface IndexFields {
  readonly published?: number | undefined;
  /** Set on a page that is a log or a feed. */
  readonly feed?: FeedFormat | undefined;
  /** The dates of a log's newest posts. There are several, since some may be still to come. */
  readonly lastPosts?: readonly number[] | undefined;
}

export interface IndexedPage extends IndexFields {
  readonly url: string;
  readonly title: string | null;
  readonly summary?: string | null;
  /** From `uniqueWords`. */
  readonly words: string;
}

/** Keeps `don't`, `c++` and `c#` whole. */
const WORD = /[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:['’][\p{L}\p{M}]+)?(?:\+\+|#)?/gu;

export function isGzip(head: Buffer): boolean {
  return head[0] === 0x1f && head[1] === 0x8b;
}

/** Sorted, so that a page's sentences cannot be read back. */
export function uniqueWords(text: string): string {
  const words = new Set<string>();
  for (const [word] of text.matchAll(WORD)) words.add(word.toLowerCase().normalize());
  return [...words].sort().join(' ');
}

export function formatIndexEntry({ url, title, summary, words, published, feed, lastPosts }: IndexedPage): string {
  return [
    markedLine('#', title),
    `${`=> ${url} ${words}`.trimEnd()}\n`,
    markedLine('>', summary),
    markedLine('* published:', published === undefined ? null : formatDate(published)),
    markedLine('* feed:', feed),
    markedLine('* last-posts:', lastPosts?.map(formatDate).join(' ')),
  ].join('');
}

/** Reads the text of a list item. It is empty for an item that is no known field, and null if a field's value is wrong. */
export function parseIndexField(item: string): IndexFields | null {
  const [, name = '', value = ''] = /^([\w-]+):\s*(.*)/.exec(item.trim().toLowerCase()) ?? [];
  switch (name) {
    case 'published': {
      const published = parseIsoTime(value, NOON);
      return published === null ? null : { published };
    }
    case 'feed': {
      const feed = FEED_FORMATS.find((format) => format === value);
      return feed ? { feed } : null;
    }
    case 'last-posts': {
      const dates = value.split(/\s+/, MAX_LAST_POSTS).map((date) => parseIsoTime(date, NOON));
      return dates.every((date) => date !== null) ? { lastPosts: dates.sort((a, b) => b - a) } : null;
    }
    default:
      return {};
  }
}

/** A post that is dated by its day alone is kept as noon in UTC. */
function formatDate(time: number): string {
  return parseIsoTime(dayOf(time), NOON) === time ? dayOf(time) : formatTime(time);
}

function markedLine(mark: string, text: string | null | undefined): string {
  const line = cleanLine(text ?? '').trim();
  return line && `${mark} ${line}\n`;
}

/**
 * The folder that an index at this URL speaks for: percent-encoded, with a slash at each end. Null where the URL does
 * not plainly name a file, as a script can be made to echo its query, and servers disagree on where `..%2F` leads.
 */
export function folderOfIndex(url: SiteUrl): string | null {
  const path = resolvedPath(url);
  if (url.query !== null || /%2f|%5c/i.test(url.path) || path !== rooted(decodeToBytes(url.path))) return null;
  if (url.scheme === 'gopher' && path.includes('?')) return null;
  const parent = encodePath(path.slice(0, path.lastIndexOf('/') + 1));
  // What is served at "/~name" is that user's, not the site's.
  const own = userFolderOf(url);
  return own && own.length > parent.length ? own : parent;
}

/** Whether a page is under the folder, both as its URL is written and as a file server would resolve it. */
export function isUnderFolder(origin: string, folder: string, page: SiteUrl): boolean {
  if (originOf(page) !== origin) return false;
  const start = decodeToBytes(folder);
  return [rooted(decodeToBytes(page.path)), resolvedPath(page)].every((path) => isWithin(path, start));
}

/** A Gopher selector need not start with a slash. */
function rooted(path: string): string {
  return path.startsWith('/') ? path : `/${path}`;
}
