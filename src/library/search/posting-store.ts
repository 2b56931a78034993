import { asBuffer, IN_MEMORY, type Sqlite, type SqlValue } from '../../store/sqlite.js';
import type { WriteTransaction } from './entry-row.js';
import { numbersIn } from './id-list.js';
import { type EncodedPostings, listsOf, listWithout, postingOf, type TermLists } from './postings.js';

export interface NewPage extends EncodedPostings {
  readonly id: number;
}

interface Segment {
  readonly id: number;
  readonly firstPage: number;
  readonly lastPage: number;
  readonly size: number;
  readonly deletions: number;
}

/** Every search reads all the pending pages, so they become a segment at this size of postings: some 400 pages. */
const MAX_PENDING_BYTES = 300_000;
const TERMS_PER_INSERT = 5000;
/** The newest segments are merged once together they are this many times the size of the oldest of them. */
const MERGE_RATIO = 6;
/** Other writers wait for a merge, and one of this size takes a second or two. */
const MAX_MERGED_SIZE = 64_000_000;
/** A search looks in every segment. So those too large to reach the ratio are merged at this size, if that doubles them. */
const FULL_SIZE = 48_000_000;
/** A row takes as long to move as this many bytes do, and counts so in a segment's size. */
const ROW_SIZE = 50;
const ROWS_PER_SCRUB = 2000;

const SEGMENTS = 'SELECT id, first_page AS firstPage, last_page AS lastPage, size, deletions FROM search_segments';
const LISTS = 'search_segments AS segment CROSS JOIN search_postings AS lists ON lists.segment = segment.id';

/**
 * The inverted index. A new page is one pending row, which keeps a crawl's commits small. Pending pages are turned into
 * a segment, with a row for each term, and segments are merged as they pile up. Page ids only rise, so a term's lists
 * from the oldest segment to the newest are in order. A deleted page stays in them until `scrub`.
 *
 * FTS5 is not used because it hands over its postings a row at a time, too slowly to rank with.
 */
export class PostingStore {
  readonly #database: Sqlite;

  constructor(database: Sqlite) {
    this.#database = database;
  }

  /** In rising order of id. */
  add(pages: readonly NewPage[]): void {
    const huge = pages.findIndex(({ overflow }) => overflow?.length);
    const size = pages.reduce((sum, { bytes }) => sum + bytes.length, this.#pendingBytes());
    if (huge >= 0) {
      // In a segment of its own, a term that it has twice is easily left out.
      this.flush(pages.slice(0, huge));
      this.#writeSegment(pages.slice(huge, huge + 1));
      this.add(pages.slice(huge + 1));
    } else if (size >= MAX_PENDING_BYTES) {
      this.flush(pages);
    } else {
      for (const { id, terms, bytes } of pages) {
        this.#database.run('INSERT INTO search_pending VALUES (?, ?, ?)', id, ` ${terms.join(' ')} `, bytes);
      }
    }
  }

  /** Makes a segment of the pending pages, and of any new ones. */
  flush(more: readonly NewPage[] = []): void {
    const pending = this.#pendingWith(' ');
    this.#database.run('DELETE FROM search_pending');
    this.#writeSegment([...pending, ...more]);
  }

  hasPending(): boolean {
    return this.#database.get('SELECT 1 FROM search_pending') !== undefined;
  }

  /** A term's postings, in parts from the oldest on. Some may be of deleted pages. */
  listOf(term: string): Uint8Array[] {
    const settled = this.#database.all<{ list: Uint8Array }>(`SELECT list FROM ${LISTS} WHERE term = ?`, term);
    const pending = this.#pendingWith(` ${term} `).map((page) => postingOf(page, page.id, term));
    return [...settled.map(({ list }) => asBuffer(list)), Buffer.concat(pending)];
  }

  /** The terms with a prefix and a length in a range. */
  termsLike(prefix: string, shortest: number, longest: number): string[] {
    const isLike = (term: string): boolean =>
      term.startsWith(prefix) && term.length >= shortest && term.length <= longest;
    const condition = 'term >= ? AND term < ? AND length(term) BETWEEN ? AND ?';
    return this.#termsWhere(isLike, condition, prefix, `${prefix}\u{10ffff}`, shortest, longest);
  }

  /** Those that the index has, found without reading their lists. */
  termsAmong(terms: readonly string[]): string[] {
    const wanted = new Set(terms);
    const condition = 'term IN (SELECT value FROM json_each(?))';
    return this.#termsWhere((term) => wanted.has(term), condition, JSON.stringify(terms));
  }

  /** Takes deleted pages out of the segments, in steps short enough for another process to write between them. */
  scrub(write: WriteTransaction): void {
    const next = (): Segment | undefined => this.#database.get(`${SEGMENTS} WHERE deletions > 0`);
    for (let segment = next(); segment; segment = next()) this.#scrubSegment(segment, write);
  }

  /** If another process merges the segment meanwhile, its rows are gone and its count of deletions has moved on. */
  #scrubSegment({ id, firstPage, lastPage, deletions }: Segment, write: WriteTransaction): void {
    const database = this.#database;
    const sql = 'SELECT group_concat(id) AS ids FROM search_pages WHERE id BETWEEN ? AND ?';
    const live = new Set(numbersIn(database.get<{ ids: string | null }>(sql, firstPage, lastPage)?.ids));
    const scrubAfter = (after: string): string | undefined => {
      const rows = database.all<{ row: number; term: string; list: Uint8Array }>(
        `SELECT rowid AS row, term, list FROM search_postings WHERE segment = ? AND term > ?
         ORDER BY term LIMIT ${ROWS_PER_SCRUB}`,
        id,
        after,
      );
      for (const { row, list } of rows) {
        const rest = listWithout(asBuffer(list), (page) => !live.has(page));
        if (rest?.length) database.run('UPDATE search_postings SET list = ? WHERE rowid = ?', rest, row);
        else if (rest) database.run('DELETE FROM search_postings WHERE rowid = ?', row);
      }
      return rows.at(-1)?.term;
    };
    let last: string | undefined = live.size > 0 ? '' : undefined;
    while (last !== undefined) last = write(() => scrubAfter(last as string));
    write(() => {
      if (live.size === 0) return this.#deleteSegments(id, id);
      database.run('UPDATE search_segments SET deletions = 0 WHERE id = ? AND deletions = ?', id, deletions);
      this.#measure(id);
    });
  }

  /** `isWanted` is for pending pages what the condition is for segments. */
  #termsWhere(isWanted: (term: string) => boolean, condition: string, ...values: SqlValue[]): string[] {
    const { settled, pending } = this.#database.get(
      `SELECT json_group_array(DISTINCT term) AS settled, (SELECT group_concat(terms, '') FROM search_pending) AS pending
       FROM ${LISTS} WHERE ${condition}`,
      ...values,
    ) as { settled: string; pending: string | null };
    return [...new Set([...(JSON.parse(settled) as string[]), ...(pending?.split(' ').filter(isWanted) ?? [])])];
  }

  #pendingWith(text: string): NewPage[] {
    const sql = 'SELECT id, terms, postings FROM search_pending WHERE instr(terms, ?) ORDER BY id';
    return this.#database
      .all<{ id: number; terms: string; postings: Uint8Array }>(sql, text)
      .map(({ id, terms, postings }) => ({ id, terms: terms.trim().split(' '), bytes: asBuffer(postings) }));
  }

  #pendingBytes(): number {
    return this.#database.get<{ n: number }>('SELECT total(length(postings)) AS n FROM search_pending')?.n ?? 0;
  }

  #writeSegment(pages: readonly NewPage[]): void {
    const [first, last] = [pages[0], pages.at(-1)];
    if (!first || !last) return;
    const segment = this.#addSegment({ firstPage: first.id, lastPage: last.id, deletions: 0 });
    const insert = (lists: TermLists): void => {
      const sql = 'INSERT OR IGNORE INTO search_postings SELECT ?, key, unhex(value) FROM json_each(?)';
      const terms = [...lists.places.keys()].sort();
      for (let at = 0; at < terms.length; at += TERMS_PER_INSERT) {
        this.#database.run(sql, segment, inJson(lists, terms.slice(at, at + TERMS_PER_INSERT)));
      }
    };
    insert(listsOf(pages));
    for (const { terms, bytes } of first.overflow ?? [])
      insert(listsOf([{ id: first.id, terms: terms.split(' '), bytes }]));
    this.#measure(segment);
    // A library in memory is searched a few times and thrown away, and merging would stall its server.
    if (this.#database.file !== IN_MEMORY) this.#merge();
  }

  #merge(): void {
    const newestFirst = this.#database.all<Segment>(`${SEGMENTS} ORDER BY id DESC`);
    let [size, count] = [0, 0];
    for (const [index, segment] of newestFirst.entries()) {
      size += segment.size;
      const ratio = size >= FULL_SIZE ? 2 : MERGE_RATIO;
      if (size <= MAX_MERGED_SIZE && size >= segment.size * ratio) count = index + 1;
    }
    const merged = newestFirst.slice(0, count);
    const [newest, oldest] = [merged[0], merged.at(-1)];
    if (!newest || !oldest) return;
    const deletions = merged.reduce((sum, segment) => sum + segment.deletions, 0);
    const id = this.#addSegment({ firstPage: oldest.firstPage, lastPage: newest.lastPage, deletions });
    this.#database.run(
      `INSERT INTO search_postings SELECT ?, term, CAST(group_concat(list, '') AS BLOB) FROM (
         SELECT term, list FROM search_postings WHERE segment BETWEEN ? AND ? ORDER BY term, segment
       ) GROUP BY term`,
      ...[id, oldest.id, newest.id],
    );
    this.#deleteSegments(oldest.id, newest.id);
    this.#measure(id);
  }

  #addSegment({ firstPage, lastPage, deletions }: Omit<Segment, 'id' | 'size'>): number {
    const insert = 'INSERT INTO search_segments (first_page, last_page, deletions) VALUES (?, ?, ?)';
    return this.#database.run(insert, firstPage, lastPage, deletions).lastRowId;
  }

  #measure(id: number): void {
    const size = `SELECT total(length(list) + ${ROW_SIZE}) FROM search_postings WHERE segment = search_segments.id`;
    this.#database.run(`UPDATE search_segments SET size = (${size}) WHERE id = ?`, id);
  }

  #deleteSegments(first: number, last: number): void {
    this.#database.run('DELETE FROM search_postings WHERE segment BETWEEN ? AND ?', first, last);
    this.#database.run('DELETE FROM search_segments WHERE id BETWEEN ? AND ?', first, last);
  }
}

/** An object of terms, each with its list in hex. No term has a character that needs escaping. */
function inJson({ bytes, places }: TermLists, terms: readonly string[]): string {
  const member = (term: string): string => {
    const place = places.get(term);
    return `"${term}":"${bytes.toString('hex', place?.start, place?.end)}"`;
  };
  return `{${terms.map(member)}}`;
}
