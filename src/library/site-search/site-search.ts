import { hasCode } from '../../errors/error.js';
import { counted } from '../../formats/quantities.js';
import { INDEX_NAME } from '../../formats/self-index.js';
import { siteFolderOf, siteOf, siteUrlAt, userFolderOf } from '../../formats/site.js';
import { parseUrl, type SiteUrl } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import type { RobotsFile, Visit } from '../../gate/visit.js';
import { saveWaitingRules, upgradeLibrary } from '../change.js';
import { siteError } from '../problem.js';
import type { SearchResults } from '../search/results.js';
import type { Searcher } from '../search/searcher.js';
import { viewFor } from '../view.js';
import { Allowance, isBarred, type Question, type SiteSearchOptions, type SiteWithoutIndex } from './fetch-site.js';
import { IndexCache } from './index-cache.js';
import { type Findings, lookRound, wasLookedRoundFor } from './look-round.js';
import type { MemoryIndex } from './memory-index.js';
import type { SiteSearchResults } from './results.js';

type IndexAnswer = SiteWithoutIndex | (SearchResults & { message?: string });

/** Each may cost the site a request. */
const MAX_USER_FOLDERS = 10;
const RESULTS_WEIGHED = 200;

const WHY_NOT: Readonly<Record<SiteWithoutIndex, string>> = {
  missing: 'it has no self-index',
  unavailable: 'its self-index could not be fetched',
  'too large': 'its self-index is too large to read in memory (`porchlight submit` takes larger ones)',
  damaged: 'its self-index is damaged',
};

const UNREAD_RULES =
  "Some users' pages are left out and not counted, as their robots.txt was not read. Search one user's folder.";

const BARRED = "The site's robots.txt asks search to stay out, so no page was read.";

const CUT_SHORT = { time: 'Time ran out.', failures: 'The site kept failing.' } as const;

const NO_RESULTS: SearchResults = {
  results: [],
  suggestion: null,
  empty_reason: 'Nothing was searched.',
  total: 0,
  total_is_estimate: false,
  next_offset: null,
};

/**
 * Searches one site: in the library if that holds it, else in the site's self-index, else by looking round it. It writes
 * no page to disk. A folder's URL means that folder, and a page's URL means the site or user's folder that it is in.
 */
export async function searchSite(
  core: Core,
  url: SiteUrl,
  query: string,
  options: SiteSearchOptions,
): Promise<SiteSearchResults> {
  const scope = folderNamedBy(url) ?? siteOf(url);
  const [question, site] = [{ ...options, given: url, scope, query }, scope.href];
  saveWaitingRules(core);
  await upgradeLibrary(core, { signal: options.signal });
  const library = viewFor(core, options.audience).index;
  if (holds(library, scope)) return { site, searched: 'library', ...searchWithin(library, question) };

  const allowance = new Allowance(core, options.onProgress);
  await core.gate.permit(scope, allowance.begin(scope, { roles: ['reader'], signal: options.signal }));
  // A later page of results comes from the same list as the first, even if a self-index could be fetched by now.
  const goesOn = options.offset && wasLookedRoundFor(core, question);
  const indexed = goesOn ? null : await searchSelfIndex(core, question, allowance);
  if (indexed && typeof indexed !== 'string') return { site, searched: 'self-index', ...indexed };

  const findings = await lookRound(core, question, allowance);
  if (!findings) return { site, searched: 'nothing', ...NO_RESULTS, message: BARRED, search_links: [] };
  const sentences = [indexed && `The library does not hold this site, and ${WHY_NOT[indexed]}.`, ...reachOf(findings)];
  const report = { message: sentences.filter(Boolean).join(' '), search_links: findings.ownSearch.links };
  if (findings.pagesRead === 0) return { site, searched: 'nothing', ...NO_RESULTS, ...report };
  const { found, pagesRead, isRead } = findings;
  return {
    site,
    searched: 'visit',
    pages_read: pagesRead,
    ...found,
    results: found.results.map((result) => ({ ...result, read: isRead(result.url) })),
    empty_reason: found.empty_reason && `Among the pages and links that were seen: ${found.empty_reason}`,
    ...report,
  };
}

/** The innermost index speaks for a folder. */
async function searchSelfIndex(core: Core, question: Question, allowance: Allowance): Promise<IndexAnswer> {
  const { scope, signal } = question;
  try {
    for (const folder of new Set([scope.path, siteFolderOf(scope), '/'])) {
      const url = siteUrlAt(scope, (folder || '/') + INDEX_NAME, '9');
      const search = (index: MemoryIndex): Promise<IndexAnswer> => searchIndex(core, index, url, question, allowance);
      const found = await core.shared(IndexCache).use(url, allowance, signal, search);
      if (found !== 'missing') return found;
    }
    return 'missing';
  } catch (error) {
    signal?.throwIfAborted();
    // Some servers fail, or say nothing, when they are asked for a file that they lack.
    if (hasCode(siteError(error), 'SLOW_DOWN') || allowance.secondsLeft <= 0) throw error;
    return 'unavailable';
  }
}

function reachOf(findings: Findings): (string | false | null)[] {
  const { found, pagesRead, pagesCut, linksUnread, cutShortBy, hasOtherUsers, ownSearch } = findings;
  if (pagesRead === 0) return ['Its first page leads elsewhere or is not open to a search. Fetch it to see why.'];
  const judged = `judged ${linksUnread} more by ${linksUnread === 1 ? 'its link' : 'their links'} alone`;
  const isUnanswered = found.total === 0 && !found.suggestion;
  return [
    `Read ${counted(pagesRead, 'page')}, and ${linksUnread > 0 ? judged : 'saw no other'}.`,
    pagesCut > 0 && `Only the start of ${counted(pagesCut, 'page')} was read.`,
    cutShortBy && CUT_SHORT[cutShortBy],
    hasOtherUsers && "Users' folders were not entered: search each by its own URL.",
    isUnanswered && linksUnread > 0 && 'Other words, such as a title might have, open other pages.',
    'For a full search, a person can run `porchlight crawl` with its URL.',
    ownSearch.links.length > 0
      ? 'It has a search of its own.'
      : ownSearch.hasBarred && 'Its own search is closed to this kind of visitor.',
  ];
}

/** Null for a page. A Gopher menu is a folder unless it is named like a file. */
function folderNamedBy(url: SiteUrl): SiteUrl | null {
  const path = url.path.replace(/\/search-index\.gmi\.gz$/, '/');
  const isMenu = url.scheme === 'gopher' && url.type === '1' && !/\.\w+$/.test(path);
  return path.endsWith('/') || isMenu ? siteUrlAt(url, path.replace(/\/?$/, '/')) : null;
}

function holds(index: Searcher, scope: SiteUrl): boolean {
  return index.search(`protocol:${scope.scheme}`, { within: scope, limit: 1 }).total > 0;
}

function searchWithin(index: Searcher, { scope, query, offset, limit }: Question): SearchResults {
  return index.search(query, { within: scope, offset, limit });
}

/**
 * A shared host's index may list a thousand users, and each robots.txt costs a request. So those of a few are read, and
 * the others' pages are left out before anything is counted. Nothing in the answer tells whether those pages match.
 */
async function searchIndex(
  core: Core,
  index: MemoryIndex,
  indexUrl: SiteUrl,
  question: Question,
  allowance: Allowance,
): Promise<IndexAnswer> {
  const asReader = { roles: ['reader'], signal: question.signal } as const;
  const rulesFor = async (url: SiteUrl, visit: Visit): Promise<RobotsFile[]> => {
    const files = await core.gate.robotsFor(url, visit);
    for (const file of files) await index.obey(file);
    return files;
  };
  const own = allowance.begin(indexUrl, asReader);
  if (isBarred(await rulesFor(indexUrl, own), indexUrl)) return 'missing';
  const users = index.usersWithin(question.scope);
  const isFew = users.length <= MAX_USER_FOLDERS;
  const judged: SiteUrl[] = [];
  for (const page of isFew ? users : usersWhoMatch(index, question)) {
    const visit = { ...allowance.beginCounted(page, asReader), robots: own.robots };
    if (await rulesFor(page, visit).catch(siteError).then(Array.isArray)) judged.push(page);
  }
  const searcher = index.searcherWith(judged);
  if (judged.length === users.length)
    return holds(searcher, question.scope) ? searchWithin(searcher, question) : 'missing';
  const found = searchWithin(searcher, question);
  return { ...found, total_is_estimate: found.total > 0, message: UNREAD_RULES };
}

/** A page of each of the users with the best results. They are the same for every page of results. */
function usersWhoMatch(index: MemoryIndex, question: Question): SiteUrl[] {
  const { results } = searchWithin(index.unjudged, { ...question, offset: 0, limit: RESULTS_WEIGHED });
  const pages = results.map(({ url }) => parseUrl(url));
  const byUser = new Map(pages.filter(userFolderOf).map((url) => [userFolderOf(url), url]));
  return [...byUser.values()].slice(0, MAX_USER_FOLDERS);
}
