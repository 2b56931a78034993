import { setTimeout } from 'node:timers/promises';
import type { PublishedFolder } from '../crawl/folder.js';
import { decodePath } from '../crawl/real-path.js';
import { cleanLine } from '../formats/clean-text.js';
import { encodeComponent, utf8Bytes } from '../formats/percent.js';
import { siteUrlAt } from '../formats/site.js';
import { dayOf } from '../formats/time.js';
import { parseUrl, type Scheme, type SiteUrl, withQuery } from '../formats/url.js';
import type { Role } from '../gate/consent.js';
import type { Core } from '../gate/core.js';
import { SharedWork } from '../gate/shared-work.js';
import { type SearchResult, totalInWords } from '../library/search/results.js';
import { FolderIndex } from '../library/site-search/folder-index.js';
import { logFault } from '../serve/exchange.js';
import { urlOfFile } from './content.js';
import { nextWalkAfter } from './own-index.js';
import type { OwnRobots } from './own-robots.js';

export const SEARCH_PROMPT = 'Search this site';

const SEARCH_PATH = '/search';
/** `/search/2` is the second page of results. */
const PAGE_OF_RESULTS = /^\/search(?:\/([1-9]\d?)?)?$/;
const PAGE_SIZE = 10;
/** Those who ask a site's search for themselves. A crawler sends no query. */
const ASKERS: readonly Role[] = ['reader', 'webproxy'];
/** The first search of a large site is answered from the pages that have been read by then. */
const MAX_WAIT_MS = 5000;

interface KeptIndex {
  readonly index: FolderIndex;
  trustedUntil: number;
}

/** A site's search for its own visitors. It is built at the first query, and keeps none. */
export class SearchBox {
  readonly #core: Core;
  readonly #site: PublishedFolder;
  readonly #robots: OwnRobots;
  readonly #lang: string | null;
  /** A hole has menus that its capsule lacks. */
  readonly #byScheme = new Map<Scheme, KeptIndex>();
  readonly #updates = new SharedWork<true>();
  readonly #closing = new AbortController();

  constructor(core: Core, site: PublishedFolder, robots: OwnRobots, lang: string | null) {
    this.#core = core;
    this.#site = site;
    this.#robots = robots;
    this.#lang = lang;
  }

  /** Whether an unescaped path is the box's. It gives way to whatever the owner has put there. */
  answers(path: string): boolean {
    return PAGE_OF_RESULTS.test(path) && !this.#site.find(SEARCH_PATH) && !this.#site.statusOf(SEARCH_PATH);
  }

  /** A page of results, as gemtext. `origin` is any URL of the site, as the visitor reaches it. */
  async results(path: string, query: string, origin: SiteUrl): Promise<string> {
    const number = Number(PAGE_OF_RESULTS.exec(path)?.[1] ?? 1);
    // `Disallow: /search?` leaves the other pages of results open, so an asker must be barred from all of them.
    const boxes = [SEARCH_PATH, `${SEARCH_PATH}/2`, path].map((each) =>
      withQuery(siteUrlAt(origin, each, '7'), 'words'),
    );
    const roles: Role[] = ['search', ...new Set(boxes.flatMap((box) => this.#robots.admittedTo(box, ASKERS)))];
    const { index, isWhole } = await this.#current(origin, roles);
    const found = index.searcher.search(query, { offset: (number - 1) * PAGE_SIZE, limit: PAGE_SIZE });
    const results = found.results.filter((result) => this.#mayShow(result, origin, roles));
    const linkTo = (page: string, words: string): string => `=> ${page}?${encodeComponent(utf8Bytes(words))}`;
    const blocks = [
      `# Search: ${cleanLine(query)}`,
      found.total === 0 && results.length > 0
        ? 'No page has every word. These come closest.'
        : `${totalInWords(found)}.`,
      !isWhole && 'The site is still being read. Search again in a minute for more.',
      found.notice,
      found.suggestion && `${linkTo(SEARCH_PATH, found.suggestion)} Did you mean: ${cleanLine(found.suggestion)}`,
      ...results.map(resultLines),
      found.next_offset !== null && `${linkTo(`${SEARCH_PATH}/${number + 1}`, query)} More results`,
      `=> ${SEARCH_PATH} Search again\n=> / Home`,
    ];
    return `${blocks.filter(Boolean).join('\n\n')}\n`;
  }

  close(): void {
    this.#closing.abort();
    for (const { index } of this.#byScheme.values()) index.close();
  }

  async #current({ scheme }: SiteUrl, roles: readonly Role[]): Promise<{ index: FolderIndex; isWhole: boolean }> {
    const kept = this.#byScheme.get(scheme) ?? {
      index: new FolderIndex(this.#core, parseUrl(`${scheme}://site.invalid/`), this.#lang),
      trustedUntil: 0,
    };
    this.#byScheme.set(scheme, kept);
    const updated = this.#updates.join(scheme, undefined, () => this.#update(kept, roles));
    const isWhole = await Promise.race([updated, setTimeout(MAX_WAIT_MS, false, { ref: false })]);
    if (!isWhole) updated.catch((error) => this.#closing.signal.aborted || logFault(this.#core.log, error));
    return { index: kept.index, isWhole };
  }

  async #update(kept: KeptIndex, roles: readonly Role[]): Promise<true> {
    const start = performance.now();
    if (start < kept.trustedUntil) return true;
    const entries = await this.#site.walk(this.#closing.signal);
    const lookMs = performance.now() - start;
    await kept.index.update(entries, roles, this.#closing.signal);
    kept.trustedUntil = nextWalkAfter(lookMs);
    return true;
  }

  /** The index of a huge folder may be behind, but a page that was withheld or barred since then is not shown. */
  #mayShow(result: SearchResult, origin: SiteUrl, roles: readonly Role[]): boolean {
    const entry = this.#site.find(decodePath(parseUrl(result.url).path));
    if (!entry || (entry.stats.isDirectory() && this.#site.statusOf(entry.path))) return false;
    return this.#robots.barredFrom(urlOfFile(origin, entry), roles).length === 0;
  }
}

/** The date follows the title, since a link that starts with one would make the page a gemlog. */
function resultLines({ url, title, published, snippet, missing }: SearchResult): string {
  const label = cleanLine(title) + (published && !title.includes(dayOf(published)) ? ` (${dayOf(published)})` : '');
  const lines = [
    `=> ${parseUrl(url).path} ${label}`,
    snippet && `> ${cleanLine(snippet)}`,
    missing.length > 0 && `Lacks: ${cleanLine(missing.join(', '))}`,
  ];
  return lines.filter(Boolean).join('\n');
}
