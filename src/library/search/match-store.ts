import type { Sqlite, SqlValue } from '../../store/sqlite.js';
import type { Visibility } from '../visibility.js';
import { SAMPLE_RATE } from './posting-store.js';

/** A page with its grade for each term that was asked about; null where the term has the page's plain grade. */
export type GradeRow = [
  id: number,
  site: number,
  fingerprint: number,
  lift: number,
  plain: number,
  ...(number | null)[],
];

/** Below this many pages of the sample, an estimate is poor and counting is cheap. */
const MIN_SAMPLED = 16;

/**
 * What ranking asks of the index, for one audience. `match` is in FTS5's query language. Lists cross from SQLite as one
 * JSON text, which costs a tenth of what rows do.
 */
export class MatchStore {
  readonly #database: Sqlite;
  readonly #bars: number;
  readonly #condition: string | null;

  constructor(database: Sqlite, visibility: Visibility) {
    this.#database = database;
    this.#bars = visibility.mask;
    this.#condition = visibility.condition();
  }

  /** The first matches that the audience may see, in rising order. */
  visibleIds(match: string, limit: number): number[] {
    const sql = `SELECT group_concat(id) AS answer FROM
      (SELECT rowid AS id FROM search_terms WHERE search_terms MATCH ? AND ${this.#isVisible('search_terms.rowid')} LIMIT ?)`;
    return this.#list(sql, match, this.#bars, limit);
  }

  /** In rising order. Some may be barred. */
  idsAfter(match: string, after: number): number[] {
    const sql = 'SELECT group_concat(rowid) AS answer FROM search_terms WHERE search_terms MATCH ? AND rowid > ?';
    return this.#list(sql, match, BigInt(after));
  }

  estimate(match: string): number {
    const sql = `SELECT count(*) AS answer FROM search_sample WHERE search_sample MATCH ? AND ${this.#isVisible('search_sample.rowid')}`;
    return this.#json<number>(sql, match, this.#bars) * SAMPLE_RATE;
  }

  /** For any audience, and roughly if there are many. */
  pagesWith(term: string): number {
    const count = (table: string): number =>
      this.#json(`SELECT count(*) AS answer FROM ${table} WHERE ${table} MATCH ?`, `"${term}"`);
    const sampled = count('search_sample');
    return sampled < MIN_SAMPLED ? count('search_terms') : sampled * SAMPLE_RATE;
  }

  pages(): number {
    return this.#json('SELECT pages AS answer FROM search_upkeep');
  }

  /** The pages in which a term stands out, best first. Some may be barred. */
  best(term: string, limit: number): { id: number; grade: number }[] {
    const sql = `SELECT group_concat(doc || substr(term, -2), ',') AS answer FROM
      (SELECT doc, term FROM search_best_in_order WHERE term >= ? AND term <= ? LIMIT ?)`;
    const rows = this.#list(sql, `${term}:00`, `${term}:99`, limit);
    return rows.map((packed) => ({ id: Math.floor(packed / 100), grade: packed % 100 }));
  }

  /** Leaves out barred pages. */
  grades(ids: readonly number[], terms: readonly string[]): GradeRow[] {
    const columns = ', graded ->> ?'.repeat(terms.length);
    const sql = `SELECT json_group_array(json_array(page.id, site, fingerprint, lift, plain_grade${columns})) AS answer
      FROM json_each(?) CROSS JOIN search_grades AS page ON page.id = value WHERE ${this.#isVisible('page.id')}`;
    return this.#json(sql, ...terms.map((term) => `$."${term}"`), JSON.stringify(ids), this.#bars);
  }

  /** How many of these pages repeat another of them. */
  repeatsAmong(ids: readonly number[]): number {
    const sql = `SELECT count(*) - count(DISTINCT fingerprint) AS answer
      FROM json_each(?) CROSS JOIN search_twins ON search_twins.id = value`;
    return this.#json(sql, JSON.stringify(ids));
  }

  #isVisible(id: string): string {
    const isOpen = this.#condition
      ? ` AND EXISTS (SELECT 1 FROM search_pages AS open WHERE open.id = ${id} AND ${this.#condition})`
      : '';
    return `NOT EXISTS (SELECT 1 FROM search_pages AS barred INDEXED BY search_pages_barred
      WHERE barred.id = ${id} AND barred.bars != 0 AND barred.bars & ?)${isOpen}`;
  }

  #list(sql: string, ...values: SqlValue[]): number[] {
    return JSON.parse(`[${this.#database.get<{ answer: string | null }>(sql, ...values)?.answer ?? ''}]`) as number[];
  }

  #json<Value>(sql: string, ...values: SqlValue[]): Value {
    return JSON.parse(String(this.#database.get<{ answer: string | number }>(sql, ...values)?.answer)) as Value;
  }
}
