import { systemCode } from '../../errors/system.js';
import { sha256 } from '../../formats/digest.js';
import { DAY_MS } from '../../formats/time.js';
import type { Sqlite } from '../../store/sqlite.js';

/** A URL that a crawl has come across. */
export interface QueuedUrlRow {
  /** The named site whose crawl found it. */
  readonly crawl: number;
  readonly url: string;
  readonly referrer: string | null;
  /** A JSON array of the redirects that led here. */
  readonly via: string;
  readonly isWaiting: 0 | 1;
  /** Stands for the last answer, so that a change is noticed. Null if there was none. */
  readonly answer: string | null;
  readonly unchangedSince: number | null;
  /** The bytes of the last answer. */
  readonly size: number;
}

export type VisitHistory = Pick<QueuedUrlRow, 'answer' | 'unchangedSince' | 'size'>;

/** The longest that a known page goes without a visit. */
export const LONGEST_REST_MS: number = 30 * DAY_MS;
const SILENT_RUN_MS = 15 * 60_000;
const TABLES_OF_URLS = ['crawl_leads', 'crawl_probes'];
const IN_RUN = 'EXISTS (SELECT 1 FROM crawls WHERE crawls.id = crawl AND run = ?)';
const SELECT = `SELECT crawl, url, referrer, via, size, is_waiting AS isWaiting, answer, unchanged_since AS unchangedSince
                FROM crawl_leads`;

/** Each named site's queue, which is also its schedule. A run works through those of several sites as one. */
export class CrawlStore {
  readonly #database: Sqlite;

  constructor(database: Sqlite) {
    this.#database = database;
  }

  /** Takes crawls into a new run. One that was cut short is resumed, and any other has all that is due queued again. Those that another process is crawling are `busy`, and are left to it. */
  begin(wanted: readonly number[], now: number): { run: number; resumed: Set<number>; busy: Set<number> } {
    const database = this.#database;
    const busy = new Set(wanted.filter((id) => this.#isInAnotherRun(id, now)));
    const crawls = wanted.filter((id) => !busy.has(id));
    const run = database.get<{ run: number }>('SELECT coalesce(max(run), 0) + 1 AS run FROM crawls')?.run ?? 1;
    const resumed = new Set(
      crawls.filter((id) => database.get('SELECT 1 FROM crawls WHERE id = ? AND is_running', id)),
    );
    for (const id of crawls) {
      database.run(
        'UPDATE crawls SET is_running = 1, run = ?, pid = ?, active_at = ? WHERE id = ?',
        run,
        process.pid,
        now,
        id,
      );
      if (resumed.has(id)) continue;
      // No page rests longer than this, so a later time shows that the clock has been set back.
      const queueDue = 'UPDATE crawl_leads SET is_waiting = 1 WHERE crawl = ? AND due_at NOT BETWEEN ? AND ?';
      database.run(queueDue, id, now + 1, now + LONGEST_REST_MS);
      database.run('DELETE FROM crawl_probes WHERE crawl = ?', id);
    }
    return { run, resumed, busy };
  }

  markActive(run: number, now: number): void {
    this.#database.run('UPDATE crawls SET active_at = ? WHERE run = ?', now, run);
  }

  finish(run: number, now: number): void {
    this.#database.run('UPDATE crawls SET is_running = 0, pid = NULL WHERE run = ?', run);
    const wasRead =
      'SELECT 1 FROM crawl_leads WHERE crawl = crawls.id AND crawl_leads.url = crawls.url AND NOT is_waiting';
    this.#database.run(`UPDATE crawls SET crawled_at = ? WHERE run = ? AND EXISTS (${wasRead})`, now, run);
  }

  /** Queues a URL unless its crawl has seen it, and says whether it did. */
  add(origin: string, queued: Pick<QueuedUrlRow, 'crawl' | 'url' | 'referrer' | 'via'>, now: number): boolean {
    const sql = `INSERT OR IGNORE INTO crawl_leads (crawl, origin, url, referrer, via, is_waiting, due_at)
                 VALUES (?, ?, ?, ?, ?, 1, ?)`;
    return this.#database.run(sql, queued.crawl, origin, queued.url, queued.referrer, queued.via, now).changes > 0;
  }

  putFirst(crawl: number, url: string): void {
    this.#database.run('UPDATE crawl_leads SET is_waiting = 1, due_at = 0 WHERE url = ? AND crawl = ?', url, crawl);
  }

  queued(run: number, url: string): QueuedUrlRow | undefined {
    return this.#database.get(`${SELECT} WHERE url = ? AND ${IN_RUN} ORDER BY is_waiting DESC`, url, run);
  }

  longestDue(run: number, origin: string): QueuedUrlRow | undefined {
    const sql = `${SELECT} WHERE origin = ? AND is_waiting AND ${IN_RUN} ORDER BY due_at, id LIMIT 1`;
    return this.#database.get(sql, origin, run);
  }

  /** Every site of the run, with how many of its URLs wait and how many there are. */
  sites(run: number): { origin: string; waiting: number; known: number }[] {
    const sql = `SELECT origin, count(DISTINCT url) FILTER (WHERE is_waiting) AS waiting, count(DISTINCT url) AS known
                 FROM crawl_leads WHERE crawl IN (SELECT id FROM crawls WHERE run = ?) GROUP BY origin ORDER BY min(id)`;
    return this.#database.all(sql, run);
  }

  schedule(run: number, url: string, next: VisitHistory & { dueAt: number }): void {
    const sql = `UPDATE crawl_leads SET answer = ?, unchanged_since = ?, size = ?, due_at = ? WHERE url = ? AND ${IN_RUN}`;
    this.#database.run(sql, next.answer, next.unchangedSince, next.size, next.dueAt, url, run);
  }

  markDone(run: number, url: string): void {
    this.#database.run(`UPDATE crawl_leads SET is_waiting = 0 WHERE url = ? AND ${IN_RUN}`, url, run);
  }

  remove(url: string): void {
    for (const table of TABLES_OF_URLS) this.#database.run(`DELETE FROM ${table} WHERE url = ?`, url);
  }

  wasProbed(run: number, url: string): boolean {
    return this.#database.get(`SELECT 1 FROM crawl_probes WHERE url = ? AND ${IN_RUN}`, url, run) !== undefined;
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

  /** A process id can be used again, so a run that has long been silent counts as dead. */
  #isInAnotherRun(id: number, now: number): boolean {
    const sql = 'SELECT pid FROM crawls WHERE id = ? AND pid != ? AND abs(active_at - ?) < ?';
    const row = this.#database.get<{ pid: number }>(sql, id, process.pid, now, SILENT_RUN_MS);
    try {
      return row !== undefined && process.kill(row.pid, 0);
    } catch (error) {
      return systemCode(error) === 'EPERM';
    }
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
