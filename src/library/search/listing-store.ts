import { inflateRawSync } from 'node:zlib';
import type { FeedFormat } from '../../formats/feed.js';
import { asBuffer, type Sqlite, type SqlValue } from '../../store/sqlite.js';
import type { Visibility } from '../visibility.js';
import type { PageType } from './entry-row.js';

export interface Slice {
  readonly offset: number;
  readonly limit: number;
}

export interface Listing<Row> {
  readonly rows: readonly Row[];
  readonly total: number;
}

export interface ShownPage {
  readonly url: string;
  readonly title: string;
  readonly type: PageType;
  readonly lang: string | null;
  readonly edition: number | null;
  readonly fetchedAt: number;
  readonly bars: number;
  readonly text: string | null;
}

export interface BacklinkRow extends Pick<ShownPage, 'url' | 'title' | 'text'> {
  readonly fromSite: number | null;
}

export interface FeedRow extends Pick<ShownPage, 'url' | 'title' | 'fetchedAt'> {
  readonly format: FeedFormat;
}

export interface SiteRow {
  readonly origin: string;
  readonly crawled: number;
  readonly selfIndexed: number;
  readonly fetchedAt: number;
}

export interface Counts {
  readonly crawled: number;
  readonly selfIndexed: number;
  readonly images: number;
  readonly feeds: number;
  readonly geminiSites: number;
  readonly gopherSites: number;
  readonly fetchedAt: number | null;
}

/** What one audience may be shown of the index. */
export class ListingStore {
  readonly #database: Sqlite;
  readonly #bars: number;
  readonly #isOpen: string;
  readonly #feeds: string;
  readonly #sites: string;

  constructor(database: Sqlite, visibility: Visibility) {
    this.#database = database;
    this.#bars = visibility.mask;
    this.#isOpen = visibility.condition() ?? 'TRUE';
    this.#feeds = `FROM search_pages INDEXED BY search_pages_feeds WHERE feed IS NOT NULL AND NOT bars & ? AND ${this.#isOpen}`;
    this.#sites = `SELECT origin, total(pages * (kind = 'crawl')) AS crawled,
      total(pages * (kind = 'self-index')) AS selfIndexed, max(fetched_at) AS fetchedAt FROM search_tallies
      WHERE kind != 'image' AND NOT bars & ? AND ${visibility.condition(false) ?? 'TRUE'} GROUP BY origin`;
  }

  /** For an id that a search has just found. */
  page(id: number): ShownPage {
    const sql = `SELECT url, title, type, lang, edition, fetched_at AS fetchedAt, bars, deflated
      FROM search_pages LEFT JOIN search_texts USING (id) WHERE id = ?`;
    const row = this.#database.get(sql, id) as ShownPage & { deflated: Uint8Array | null };
    return { ...row, text: row.deflated && inflateRawSync(asBuffer(row.deflated)).toString() };
  }

  titleOf(url: string): string | null {
    const sql = `SELECT title FROM search_pages WHERE url = ? AND NOT bars & ? AND ${this.#isOpen}`;
    return this.#database.get<{ title: string }>(sql, url, this.#bars)?.title ?? null;
  }

  /** Those from other sites come first. */
  backlinks(target: string, slice: Slice): Listing<BacklinkRow> {
    const sql = `SELECT url, title, text, from_site AS fromSite FROM search_links AS link CROSS JOIN search_pages ON id = page
      WHERE target = ? AND NOT (link.bars | search_pages.bars) & ? AND ${this.#isOpen}`;
    return this.#list(sql, [target, this.#bars], 'from_site IS NULL, url', slice);
  }

  feeds(slice: Slice): Listing<FeedRow> {
    return this.#list(
      `SELECT url, title, feed AS format, fetched_at AS fetchedAt ${this.#feeds}`,
      [this.#bars],
      'url',
      slice,
    );
  }

  sites(slice: Slice): Listing<SiteRow> {
    return this.#list(this.#sites, [this.#bars], 'origin', slice);
  }

  counts(): Counts {
    const sql = `SELECT total(crawled) AS crawled, total(selfIndexed) AS selfIndexed, max(fetchedAt) AS fetchedAt,
      total(origin LIKE 'gemini:%') AS geminiSites, total(origin LIKE 'gopher:%') AS gopherSites,
      (SELECT count(DISTINCT fingerprint) FROM search_pages INDEXED BY search_pages_by_parent
        WHERE parent IS NOT NULL AND NOT bars & ? AND ${this.#isOpen}) AS images,
      (SELECT count(*) ${this.#feeds}) AS feeds FROM (${this.#sites})`;
    return this.#database.get(sql, this.#bars, this.#bars, this.#bars) as Counts;
  }

  #list<Row>(select: string, values: SqlValue[], order: string, { offset, limit }: Slice): Listing<Row> {
    return {
      rows: this.#database.all<Row>(`${select} ORDER BY ${order} LIMIT ? OFFSET ?`, ...values, limit, offset),
      total: this.#database.get<{ n: number }>(`SELECT count(*) AS n FROM (${select})`, ...values)?.n ?? 0,
    };
  }
}
