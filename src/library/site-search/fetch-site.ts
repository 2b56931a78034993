// The requests of a site search. All are the live reader's, and no redirect off the site is followed.
import { PorchlightError } from '../../errors/error.js';
import { cleanLine, shorten } from '../../formats/clean-text.js';
import { findPostDate } from '../../formats/feed-post.js';
import { type SiteUrl, tryParseUrl } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import { followingSafeRedirects } from '../../gate/redirects.js';
import type { RobotsFile, Visit } from '../../gate/visit.js';
import { linksOf } from '../../page/links.js';
import { readPage } from '../../page/page.js';
import { HIDDEN_FROM, hiddenUnder } from '../policy.js';
import { downloadIndex, type IndexFile } from '../self-index/download.js';
import { Spool } from '../self-index/spool.js';
import { unpackedSize } from '../self-index/unpack.js';
import type { SearchLink } from './results.js';

export type SiteWithoutIndex = 'missing' | 'too large' | 'damaged';

const MAX_PACKED_BYTES = 16 * 2 ** 20;
const MAX_UNPACKED_BYTES = 64 * 2 ** 20;
const MAX_SEARCH_LINKS = 10;
const MAX_LINK_TEXT = 100;
const SEARCH_WORD =
  /(?<!\p{L})(search|such(e|en)|recherche|chercher|buscar|búsqueda|busca|pesquisar?|(ri)?cerca|zoeken|sök|szukaj|поиск)(?!\p{L})|検索|搜索|검색/iu;

export function visitAsReader({ gate }: Core, url: SiteUrl, signal: AbortSignal | undefined): Visit {
  return gate.begin(url, { roles: ['reader'], signal });
}

/** A self-index is consent to search, so the rules for indexers bind as well as those for the reader. */
export function isBarred(files: readonly RobotsFile[], url: SiteUrl): boolean {
  return (hiddenUnder(files, url) & (HIDDEN_FROM.model | HIDDEN_FROM.search)) !== 0;
}

/** Only into memory. */
export async function downloadAsReader(
  core: Core,
  first: SiteUrl,
  signal: AbortSignal,
): Promise<IndexFile | SiteWithoutIndex> {
  const { indexMaxPackedSize, indexMaxUnpackedSize } = core.settings.library;
  const permit = async (url: SiteUrl, visit: Visit): Promise<void> => {
    if (isBarred(await core.gate.robotsFor(url, visit), url)) throw new PorchlightError('BLOCKED_BY_ROBOTS');
  };
  const maxBytes = Math.min(MAX_PACKED_BYTES, indexMaxPackedSize);
  const file = await downloadIndex(core, first, new Spool(null), { roles: ['reader'], signal, maxBytes, permit });
  if ('error' in file) return 'missing';
  const limit = Math.min(MAX_UNPACKED_BYTES, indexMaxUnpackedSize);
  return (await unpackedSize(file, limit, signal)) > limit ? 'too large' : file;
}

/** The links on a front page that lead to a search on the same host. */
export async function searchLinksOn(
  core: Core,
  front: SiteUrl,
  signal: AbortSignal | undefined,
): Promise<SearchLink[]> {
  const visit = visitAsReader(core, front, signal);
  const { page } = await followingSafeRedirects(front, [], async (url) => ({
    page: readPage(await core.gate.fetch(url, visit)),
  }));
  const links = new Map<string, SearchLink>();
  for (const { url, text } of linksOf(page)) {
    const target = tryParseUrl(url);
    if (target?.host !== front.host || !leadsToSearch(target, text ?? '') || links.has(url)) continue;
    links.set(url, { url, text: text && shorten(cleanLine(text), MAX_LINK_TEXT) });
  }
  return [...links.values()].slice(0, MAX_SEARCH_LINKS);
}

/** Gemini has no mark for a search, so the name has to tell. A dated post about searching is not one. */
function leadsToSearch(url: SiteUrl, label: string): boolean {
  if (url.scheme === 'gopher' && url.type === '7') return true;
  if (findPostDate(label) !== null || findPostDate(url.path) !== null) return false;
  const name =
    url.path
      .replace(/\/$|\.\w+$/, '')
      .split('/')
      .at(-1) ?? '';
  const startsSo = (text: string): boolean => SEARCH_WORD.test(text.split(/[\s_-]+/, 2).join(' '));
  return startsSo(label) || startsSo(name);
}
