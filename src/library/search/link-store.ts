import type { Sqlite } from '../../store/sqlite.js';
import { HIDDEN_FROM, type Verdict } from '../policy.js';
import { type IndexEntryRow, prefixRange } from './entry-row.js';
import { MOST_LINKING_SITES } from './page-facts.js';
import { IS_LIVE_PAGE } from './page-store.js';

const TARGETS_PER_READ = 500;
/** Links to so many of a page's duplicates count for it. */
export const MAX_TWINS = 16;

/** SQL for the id of the page that a link leads to. Servers redirect a folder's name to the same with a slash. */
export function pageAt(target: string): string {
  const redirected = `(SELECT redirect.target FROM search_redirects AS redirect WHERE redirect.url = ${target})`;
  const lookUp = (url: string): string =>
    `(SELECT id FROM search_pages INDEXED BY search_pages_by_url WHERE url = ${url} AND ${IS_LIVE_PAGE})`;
  return `coalesce(${[target, redirected, `${target} || '/'`].map(lookUp)})`;
}

/** The other way round: SQL that selects as `name` each URL that leads to a page. */
export function namesOf(url: string): string {
  const bare = `substr(${url}, 1, length(${url}) - 1)`;
  return `SELECT ${url} AS name
    UNION SELECT redirect.url FROM search_redirects AS redirect WHERE redirect.target = ${url}
    UNION SELECT ${bare} WHERE ${url} GLOB '*/' AND NOT EXISTS (SELECT 1 FROM search_pages WHERE url = ${bare})`;
}

/** SQL that selects the `url` of the duplicates of a row of search_pages, itself among them. */
export function twinsOf(page: string, condition = 'TRUE'): string {
  return `SELECT ${page}.url UNION SELECT url FROM (SELECT url FROM search_pages
    WHERE ${page}.has_twin AND fingerprint = ${page}.fingerprint AND ${condition} LIMIT ${MAX_TWINS})`;
}

/** SQL for the anchors that lead to any of the pages whose `url` a query selects. */
export function anchorsTo(pages: string): string {
  return `(${pages}) AS twin CROSS JOIN search_anchors AS anchor ON anchor.target IN (${namesOf('twin.url')})`;
}

const LINKING_SITES = `SELECT count(*) FROM (SELECT DISTINCT from_site FROM ${anchorsTo(twinsOf('page'))}
  WHERE from_site > 0 AND from_site != page.site LIMIT ${MOST_LINKING_SITES})`;

/** All who see the page will see this date, so it is taken only from a log that is hidden from none of them. */
const DATE_IN_LOGS = `SELECT min(anchor.published) FROM ${anchorsTo('SELECT page.url')}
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
    this.markStale(url);
    if (links.length === 0) return;
    const rows = JSON.stringify(
      links.map(({ target, isToOtherSite, text, published, terms, hiddenFrom }) => [
        ...[target, isToOtherSite ? site : 0, text ?? '', published ?? 0],
        ...[terms, hiddenFrom],
      ]),
    );
    const columns = (count: number): string => Array.from({ length: count }, (_, index) => `value ->> ${index}`).join();
    this.#database.run(`INSERT OR IGNORE INTO search_anchors SELECT NULL, ${columns(6)} FROM json_each(?)`, rows);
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
    const sql = `SELECT 1 FROM ${anchorsTo('SELECT ? AS url')} LIMIT 1`;
    if (end === url || end === before || !database.get(sql, url)) return;
    database.run('UPDATE search_redirects SET target = ? WHERE target = ?', end, url);
    database.run('INSERT OR REPLACE INTO search_redirects VALUES (?, ?)', url, end);
    for (const each of [end, before ?? end]) this.markStale(each);
  }

  markStale(url: string): void {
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
           UNION SELECT ${pageAt('stale.url')} FROM search_stale AS stale)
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
