// The links to a site's own search, which a result offers where the owner allows that.
import { hasCode, PorchlightError } from '../../errors/error.js';
import { cleanLine, shorten } from '../../formats/clean-text.js';
import { findPostDate } from '../../formats/feed-post.js';
import { pageNameOf } from '../../formats/site.js';
import { parseUrl, type SiteUrl, tryParseUrl, withQuery } from '../../formats/url.js';
import type { Gate } from '../../gate/gate.js';
import { linksOf } from '../../page/links.js';
import type { Page } from '../../page/page.js';
import { type Allowance, REQUESTS_KEPT_FOR_LOOKING, ROLES } from './fetch-site.js';
import type { SearchLink } from './results.js';

export interface OwnSearch {
  readonly links: SearchLink[];
  /** Whether robots.txt bars one. A link whose rules could not be read is only left out. */
  readonly hasBarred: boolean;
}

const MAX_SEARCH_LINKS = 10;
const MAX_LINK_TEXT = 100;
/** A search on another port or in another user's folder has a robots.txt of its own, which is not worth a long wait. */
const RULES_SECONDS = 2;
const SEARCH_WORD =
  /(?<!\p{L})(search|such(e|en)|recherche|chercher|buscar|búsqueda|busca|pesquisar?|(ri)?cerca|zoeken|sök|szukaj|поиск)(?!\p{L})|検索|搜索|검색/iu;

export async function ownSearchOn(
  page: Page | undefined,
  gate: Gate,
  allowance: Allowance,
  signal: AbortSignal | undefined,
): Promise<OwnSearch> {
  const options = { roles: ROLES, signal, seconds: RULES_SECONDS, requestsKept: REQUESTS_KEPT_FOR_LOOKING };
  const links: SearchLink[] = [];
  let hasBarred = false;
  for (const link of page ? searchLinksOn(page) : []) {
    const url = parseUrl(link.url);
    const visit = allowance.beginCounted(url, options);
    try {
      // `Disallow: /search?` leaves the prompt open and bars every answer.
      for (const asked of [url, withQuery(url, 'words')]) await gate.permit(asked, visit);
      links.push(link);
    } catch (error) {
      if (signal?.aborted || !(error instanceof PorchlightError)) throw error;
      hasBarred ||= hasCode(error, 'BLOCKED_BY_ROBOTS');
    }
  }
  return { links, hasBarred };
}

/** Only those on the page's own host. */
function searchLinksOn(page: Page): SearchLink[] {
  const links = new Map<string, SearchLink>();
  for (const { url, text } of linksOf(page)) {
    const target = tryParseUrl(url);
    if (target?.host !== page.url.host || !leadsToSearch(target, text ?? '') || links.has(url)) continue;
    links.set(url, { url, text: text && shorten(cleanLine(text), MAX_LINK_TEXT) });
  }
  return [...links.values()].slice(0, MAX_SEARCH_LINKS);
}

/** Gemini has no mark for a search, so the name has to tell. A dated post about searching is not one. */
function leadsToSearch(url: SiteUrl, label: string): boolean {
  if (url.scheme === 'gopher' && url.type === '7') return true;
  const startsSo = (text: string): boolean => SEARCH_WORD.test(text.split(/[\s_-]+/, 2).join(' '));
  const isNamed = startsSo(label) || startsSo(pageNameOf(url.path));
  return isNamed && findPostDate(label) === null && findPostDate(url.path) === null;
}
