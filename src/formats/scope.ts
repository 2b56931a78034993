import { geminiUrl } from './gemini-url.js';
import { gopherUrl } from './gopher-url.js';
import { type ByteString, decodeToBytes } from './percent.js';
import { resolvedPath } from './robots-match.js';
import { originOf, type SiteUrl } from './url.js';

/**
 * Whether `url` is `scope` or lies beneath it, however either is spelt. Whole segments count: `/log` covers `/log/a`
 * and `/log?2`, and not `/logbook`. A Gopher item type makes no difference. A scope with a query is that page alone.
 */
export function covers(scope: SiteUrl, url: SiteUrl): boolean {
  if (originOf(scope) !== originOf(url)) return false;
  const [outer, inner] = [asFolder(resolvedPath(scope)), asFolder(resolvedPath(url))];
  return scope.query === null ? inner.startsWith(outer) : inner === outer && scope.query === url.query;
}

/** Another place on the same site, by its percent-encoded path. The item type is for Gopher, and is a menu unless given. */
export function siteUrlAt(site: SiteUrl, path: string, itemType = '1'): SiteUrl {
  return site.scheme === 'gopher' ? gopherUrl(site, itemType, decodeToBytes(path)) : geminiUrl(site, path);
}

function asFolder(path: ByteString): ByteString {
  return path.endsWith('/') ? path : `${path}/`;
}
