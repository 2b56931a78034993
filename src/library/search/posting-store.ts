import { asBuffer, type Sqlite } from '../../store/sqlite.js';
import type { WriteTransaction } from './entry-row.js';
import { numbersIn } from './id-list.js';
import { PostingList } from './postings.js';

interface Segment {
  readonly id: number;
  readonly firstPage: number;
  readonly lastPage: number;
  readonly size: number;
  readonly deletions: number;
}

/** Every search reads all the pending pages, so they become a segment once they take this much room. */
const MAX_PENDING_BYTES = 1_000_000;
/** The newest segments are merged once together they are this many times the size of the oldest of them. */
const MERGE_RATIO = 6;
/** Other writers wait for a merge, and one of this size takes a second or two. */
const MAX_MERGED_SIZE = 64_000_000;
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
 * FTS5 is not used because it hands over its postings a row at a time, too slowly for every match to be scored.
 */
export class PostingStore {
  readonly #database: Sqlite;

  constructor(database: Sqlite) {
    this.#database = database;
  }

  /** `postings` is from `PagePostings.encode`. */
  add(id: number, postings: string): void {
    this.#database.run('INSERT INTO search_pending VALUES (?, jsonb(?))', id, postings);
  }

  /** With `always`, no page is left pending. */
  settle(always = false): void {
    const sql =
      'SELECT total(length(postings)) AS bytes, min(id) AS firstPage, max(id) AS lastPage FROM search_pending';
    const pending = this.#database.get(sql) as Pick<Segment, 'firstPage' | 'lastPage'> & { bytes: number };
    if (pending.bytes < (always ? 1 : MAX_PENDING_BYTES)) return;
    this.#addSegment(
      { ...pending, deletions: 0 },
      `SELECT term, unhex(group_concat(posting, '')) AS list FROM (
         SELECT key AS term, printf('%08x', pending.id) || value AS posting
         FROM search_pending AS pending, json_each(postings) ORDER BY key, pending.id
       ) GROUP BY term`,
    );
    this.#database.run('DELETE FROM search_pending');
    this.#merge();
  }

  hasPending(): boolean {
    return this.#database.get('SELECT 1 FROM search_pending') !== undefined;
  }

  /** It may hold deleted pages. */
  listOf(term: string): PostingList {
    const { bytes } = this.#database.get(
      `SELECT CAST(group_concat(list, '') AS BLOB) AS bytes FROM (
         SELECT list FROM ${LISTS} WHERE term = ?
         UNION ALL SELECT unhex(printf('%08x', id) || (postings ->> ?)) FROM search_pending
       )`,
      term,
      `$."${term}"`,
    ) as { bytes: Uint8Array | null };
    return new PostingList(bytes ? asBuffer(bytes) : Buffer.alloc(0));
  }

  /** The terms that start with one of the prefixes, and have about `length` characters after it. */
  termsLike(patterns: readonly (readonly [prefix: string, shortest: number, longest: number])[]): string[] {
    const { terms } = this.#database.get(
      `WITH pattern (prefix, shortest, longest) AS MATERIALIZED
         (SELECT value ->> 0, value ->> 1, value ->> 2 FROM json_each(?)),
       pending (term) AS MATERIALIZED (SELECT DISTINCT key FROM search_pending, json_each(postings)),
       found (term) AS (
         SELECT term FROM pattern CROSS JOIN ${LISTS} WHERE ${fits('term')}
         UNION SELECT term FROM pending, pattern WHERE ${fits('term')}
       ) SELECT json_group_array(term) AS terms FROM found`,
      JSON.stringify(patterns),
    ) as { terms: string };
    return JSON.parse(terms) as string[];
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
        const rest = new PostingList(asBuffer(list)).bytesWithout((page) => !live.has(page));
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

  #merge(): void {
    const newestFirst = this.#database.all<Segment>(`${SEGMENTS} ORDER BY id DESC`);
    let [size, count] = [0, 0];
    for (const [index, segment] of newestFirst.entries()) {
      size += segment.size;
      if (size <= MAX_MERGED_SIZE && size >= segment.size * MERGE_RATIO) count = index + 1;
    }
    const merged = newestFirst.slice(0, count);
    const [newest, oldest] = [merged[0], merged.at(-1)];
    if (!newest || !oldest) return;
    const deletions = merged.reduce((sum, segment) => sum + segment.deletions, 0);
    this.#addSegment(
      { firstPage: oldest.firstPage, lastPage: newest.lastPage, deletions },
      `SELECT term, CAST(group_concat(list, '') AS BLOB) AS list FROM (
         SELECT term, list FROM search_postings WHERE segment >= ? ORDER BY term, segment
       ) GROUP BY term`,
      oldest.id,
    );
    this.#deleteSegments(oldest.id, newest.id);
  }

  /** `select` gives each `term` and its `list`. */
  #addSegment(
    { firstPage, lastPage, deletions }: Omit<Segment, 'id' | 'size'>,
    select: string,
    ...values: number[]
  ): void {
    const insert = 'INSERT INTO search_segments (first_page, last_page, deletions) VALUES (?, ?, ?)';
    const id = this.#database.run(insert, firstPage, lastPage, deletions).lastRowId;
    this.#database.run(`INSERT INTO search_postings SELECT ?, term, list FROM (${select})`, id, ...values);
    this.#measure(id);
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

function fits(term: string): string {
  return `${term} >= prefix AND ${term} < prefix || char(1114111) AND length(${term}) BETWEEN shortest AND longest`;
}
