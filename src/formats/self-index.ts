import { cleanLine } from './clean-text.js';
import { decodeToBytes, encodePath } from './percent.js';
import { isWithin } from './scope.js';
import { resolvedPath, userFolderOf } from './site.js';
import { originOf, type SiteUrl } from './url.js';

export const INDEX_NAME = 'search-index.gmi.gz';
/** The only name under which a file that is not gzipped counts. */
export const UNPACKED_INDEX_NAME = 'search-index.gmi';

export interface IndexedPage {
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

export function formatIndexEntry({ url, title, summary, words }: IndexedPage): string {
  return `${markedLine('#', title)}${`=> ${url} ${words}`.trimEnd()}\n${markedLine('>', summary)}`;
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
