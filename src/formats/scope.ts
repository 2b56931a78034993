import { geminiUrl } from './gemini-url.js';
import { gopherUrl } from './gopher-url.js';
import { decodeToBytes } from './percent.js';
import { resolvedPath } from './robots-match.js';
import { originOf, type SiteUrl } from './url.js';

/**
 * Whether `url` is `scope` or lies beneath it, however either is spelt. Whole segments count: `/log` covers `/log/a`
 * and `/log?2`, and not `/logbook`. A Gopher item type makes no difference. A scope with a query is that page alone.
 */
export function covers(scope: SiteUrl, url: SiteUrl): boolean {
  if (originOf(scope) !== originOf(url)) return false;
  const [outer, inner] = [resolvedPath(scope), resolvedPath(url)];
  return isWithin(inner, outer) && (scope.query === null || (isWithin(outer, inner) && scope.query === url.query));
}

/** Whether a path is a folder or lies in it, by whole segments. Neither needs a last slash. */
export function isWithin(path: string, folder: string): boolean {
  return `${path}/`.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}

/** Another place on the same site, by its percent-encoded path. The item type is for Gopher, and is a menu unless given. */
export function siteUrlAt(site: SiteUrl, path: string, itemType = '1'): SiteUrl {
  return site.scheme === 'gopher' ? gopherUrl(site, itemType, decodeToBytes(path)) : geminiUrl(site, path);
}
