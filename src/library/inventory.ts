import { statSync } from 'node:fs';
import { covers } from '../formats/scope.js';
import { otherNamesOf, siteUrlAt, userFolderOf } from '../formats/site.js';
import { formatTime } from '../formats/time.js';
import { originOf, parseUrl, type SiteUrl } from '../formats/url.js';
import type { FolderRules } from '../gate/consent.js';
import type { CaptureTally } from './archive/capture-store.js';
import type { Library } from './library.js';
import { countKept, holdingsOf, type KeptPages } from './recheck/holdings.js';
import { type ForgottenScope, takesIn } from './rules/forgotten-store.js';
import { heldUrlsOf } from './rules/keep-rules.js';

/** What the library holds at and beneath a URL. */
export interface HeldAmounts {
  readonly url: string;
  readonly search_pages: number;
  readonly archive_pages: number;
  readonly captures: number;
  /** Of the captures, as they were served. */
  readonly bytes: number;
  readonly self_indexes: number;
}

export interface NamedSiteResult {
  readonly url: string;
  readonly archive: boolean;
  readonly discover: boolean;
  readonly max_pages: number | null;
  readonly invited: boolean;
  readonly crawled_at: string | null;
}

/** What the library holds, whoever may see it. It gives counts, URLs and rules, and no page's words. */
export class Inventory {
  readonly #library: Library;

  constructor(library: Library) {
    this.#library = library;
  }

  storage(): { archive: CaptureTally; file: string; file_size: number } {
    const file = this.#library.core.settings.places.libraryFile;
    const archive = this.#library.captures.count({ prefix: '' });
    return { archive, file, file_size: statSync(file, { throwIfNoEntry: false })?.size ?? 0 };
  }

  /** What `forget` would delete. */
  heldAt(url: SiteUrl): HeldAmounts {
    const { captures, search, selfIndexes } = this.#library;
    const [origin, scope] = [originOf(url), this.scopeToForget(url)];
    const isCovered = (href: string): boolean => takesIn(scope, parseUrl(href));
    const indexes = selfIndexes.on(origin).flatMap((index) => (isCovered(index.url) ? index.url : []));
    const held = { url: url.href, search_pages: 0, archive_pages: 0, captures: 0, bytes: 0 };
    for (const page of search.pagesOf(origin)) {
      if (isCovered(page.url) || indexes.includes(page.selfIndex ?? '')) held.search_pages++;
    }
    for (const href of captures.urls(`${origin}/`)) {
      if (!isCovered(href)) continue;
      const tally = captures.count({ url: href });
      held.archive_pages++;
      held.captures += tally.captures;
      held.bytes += tally.bytes;
    }
    return { ...held, self_indexes: indexes.length };
  }

  /** A page goes under all of its names, unless the library holds another page under one of them. */
  scopeToForget(url: SiteUrl): ForgottenScope {
    const differs = (other: SiteUrl): boolean => this.#library.isSameContent(url, other) === false;
    // Once a page is deleted, it cannot be compared again.
    const isAlone = this.#library.forgotten.wasForgottenAlone(url) || otherNamesOf(url).some(differs);
    return { url, withOtherNames: !isAlone };
  }

  /** Counts the pages under a URL that are in search. */
  findableUnder(scope: SiteUrl): KeptPages {
    const holdings = [...holdingsOf(this.#library, originOf(scope))];
    return countKept(new Map(holdings.filter(([, { isInSearch }]) => isInSearch)), [scope]);
  }

  /** The sites that it holds of the same host, or the same user of that host, on the other protocol. */
  twinsOf(url: SiteUrl): SiteUrl[] {
    const user = userFolderOf(url)?.replace(/^\/(~|users\/)/, '');
    const folders = user ? [`/~${user}`, `/users/${user}`] : ['/'];
    return this.#library
      .origins()
      .map(parseUrl)
      .filter(({ scheme, host }) => host === url.host && scheme !== url.scheme)
      .flatMap((top) => folders.map((folder) => siteUrlAt(top, folder)))
      .filter((site) => [...heldUrlsOf(this.#library, originOf(site))].some((page) => covers(site, page)));
  }

  /** The robots.txt files that bind a URL, as the library last read them. */
  rulesFor(url: SiteUrl): FolderRules[] {
    return this.#library.policy.bindingRules(url);
  }

  forgotten(): { url: string; forgotten_at: string }[] {
    return this.#library.forgotten
      .list()
      .map(({ url, forgottenAt }) => ({ url, forgotten_at: formatTime(forgottenAt) }));
  }

  /** The sites that a crawl with no URL revisits. */
  namedSites(): NamedSiteResult[] {
    return this.#library.namedSites.list().map(({ url, archive, discover, maxPages, invited, crawledAt }) => ({
      url: url.href,
      archive,
      discover,
      max_pages: maxPages,
      invited,
      crawled_at: crawledAt === null ? null : formatTime(crawledAt),
    }));
  }
}
