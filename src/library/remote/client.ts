// Asks the portal in PORCHLIGHT_PORTAL for what the local library lacks. With no such setting, nothing is sent.
import { hasCode, PorchlightError } from '../../errors/error.js';
import { geminiUrl } from '../../formats/gemini-url.js';
import type { MediaType } from '../../formats/media-type.js';
import { siteOf } from '../../formats/site.js';
import { parseUrl, type SiteUrl, withQuery } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import { failureOf } from '../../page/failure.js';
import { type Page, readPage } from '../../page/page.js';
import { isCut } from '../../page/reply.js';
import { formatMoment } from '../archive/moment.js';
import type { ShownCopy } from '../archive/results.js';
import type { SearchResult, SearchResults } from '../search/results.js';
import type { LibraryView } from '../view.js';
import { MEDIA_TYPE_OF } from '../visibility.js';
import {
  COPY_ROUTE,
  LATEST,
  MAX_RESULTS_ASKED,
  type PortalResults,
  readCopy,
  readResults,
  SEARCH_ROUTE,
  writeRange,
} from './format.js';

export interface SearchAnswer extends SearchResults {
  /** The portal that gave these results. Without it, they are the local library's. */
  portal?: string;
  /** Why the portal gave none, although it was asked. */
  portal_error?: string;
}

const USUAL_LIMIT = 10;
const MAX_SITES_ASKED = 5;
const ROBOTS_SECONDS = 10;

/** A model's view of the local library, with a portal behind it. */
export class LibraryWithPortal {
  readonly #core: Core;
  readonly #view: LibraryView;
  readonly #signal: AbortSignal;

  constructor(core: Core, view: LibraryView, signal: AbortSignal) {
    this.#core = core;
    this.#view = view;
    this.#signal = signal;
  }

  /** The portal is asked if no local page has every word, and its results are given if they come closer. */
  async search(query: string, window: { offset: number; limit?: number }): Promise<SearchAnswer> {
    const { index, exists, restoreNotice } = this.#view;
    const found = index.search(query, window);
    const local = { ...found, empty_reason: found.empty_reason && (restoreNotice ?? found.empty_reason) };
    if (!this.#core.settings.library.portal || local.total > 0 || query.trim() === '') return local;
    // Judged by the first results whatever the window, so that every page of a search comes from one place.
    const lacking = fewestMissing(index.search(query, { limit: USUAL_LIMIT }));
    try {
      const remote = await this.#searchPortal(query);
      if (lacking < Infinity && lacking <= fewestMissing(remote)) return local;
      const end = window.offset + (window.limit ?? USUAL_LIMIT);
      return {
        ...local,
        ...remote,
        results: remote.results.slice(window.offset, end),
        next_offset: end < remote.results.length ? end : null,
        empty_reason: remote.total === 0 ? 'No page here or at the portal matches all of the query.' : null,
        portal: this.#portal().href,
      };
    } catch (error) {
      if (!(error instanceof PorchlightError) || !exists) throw error;
      return { ...local, portal_error: error.message };
    }
  }

  /** The portal is asked only where there is no copy here. A refusal here stands. */
  async copyOf(url: SiteUrl, request: { at?: number; charset: string | null }): Promise<ShownCopy> {
    try {
      return this.#view.archive.copyOf(url, request);
    } catch (error) {
      if (!hasCode(error, 'NO_COPY') || !this.#core.settings.library.portal) throw error;
    }
    await this.#checkCopy(url);
    const { at, charset } = request;
    const time = at === undefined ? LATEST : formatMoment(at);
    const page = await this.#ask([COPY_ROUTE, time, ...(charset ? [charset.trim()] : [])], url.href);
    if (page.kind === 'failure' && page.status === 51) {
      const which = at === undefined ? 'of that page' : 'of that page from that time or before';
      throw new PorchlightError('NO_COPY', `Neither the local library nor the portal has a copy ${which}.`);
    }
    if (page.kind === 'failure' && page.status === 50) {
      throw new PorchlightError('BLOCKED_BY_ROBOTS', "The portal says that the site's robots.txt bars that copy.");
    }
    const copy = page.kind === 'gemtext' && readCopy(page.text, url, isCut(page) ? page.incomplete : null);
    if (!copy) throw unusable(page);
    // The portal may have followed a redirect to a page that is barred here.
    await this.#checkCopy(copy.page.url, copy.page.kind === 'menu' ? null : copy.page.mediaType);
    return { ...copy, portal: this.#portal().href };
  }

  /** All that the portal gives at once is judged before any is paged, so that no count tells of a barred page. */
  async #searchPortal(query: string): Promise<PortalResults> {
    const page = await this.#ask([SEARCH_ROUTE, writeRange({ offset: 0, limit: MAX_RESULTS_ASKED })], query);
    const found = page.kind === 'gemtext' && !isCut(page) && readResults(page.text, query);
    if (!found) throw unusable(page);
    const allowed = found.results.filter((result) => this.#asShownHere(result));
    const unknown = await this.#learnRules(allowed.map(({ url }) => parseUrl(url)));
    const results = allowed
      .filter(({ url }) => !unknown.has(siteOf(parseUrl(url)).href))
      .flatMap((result) => this.#asShownHere(result) ?? []);
    const hasMore = found.results.length === MAX_RESULTS_ASKED;
    const isAllShown = results.length === found.results.length;
    if (isAllShown && hasMore) return { ...found, results };
    const total = results.filter(({ missing }) => missing.length === 0).length;
    // The suggestion may be a word of a page that is left out.
    return {
      results,
      suggestion: isAllShown ? found.suggestion : null,
      total,
      total_is_estimate: hasMore && total > 0,
    };
  }

  #asShownHere(result: SearchResult): SearchResult | null {
    const [url, { refusalAtPortal }] = [parseUrl(result.url), this.#view];
    if (refusalAtPortal(url, 'search', MEDIA_TYPE_OF[result.type])) return null;
    return { ...result, cached: result.cached && !refusalAtPortal(url, 'archive') };
  }

  async #checkCopy(url: SiteUrl, mediaType?: MediaType | null): Promise<void> {
    const refusal = (): PorchlightError | null => this.#view.refusalAtPortal(url, 'archive', mediaType);
    if (!refusal() && (await this.#learnRules([url])).size > 0) {
      const message = 'Another Porchlight process has read rules at that site, and they cannot be read again now.';
      throw new PorchlightError('ROBOTS_UNAVAILABLE', `${message} They may bar the copy.`);
    }
    const barred = refusal();
    if (barred) throw barred;
  }

  /** Reads robots.txt where another process has found rules that are not known here. Gives the sites at which that failed. */
  async #learnRules(urls: readonly SiteUrl[]): Promise<Set<string>> {
    const { gate } = this.#core;
    const unseen = await gate.knownRobots.underUnseenRules(urls, (url) => this.#view.inventory.rulesFor(url));
    const sites = new Map(unseen.map((url) => [siteOf(url).href, url]));
    const unknown = new Set(sites.keys());
    const learn = async ([site, url]: [string, SiteUrl]): Promise<void> => {
      const visit = gate.begin(url, { roles: ['reader'], signal: this.#signal, timeoutSeconds: ROBOTS_SECONDS });
      try {
        // For each page, since a user's own file is read only for one that the host's file allows.
        for (const page of unseen.filter((each) => siteOf(each).href === site)) await gate.robotsFor(page, visit);
        unknown.delete(site);
      } catch (error) {
        if (!(error instanceof PorchlightError)) throw error;
      }
    };
    await Promise.all([...sites].slice(0, MAX_SITES_ASKED).map(learn));
    return unknown;
  }

  /** One request. It carries no identity, and follows no redirect, which could take the query elsewhere. */
  async #ask(segments: readonly string[], input: string): Promise<Page> {
    const { gate } = this.#core;
    try {
      const url = withQuery(geminiUrl(this.#portal(), `/${segments.join('/')}`), input);
      const reply = await gate.fetch(url, gate.begin(url, { roles: ['reader'], signal: this.#signal }));
      const page = readPage(reply);
      if (page.kind === 'failure' && (page.status ?? 0) < 50) throw failureOf(page, reply.heldForMs);
      return page;
    } catch (error) {
      throw error instanceof PorchlightError ? aboutPortal(error) : error;
    }
  }

  #portal(): SiteUrl {
    return parseUrl(this.#core.settings.library.portal ?? '');
  }
}

/** How many of the query's words the best of the first results lacks. */
function fewestMissing({ results }: Pick<SearchResults, 'results'>): number {
  return Math.min(...results.slice(0, USUAL_LIMIT).map(({ missing }) => missing.length));
}

/** Worded so that it is not taken for the fault, or the no, of the site that was asked about. */
function aboutPortal({ code, message, nextStep, details, location }: PorchlightError): PorchlightError {
  if (code === 'BLOCKED_BY_ROBOTS') {
    return new PorchlightError('PORTAL_ERROR', "The portal's robots.txt does not admit assistants.");
  }
  return new PorchlightError(code, `The portal could not be asked. ${message}`, { nextStep, details, location });
}

function unusable(page: Page): PorchlightError {
  if (page.kind === 'failure')
    return new PorchlightError('PORTAL_ERROR', `The portal answered with status ${page.status}.`);
  return new PorchlightError('PORTAL_ERROR');
}
