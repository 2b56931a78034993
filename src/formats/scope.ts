import type { ByteString } from './percent.js';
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

function asFolder(path: ByteString): ByteString {
  return path.endsWith('/') ? path : `${path}/`;
}
