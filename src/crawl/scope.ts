import { resolvedPath } from '../formats/robots-match.js';
import { originOf, type SiteUrl } from '../formats/url.js';

/**
 * Whether `url` is `root` or lies below it, by whole segments: `/log` holds `/log/a` and not `/login`.
 * A folder's index file stands for the folder. On Gopher the item type is no part of the place.
 */
export function isUnder(root: SiteUrl, url: SiteUrl): boolean {
  return originOf(root) === originOf(url) && `${resolvedPath(url)}/`.startsWith(folderOf(root));
}

function folderOf(root: SiteUrl): string {
  return resolvedPath(root).replace(/\/(index\.(gmi|gemini|gph)|gophermap)?$|$/, '/');
}
