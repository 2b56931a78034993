import { parseUrl, type SiteUrl } from '../../formats/url.js';
import type { ContentPage } from '../../page/page.js';
import { EditionStore } from '../../store/library/search-editions.js';
import { BARS, type Entry, prefixRange } from '../../store/library/search-entry.js';
import type { PageRow } from '../../store/library/search-pages.js';
import type { Sqlite } from '../../store/sqlite.js';
import { checksumOf, crawledEntry } from './crawled-entry.js';
import { Edition } from './edition.js';
import { EntryWriter } from './entry-writer.js';
import { barsOf, type Judge } from './permissions.js';

export interface FetchedPage {
  readonly page: ContentPage;
  readonly fetchedAt: number;
}

export type IndexedPage = Pick<PageRow, 'url' | 'selfIndex' | 'fetchedAt'>;

/**
 * The write side of search. Each method is one transaction, which may lie within the caller's. Those that remove
 * pages also remove the links from and to them, and return how many pages went.
 */
export class SearchIndex {
  readonly #writer: EntryWriter;
  readonly #editions: EditionStore;
  readonly #newJudge: () => Judge;

  constructor(database: Sqlite, newJudge: () => Judge) {
    this.#writer = new EntryWriter(database);
    this.#editions = new EditionStore(database);
    this.#newJudge = newJudge;
  }

  /** Adds or replaces a crawled page. False if it is barred, is not text, or is in a self-index. */
  put(page: ContentPage, fetchedAt: number): boolean {
    return this.putAll([{ page, fetchedAt }]) === 1;
  }

  putAll(pages: readonly FetchedPage[]): number {
    const latest = new Map(pages.map((each) => [each.page.url.href, each]));
    const judge = this.#newJudge();
    return this.#writer.write((add) => [...latest.values()].filter((each) => this.#put(each, judge, add)).length);
  }

  beginSelfIndex(indexUrl: string, fetchedAt: number): Edition {
    return new Edition(
      { writer: this.#writer, editions: this.#editions, newJudge: this.#newJudge },
      indexUrl,
      fetchedAt,
    );
  }

  remove(url: string): number {
    return this.#writer.write(() => this.#removeBetween(url, url));
  }

  removeUnder(prefix: string): number {
    return this.#writer.write(() => this.#removeBetween(...prefixRange(prefix)));
  }

  removeWhere(origin: string, isUnwanted: (url: SiteUrl) => boolean): number {
    const { pages, links } = this.#writer;
    return this.#writer.write(() => {
      let removed = 0;
      for (const { url } of pages.under(`${origin}/`)) {
        if (isUnwanted(parseUrl(url))) removed += pages.deleteBetween(url, url);
      }
      for (const url of links.targetsUnder(`${origin}/`)) if (isUnwanted(parseUrl(url))) links.deleteBetween(url, url);
      return removed;
    });
  }

  removeSelfIndex(indexUrl: string): number {
    return this.#writer.write(() => {
      const removed = this.#editions.countLive(indexUrl);
      this.#editions.deleteLinksTo(indexUrl);
      for (const id of this.#editions.allOf(indexUrl)) this.#editions.delete(id);
      return removed;
    });
  }

  /** Asks the judge again about every page, image and link target of an origin. */
  rejudge(origin: string): number {
    const { pages, links } = this.#writer;
    const judge = this.#newJudge();
    const barsNow = (url: string): number => barsOf(judge(parseUrl(url))) ?? 0;
    return this.#writer.write(() => {
      const removed = this.removeWhere(origin, (url) => !judge(url).search);
      // An image takes on the bars of the page that links to it, so pages go first.
      for (const areImages of [false, true]) {
        for (const { id, url, parent, bars } of pages.under(`${origin}/`)) {
          if ((parent !== null) !== areImages) continue;
          const now = barsNow(url) | (parent === null ? bars & BARS.everyone : pages.barsOf(parent));
          if (now !== bars) pages.setBars(id, now);
        }
      }
      for (const target of links.targetsUnder(`${origin}/`)) links.setBars(target, barsNow(target));
      return removed;
    });
  }

  /** Call this outside any transaction. Afterwards no word of a removed page is left but in the write-ahead log. */
  scrub(): void {
    this.#writer.postings.scrub();
  }

  has(url: string): boolean {
    return this.#writer.pages.find(url) !== undefined;
  }

  /** Pages may be removed meanwhile. */
  *pagesOf(origin: string): Generator<IndexedPage> {
    for (const { url, selfIndex, fetchedAt, parent, bars } of this.#writer.pages.under(`${origin}/`)) {
      if (parent === null && !(bars & BARS.everyone)) yield { url, selfIndex, fetchedAt };
    }
  }

  origins(): string[] {
    return this.#writer.pages.origins();
  }

  count(prefix: string): number {
    return this.#writer.pages.count(prefix);
  }

  countSelfIndex(indexUrl: string): number {
    return this.#editions.countLive(indexUrl);
  }

  #put({ page, fetchedAt }: FetchedPage, judge: Judge, add: (entry: Entry) => void): boolean {
    const { pages } = this.#writer;
    const old = pages.find(page.url.href);
    if (old?.selfIndex) return false;
    const bars = barsOf(judge(page.url));
    if (page.kind === 'binary' || bars === null) {
      if (old) pages.delete(old.id);
      return false;
    }
    const checksum = checksumOf(page);
    if (old?.checksum === checksum && old.bars === bars) {
      pages.touch(old.id, fetchedAt);
    } else {
      if (old) pages.delete(old.id);
      add({ ...crawledEntry(page, { fetchedAt, bars }, judge), checksum });
    }
    return true;
  }

  #removeBetween(from: string, to: string): number {
    this.#writer.links.deleteBetween(from, to);
    return this.#writer.pages.deleteBetween(from, to);
  }
}
