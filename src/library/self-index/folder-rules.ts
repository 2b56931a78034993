import { type FolderEntry, readEntry } from '../../crawl/folder.js';
import { decodeText } from '../../formats/charset.js';
import { encodePath, utf8Bytes } from '../../formats/percent.js';
import { parseRobots } from '../../formats/robots.js';
import { siteUrlAt, userFolderOf } from '../../formats/site.js';
import type { SiteUrl } from '../../formats/url.js';
import { type FolderRules, type Role, refusalOf } from '../../gate/consent.js';

/** The URL of a file or folder, given by its path from the folder that `base` names. */
export function urlUnder(base: SiteUrl, path: string, itemType: string): SiteUrl {
  if (path === '' && base.scheme === 'gopher' && base.path === '') return base;
  return siteUrlAt(base, `${base.path.replace(/\/?$/, '/')}${encodePath(utf8Bytes(path))}`, itemType);
}

/**
 * Says whether the robots.txt files among a folder's entries bar a path to any of the roles. The folder may be published below
 * the root of its site, so a rule is read both as the URL's path and as a path from the folder.
 */
export function barsAmong(
  entries: readonly FolderEntry[],
  base: SiteUrl,
): (path: string, itemType: string, roles: readonly Role[]) => boolean {
  const root = siteUrlAt(base, '/', '1');
  const files = entries.flatMap((entry): FolderRules[] => {
    if (!/(^|\/)robots\.txt$/.test(entry.path) || entry.kind === 'folder') return [];
    const parent = entry.path.slice(0, -'robots.txt'.length);
    const folder = parent === '' ? '/' : urlUnder(base, parent, '1').path;
    if (parent !== '' && userFolderOf(urlUnder(base, parent, '1')) !== folder) return [];
    // Building without it would publish the words of pages that the owner barred.
    if (entry.kind === 'unreadable') throw entry.error;
    return [{ folder, groups: parseRobots(decodeText(readEntry(entry)).text) }];
  });
  const own = files.filter(({ folder }) => folder === '/');
  return (path, itemType, roles) =>
    refusalOf(files, urlUnder(base, path, itemType), roles) !== null ||
    refusalOf(own, urlUnder(root, path, itemType), roles) !== null;
}
