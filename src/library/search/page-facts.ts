import { asBuffer, type Sqlite } from '../../store/sqlite.js';
import { type IdList, numbersIn, where, without } from './id-list.js';
import type { Language } from './languages.js';
import { EXISTS, HAS_TWIN, IS_FRONT_PAGE } from './schema.js';

/** Links from more sites than this add nothing. */
export const MOST_LINKING_SITES = 15;

const BYTES_PER_PAGE = 3;
const BLOCK_PAGES = 256;
const BLOCK_BYTES = BLOCK_PAGES * BYTES_PER_PAGE;
const CODES_PER_DOUBLING = 6;

export interface DatedPages {
  readonly ids: IdList;
  readonly times: readonly number[];
}

/** The pages that a search may see. No other has any effect on it, not even on how rare a word is. */
export interface VisiblePages {
  readonly ids: IdList;
  /** 1 at each of the ids. */
  readonly flags: Uint8Array;
  readonly averageLength: number;
}

/** A length in words as a number up to 127. */
export function lengthCode(words: number): number {
  return Math.min(127, Math.round(CODES_PER_DOUBLING * Math.log2(1 + words)));
}

/** The length for each code. */
const LENGTHS = Float64Array.from({ length: 128 }, (_, code) => 2 ** (code / CODES_PER_DOUBLING) - 1);

/** The few facts of every page that a search needs for each match. They are read again only when the file has changed. */
export class PageFacts {
  /** The pages that have a duplicate, or once had. */
  readonly twins: IdList;
  readonly frontPages: IdList;
  /** Those of its pages, besides English. */
  readonly languages: readonly Language[];
  readonly #database: Sqlite;
  readonly #bytes: Uint8Array;
  /** Of every page, in any audience. */
  readonly #ids: IdList;
  readonly #visible = new Map<string, VisiblePages>();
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
    const ids = new Int32Array(blocks.length * BLOCK_PAGES);
    for (const [index, block] of blocks.entries()) {
      stored.copy(this.#bytes, block * BLOCK_BYTES, index * BLOCK_BYTES, (index + 1) * BLOCK_BYTES);
      for (let page = 0; page < BLOCK_PAGES; page++) ids[index * BLOCK_PAGES + page] = block * BLOCK_PAGES + page;
    }
    this.#ids = where(ids, (id) => this.#has(id, EXISTS));
    this.twins = where(this.#ids, (id) => this.#has(id, HAS_TWIN));
    this.frontPages = where(this.#ids, (id) => this.#has(id, IS_FRONT_PAGE));
    this.languages = JSON.parse(row.languages) as Language[];
    this.#database = database;
  }

  /** The pages that have none of the `hiddenFrom` bits in `mask`, and meet an SQL condition. */
  visibleWith(mask: number, condition: string | null): VisiblePages {
    const known = this.#visible.get(`${mask} ${condition}`);
    if (known) return known;
    const sql = `SELECT group_concat(id) AS ids FROM search_pages NOT INDEXED WHERE NOT (${condition})`;
    const failing = Int32Array.from(condition ? numbersIn(this.#database.get<{ ids: string | null }>(sql)?.ids) : []);
    const visible = this.visibleAs(where(without(this.#ids, failing), (id) => !this.#has(id, mask)));
    this.#visible.set(`${mask} ${condition}`, visible);
    return visible;
  }

  visibleAs(ids: IdList): VisiblePages {
    const flags = new Uint8Array(this.#bytes.length / BYTES_PER_PAGE);
    let words = 0;
    for (let index = 0; index < ids.length; index++) {
      flags[ids[index] as number] = 1;
      words += this.length(ids[index] as number);
    }
    return { ids, flags, averageLength: words / ids.length || 1 };
  }

  hasTwin(id: number): boolean {
    return this.#has(id, HAS_TWIN);
  }

  isFrontPage(id: number): boolean {
    return this.#has(id, IS_FRONT_PAGE);
  }

  linkingSites(id: number): number {
    return this.#bytes[id * BYTES_PER_PAGE + 1] as number;
  }

  /** In words, roughly. */
  length(id: number): number {
    return LENGTHS[this.#bytes[id * BYTES_PER_PAGE + 2] as number] as number;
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

  #has(id: number, bits: number): boolean {
    return ((this.#bytes[id * BYTES_PER_PAGE] as number) & bits) !== 0;
  }
}
