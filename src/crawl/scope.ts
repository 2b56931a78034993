import { resolvedPath } from '../formats/robots-match.js';
import { isWithin } from '../formats/scope.js';
import { originOf, type SiteUrl } from '../formats/url.js';

/** Whether a walk from `root` takes in `url`. A folder's index file stands for the folder. */
export function isUnder(root: SiteUrl, url: SiteUrl): boolean {
  const folder = resolvedPath(root).replace(/\/(index\.(gmi|gemini|gph)|gophermap)$/, '/');
  return originOf(root) === originOf(url) && isWithin(resolvedPath(url), folder);
}
