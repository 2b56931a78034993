import type { Sqlite } from '../../store/sqlite.js';
import type { IndexEntryRow, Weights, WriteTransaction } from './entry-row.js';

/** One page in this many is also in search_sample. */
export const SAMPLE_RATE = 32;
const TABLES = ['search_terms', 'search_sample', 'search_best'] as const;
const PAGES_PER_MERGE = 2000;

/** Writes the FTS5 tables. A trigger deletes from them. */
export class PostingStore {
  readonly #database: Sqlite;

  constructor(database: Sqlite) {
    this.#database = database;
  }

  add(id: number, { fields, grades }: IndexEntryRow, lift: number): void {
    for (const table of isSampled(id) ? ['search_terms', 'search_sample'] : ['search_terms']) {
      const insert = `INSERT INTO ${table} (rowid, body, title, tags) VALUES (?, ?, ?, ?)`;
      this.#database.run(insert, BigInt(id), fields.body, fields.title, fields.tags);
    }
    this.#addBest(id, grades.graded, lift);
  }

  relift(changes: readonly { readonly id: number; readonly lift: number }[]): void {
    for (const { id } of changes) this.#database.run('DELETE FROM search_best WHERE rowid = ?', BigInt(id));
    for (const { id, lift } of changes) {
      this.#database.run('UPDATE search_grades SET lift = ? WHERE id = ?', lift, id);
      const row = this.#database.get<{ json: string }>(
        'SELECT json(graded) AS json FROM search_grades WHERE id = ?',
        id,
      );
      this.#addBest(id, Object.entries(JSON.parse(row?.json ?? '{}')), lift);
    }
  }

  /**
   * FTS5 only marks a row as deleted, and drops its terms when it next merges their segment. This merges them all,
   * in steps short enough for another process to write between them.
   */
  scrub(write: WriteTransaction): void {
    const deleted = this.#number('SELECT unscrubbed AS n FROM search_upkeep');
    if (deleted === 0) return;
    for (const table of TABLES) {
      while (write(() => this.#merge(table)));
      write(() => this.#database.run(`INSERT INTO ${table} (${table}) VALUES ('optimize')`));
    }
    write(() => this.#database.run('UPDATE search_upkeep SET unscrubbed = 0 WHERE unscrubbed = ?', deleted));
  }

  #addBest(id: number, graded: Weights['graded'], lift: number): void {
    const terms = graded.map(([term, grade]) => `${term}:${grade - lift}`).join(' ');
    this.#database.run('INSERT INTO search_best (rowid, graded) VALUES (?, ?)', BigInt(id), terms);
  }

  /** False once there was nothing left to merge. */
  #merge(table: string): boolean {
    const changes = (): number => this.#number('SELECT total_changes() AS n');
    const before = changes();
    this.#database.run(`INSERT INTO ${table} (${table}, rank) VALUES ('merge', -${PAGES_PER_MERGE})`);
    return changes() - before > 1;
  }

  #number(sql: string): number {
    return this.#database.get<{ n: number }>(sql)?.n ?? 0;
  }
}

/** Scrambled, or a crawl that takes 32 hosts in turn would fill the sample from one of them. */
function isSampled(id: number): boolean {
  const mixed = Math.imul(id, 0x9e3779b1);
  return (Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> 16) % SAMPLE_RATE === 0;
}
