import { sha256 } from '../../formats/digest.js';
import { DAY_MS } from '../../formats/time.js';
import type { Sqlite } from '../../store/sqlite.js';

export interface VisitHistory {
  /** Stands for the last answer, so that a change is noticed. Null if there was none. */
  readonly answer: string | null;
  readonly unchangedSince: number | null;
  /** The bytes of the last answer. */
  readonly size: number;
}

/** The longest that a known page goes without a visit. */
export const LONGEST_REST_MS: number = 30 * DAY_MS;
/** SQL that holds for the rows of one run, whose number is its parameter. */
export const IN_RUN = 'EXISTS (SELECT 1 FROM crawls WHERE crawls.id = crawl AND run = ?)';
const TABLES_OF_URLS = ['crawl_leads', 'crawl_probes'];

/** The URLs that all crawls know, for the rest of the library. A run works through its own as a `StoredFrontier`. */
export class CrawlStore {
  readonly #database: Sqlite;

  constructor(database: Sqlite) {
    this.#database = database;
  }

  remove(url: string): void {
    for (const table of TABLES_OF_URLS) this.#database.run(`DELETE FROM ${table} WHERE url = ?`, url);
  }

  /** Makes every page of a site due at the next run of each crawl. */
  makeDue(origin: string): void {
    this.#database.run('UPDATE crawl_leads SET due_at = min(due_at, 1) WHERE url BETWEEN ? AND ?', ...rangeOf(origin));
  }

  urlsOf(origin: string): string[] {
    const sql = TABLES_OF_URLS.map((table) => `SELECT url FROM ${table} WHERE url BETWEEN ? AND ?`).join(' UNION ');
    const ranges = TABLES_OF_URLS.flatMap(() => rangeOf(origin));
    return this.#database.all<{ url: string }>(sql, ...ranges).map(({ url }) => url);
  }

  /** The sites of which no crawl has a URL waiting. */
  finishedSites(): string[] {
    const sql = 'SELECT origin FROM crawl_leads GROUP BY origin HAVING NOT max(is_waiting)';
    return this.#database.all<{ origin: string }>(sql).map(({ origin }) => origin);
  }

  /** Deletes the URLs of a site that `isUnwanted` picks, except those that wait in the run `spared`. */
  removeWhere(origin: string, isUnwanted: (url: string) => boolean, spared = 0): void {
    const urls = this.urlsOf(origin).filter(isUnwanted);
    if (urls.length > 0) this.#erase(urls, spared);
  }

  /** For a page that answered 52. Only a digest is left, so that the links to it are not followed at every run. */
  markGone(url: string, now: number): void {
    this.#database.run('DELETE FROM crawl_gone WHERE gone_at NOT BETWEEN ? AND ?', now - LONGEST_REST_MS, now);
    this.#database.run('INSERT OR REPLACE INTO crawl_gone VALUES (?, ?)', sha256(url), now);
    this.#erase([url], 0);
  }

  isGone(url: string, now: number): boolean {
    const sql = 'SELECT 1 FROM crawl_gone WHERE digest = ? AND gone_at BETWEEN ? AND ?';
    return this.#database.get(sql, sha256(url), now - LONGEST_REST_MS, now) !== undefined;
  }

  /** Deletes URLs, also where they stand as the way to another, and has their bytes erased. */
  #erase(urls: readonly string[], spared: number): void {
    const [list, listed] = [JSON.stringify(urls), 'IN (SELECT value FROM json_each(?))'];
    const { changes } = this.#database.run(
      `DELETE FROM crawl_leads WHERE url ${listed} AND NOT (is_waiting AND ${IN_RUN})`,
      list,
      spared,
    );
    this.#database.run(`DELETE FROM crawl_probes WHERE url ${listed}`, list);
    if (changes === 0) return;
    this.#database.run(`UPDATE crawl_leads SET referrer = NULL WHERE referrer ${listed}`, list);
    const hops = `SELECT 1 FROM json_each(via) AS hop WHERE hop.value ${listed}`;
    this.#database.run(`UPDATE crawl_leads SET via = '[]' WHERE via != '[]' AND EXISTS (${hops})`, list);
    this.#database.run('UPDATE erasure SET deletions = deletions + 1');
  }
}

function rangeOf(origin: string): [string, string] {
  return [`${origin}/`, `${origin}/\x7f`];
}
