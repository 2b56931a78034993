import { sha256 } from '../../formats/digest.js';
import { DAY_MS } from '../../formats/time.js';
import type { Sqlite } from '../../store/sqlite.js';

/** A URL that a crawl has come across. */
export interface QueuedUrlRow {
  readonly url: string;
  readonly referrer: string | null;
  /** A JSON array of the redirects that led here. */
  readonly via: string;
  readonly isWaiting: 0 | 1;
  /** Stands for the last answer, so that a change is noticed. Null if there was none. */
  readonly answer: string | null;
  readonly unchangedSince: number | null;
}

/** The longest that a known page goes without a visit. */
export const LONGEST_REST_MS: number = 30 * DAY_MS;
const TABLES_OF_URLS = ['crawl_leads', 'crawl_probes'];
const SELECT = `SELECT url, referrer, via, is_waiting AS isWaiting, answer, unchanged_since AS unchangedSince
                FROM crawl_leads`;

/** Each crawl's queue, which is also its memory from one run to the next. */
export class CrawlStore {
  readonly #database: Sqlite;

  constructor(database: Sqlite) {
    this.#database = database;
  }

  /** Resumes the crawl of this name if it was cut short. Otherwise starts a run, with all that is due back in the queue. */
  begin(name: string, now: number): { id: number; isResumed: boolean } {
    this.#database.run('INSERT OR IGNORE INTO crawls (name, is_running) VALUES (?, 0)', name);
    const sql = 'SELECT id, is_running AS isRunning FROM crawls WHERE name = ?';
    const { id = 0, isRunning } = this.#database.get<{ id: number; isRunning: number }>(sql, name) ?? {};
    if (!isRunning) {
      this.#database.run('UPDATE crawls SET is_running = 1 WHERE id = ?', id);
      this.#database.run('UPDATE crawl_leads SET is_waiting = 1 WHERE crawl = ? AND due_at <= ?', id, now);
      this.#database.run('DELETE FROM crawl_probes WHERE crawl = ?', id);
    }
    return { id, isResumed: isRunning === 1 };
  }

  finish(crawl: number): void {
    this.#database.run('UPDATE crawls SET is_running = 0 WHERE id = ?', crawl);
  }

  /** Queues a URL that this crawl has never seen, and says whether it was one. */
  add(crawl: number, origin: string, queued: Pick<QueuedUrlRow, 'url' | 'referrer' | 'via'>, now: number): boolean {
    const sql = `INSERT OR IGNORE INTO crawl_leads (crawl, origin, url, referrer, via, is_waiting, due_at)
                 VALUES (?, ?, ?, ?, ?, 1, ?)`;
    return this.#database.run(sql, crawl, origin, queued.url, queued.referrer, queued.via, now).changes > 0;
  }

  putFirst(crawl: number, url: string): void {
    this.#database.run('UPDATE crawl_leads SET is_waiting = 1, due_at = 0 WHERE url = ? AND crawl = ?', url, crawl);
  }

  queued(crawl: number, url: string): QueuedUrlRow | undefined {
    return this.#database.get(`${SELECT} WHERE url = ? AND crawl = ?`, url, crawl);
  }

  longestDue(crawl: number, origin: string): QueuedUrlRow | undefined {
    const sql = `${SELECT} WHERE crawl = ? AND origin = ? AND is_waiting ORDER BY due_at, id LIMIT 1`;
    return this.#database.get(sql, crawl, origin);
  }

  /** Every site of the crawl, with how many of its URLs wait and how many there are. */
  sites(crawl: number): { origin: string; waiting: number; known: number }[] {
    const sql = `SELECT origin, sum(is_waiting) AS waiting, count(*) AS known FROM crawl_leads
                 WHERE crawl = ? GROUP BY origin ORDER BY min(id)`;
    return this.#database.all(sql, crawl);
  }

  schedule(
    crawl: number,
    url: string,
    next: Pick<QueuedUrlRow, 'answer' | 'unchangedSince'> & { dueAt: number },
  ): void {
    const sql = 'UPDATE crawl_leads SET answer = ?, unchanged_since = ?, due_at = ? WHERE url = ? AND crawl = ?';
    this.#database.run(sql, next.answer, next.unchangedSince, next.dueAt, url, crawl);
  }

  markDone(crawl: number, url: string): void {
    this.#database.run('UPDATE crawl_leads SET is_waiting = 0 WHERE url = ? AND crawl = ?', url, crawl);
  }

  remove(url: string): void {
    for (const table of TABLES_OF_URLS) this.#database.run(`DELETE FROM ${table} WHERE url = ?`, url);
  }

  wasProbed(crawl: number, url: string): boolean {
    return this.#database.get('SELECT 1 FROM crawl_probes WHERE url = ? AND crawl = ?', url, crawl) !== undefined;
  }

  markProbed(crawl: number, url: string): void {
    this.#database.run('INSERT OR IGNORE INTO crawl_probes VALUES (?, ?)', url, crawl);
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

  /** Deletes the URLs of a site that `isUnwanted` picks, except those that wait in the crawl `spared`. */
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
      `DELETE FROM crawl_leads WHERE url ${listed} AND NOT (crawl = ? AND is_waiting)`,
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
