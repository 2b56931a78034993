import { inflateRawSync } from 'node:zlib';
import type { FeedFormat } from '../../formats/feed.js';
import { siteUrlAt } from '../../formats/site.js';
import { parseUrl, type SiteUrl } from '../../formats/url.js';
import { chooseSiteName, chooseTitle, type TitleConfidence, type TitleSources } from '../../page/text/title.js';
import { asBuffer, type Sqlite, type SqlValue } from '../../store/sqlite.js';
import type { Visibility } from '../visibility.js';
import type { PageType } from './entry-row.js';
import { anchorsTo, MAX_TWINS, pageAt, twinsOf } from './link-store.js';
import { visibleLinks } from './match-store.js';

export interface Slice {
  readonly offset: number;
  readonly limit: number;
}

export interface Listing<Row> {
  readonly rows: readonly Row[];
  readonly total: number;
}

/** `title` is the page's own, or empty. */
export interface TitledRow {
  readonly url: string;
  readonly title: string;
  readonly titleConfidence: TitleConfidence;
}

export interface ShownPage extends TitledRow {
  readonly type: PageType;
  readonly lang: string | null;
  readonly stagedIndex: number | null;
  readonly fetchedAt: number;
  readonly published: number | null;
  readonly hiddenFrom: number;
}

export interface BacklinkRow extends TitledRow {
  readonly text: string | null;
  readonly isFromOtherSite: number;
}

export interface FeedRow extends TitledRow {
  readonly format: FeedFormat;
  readonly fetchedAt: number;
  readonly lastPost: number | null;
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

const TITLED = 'url, title, title_confidence AS titleConfidence';
const MAX_LABELS = 30;

/** What one audience may be shown of the index. */
export class ListingStore {
  readonly #database: Sqlite;
  readonly #mask: number;
  readonly #visibleLinks: string;
  /** A condition on search_pages. */
  readonly #isVisible: string;
  readonly #feeds: string;
  readonly #sites: string;

  constructor(database: Sqlite, visibility: Visibility) {
    this.#database = database;
    const condition = visibility.condition();
    this.#mask = visibility.mask;
    this.#visibleLinks = visibleLinks(visibility.mask, condition);
    this.#isVisible = `NOT hidden_from & ${visibility.mask} AND ${condition ?? 'TRUE'}`;
    this.#feeds = `FROM search_pages INDEXED BY search_pages_feeds WHERE feed IS NOT NULL AND ${this.#isVisible}`;
    this.#sites = `SELECT origin, total(pages * (kind = 'crawl')) AS crawled,
      total(pages * (kind = 'self-index')) AS selfIndexed, max(fetched_at) AS fetchedAt FROM search_tallies
      WHERE kind != 'image' AND NOT hidden_from & ${visibility.mask} AND ${visibility.condition(false) ?? 'TRUE'}
      GROUP BY origin`;
  }

  /** For an id that a search has just found. */
  page(id: number): ShownPage {
    const sql = `SELECT ${TITLED}, type, lang, staged_index AS stagedIndex, fetched_at AS fetchedAt, published,
      hidden_from AS hiddenFrom FROM search_pages WHERE id = ?`;
    return this.#database.get(sql, id) as ShownPage;
  }

  snippetSourceOf(id: number): string | null {
    const row = this.#database.get<{ deflated: Uint8Array }>('SELECT deflated FROM search_texts WHERE id = ?', id);
    return row ? inflateRawSync(asBuffer(row.deflated)).toString() : null;
  }

  /** It is chosen each time, since it may come from a link that another audience cannot see. */
  titleOf(page: TitledRow): string {
    return chooseTitle(this.#sourcesOf(page, page.titleConfidence !== 'stated'));
  }

  /** `home` is the folder of a host or a user. */
  siteNameOf(home: SiteUrl): string | null {
    const paths = [home.path.replace(/\/?$/, '/'), home.path.replace(/\/$/, ''), `${home.path}index.gmi`];
    const sql = `SELECT ${TITLED} FROM search_pages WHERE url IN (?, ?, ?) AND ${this.#isVisible} ORDER BY length(url)`;
    const front = this.#database.get<TitledRow>(sql, ...paths.map((path) => siteUrlAt(home, path).href));
    return front ? chooseSiteName(this.#sourcesOf(front, true)) : null;
  }

  /** Links to a page's duplicates and to URLs that redirect to it are among them. Those from other sites come first. */
  backlinks(target: string, site: number, slice: Slice): Listing<BacklinkRow> {
    const page = `SELECT url, fingerprint, has_twin FROM search_pages
      WHERE id = (SELECT ${pageAt('given.url')} FROM (SELECT ? AS url) AS given) AND ${this.#isVisible}`;
    const twins = `SELECT json_group_array(url) FROM (${twinsOf('page', this.#isVisible)})`;
    const found = this.#database.get<{ urls: string }>(`SELECT (${twins}) AS urls FROM (${page}) AS page`, target);
    const urls = JSON.stringify([...new Set([target, ...(JSON.parse(found?.urls ?? '[]') as string[])])]);
    const sql = `SELECT ${TITLED}, text, site != ${site} AS isFromOtherSite FROM (
        SELECT link.page AS id, nullif(max(text), '') AS text FROM ${anchorsTo('SELECT value AS url FROM json_each(?)')}
        CROSS JOIN search_links AS link ON link.anchor = anchor.id
        WHERE NOT anchor.hidden_from & ${this.#mask} GROUP BY link.page
      ) CROSS JOIN search_pages USING (id) WHERE ${this.#isVisible} AND url NOT IN (SELECT value FROM json_each(?))`;
    return this.#list(sql, [urls, urls], 'isFromOtherSite DESC, url', slice);
  }

  feeds(slice: Slice): Listing<FeedRow> {
    const sql = `SELECT ${TITLED}, feed AS format, fetched_at AS fetchedAt, last_post AS lastPost ${this.#feeds}`;
    return this.#list(sql, [], 'last_post DESC, url', slice);
  }

  sites(slice: Slice): Listing<SiteRow> {
    return this.#list(this.#sites, [], 'origin', slice);
  }

  isEmpty(): boolean {
    return this.#database.get(`${this.#sites} LIMIT 1`) === undefined;
  }

  counts(): Counts {
    const sql = `SELECT total(crawled) AS crawled, total(selfIndexed) AS selfIndexed, max(fetchedAt) AS fetchedAt,
      total(origin LIKE 'gemini:%') AS geminiSites, total(origin LIKE 'gopher:%') AS gopherSites,
      (SELECT count(DISTINCT fingerprint) FROM search_pages INDEXED BY search_pages_by_parent
        WHERE parent IS NOT NULL AND ${this.#isVisible}) AS images,
      (SELECT count(*) ${this.#feeds}) AS feeds FROM (${this.#sites})`;
    return this.#database.get(sql) as Counts;
  }

  /** Only a page's own site may name it, by links to it or to its duplicates there. */
  #sourcesOf({ url, title, titleConfidence }: TitledRow, withLabels: boolean): TitleSources {
    const twins = `SELECT ? AS url UNION SELECT url FROM (SELECT url FROM search_pages
      WHERE (fingerprint, site) IN (SELECT fingerprint, site FROM search_pages WHERE url = ? AND has_twin)
      AND ${this.#isVisible} LIMIT ${MAX_TWINS})`;
    const sql = `SELECT text, ${this.#visibleLinks} AS links FROM ${anchorsTo(twins)}
      WHERE from_site = 0 AND text != '' AND links > 0 LIMIT ${MAX_LABELS}`;
    const anchors = withLabels ? this.#database.all<{ text: string; links: number }>(sql, url, url) : [];
    const labels = anchors.flatMap(({ text, links }) => Array<string>(links).fill(text));
    return { url: parseUrl(url), title: title || null, titleConfidence, labels };
  }

  #list<Row>(select: string, values: SqlValue[], order: string, { offset, limit }: Slice): Listing<Row> {
    return {
      rows: this.#database.all<Row>(`${select} ORDER BY ${order} LIMIT ? OFFSET ?`, ...values, limit, offset),
      total: this.#database.get<{ n: number }>(`SELECT count(*) AS n FROM (${select})`, ...values)?.n ?? 0,
    };
  }
}
