import { inflateRawSync } from 'node:zlib';
import type { FeedFormat } from '../../formats/feed.js';
import { otherNamesOf } from '../../formats/site.js';
import { formatTime } from '../../formats/time.js';
import { parseUrl, type SiteUrl } from '../../formats/url.js';
import {
  chooseSiteName,
  chooseTitle,
  cutAtWord,
  MAX_NAMESAKES,
  type TitleConfidence,
  type TitleSources,
} from '../../page/text/title.js';
import { asBuffer, type Sqlite, type SqlValue } from '../../store/sqlite.js';
import type { Visibility } from '../visibility.js';
import { storedKeyOf } from './entries.js';
import { type PageType, prefixRange } from './entry-row.js';
import { anchorsTo, pageAt, twinsOf } from './link-store.js';
import { visibleLinks } from './match-store.js';
import type { BacklinkList, FeedList, Paged, PageOutline, SearchStats } from './results.js';
import { siteIdOf } from './tags.js';

export interface Slice {
  readonly offset: number;
  readonly limit: number;
}

/** `title` is the page's own, or empty. */
interface ShownPage {
  readonly id: number;
  readonly url: string;
  readonly title: string;
  readonly titleConfidence: TitleConfidence;
  readonly subtitle: string | null;
  readonly type: PageType;
  readonly lang: string | null;
  readonly stagedIndex: number | null;
  readonly fetchedAt: number;
  readonly published: number | null;
  readonly hiddenFrom: number;
}

const SHOWN = `id, url, title, title_confidence AS titleConfidence, subtitle, type, lang, staged_index AS stagedIndex,
  fetched_at AS fetchedAt, published, hidden_from AS hiddenFrom`;
/** Lists a page once if it has the same words under several names. Beside min(url), SQLite gives that row's columns. */
const ONCE_EACH = 'GROUP BY coalesce(page_key, url), fingerprint HAVING min(url) IS NOT NULL';
const MAX_LABELS = 30;
const TITLES_SAMPLED = 50;
const SUMMARY_LENGTH = 200;

export function paged({ offset, limit }: Slice, total: number): Paged {
  return { total, next_offset: offset + limit < total ? offset + limit : null };
}

/** What one audience may be shown of the index. */
export class ListingStore {
  /** A condition on search_pages, and on search_site_tallies. */
  readonly isVisible: string;
  readonly #database: Sqlite;
  readonly #mask: number;
  readonly #visibleLinks: string;
  readonly #feeds: string;

  constructor(database: Sqlite, visibility: Visibility) {
    this.#database = database;
    const condition = visibility.condition();
    this.#mask = visibility.mask;
    this.#visibleLinks = visibleLinks(visibility.mask, condition);
    this.isVisible = `NOT hidden_from & ${visibility.mask} AND ${condition ?? 'TRUE'}`;
    this.#feeds = `SELECT ${SHOWN}, feed AS format, last_post AS lastPost FROM search_pages INDEXED BY search_pages_feeds
      WHERE feed IS NOT NULL AND ${this.isVisible} ${ONCE_EACH}`;
  }

  /** For an id that a search has just found. */
  page(id: number): ShownPage {
    return this.#database.get(`SELECT ${SHOWN} FROM search_pages WHERE id = ?`, id) as ShownPage;
  }

  snippetSourceOf(id: number): string | null {
    const row = this.#database.get<{ deflated: Uint8Array }>('SELECT deflated FROM search_texts WHERE id = ?', id);
    return row ? inflateRawSync(asBuffer(row.deflated)).toString() : null;
  }

  /** What a list shows of a page. */
  outlineOf(id: number): PageOutline {
    const page = this.page(id);
    const start = this.snippetSourceOf(id)?.slice(0, SUMMARY_LENGTH * 2) ?? '';
    return {
      url: page.url,
      title: this.titleOf(page),
      summary: cutAtWord(start.replace(/\s+/g, ' ').trim(), SUMMARY_LENGTH) || null,
      published: page.published === null ? null : formatTime(page.published),
    };
  }

  /** It is chosen each time, since it may depend on a link or a page that another audience cannot see. */
  titleOf(page: ShownPage): string {
    return chooseTitle(this.#sourcesOf(page));
  }

  /** `home` is the folder of a host or a user. */
  siteNameOf(home: SiteUrl): string | null {
    const names = JSON.stringify([home, ...otherNamesOf(home)].map(({ href }) => href));
    const front = this.#database.get<ShownPage>(
      `SELECT ${SHOWN} FROM search_pages WHERE url IN (SELECT value FROM json_each(?)) AND ${this.isVisible}
       ORDER BY length(url)`,
      names,
    );
    const sample = `SELECT DISTINCT title, fingerprint FROM search_pages INDEXED BY search_pages_by_url
      WHERE url BETWEEN ? AND ? AND site = ? AND parent IS NULL AND ${this.isVisible} LIMIT ${TITLES_SAMPLED}`;
    const titles = (): string[] =>
      this.#database.all<ShownPage>(sample, ...prefixRange(home.href), siteIdOf(home)).map(({ title }) => title);
    return front ? chooseSiteName(this.#sourcesOf(front), titles) : null;
  }

  /** Links to a page's other names, its duplicates and URLs that redirect to it are among them. Other sites come first. */
  backlinks(target: SiteUrl, slice: Slice): BacklinkList {
    const sql = `WITH given AS (SELECT ? AS target, ? AS page_key),
      page AS (SELECT * FROM search_pages WHERE id = (SELECT ${pageAt('given')} FROM given) AND ${this.isVisible}),
      targets AS MATERIALIZED (
        SELECT NULL AS id, target AS url, page_key FROM given
        UNION SELECT twin.id, twin.url, twin.page_key FROM page CROSS JOIN search_pages AS twin
        ON twin.id IN (SELECT id FROM (${twinsOf('page', this.isVisible)})))
      SELECT ${SHOWN}, text, site = ${siteIdOf(target)} AS isSameSite FROM (
        SELECT link.page AS id, nullif(max(text), '') AS text FROM ${anchorsTo('SELECT * FROM targets')}
        CROSS JOIN search_links AS link ON link.anchor = anchor.id
        WHERE NOT anchor.hidden_from & ${this.#mask} GROUP BY link.page
      ) CROSS JOIN search_pages USING (id) WHERE ${this.isVisible} AND url NOT IN (SELECT url FROM targets) ${ONCE_EACH}`;
    type Row = ShownPage & { text: string | null; isSameSite: number };
    const [rows, paging] = this.#list<Row>(sql, [target.href, storedKeyOf(target)], 'isSameSite, url', slice);
    const backlinks = rows.map((row) => ({
      url: row.url,
      title: this.titleOf(row),
      text: row.text,
      same_site: Boolean(row.isSameSite),
    }));
    return { url: target.href, backlinks, ...paging };
  }

  /** Those with the newest posts come first. */
  feeds(slice: Slice): FeedList {
    type Row = ShownPage & { format: FeedFormat; lastPost: number | null };
    const [rows, paging] = this.#list<Row>(this.#feeds, [], 'lastPost DESC, url', slice);
    const feeds = rows.map((row) => ({
      url: row.url,
      title: this.titleOf(row),
      format: row.format,
      date: formatTime(row.fetchedAt),
      last_post: row.lastPost === null ? null : formatTime(row.lastPost),
    }));
    return { feeds, ...paging };
  }

  isEmpty(): boolean {
    return this.#database.get(`SELECT 1 FROM search_site_tallies WHERE ${this.isVisible} LIMIT 1`) === undefined;
  }

  countImagesAndFeeds(): Pick<SearchStats, 'images' | 'feeds'> {
    const { images, feeds } = this.#database.get(
      `SELECT (SELECT count(DISTINCT fingerprint) FROM search_pages INDEXED BY search_pages_by_parent
        WHERE parent IS NOT NULL AND ${this.isVisible}) AS images, (SELECT count(*) FROM (${this.#feeds})) AS feeds`,
    ) as SearchStats;
    return { images, feeds };
  }

  #sourcesOf({ id, url, title, titleConfidence, subtitle, type }: ShownPage): TitleSources {
    const namesakes = title && type !== 'image' ? this.#namesakesOf(id) : [];
    return { url: parseUrl(url), title, titleConfidence, subtitle, namesakes, labels: () => this.#labelsOf(id) };
  }

  #namesakesOf(id: number): TitleSources['namesakes'] {
    const sql = `WITH page AS (SELECT site, title, fingerprint FROM search_pages WHERE id = ?)
      SELECT url, subtitle, max(is_front_page) FROM (
        SELECT * FROM search_pages INDEXED BY search_pages_by_title
        WHERE (site, title) = (SELECT site, title FROM page) AND fingerprint != (SELECT fingerprint FROM page)
        AND parent IS NULL AND ${this.isVisible} ORDER BY is_front_page DESC LIMIT ${MAX_NAMESAKES}
      ) GROUP BY fingerprint`;
    return this.#database.all<ShownPage>(sql, id).map(({ url, subtitle }) => ({ url: parseUrl(url), subtitle }));
  }

  /** Only a page's own site may name it, by links to it or to its duplicates there. */
  #labelsOf(id: number): string[] {
    const twins = twinsOf('page', `site = page.site AND ${this.isVisible}`);
    const sql = `SELECT text, ${this.#visibleLinks} AS links FROM search_pages AS page CROSS JOIN search_anchors AS anchor
      ON anchor.id IN (SELECT anchor.id FROM ${anchorsTo(twins)} WHERE from_site = 0 AND text != '')
      WHERE page.id = ? AND links > 0 LIMIT ${MAX_LABELS}`;
    const anchors = this.#database.all<{ text: string; links: number }>(sql, id);
    return anchors.flatMap(({ text, links }) => Array<string>(links).fill(text));
  }

  #list<Row>(select: string, values: SqlValue[], order: string, slice: Slice): [Row[], Paged] {
    const { limit, offset } = slice;
    const rows = this.#database.all<Row>(`${select} ORDER BY ${order} LIMIT ? OFFSET ?`, ...values, limit, offset);
    const total = this.#database.get<{ n: number }>(`SELECT count(*) AS n FROM (${select})`, ...values)?.n ?? 0;
    return [rows, paged(slice, total)];
  }
}
