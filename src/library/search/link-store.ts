import type { Sqlite } from '../../store/sqlite.js';
import { HIDDEN_FROM, type Verdict } from '../policy.js';
import { type IndexEntryRow, prefixRange } from './entry-row.js';
import { MOST_LINKING_SITES } from './page-facts.js';
import { IS_LIVE_PAGE, IS_OF_SELF_INDEX } from './page-store.js';

const TARGETS_PER_READ = 500;
/** Links to so many of a page's duplicates count for it. */
export const MAX_TWINS = 16;

/**
 * SQL for the id of the page that a link leads to. `link` is a row with a `target` and its `page_key`. A page that is
 * held under the target's own name comes first, since its other names may hold other words.
 */
export function pageAt(link: string): string {
  const redirected = `(SELECT redirect.target FROM search_redirects AS redirect WHERE redirect.url = ${link}.target)`;
  const lookUp = (column: 'url' | 'page_key', url: string): string =>
    `(SELECT id FROM search_pages INDEXED BY search_pages_by_${column} WHERE ${column} = ${url} AND ${IS_LIVE_PAGE})`;
  const byUrl = [`${link}.target`, redirected, `${link}.page_key`].map((url) => lookUp('url', url));
  return `coalesce(${byUrl}, ${lookUp('page_key', `coalesce(${link}.page_key, ${link}.target)`)})`;
}

/** SQL for the anchors that lead to any of the pages that a query selects, by their `id`, `url` and `page_key`. */
export function anchorsTo(pages: string): string {
  return `(${pages}) AS twin CROSS JOIN search_anchors AS anchor ON anchor.target IN (
    SELECT twin.url
    UNION SELECT redirect.url FROM search_redirects AS redirect WHERE redirect.target = twin.url
    UNION SELECT other.target FROM search_anchors AS other
      WHERE (other.page_key = coalesce(twin.page_key, twin.url) OR other.target = twin.page_key)
      AND other.target != twin.url AND ${pageAt('other')} IS twin.id)`;
}

/** SQL that selects the duplicates of a row of search_pages that meet a condition, and the row itself. */
export function twinsOf(page: string, condition = 'TRUE'): string {
  return `SELECT ${page}.id, ${page}.url, ${page}.page_key UNION SELECT * FROM (SELECT id, url, page_key FROM search_pages
    WHERE ${page}.has_twin AND fingerprint = ${page}.fingerprint AND ${condition} LIMIT ${MAX_TWINS})`;
}

const IS_SAME_PAGE = 'coalesce(page_key, url) = coalesce(page.page_key, page.url)';

const LINKING_SITES = `SELECT count(*) FROM (SELECT DISTINCT from_site FROM ${anchorsTo(twinsOf('page'))}
  WHERE from_site > 0 AND from_site != page.site LIMIT ${MOST_LINKING_SITES})`;

/** All who see the page will see this date, so it is taken only from a log that is hidden from none of them. */
const DATE_IN_LOGS = `SELECT min(anchor.published) FROM ${anchorsTo(twinsOf('page', IS_SAME_PAGE))}
  WHERE from_site = 0 AND anchor.published AND EXISTS (
    SELECT 1 FROM search_links AS link CROSS JOIN search_pages AS log ON log.id = link.page WHERE link.anchor = anchor.id
    AND NOT (log.hidden_from | anchor.hidden_from) & ~page.hidden_from & ${HIDDEN_FROM.model | HIDDEN_FROM.web})`;

/** Links and redirects, and what a page takes from those that lead to it. */
export class LinkStore {
  readonly #database: Sqlite;

  constructor(database: Sqlite) {
    this.#database = database;
  }

  add(page: number, { url, links = [], site }: IndexEntryRow): void {
    this.#database.run('DELETE FROM search_redirects WHERE url = ?', url);
    this.#markStale(url);
    if (links.length === 0) return;
    const rows = JSON.stringify(
      links.map(({ target, isToOtherSite, text, published, terms, hiddenFrom, pageKey }) => [
        ...[target, isToOtherSite ? site : 0, text ?? '', published ?? 0],
        ...[terms, hiddenFrom, pageKey],
      ]),
    );
    const columns = (count: number): string => Array.from({ length: count }, (_, index) => `value ->> ${index}`).join();
    this.#database.run(
      `INSERT INTO search_anchors SELECT NULL, ${columns(7)} FROM json_each(?) WHERE TRUE
       ON CONFLICT DO UPDATE SET page_key = excluded.page_key WHERE page_key IS NOT excluded.page_key`,
      rows,
    );
    this.#database.run(
      `INSERT INTO search_links SELECT ?, anchor.id FROM json_each(?) CROSS JOIN search_anchors AS anchor
       ON (target, from_site, text, published) = (${columns(4)})`,
      page,
      rows,
    );
  }

  /** A redirect that no link leads to is of no use, and is not kept. */
  addRedirect(url: string, target: string): void {
    const database = this.#database;
    const targetOf = (from: string): string | undefined =>
      database.get<{ target: string }>('SELECT target FROM search_redirects WHERE url = ?', from)?.target;
    const [before, end] = [targetOf(url), targetOf(target) ?? target];
    const sql = `SELECT 1 FROM ${anchorsTo('SELECT NULL AS id, ? AS url, NULL AS page_key')} LIMIT 1`;
    if (end === url || end === before || !database.get(sql, url)) return;
    database.run('UPDATE search_redirects SET target = ? WHERE target = ?', end, url);
    database.run('INSERT OR REPLACE INTO search_redirects VALUES (?, ?)', url, end);
    for (const each of [end, before ?? end]) this.#markStale(each);
  }

  #markStale(url: string): void {
    this.#database.run('INSERT OR IGNORE INTO search_stale VALUES (?)', url);
  }

  markDatedStale(prefix: string): void {
    const sql =
      'INSERT OR IGNORE INTO search_stale SELECT target FROM search_anchors WHERE target BETWEEN ? AND ? AND published';
    this.#database.run(sql, ...prefixRange(prefix));
  }

  /** Brings up to date the pages whose links have changed, and their duplicates. */
  refreshStale(): void {
    this.#database.run(
      `WITH touched AS MATERIALIZED (
         SELECT id, fingerprint, has_twin FROM search_pages WHERE parent IS NULL AND id IN (
           SELECT id FROM search_stale CROSS JOIN search_pages USING (url)
           UNION SELECT id FROM search_stale AS stale CROSS JOIN search_pages ON page_key = stale.url
           UNION SELECT id FROM search_stale AS stale CROSS JOIN search_redirects AS redirect USING (url)
             CROSS JOIN search_pages AS moved ON moved.url = redirect.target)
       ), fresh AS MATERIALIZED (
         SELECT id, (${LINKING_SITES}) AS sites, coalesce((${DATE_IN_LOGS}), own_date) AS date
         FROM search_pages AS page WHERE site IS NOT NULL AND id IN (
           SELECT id FROM touched UNION SELECT twin.id FROM (SELECT DISTINCT fingerprint FROM touched WHERE has_twin) AS each
           CROSS JOIN search_pages AS twin
           ON twin.id IN (SELECT id FROM search_pages WHERE fingerprint = each.fingerprint LIMIT ${MAX_TWINS}))
       ) UPDATE search_pages SET linking_sites = sites, published = date FROM fresh
       WHERE search_pages.id = fresh.id AND (linking_sites != sites OR published IS NOT date)`,
    );
    this.#database.run('DELETE FROM search_stale');
  }

  /** The URLs that links and redirects name. They may be deleted meanwhile. */
  *targetsUnder(prefix: string): Generator<string> {
    const [from, to] = prefixRange(prefix);
    for (const [table, column] of [
      ['search_anchors', 'target'],
      ['search_redirects', 'url'],
      ['search_redirects', 'target'],
    ]) {
      const read = (after: string, comparison: '>' | '>='): string[] =>
        this.#database
          .all<{ url: string }>(
            `SELECT DISTINCT ${column} AS url FROM ${table} WHERE ${column} ${comparison} ? AND ${column} < ?
             ORDER BY 1 LIMIT ${TARGETS_PER_READ}`,
            after,
            to,
          )
          .map(({ url }) => url);
      for (let urls = read(from, '>='); urls.length > 0; urls = read(urls.at(-1) ?? to, '>')) yield* urls;
    }
  }

  /** As `stillHidden`, for every link to a URL. */
  rejudge(target: string, { hiddenFrom, lapsed }: Verdict): void {
    const now = `${hiddenFrom} | (hidden_from & ${lapsed})`;
    this.#database.run(
      `UPDATE search_anchors SET hidden_from = ${now} WHERE target = ? AND hidden_from != ${now}`,
      target,
    );
  }

  deleteToSelfIndex(indexUrl: string): void {
    const anchors = `SELECT id FROM search_anchors WHERE target IN (SELECT url FROM search_pages WHERE ${IS_OF_SELF_INDEX})`;
    this.#database.run(`DELETE FROM search_links WHERE anchor IN (${anchors})`, indexUrl);
  }

  /** Deletes the links to these URLs, and the redirects from and to them. */
  deleteBetween(from: string, to: string): void {
    for (const sql of [
      'DELETE FROM search_links WHERE anchor IN (SELECT id FROM search_anchors WHERE target BETWEEN ? AND ?)',
      'DELETE FROM search_redirects WHERE url BETWEEN ? AND ?',
      'DELETE FROM search_redirects WHERE target BETWEEN ? AND ?',
    ]) {
      this.#database.run(sql, from, to);
    }
  }
}
