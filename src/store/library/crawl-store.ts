import type { Sqlite } from '../sqlite.js';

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

  /** Deletes the URLs of a site that `isDoomed` picks, also where they stand as the way to another. */
  removeWhere(origin: string, isDoomed: (url: string) => boolean): void {
    for (const table of TABLES_OF_URLS) {
      const sql = `SELECT DISTINCT url FROM ${table} WHERE url BETWEEN ? AND ?`;
      for (const { url } of this.#database.all<{ url: string }>(sql, ...rangeOf(origin))) {
        if (isDoomed(url)) this.remove(url);
      }
    }
    const sql = `UPDATE crawl_leads SET referrer = NULL, via = '[]' WHERE referrer BETWEEN ? AND ? OR instr(via, ?)`;
    this.#database.run(sql, ...rangeOf(origin), `"${origin}/`);
  }
}

function rangeOf(origin: string): [string, string] {
  return [`${origin}/`, `${origin}/\x7f`];
}
