// What a site search may ask of a site. No request carries an identity, and no redirect off the site is followed.
import { PorchlightError } from '../../errors/error.js';
import { cleanLine, shorten } from '../../formats/clean-text.js';
import { findPostDate } from '../../formats/feed-post.js';
import { originOf, type SiteUrl, tryParseUrl } from '../../formats/url.js';
import type { Clock } from '../../gate/clock.js';
import type { Core } from '../../gate/core.js';
import type { RobotsFile, Visit } from '../../gate/visit.js';
import { linksOf } from '../../page/links.js';
import type { Page } from '../../page/page.js';
import { type Audience, HIDDEN_FROM, hiddenUnder } from '../policy.js';
import { downloadIndex, type IndexFile } from '../self-index/download.js';
import { Spool } from '../self-index/spool.js';
import { unpackedSize } from '../self-index/unpack.js';
import type { SearchLink } from './results.js';

export interface SiteSearchOptions {
  /** A portal makes no request for a visitor, so the web is not among them. */
  readonly audience: Extract<Audience, 'person' | 'model'>;
  readonly offset?: number | undefined;
  readonly limit?: number | undefined;
  readonly signal?: AbortSignal | undefined;
  /** Is told how many pages have been asked for, and how many may be. */
  readonly onProgress?: (done: number, total: number) => void;
}

export interface Question extends SiteSearchOptions {
  /** The URL that the caller gave. */
  readonly given: SiteUrl;
  /** The site or folder that it stands for. */
  readonly scope: SiteUrl;
  readonly query: string;
}

export type SiteWithoutIndex = 'missing' | 'unavailable' | 'too large' | 'damaged';

/** A search obeys the rules for indexers as well as those for the reader. */
export const ROLES = ['reader', 'search'] as const;

/** How long what a site has answered is used again. */
export const KEEP_MS = 10 * 60_000;

const MAX_REQUESTS = 12;
/** Leaves two of the promised 30 seconds for ranking. */
const MAX_SECONDS = 28;
/** A self-index that is redirected again and again must leave some requests for looking round. */
const REQUESTS_KEPT_FROM_REDIRECTS = 6;
const INDEX_QUIET_SECONDS = 5;
const MAX_PACKED_BYTES = 16 * 2 ** 20;
const MAX_UNPACKED_BYTES = 64 * 2 ** 20;
const MAX_SEARCH_LINKS = 10;
const MAX_LINK_TEXT = 100;
const SEARCH_WORD =
  /(?<!\p{L})(search|such(e|en)|recherche|chercher|buscar|búsqueda|busca|pesquisar?|(ri)?cerca|zoeken|sök|szukaj|поиск)(?!\p{L})|検索|搜索|검색/iu;

/** The pages that one call may still ask for, and the time that it has for them. */
export class Allowance {
  requestsLeft = MAX_REQUESTS;
  readonly #clock: Clock;
  readonly #endsAt: number;
  readonly #onProgress: SiteSearchOptions['onProgress'];

  constructor(clock: Clock, onProgress: SiteSearchOptions['onProgress']) {
    this.#clock = clock;
    this.#endsAt = clock.now() + MAX_SECONDS * 1000;
    this.#onProgress = onProgress;
  }

  get secondsLeft(): number {
    return (this.#endsAt - this.#clock.now()) / 1000;
  }

  spend(): void {
    this.requestsLeft--;
    this.#onProgress?.(MAX_REQUESTS - this.requestsLeft, MAX_REQUESTS);
  }
}

export function visitAsReader({ gate }: Core, url: SiteUrl, signal: AbortSignal | undefined): Visit {
  return gate.begin(url, { roles: ['reader'], signal });
}

/** To either of the `ROLES`. */
export function isBarred(files: readonly RobotsFile[], url: SiteUrl): boolean {
  return (hiddenUnder(files, url) & (HIDDEN_FROM.model | HIDDEN_FROM.search)) !== 0;
}

/** Only into memory. */
export async function downloadAsReader(
  core: Core,
  first: SiteUrl,
  allowance: Allowance,
  signal: AbortSignal,
): Promise<IndexFile | SiteWithoutIndex> {
  const { indexMaxPackedSize, indexMaxUnpackedSize } = core.settings.library;
  const permit = async (url: SiteUrl, visit: Visit): Promise<void> => {
    if (isBarred(await core.gate.robotsFor(url, visit), url)) throw new PorchlightError('BLOCKED_BY_ROBOTS');
    allowance.spend();
  };
  const maxBytes = Math.min(MAX_PACKED_BYTES, indexMaxPackedSize);
  const file = await downloadIndex(core, first, new Spool(null), {
    roles: ['reader'],
    signal,
    maxBytes,
    permit,
    timeoutSeconds: Math.min(allowance.secondsLeft, core.settings[first.scheme].timeoutSeconds),
    quietSeconds: INDEX_QUIET_SECONDS,
    mayFollow: (url) => originOf(url) === originOf(first) && allowance.requestsLeft > REQUESTS_KEPT_FROM_REDIRECTS,
  });
  if ('error' in file) return 'missing';
  const limit = Math.min(MAX_UNPACKED_BYTES, indexMaxUnpackedSize);
  return (await unpackedSize(file, limit, signal)) > limit ? 'too large' : file;
}

/** The links on a page that lead to a search on the same host. */
export function searchLinksOn(page: Page): SearchLink[] {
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
  if (findPostDate(label) !== null || findPostDate(url.path) !== null) return false;
  const name =
    url.path
      .replace(/\/$|\.\w+$/, '')
      .split('/')
      .at(-1) ?? '';
  const startsSo = (text: string): boolean => SEARCH_WORD.test(text.split(/[\s_-]+/, 2).join(' '));
  return startsSo(label) || startsSo(name);
}
