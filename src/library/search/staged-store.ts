import type { Sqlite } from '../../store/sqlite.js';
import { HIDDEN_FROM } from '../policy.js';

const OF_INDEX = 'SELECT id FROM search_staged_indexes WHERE index_url = ?';

/** A staged index is one download of a self-index. Its pages stay hidden until it goes live, in one step. */
export class StagedIndexStore {
  readonly #database: Sqlite;

  constructor(database: Sqlite) {
    this.#database = database;
  }

  begin(indexUrl: string, fetchedAt: number): number {
    const insert = 'INSERT INTO search_staged_indexes (index_url, fetched_at) VALUES (?, ?)';
    return this.#database.run(insert, indexUrl, fetchedAt).lastRowId;
  }

  /** Those of this index, and any other that began before `abandonedBefore`. */
  unfinished(indexUrl: string, abandonedBefore: number): number[] {
    const sql = 'SELECT id FROM search_staged_indexes WHERE NOT is_live AND (index_url = ? OR fetched_at < ?)';
    return this.#database.all<{ id: number }>(sql, indexUrl, abandonedBefore).map(({ id }) => id);
  }

  allOf(indexUrl: string): number[] {
    return this.#database.all<{ id: number }>(OF_INDEX, indexUrl).map(({ id }) => id);
  }

  isUnfinished(id: number): boolean {
    return this.#database.get('SELECT 1 FROM search_staged_indexes WHERE id = ? AND NOT is_live', id) !== undefined;
  }

  lists(id: number, url: string): boolean {
    const sql = 'SELECT 1 FROM search_pages INDEXED BY search_pages_by_url WHERE url = ? AND staged_index = ?';
    return this.#database.get(sql, url, id) !== undefined;
  }

  /** Shows its pages, in place of any others with their URLs. Returns how many it has. */
  publish(id: number): number {
    this.#database.run(
      `DELETE FROM search_pages WHERE url IN (SELECT url FROM search_pages WHERE staged_index = ?)
       AND parent IS NULL AND NOT hidden_from & ${HIDDEN_FROM.everyone}`,
      id,
    );
    this.#database.run('UPDATE search_staged_indexes SET is_live = 1 WHERE id = ?', id);
    return this.#database.run(
      `UPDATE search_pages SET hidden_from = hidden_from & ~${HIDDEN_FROM.everyone} WHERE staged_index = ?`,
      id,
    ).changes;
  }

  countLive(indexUrl: string): number {
    const sql = `SELECT count(*) AS n FROM search_pages WHERE staged_index IN (${OF_INDEX} AND is_live)`;
    return this.#database.get<{ n: number }>(sql, indexUrl)?.n ?? 0;
  }

  deleteLinksTo(indexUrl: string): void {
    this.#database.run(
      `DELETE FROM search_links WHERE anchor IN (SELECT id FROM search_anchors
       WHERE target IN (SELECT url FROM search_pages WHERE staged_index IN (${OF_INDEX} AND is_live)))`,
      indexUrl,
    );
  }

  delete(id: number): void {
    this.#database.run('DELETE FROM search_pages WHERE staged_index = ?', id);
    this.#database.run('DELETE FROM search_staged_indexes WHERE id = ?', id);
  }
}
