import { type Frontier, type QueuedUrl, startAt } from '../../crawl/frontier.js';
import { systemCode } from '../../errors/system.js';
import { DAY_MS } from '../../formats/time.js';
import { originOf, parseUrl, type SiteUrl, withQuery } from '../../formats/url.js';
import type { Sqlite } from '../../store/sqlite.js';
import type { Library } from '../library.js';
import { IN_RUN, LONGEST_REST_MS, type VisitHistory } from './crawl-store.js';
import type { NextVisit } from './revisit.js';
import type { KeptSite } from './site-store.js';

/** A URL that a run has come across. */
export interface KnownUrl extends VisitHistory {
  /** The named site whose crawl found it. */
  readonly crawl: number;
  readonly url: string;
  readonly referrer: string | null;
  /** A JSON array of the redirects that led here. */
  readonly via: string;
  readonly isWaiting: 0 | 1;
}

/**
 * Why a run was started. It is `named` if it was given its URLs. A `revisit` was given none, and reads an ordinary page
 * at most once a day. A `scheduled` run is a revisit that leaves even the named pages alone until they are due.
 */
export type RunKind = 'named' | 'revisit' | 'scheduled';

const ACTIVE_EVERY_MS = 60_000;
const SILENT_RUN_MS = 15 * 60_000;
const SELECT = `SELECT crawl, url, referrer, via, size, is_waiting AS isWaiting, answer, unchanged_since AS unchangedSince
                FROM crawl_leads`;

/** The queues of a run's sites in library.db, as one. Make it and change it within `library.write`. */
export class StoredFrontier implements Frontier {
  readonly run: number;
  /** The sites that are left to another process, which is crawling them. */
  readonly busy: KeptSite[] = [];
  isResumed = false;
  readonly #library: Library;
  readonly #database: Sqlite;
  #activeAt = 0;

  constructor(library: Library, sites: readonly KeptSite[], kind: RunKind) {
    this.#library = library;
    this.#database = library.database;
    this.run = this.#database.get<{ run: number }>('SELECT max(run) + 1 AS run FROM crawls')?.run ?? 1;
    for (const site of sites) {
      if (this.#isInAnotherRun(site)) this.busy.push(site);
      else this.#begin(site, kind);
    }
  }

  sites(): string[] {
    return this.counts().flatMap(({ origin, waiting }) => (waiting > 0 ? origin : []));
  }

  /** Every site of the run, with how many of its URLs wait and how many there are. */
  counts(): { origin: string; waiting: number; known: number }[] {
    const sql = `SELECT origin, count(DISTINCT url) FILTER (WHERE is_waiting) AS waiting, count(DISTINCT url) AS known
                 FROM crawl_leads WHERE crawl IN (SELECT id FROM crawls WHERE run = ?) GROUP BY origin ORDER BY min(id)`;
    return this.#database.all(sql, this.run);
  }

  /** The URL that has been due for longest. If it has a query, the same URL without one goes first. */
  next(site: string): QueuedUrl | null {
    const sql = `${SELECT} WHERE origin = ? AND is_waiting AND ${IN_RUN} ORDER BY due_at, id LIMIT 1`;
    const longestDue = this.#database.get<KnownUrl>(sql, site, this.run);
    if (!longestDue) return null;
    const bare = longestDue.url.includes('?') ? this.get(withQuery(parseUrl(longestDue.url), null)) : undefined;
    const { url, referrer, via } = bare?.isWaiting ? bare : longestDue;
    return { url: parseUrl(url), from: referrer, via: JSON.parse(via) };
  }

  get({ href }: SiteUrl): KnownUrl | undefined {
    return this.#database.get(`${SELECT} WHERE url = ? AND ${IN_RUN} ORDER BY is_waiting DESC`, href, this.run);
  }

  /** Says whether the URL is new to the run. A link to a page that lately answered 52 is not queued. */
  add(queued: QueuedUrl, crawl: number): boolean {
    const known = this.get(queued.url);
    if (known?.crawl === crawl || (!known && this.#library.crawls.isGone(queued.url.href, this.#now))) return false;
    // Where two named sites overlap, each has the URL for when it is crawled alone, and the run still asks once.
    this.#insert(queued, crawl, known?.isWaiting ?? 1);
    return !known;
  }

  markDone({ href }: SiteUrl): void {
    this.#database.run(`UPDATE crawl_leads SET is_waiting = 0 WHERE url = ? AND ${IN_RUN}`, href, this.run);
    if (Math.abs(this.#now - this.#activeAt) < ACTIVE_EVERY_MS) return;
    this.#activeAt = this.#now;
    this.#database.run('UPDATE crawls SET active_at = ? WHERE run = ?', this.#activeAt, this.run);
  }

  schedule({ href }: SiteUrl, { answer, unchangedSince, size, dueAt, restsUntil }: NextVisit): void {
    const sql = `UPDATE crawl_leads SET answer = ?, unchanged_since = ?, size = ?, due_at = ?, rests_until = ?
                 WHERE url = ? AND ${IN_RUN}`;
    this.#database.run(sql, answer, unchangedSince, size, dueAt, restsUntil, href, this.run);
  }

  /** Whether a self-index was looked for there, in this run or in the one that it resumes. */
  wasProbed({ href }: SiteUrl): boolean {
    return this.#database.get(`SELECT 1 FROM crawl_probes WHERE url = ? AND ${IN_RUN}`, href, this.run) !== undefined;
  }

  markProbed({ href }: SiteUrl, crawl: number): void {
    this.#database.run('INSERT OR IGNORE INTO crawl_probes VALUES (?, ?)', href, crawl);
  }

  finish(): void {
    this.#database.run('UPDATE crawls SET is_running = 0, pid = NULL WHERE run = ?', this.run);
    const wasRead =
      'SELECT 1 FROM crawl_leads WHERE crawl = crawls.id AND crawl_leads.url = crawls.url AND NOT is_waiting';
    this.#database.run(`UPDATE crawls SET crawled_at = ? WHERE run = ? AND EXISTS (${wasRead})`, this.#now, this.run);
  }

  get #now(): number {
    return this.#library.core.clock.now();
  }

  /** A crawl that was cut short is resumed. Any other has all that is due queued again. */
  #begin({ id, url }: KeptSite, kind: RunKind): void {
    const [database, now] = [this.#database, this.#now];
    const wasCutShort = database.get('SELECT 1 FROM crawls WHERE id = ? AND is_running', id) !== undefined;
    const claim = 'UPDATE crawls SET is_running = 1, run = ?, pid = ?, active_at = ? WHERE id = ?';
    database.run(claim, this.run, process.pid, now, id);
    const isNew = this.#insert(startAt(url), id, 1);
    if (isNew || !(kind === 'scheduled' || wasCutShort))
      database.run('UPDATE crawl_leads SET is_waiting = 1, due_at = 0 WHERE url = ? AND crawl = ?', url.href, id);
    this.isResumed ||= wasCutShort;
    if (wasCutShort) return;
    // No page rests longer than this, so a later time shows that the clock has been set back.
    const queueDue = `UPDATE crawl_leads SET is_waiting = 1
                      WHERE crawl = ? AND due_at NOT BETWEEN ? AND ? AND (? OR rests_until NOT BETWEEN ? AND ?)`;
    database.run(queueDue, id, now + 1, now + LONGEST_REST_MS, Number(kind === 'named'), now + 1, now + DAY_MS);
    database.run('DELETE FROM crawl_probes WHERE crawl = ?', id);
  }

  #insert({ url, from, via }: QueuedUrl, crawl: number, isWaiting: 0 | 1): boolean {
    const sql = `INSERT OR IGNORE INTO crawl_leads (crawl, origin, url, referrer, via, is_waiting, due_at)
                 VALUES (?, ?, ?, ?, ?, ?, ?)`;
    const values = [crawl, originOf(url), url.href, from, JSON.stringify(via), isWaiting, this.#now];
    return this.#database.run(sql, ...values).changes > 0;
  }

  /** A process id can be used again, so a run that has long been silent counts as dead. */
  #isInAnotherRun({ id }: KeptSite): boolean {
    const sql = 'SELECT pid FROM crawls WHERE id = ? AND pid != ? AND abs(active_at - ?) < ?';
    const row = this.#database.get<{ pid: number }>(sql, id, process.pid, this.#now, SILENT_RUN_MS);
    try {
      return row !== undefined && process.kill(row.pid, 0);
    } catch (error) {
      return systemCode(error) === 'EPERM';
    }
  }
}
