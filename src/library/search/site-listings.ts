import { siteUrlAt, userFolderOf } from '../../formats/site.js';
import { formatTime } from '../../formats/time.js';
import { originOf, parseUrl, type SiteUrl } from '../../formats/url.js';
import type { Sqlite } from '../../store/sqlite.js';
import { type ListingStore, paged, type Slice } from './listing-store.js';
import {
  type PageList,
  type PostList,
  type SearchStats,
  type SiteList,
  type SiteSummary,
  siteNameOf,
} from './results.js';
import { siteIdOf } from './tags.js';

interface SiteTally {
  readonly site: number;
  readonly origin: string;
  readonly crawled: number;
  readonly selfIndexed: number;
  readonly fetchedAt: number;
}

interface PostRow {
  readonly id: number;
  readonly site: number;
  readonly fingerprint: number;
}

/** The list goes strictly by date, so a busy site's older posts must be left out for quiet sites to be seen. */
const POSTS_PER_SITE = 5;
const NEWEST_FIRST = 'published DESC, url';

/** The sites that one audience may see, with their pages and posts. Each user's folder is a site, apart from its host. */
export class SiteListings {
  readonly #database: Sqlite;
  readonly #listings: ListingStore;
  /** These three are conditions on a visible row of search_pages that is called `page`. */
  readonly #isOtherName: string;
  readonly #isPage: string;
  readonly #isPost: string;

  constructor(database: Sqlite, listings: ListingStore) {
    const { isVisible } = listings;
    const hasTwin = (condition: string): string => `(page.has_twin AND EXISTS (
      SELECT 1 FROM search_pages INDEXED BY search_pages_by_fingerprint
      WHERE fingerprint = page.fingerprint AND ${condition} AND ${isVisible}))`;
    this.#database = database;
    this.#listings = listings;
    this.#isOtherName = `page.page_key IS NOT NULL AND parent IS NULL AND ${isVisible}
      AND ${hasTwin('(url = page.page_key OR page_key = page.page_key AND id < page.id)')}`;
    this.#isPage = `parent IS NULL AND ${isVisible} AND NOT (${this.#isOtherName})`;
    this.#isPost = `published IS NOT NULL AND ${isVisible}
      AND NOT ${hasTwin('site = page.site AND published IS NOT NULL AND id < page.id')}`;
  }

  /** By name, and those that have none by their address. */
  sites(slice: Slice): SiteList {
    const all = this.#cached('sites by name', () => {
      const { compare } = new Intl.Collator('en', { numeric: true, ignorePunctuation: true });
      const sites = this.#tallies().map((tally) => this.#summaryOf(tally));
      return sites.sort((a, b) => compare(siteNameOf(a), siteNameOf(b)) || compare(a.url, b.url));
    });
    return { sites: all.slice(slice.offset, slice.offset + slice.limit), ...paged(slice, all.length) };
  }

  /** The site that a URL is on. Null if the library has no page of it. */
  site(url: SiteUrl): SiteSummary | null {
    const [tally] = this.#readTallies('site = ?', siteIdOf(url));
    return tally ? { ...this.#nameOf(url), pages: tally.crawled + tally.selfIndexed } : null;
  }

  /** As many as `site` counts: the front page, and then the others by address. */
  pages(site: SiteUrl, slice: Slice): PageList {
    const from = `search_pages AS page INDEXED BY search_pages_by_title WHERE site = ? AND ${this.#isPage}`;
    const ids = this.#idsIn(from, siteIdOf(site), 'is_front_page DESC, url', slice);
    const pages = ids.map((id) => this.#listings.outlineOf(id));
    return { pages, ...paged(slice, this.site(site)?.pages ?? 0) };
  }

  /** The newest few posts of each site, by date. Where only one site has any, all of its posts. */
  latest(slice: Slice): PostList {
    const newest = this.#cached('newest posts', () => this.#newestOfEachSite());
    const [first] = newest;
    if (first && newest.every(({ site }) => site === first.site)) return this.#postsOf(first.site, slice);
    const ids = newest.slice(slice.offset, slice.offset + slice.limit).map(({ id }) => id);
    return { posts: this.#posts(ids), per_site: POSTS_PER_SITE, ...paged(slice, newest.length) };
  }

  /** All the posts of the site that a URL is on, by date. */
  postsOf(site: SiteUrl, slice: Slice): PostList {
    return this.#postsOf(siteIdOf(site), slice);
  }

  stats(): SearchStats {
    const tallies = this.#tallies();
    const crawled = tallies.reduce((sum, tally) => sum + tally.crawled, 0);
    const selfIndexed = tallies.reduce((sum, tally) => sum + tally.selfIndexed, 0);
    const onGopher = tallies.filter(({ origin }) => origin.startsWith('gopher:')).length;
    const fetchedAt = tallies.reduce((latest, tally) => Math.max(latest, tally.fetchedAt), 0);
    return {
      pages: crawled + selfIndexed,
      crawled_pages: crawled,
      self_indexed_pages: selfIndexed,
      ...this.#listings.countImagesAndFeeds(),
      sites: tallies.length,
      gemini_sites: tallies.length - onGopher,
      gopher_sites: onGopher,
      updated_at: tallies.length === 0 ? null : formatTime(fetchedAt),
    };
  }

  #tallies(): SiteTally[] {
    return this.#cached('site tallies', () => this.#readTallies('TRUE'));
  }

  /** A page that is held under several names with the same words counts once. */
  #readTallies(condition: string, ...values: number[]): SiteTally[] {
    return this.#database.all<SiteTally>(
      `SELECT site, origin, total(pages * (kind = 'crawl')) AS crawled, total(pages * (kind = 'self-index')) AS selfIndexed,
       max(fetched_at) AS fetchedAt FROM (
         SELECT site, origin, kind, pages, fetched_at FROM search_site_tallies WHERE ${condition} AND ${this.#listings.isVisible}
         UNION ALL SELECT site, origin, kind, -1, 0 FROM search_pages AS page INDEXED BY search_pages_with_other_names
         WHERE ${condition} AND has_twin AND ${this.#isOtherName}
       ) GROUP BY site`,
      ...values,
      ...values,
    );
  }

  #summaryOf({ site, crawled, selfIndexed, fetchedAt }: SiteTally): SiteList['sites'][number] {
    const anyPage = 'SELECT url FROM search_pages INDEXED BY search_pages_by_title WHERE site = ? AND parent IS NULL';
    const { url } = this.#database.get(anyPage, site) as { url: string };
    return {
      ...this.#nameOf(parseUrl(url)),
      pages: crawled + selfIndexed,
      source: selfIndexed === 0 ? 'crawl' : crawled === 0 ? 'self-index' : 'both',
      date: formatTime(fetchedAt),
    };
  }

  #nameOf(page: SiteUrl): Pick<SiteSummary, 'url' | 'title'> {
    const folder = userFolderOf(page);
    const home = folder ? siteUrlAt(page, folder) : parseUrl(originOf(page));
    return { url: home.href, title: this.#listings.siteNameOf(home) };
  }

  /** A post that a mirror repeats is listed once. */
  #newestOfEachSite(): PostRow[] {
    const rows = this.#database.all<PostRow>(
      `SELECT id, post.site, fingerprint FROM (SELECT DISTINCT site FROM search_site_tallies WHERE ${this.#listings.isVisible}) AS each
       CROSS JOIN search_pages AS post ON post.id IN (
         SELECT id FROM ${this.#postsIn('each.site')} ORDER BY ${NEWEST_FIRST} LIMIT ${POSTS_PER_SITE})
       ORDER BY ${NEWEST_FIRST}`,
    );
    const seen = new Set<number>();
    return rows.filter(({ fingerprint }) => seen.size < seen.add(fingerprint).size);
  }

  #postsOf(site: number, slice: Slice): PostList {
    const from = this.#postsIn('?');
    const { total } = this.#database.get(`SELECT count(*) AS total FROM ${from}`, site) as { total: number };
    return { posts: this.#posts(this.#idsIn(from, site, NEWEST_FIRST, slice)), per_site: null, ...paged(slice, total) };
  }

  #postsIn(site: string): string {
    return `search_pages AS page INDEXED BY search_pages_posts WHERE site = ${site} AND ${this.#isPost}`;
  }

  #posts(ids: readonly number[]): PostList['posts'] {
    return ids.map((id) => {
      const { published, ...post } = this.#listings.outlineOf(id);
      return { ...post, published: published as string, site: this.#nameOf(parseUrl(post.url)) };
    });
  }

  #idsIn(from: string, site: number, order: string, { limit, offset }: Slice): number[] {
    const sql = `SELECT id FROM ${from} ORDER BY ${order} LIMIT ? OFFSET ?`;
    return this.#database.all<{ id: number }>(sql, site, limit, offset).map(({ id }) => id);
  }

  /** Until the library changes, and for this audience alone. */
  #cached<Value>(name: string, read: () => Value): Value {
    return this.#database.cached(`${name} where ${this.#listings.isVisible}`, read);
  }
}
