import { barePath, isSamePage, resolvedPath, siteUrlAt, withoutIndexFile } from './site.js';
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

/** Whether the URL is a folder, under any of its names. A query makes no difference. */
export function namesFolder(url: SiteUrl): boolean {
  if (url.scheme === 'gopher' && url.type !== '1') return false;
  return isSamePage(siteUrlAt(url, withoutIndexFile(url.path)), siteUrlAt(url, `${barePath(url.path)}/`));
}

/** The folder that a URL names, or that its page is in. */
export function folderAround(url: SiteUrl): SiteUrl {
  return siteUrlAt(url, namesFolder(url) ? withoutIndexFile(url.path) : url.path.replace(/[^/]*$/, ''));
}

/** Whether a walk from `root` takes in `url`. A folder's index file stands for the folder. */
export function isUnder(root: SiteUrl, url: SiteUrl): boolean {
  return originOf(root) === originOf(url) && isWithin(resolvedPath(url), withoutIndexFile(resolvedPath(root)));
}
