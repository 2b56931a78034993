import { userFolderOf } from '../../formats/robots-match.js';
import { siteUrlAt } from '../../formats/scope.js';
import { INDEX_NAME, isUnderFolder } from '../../formats/self-index.js';
import { originOf, parseUrl, type SiteUrl } from '../../formats/url.js';
import type { Library } from '../library.js';
import type { CrawlPlan } from './plan.js';

/** Leaves room for a host and the file's name within Gemini's limit on a URL. */
const MAX_FOLDER_LENGTH = 700;

/**
 * Where a self-index that speaks for this page would be: the one that the library has, else in the user's folder, else
 * in the folder where the crawl began, else at the root of a discovered site. Null if the crawl began at a file.
 */
export function likelyIndexFor({ selfIndexes }: Library, plan: CrawlPlan, url: SiteUrl): SiteUrl | null {
  const origin = originOf(url);
  const known = selfIndexes.on(origin).findLast(({ folder }) => isUnderFolder(origin, folder, url));
  if (known) return parseUrl(known.url);
  const start = (plan.rootOf(url)?.path ?? '').replace(/(^|\/)(index\.(gmi|gemini|gph)|gophermap)?$/, '');
  if (/\.\w{1,6}$/.test(start)) return null;
  const own = userFolderOf(url) ?? '';
  const folder = own.length > start.length + 1 ? own : `${start}/`;
  return folder.length > MAX_FOLDER_LENGTH ? null : siteUrlAt(url, folder + INDEX_NAME, '9');
}
