import { removeDotSegments } from './dot-segments.js';
import { encodeLoosely, normaliseEscapes } from './percent.js';
import { resolveLink, schemeOf } from './resolve-link.js';
import { MAX_URL_LENGTH, type SiteUrl } from './url.js';

export type FeedFormat = 'atom' | 'rss' | 'gemtext' | 'menu' | 'twtxt';

/** A field that is missing or cannot be read is null: a bad entry loses a field, never the feed. */
export interface FeedEntry {
  readonly title: string | null;
  readonly url: string | null;
  /** Milliseconds since 1970. */
  readonly updated: number | null;
  /** Atom's `id` or RSS's `guid`. */
  readonly id?: string;
}

export interface Feed {
  readonly format: FeedFormat;
  readonly title: string | null;
  /** In the order of the source. */
  readonly entries: readonly FeedEntry[];
  /** It is a server's listing of a folder, and its dates are only when the files last changed. */
  readonly isListing?: true;
}

/** Keeps the first of the entries that share a URL and are alike in `detail`. */
export function withoutRepeats(entries: readonly FeedEntry[], detail: (entry: FeedEntry) => unknown): FeedEntry[] {
  const seen = new Set<string>();
  return entries.filter((entry) => entry.url === null || seen.size < seen.add(`${detail(entry)} ${entry.url}`).size);
}

/** Sorts undated entries last. */
export function newestFirst(a: Pick<FeedEntry, 'updated'>, b: Pick<FeedEntry, 'updated'>): number {
  return (b.updated ?? -Number.MAX_VALUE) - (a.updated ?? -Number.MAX_VALUE);
}

/** What the links of a page are relative to, for `resolveAgainst`. */
export function baseOf(page: SiteUrl): string {
  return resolveLink(page, '');
}

/**
 * As `resolveLink`, with two differences that feeds need. The base may be of any scheme, since `xml:base` often
 * names a web site. And it is not parsed again for each link, so a long base does not multiply the work.
 */
export function resolveAgainst(base: string, reference: string, page: SiteUrl): string {
  if (reference.length > MAX_URL_LENGTH || schemeOf(reference) !== null) return resolveLink(page, reference);
  if (reference.startsWith('//')) return resolveLink(page, `${schemeOf(base)}:${reference}`);
  const [, path = '', query = '', fragment = ''] = /^([^?#]*)([^#]*)(.*)$/s.exec(reference) ?? [];
  const ending = encodeLoosely(query) + fragment;
  if (path === '') return base + ending;

  const root = base.indexOf('/', base.indexOf('//') + 2);
  const encoded = normaliseEscapes(encodeLoosely(path));
  let folderEnd = path.startsWith('/') ? root : base.lastIndexOf('/');
  for (let ups = stepsUp(encoded); ups > 0 && folderEnd > root; ups--) folderEnd = base.lastIndexOf('/', folderEnd - 1);
  return base.slice(0, folderEnd) + removeDotSegments(path.startsWith('/') ? encoded : `/${encoded}`) + ending;
}

/** How far a relative path climbs above the folder in which it starts. */
function stepsUp(path: string): number {
  if (!path.includes('..')) return 0;
  let [depth, highest] = [0, 0];
  for (const segment of path.split('/')) {
    if (segment !== '.') depth += segment === '..' ? -1 : 1;
    highest = Math.max(highest, -depth);
  }
  return highest;
}
