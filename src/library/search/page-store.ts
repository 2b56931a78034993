import { deflateRawSync } from 'node:zlib';
import type { Sqlite, SqlValue } from '../../store/sqlite.js';
import { HIDDEN_FROM } from '../policy.js';
import { type IndexEntryRow, prefixRange } from './entry-row.js';

export interface PageRow {
  readonly id: number;
  readonly url: string;
  readonly parent: number | null;
  readonly selfIndex: string | null;
  readonly fetchedAt: number;
  readonly bars: number;
  readonly checksum: number | null;
}

const ROWS_PER_READ = 500;
const SELECT_ROWS = `SELECT id, url, parent, fetched_at AS fetchedAt, bars, checksum,
  (SELECT index_url FROM search_editions WHERE id = edition) AS selfIndex FROM search_pages`;
const IS_LIVE_PAGE = `parent IS NULL AND NOT bars & ${HIDDEN_FROM.everyone}`;

/** The rows of pages and images. Deleting one deletes all that was taken from it. */
export class PageStore {
  readonly #database: Sqlite;

  constructor(database: Sqlite) {
    this.#database = database;
  }

  add(entry: IndexEntryRow, parent: number | null, lift: number): number {
    const { url, origin, site, type, title, lang, fetchedAt, bars, fingerprint, grades, text } = entry;
    const database = this.#database;
    const twin = database.get<{ id: number }>('SELECT id FROM search_pages WHERE fingerprint = ? LIMIT 1', fingerprint);
    const { lastRowId: id } = database.run(
      `INSERT INTO search_pages (url, origin, type, title, lang, fetched_at, bars, fingerprint, parent, edition, feed, checksum)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      ...[url, origin, type, title, lang, fetchedAt, bars, fingerprint],
      ...[parent, entry.edition ?? null, entry.feed ?? null, entry.checksum ?? null],
    );
    database.run(
      'INSERT INTO search_grades VALUES (?, ?, ?, ?, ?, jsonb(?))',
      ...[
        id,
        site,
        fingerprint,
        lift,
        grades.plainGrade,
        `{${grades.graded.map(([term, grade]) => `"${term}":${grade}`)}}`,
      ],
    );
    if (text)
      database.run('INSERT INTO search_texts VALUES (?, ?)', id, deflateRawSync(text, { level: 1, memLevel: 6 }));
    for (const each of twin ? [twin.id, id] : []) {
      database.run('INSERT OR IGNORE INTO search_twins VALUES (?, ?)', each, fingerprint);
    }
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

  origins(): string[] {
    const rows = this.#database.all<{ origin: string }>('SELECT DISTINCT origin FROM search_tallies');
    return rows.map(({ origin }) => origin);
  }

  touch(id: number, fetchedAt: number): void {
    this.#database.run('UPDATE search_pages SET fetched_at = ? WHERE id = ? OR parent = ?', fetchedAt, id, id);
  }

  setBars(id: number, bars: number): void {
    this.#database.run('UPDATE search_pages SET bars = ? WHERE id = ?', bars, id);
  }

  barsOf(id: number): number {
    return this.#database.get<{ bars: number }>('SELECT bars FROM search_pages WHERE id = ?', id)?.bars ?? 0;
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

  #count(where: string, values: SqlValue[]): number {
    const sql = `SELECT count(*) AS n FROM search_pages WHERE ${where} AND ${IS_LIVE_PAGE}`;
    return this.#database.get<{ n: number }>(sql, ...values)?.n ?? 0;
  }
}
