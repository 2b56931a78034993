import { asBuffer, type Sqlite } from '../../store/sqlite.js';
import { type IdList, numbersIn } from './id-list.js';
import type { Language } from './languages.js';
import { EXISTS, HAS_TWIN, IS_FRONT_PAGE } from './schema.js';

/** Links from more sites than this add nothing. */
export const MOST_LINKING_SITES = 15;

const BYTES_PER_PAGE = 3;
const BLOCK_BYTES = 256 * BYTES_PER_PAGE;
const CODES_PER_DOUBLING = 6;

export interface DatedPages {
  readonly ids: IdList;
  readonly times: readonly number[];
}

/** A length in words as a number up to 127. */
export function lengthCode(words: number): number {
  return Math.min(127, Math.round(CODES_PER_DOUBLING * Math.log2(1 + words)));
}

/** The length for each code. */
export const LENGTHS: readonly number[] = Array.from(
  { length: 128 },
  (_, code) => 2 ** (code / CODES_PER_DOUBLING) - 1,
);

/** The few facts of every page that a search needs for each match. They are read again only when the file has changed. */
export class PageFacts {
  readonly pages: number;
  readonly averageLength: number;
  /** Those of its pages, besides English. */
  readonly languages: readonly Language[];
  readonly #database: Sqlite;
  readonly #bytes: Uint8Array;
  readonly #failing = new Map<string, IdList>();
  #dated: DatedPages | undefined;

  /** Use them only within the snapshot in which they were got. */
  static of(database: Sqlite): PageFacts {
    return database.cached('page facts', () => new PageFacts(database));
  }

  private constructor(database: Sqlite) {
    const row = database.get(
      `SELECT group_concat(block) AS blocks, CAST(group_concat(facts, '') AS BLOB) AS facts,
       (SELECT json_group_array(language) FROM search_languages) AS languages FROM search_facts`,
    ) as { blocks: string | null; facts: Uint8Array | null; languages: string };
    const [blocks, stored] = [numbersIn(row.blocks), asBuffer(row.facts ?? new Uint8Array())];
    // The gaps that deleted pages leave are never written to, and so take no memory.
    this.#bytes = new Uint8Array(((blocks.at(-1) ?? 0) + 1) * BLOCK_BYTES);
    for (const [index, block] of blocks.entries()) {
      stored.copy(this.#bytes, block * BLOCK_BYTES, index * BLOCK_BYTES, (index + 1) * BLOCK_BYTES);
    }
    let [pages, words] = [0, 0];
    for (let at = 0; at < stored.length; at += BYTES_PER_PAGE) {
      if (stored[at] !== 0) pages++;
      words += LENGTHS[stored[at + 2] as number] as number;
    }
    this.pages = pages;
    this.averageLength = words / pages || 1;
    this.languages = JSON.parse(row.languages) as Language[];
    this.#database = database;
  }

  /** False also for a page that was deleted. */
  isShown(id: number, mask: number): boolean {
    return ((this.#bytes[id * BYTES_PER_PAGE] ?? 0) & (mask | EXISTS)) === EXISTS;
  }

  /** Whether it has a duplicate, or once had. */
  hasTwin(id: number): boolean {
    return ((this.#bytes[id * BYTES_PER_PAGE] as number) & HAS_TWIN) !== 0;
  }

  isFrontPage(id: number): boolean {
    return ((this.#bytes[id * BYTES_PER_PAGE] as number) & IS_FRONT_PAGE) !== 0;
  }

  linkingSites(id: number): number {
    return this.#bytes[id * BYTES_PER_PAGE + 1] as number;
  }

  lengthCode(id: number): number {
    return this.#bytes[id * BYTES_PER_PAGE + 2] as number;
  }

  dated(): DatedPages {
    if (this.#dated) return this.#dated;
    const { ids, times } = this.#database.get(
      `SELECT group_concat(id) AS ids, group_concat(published) AS times
       FROM search_pages INDEXED BY search_pages_dated WHERE published IS NOT NULL`,
    ) as Record<'ids' | 'times', string | null>;
    this.#dated = { ids: Int32Array.from(numbersIn(ids)), times: numbersIn(times) };
    return this.#dated;
  }

  /** The pages that do not meet an SQL condition. */
  failing(condition: string): IdList {
    const sql = `SELECT group_concat(id) AS ids FROM search_pages NOT INDEXED WHERE NOT (${condition})`;
    const ids =
      this.#failing.get(condition) ?? Int32Array.from(numbersIn(this.#database.get<{ ids: string | null }>(sql)?.ids));
    this.#failing.set(condition, ids);
    return ids;
  }
}
