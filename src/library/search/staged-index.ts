import { PorchlightError } from '../../errors/error.js';
import { DAY_MS } from '../../formats/time.js';
import type { SiteUrl } from '../../formats/url.js';
import type { Sqlite } from '../../store/sqlite.js';
import { HIDDEN_FROM, type Judge, type Policy } from '../policy.js';
import { type SelfIndexedPage, selfIndexedEntry } from './entries.js';
import type { IndexEntryRow, WriteTransaction } from './entry-row.js';
import type { EntryWriter } from './entry-writer.js';
import { IS_LIVE_PAGE } from './page-store.js';

const BATCH_WORDS = 100_000;
const BATCH_PAGES = 1000;
/** No download takes this long, so the process that began it is dead. */
const ABANDONED_AFTER_MS = DAY_MS;

export interface WritingParts {
  readonly database: Sqlite;
  readonly writer: EntryWriter;
  readonly policy: Policy;
  readonly write: WriteTransaction;
}

/** A self-index being read. Its pages are written hidden, in short transactions, and shown all at once by `commit`. */
export class StagedIndex {
  readonly #parts: WritingParts;
  readonly #indexUrl: string;
  readonly #fetchedAt: number;
  readonly #id: number;
  readonly #batch = new Map<string, { url: SiteUrl; entry: IndexEntryRow }>();
  #batchWords = 0;
  #judge: Judge;

  constructor(parts: WritingParts, indexUrl: string, fetchedAt: number) {
    const { writer, database } = parts;
    this.#parts = parts;
    this.#judge = parts.policy.newJudge();
    this.#indexUrl = indexUrl;
    this.#fetchedAt = fetchedAt;
    this.#id = parts.write(() =>
      writer.write(() => {
        const unfinished = 'NOT is_live AND (index_url = ? OR fetched_at < ?)';
        writer.pages.deleteStaged(unfinished, indexUrl, fetchedAt - ABANDONED_AFTER_MS);
        const insert = 'INSERT INTO search_staged_indexes (index_url, fetched_at) VALUES (?, ?)';
        return database.run(insert, indexUrl, fetchedAt).lastRowId;
      }),
    );
  }

  /** False for a page that is barred to search, or was given before. */
  add(page: SelfIndexedPage): boolean {
    const { href } = page.url;
    const written = 'SELECT 1 FROM search_pages INDEXED BY search_pages_by_url WHERE url = ? AND staged_index = ?';
    if (!this.#judge.mayKeep(page.url, 'search')) return false;
    if (this.#batch.has(href) || this.#parts.database.get(written, href, this.#id)) return false;
    const entry = selfIndexedEntry(page, this.#id, this.#fetchedAt);
    this.#batch.set(href, { url: page.url, entry });
    this.#batchWords += entry.length;
    if (this.#batchWords >= BATCH_WORDS || this.#batch.size >= BATCH_PAGES) this.flush();
    return true;
  }

  /**
   * Shows its pages, in place of any others with their URLs, and returns how many it has. Call this within the
   * transaction that records the index, after `flush`.
   */
  commit(): number {
    const { writer, database } = this.#parts;
    return writer.write(() => {
      this.#checkCurrent();
      writer.pages.deleteStaged('index_url = ? AND id != ?', this.#indexUrl, this.#id);
      const urls = 'SELECT url FROM search_pages WHERE staged_index = ?';
      database.run(`DELETE FROM search_pages WHERE url IN (${urls}) AND ${IS_LIVE_PAGE}`, this.#id);
      database.run('UPDATE search_staged_indexes SET is_live = 1 WHERE id = ?', this.#id);
      const show = `UPDATE search_pages SET hidden_from = hidden_from & ~${HIDDEN_FROM.everyone} WHERE staged_index = ?`;
      return database.run(show, this.#id).changes;
    });
  }

  /** Does nothing after a commit. */
  abort(): void {
    const { writer, write } = this.#parts;
    this.#batch.clear();
    if (this.#isUnfinished()) write(() => writer.write(() => writer.pages.deleteStaged('id = ?', this.#id)));
  }

  flush(): void {
    const { policy, write, writer } = this.#parts;
    write(() =>
      writer.write((add) => {
        this.#checkCurrent();
        // The owner may have said no while these pages waited.
        this.#judge.refresh();
        for (const { url, entry } of this.#batch.values()) {
          const { hiddenFrom } = this.#judge.verdictOn(url);
          if (!(hiddenFrom & HIDDEN_FROM.search)) add({ ...entry, hiddenFrom: entry.hiddenFrom | hiddenFrom });
        }
      }),
    );
    this.#judge = policy.newJudge();
    this.#batch.clear();
    this.#batchWords = 0;
  }

  #isUnfinished(): boolean {
    const sql = 'SELECT 1 FROM search_staged_indexes WHERE id = ? AND NOT is_live';
    return this.#parts.database.get(sql, this.#id) !== undefined;
  }

  #checkCurrent(): void {
    if (this.#isUnfinished()) return;
    throw new PorchlightError('STORE_BUSY', 'Another command replaced or removed this self-index while it was read.');
  }
}
