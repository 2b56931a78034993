import { PorchlightError } from '../../errors/error.js';
import { DAY_MS } from '../../formats/time.js';
import type { SiteUrl } from '../../formats/url.js';
import { HIDDEN_FROM, type Judge, type Policy } from '../policy.js';
import { type SelfIndexedPage, selfIndexedEntry } from './entries.js';
import type { IndexEntryRow, WriteTransaction } from './entry-row.js';
import type { EntryWriter } from './entry-writer.js';
import type { StagedIndexStore } from './staged-store.js';

const BATCH_WORDS = 100_000;
const BATCH_PAGES = 1000;
/** No download takes this long, so the process that began it is dead. */
const ABANDONED_AFTER_MS = DAY_MS;

export interface StagedIndexParts {
  readonly writer: EntryWriter;
  readonly indexes: StagedIndexStore;
  readonly policy: Policy;
  readonly write: WriteTransaction;
}

/** A self-index being read. Its pages are written hidden, in short transactions, and shown all at once by `commit`. */
export class StagedIndex {
  readonly #parts: StagedIndexParts;
  readonly #indexUrl: string;
  readonly #fetchedAt: number;
  readonly #id: number;
  readonly #batch = new Map<string, { url: SiteUrl; entry: IndexEntryRow }>();
  #batchWords = 0;
  #judge: Judge;

  constructor(parts: StagedIndexParts, indexUrl: string, fetchedAt: number) {
    const { writer, indexes } = parts;
    this.#parts = parts;
    this.#judge = parts.policy.newJudge();
    this.#indexUrl = indexUrl;
    this.#fetchedAt = fetchedAt;
    this.#id = parts.write(() =>
      writer.write(() => {
        for (const id of indexes.unfinished(indexUrl, fetchedAt - ABANDONED_AFTER_MS)) indexes.delete(id);
        return indexes.begin(indexUrl, fetchedAt);
      }),
    );
  }

  /** False for a page that is barred to search, or was given before. */
  add(page: SelfIndexedPage): boolean {
    const { href } = page.url;
    if (!this.#judge.mayKeep(page.url, 'search') || this.#batch.has(href) || this.#parts.indexes.lists(this.#id, href))
      return false;
    const entry = selfIndexedEntry(page, this.#id, this.#fetchedAt);
    this.#batch.set(href, { url: page.url, entry });
    this.#batchWords += entry.length;
    if (this.#batchWords >= BATCH_WORDS || this.#batch.size >= BATCH_PAGES) this.flush();
    return true;
  }

  /** Call this within the transaction that records the index, after `flush`. Returns how many pages it now has. */
  commit(): number {
    const { writer, indexes } = this.#parts;
    return writer.write(() => {
      this.#checkCurrent();
      for (const id of indexes.allOf(this.#indexUrl)) if (id !== this.#id) indexes.delete(id);
      return indexes.publish(this.#id);
    });
  }

  /** Does nothing after a commit. */
  abort(): void {
    const { writer, indexes } = this.#parts;
    this.#batch.clear();
    if (indexes.isUnfinished(this.#id)) this.#parts.write(() => writer.write(() => indexes.delete(this.#id)));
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

  #checkCurrent(): void {
    if (this.#parts.indexes.isUnfinished(this.#id)) return;
    throw new PorchlightError('STORE_BUSY', 'Another command replaced or removed this self-index while it was read.');
  }
}
