import { PorchlightError } from '../../errors/error.js';
import { INDEX_NAME } from '../../formats/self-index.js';
import { siteFolderOf, siteUrlAt, userFolderOf } from '../../formats/site.js';
import { parseUrl, type SiteUrl, withQuery } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import type { RobotsFile } from '../../gate/visit.js';
import { saveWaitingRules, upgradeLibrary } from '../change.js';
import type { Audience } from '../policy.js';
import { siteError } from '../problem.js';
import type { SearchResults } from '../search/results.js';
import { type LibraryView, viewFor } from '../view.js';
import { isBarred, type SiteWithoutIndex, searchLinksOn, visitAsReader } from './fetch-site.js';
import { IndexCache } from './index-cache.js';
import type { MemoryIndex } from './memory-index.js';
import type { SearchLink, SiteSearchResults } from './results.js';

export interface SiteSearchOptions {
  /** A portal makes no request for a visitor, so the web is not among them. */
  readonly audience: Exclude<Audience, 'web'>;
  readonly offset?: number | undefined;
  readonly limit?: number | undefined;
  readonly signal?: AbortSignal | undefined;
}

interface Question extends SiteSearchOptions {
  readonly scope: SiteUrl;
  readonly query: string;
}

/** Each may cost the site a request. */
const MAX_USER_FOLDERS = 10;

const WHY_NOT: Readonly<Record<SiteWithoutIndex, string>> = {
  missing: 'it has no self-index',
  'too large': 'its self-index is too large to read in memory (`porchlight submit` takes larger ones)',
  damaged: 'its self-index is damaged',
};

const UNREAD_RULES = "Some pages are left out, because their users' robots.txt was not read. Search one user's folder.";

const NO_RESULTS: SearchResults = {
  results: [],
  near_matches: [],
  suggestion: null,
  empty_reason: 'Nothing was searched.',
  total: 0,
  total_is_estimate: false,
  next_offset: null,
};

/**
 * Searches one site: in the library if that holds it, else in the site's self-index. It never crawls, and writes no
 * page to disk. A folder's URL means that folder, and a page's URL means the site or user's folder that it is in.
 */
export async function searchSite(
  core: Core,
  url: SiteUrl,
  query: string,
  options: SiteSearchOptions,
): Promise<SiteSearchResults> {
  const home = siteUrlAt(url, siteFolderOf(url));
  const scope = folderNamedBy(url) ?? home;
  const [question, site] = [{ ...options, scope, query }, scope.href];
  saveWaitingRules(core);
  await upgradeLibrary(core, { signal: options.signal });
  const library = viewFor(core, options.audience);
  if (holds(library, scope)) return { site, searched: 'library', ...searchWithin(library, question) };

  await core.gate.permit(scope, visitAsReader(core, scope, options.signal));
  const cache = core.shared(IndexCache);
  let why: SiteWithoutIndex = 'missing';
  // The innermost index speaks for a folder.
  for (const folder of new Set([scope.path, home.path, '/'])) {
    const indexUrl = siteUrlAt(url, (folder || '/') + INDEX_NAME, '9');
    const found = await cache.use(indexUrl, options.signal, (index) => searchIndex(core, index, indexUrl, question));
    if (typeof found !== 'string') return { site, searched: 'self-index', ...found };
    why = found;
    if (why !== 'missing') break;
  }
  const offered = await searchLinksOn(core, home, options.signal);
  const links = await withoutBarred(core, offered, options.signal);
  const unusable =
    offered.length > 0 ? 'Its own search is closed to this kind of visitor.' : 'Its front page links to no search.';
  const advice = links.length > 0 ? 'Its front page links to a search of its own.' : unusable;
  const message = `The library does not hold this site, and ${WHY_NOT[why]}. ${advice}`;
  return { site, searched: 'nothing', ...NO_RESULTS, message, search_links: links };
}

/** Each link is judged with words added, since `Disallow: /search?` leaves the prompt open and bars every answer. */
async function withoutBarred(core: Core, links: readonly SearchLink[], signal?: AbortSignal): Promise<SearchLink[]> {
  const open: SearchLink[] = [];
  for (const link of links) {
    const url = parseUrl(link.url);
    const visit = visitAsReader(core, url, signal);
    try {
      for (const asked of [url, withQuery(url, 'words')]) await core.gate.permit(asked, visit);
      open.push(link);
    } catch (error) {
      if (signal?.aborted || !(error instanceof PorchlightError)) throw error;
    }
  }
  return open;
}

/** Null for a page. A Gopher menu is a folder unless it is named like a file. */
function folderNamedBy(url: SiteUrl): SiteUrl | null {
  const path = url.path.replace(/\/search-index\.gmi\.gz$/, '/');
  const isMenu = url.scheme === 'gopher' && url.type === '1' && !/\.\w+$/.test(path);
  return path.endsWith('/') || isMenu ? siteUrlAt(url, path.replace(/\/?$/, '/')) : null;
}

function holds({ index }: LibraryView, scope: SiteUrl): boolean {
  return index.search(`protocol:${scope.scheme}`, { within: scope, limit: 1 }).total > 0;
}

function searchWithin({ index }: LibraryView, { scope, query, offset, limit }: Question): SearchResults {
  return index.search(query, { within: scope, offset, limit });
}

function urlsIn({ results, near_matches }: SearchResults): SiteUrl[] {
  return [...results, ...near_matches].map(({ url }) => parseUrl(url));
}

/**
 * A shared host's index may list a thousand users, so only the robots.txt of those who are about to be shown is read.
 * When that takes pages out, others move up, and the search is made again.
 */
async function searchIndex(
  core: Core,
  index: MemoryIndex,
  indexUrl: SiteUrl,
  question: Question,
): Promise<SiteWithoutIndex | (SearchResults & { message?: string })> {
  const rulesFor = async (url: SiteUrl): Promise<RobotsFile[]> => {
    const files = await core.gate.robotsFor(url, visitAsReader(core, url, question.signal));
    for (const file of files) await index.obey(file);
    return files;
  };
  if (isBarred(await rulesFor(indexUrl), indexUrl) || !holds(index.view, question.scope)) return 'missing';
  const isRead = new Map<string | null, boolean>([[null, true]]);
  let found = searchWithin(index.view, question);
  while (isRead.size <= MAX_USER_FOLDERS) {
    const next = urlsIn(found).find((url) => !isRead.has(userFolderOf(url)));
    if (!next) break;
    isRead.set(userFolderOf(next), Array.isArray(await rulesFor(next).catch(siteError)));
    found = searchWithin(index.view, question);
  }
  const isJudged = ({ url }: { url: string }): boolean => isRead.get(userFolderOf(parseUrl(url))) === true;
  const shown = {
    ...found,
    results: found.results.filter(isJudged),
    near_matches: found.near_matches.filter(isJudged),
  };
  const isPartial = urlsIn(shown).length < urlsIn(found).length;
  if (!isPartial && !index.hasUnreadRules) return found;
  return {
    ...shown,
    // These could give away the words of a page that its owner has barred.
    suggestion: null,
    empty_reason: found.empty_reason && 'No page matches.',
    total_is_estimate: found.total > 0,
    ...(isPartial && { message: UNREAD_RULES }),
  };
}
