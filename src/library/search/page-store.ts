import { deflateRawSync } from 'node:zlib';
import type { Sqlite, SqlValue } from '../../store/sqlite.js';
import { HIDDEN_FROM } from '../policy.js';
import { type IndexEntryRow, prefixRange } from './entry-row.js';
import { languageOf } from './languages.js';
import { lengthCode } from './page-facts.js';
import { hash48 } from './tags.js';

export interface PageRow {
  readonly id: number;
  readonly url: string;
  readonly parent: number | null;
  readonly selfIndex: string | null;
  readonly fetchedAt: number;
  readonly hiddenFrom: number;
  readonly checksum: number | null;
  readonly reindexAt: number | null;
}

const ROWS_PER_READ = 500;
const SELECT_ROWS = `SELECT id, url, parent, fetched_at AS fetchedAt, hidden_from AS hiddenFrom, checksum,
  reindex_at AS reindexAt, (SELECT index_url FROM search_staged_indexes WHERE id = staged_index) AS selfIndex
  FROM search_pages`;
/** SQL for the pages that are shown of the self-index whose URL is given. */
export const IS_OF_SELF_INDEX =
  'staged_index IN (SELECT id FROM search_staged_indexes WHERE index_url = ? AND is_live)';
export const IS_LIVE_PAGE: string = `parent IS NULL AND NOT hidden_from & ${HIDDEN_FROM.everyone}`;

/** The rows of pages and images. Deleting one deletes all that was taken from it. */
export class PageStore {
  readonly #database: Sqlite;

  constructor(database: Sqlite) {
    this.#database = database;
  }

  add(entry: IndexEntryRow, parent: number | null): number {
    const database = this.#database;
    const twin = database.get<{ id: number }>(
      'SELECT id FROM search_pages WHERE fingerprint = ? AND site IS NOT NULL LIMIT 1',
      entry.fingerprint,
    );
    if (twin) database.run('UPDATE search_pages SET has_twin = 1 WHERE id = ? AND NOT has_twin', twin.id);
    const columns = {
      url: entry.url,
      page_key: entry.pageKey,
      origin: entry.origin,
      site: entry.site,
      type: entry.type,
      title: entry.title ?? '',
      title_confidence: entry.titleConfidence,
      subtitle: entry.subtitle ?? null,
      lang: entry.lang,
      fetched_at: entry.fetchedAt,
      hidden_from: entry.hiddenFrom,
      fingerprint: entry.fingerprint,
      has_twin: twin ? 1 : 0,
      is_front_page: entry.isFrontPage ? 1 : 0,
      length: lengthCode(entry.length),
      own_date: entry.published ?? null,
      published: entry.published ?? null,
      last_post: entry.lastPost ?? null,
      staged_index: entry.stagedIndex ?? null,
      feed: entry.feed ?? null,
      checksum: entry.checksum ?? null,
      reindex_at: entry.reindexAt ?? null,
      parent,
    };
    const values = Object.values(columns);
    const insert = `INSERT INTO search_pages (${Object.keys(columns)}) VALUES (${values.map(() => '?')})`;
    const id = database.run(insert, ...values).lastRowId;
    if (entry.text) {
      database.run('INSERT INTO search_texts VALUES (?, ?)', id, deflateRawSync(entry.text, { level: 1, memLevel: 6 }));
    }
    const language = languageOf(entry.lang);
    if (language) database.run('INSERT OR IGNORE INTO search_languages VALUES (?)', language);
    return id;
  }

  find(url: string): PageRow | undefined {
    return this.#database.get(`${SELECT_ROWS} WHERE url = ? AND ${IS_LIVE_PAGE}`, url);
  }

  /** Pages and images, hidden ones too. Rows may be deleted meanwhile. */
  *under(prefix: string): Generator<PageRow> {
    const [from, to] = prefixRange(prefix);
    const next = `${SELECT_ROWS} WHERE (url, id) > (?, ?) AND url < ? ORDER BY url, id LIMIT ${ROWS_PER_READ}`;
    let rows = this.#database.all<PageRow>(next, from, 0, to);
    for (let last = rows.at(-1); last; last = rows.at(-1)) {
      yield* rows;
      rows = this.#database.all<PageRow>(next, last.url, last.id, to);
    }
  }

  count(prefix: string): number {
    return this.#count('url >= ? AND url < ?', prefixRange(prefix));
  }

  countSelfIndex(indexUrl: string): number {
    return this.#count(IS_OF_SELF_INDEX, [indexUrl]);
  }

  /** Whether the self-index has a page that would now be indexed differently. */
  isSelfIndexDue(indexUrl: string, now: number): boolean {
    return this.#count(`${IS_OF_SELF_INDEX} AND reindex_at <= ?`, [indexUrl, now]) > 0;
  }

  origins(): string[] {
    const rows = this.#database.all<{ origin: string }>('SELECT DISTINCT origin FROM search_tallies');
    return rows.map(({ origin }) => origin);
  }

  touch(id: number, fetchedAt: number): void {
    this.#database.run('UPDATE search_pages SET fetched_at = ? WHERE id = ? OR parent = ?', fetchedAt, id, id);
  }

  setHiddenFrom(id: number, hiddenFrom: number): void {
    this.#database.run('UPDATE search_pages SET hidden_from = ? WHERE id = ?', hiddenFrom, id);
  }

  /** Null if there is no such row. */
  hiddenFromOf(id: number): number | null {
    const sql = 'SELECT hidden_from AS bits FROM search_pages WHERE id = ?';
    return this.#database.get<{ bits: number }>(sql, id)?.bits ?? null;
  }

  markImageDead(url: string): void {
    this.#database.run('INSERT OR IGNORE INTO search_dead_images VALUES (?)', hash48(url));
  }

  isDeadImage(url: string): boolean {
    return this.#database.get('SELECT 1 FROM search_dead_images WHERE url_digest = ?', hash48(url)) !== undefined;
  }

  /** Which pages link to it is no longer known, so all of its site's are indexed anew when they are next read. */
  reviveImage(url: string, origin: string): void {
    if (this.#database.run('DELETE FROM search_dead_images WHERE url_digest = ?', hash48(url)).changes === 0) return;
    const sql = 'UPDATE search_pages SET reindex_at = 0 WHERE url BETWEEN ? AND ? AND staged_index IS NULL';
    this.#database.run(sql, ...prefixRange(`${origin}/`));
  }

  delete(id: number): void {
    this.#database.run('DELETE FROM search_pages WHERE id = ?', id);
  }

  /** Returns how many pages were visible. */
  deleteBetween(from: string, to: string): number {
    const count = this.#count('url BETWEEN ? AND ?', [from, to]);
    this.#database.run('DELETE FROM search_pages WHERE url BETWEEN ? AND ?', from, to);
    return count;
  }

  /** Deletes the downloads of self-indexes that meet an SQL condition, and their pages. */
  deleteStaged(where: string, ...values: SqlValue[]): void {
    const downloads = `FROM search_staged_indexes WHERE ${where}`;
    this.#database.run(`DELETE FROM search_pages WHERE staged_index IN (SELECT id ${downloads})`, ...values);
    this.#database.run(`DELETE ${downloads}`, ...values);
  }

  #count(where: string, values: SqlValue[]): number {
    const sql = `SELECT count(*) AS n FROM search_pages WHERE ${where} AND ${IS_LIVE_PAGE}`;
    return this.#database.get<{ n: number }>(sql, ...values)?.n ?? 0;
  }
}
