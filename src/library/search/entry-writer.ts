import type { Sqlite } from '../../store/sqlite.js';
import type { IndexEntryRow } from './entry-row.js';
import { LinkStore } from './link-store.js';
import { PageStore } from './page-store.js';
import { PostingStore } from './posting-store.js';
import { linkBoostFor, MOST_LINKING_SITES } from './weights.js';

/** With SQLite's 2 MiB, one batch writes the same pages of the URL indexes again and again. */
const CACHE_KIBIBYTES = 16_384;

/** Every change to the index goes through `write`, which leaves its tables in step with each other. */
export class EntryWriter {
  readonly pages: PageStore;
  readonly links: LinkStore;
  readonly postings: PostingStore;

  constructor(database: Sqlite) {
    database.exec(`PRAGMA cache_size = -${CACHE_KIBIBYTES}`);
    this.pages = new PageStore(database);
    this.links = new LinkStore(database);
    this.postings = new PostingStore(database);
  }

  write<Result>(work: (add: (entry: IndexEntryRow) => void) => Result): Result {
    const added: [id: number, entry: IndexEntryRow, lift: number][] = [];
    const result = work((entry) => {
      const lift = this.#liftOf(entry.url);
      const id = this.pages.add(entry, null, lift);
      this.links.add(id, entry);
      added.push([id, entry, lift]);
      for (const image of entry.images ?? []) added.push([this.pages.add(image, id, 0), image, 0]);
    });
    // FTS5 writes out a segment whenever a statement with a trigger runs, so its turn comes after them all.
    for (const each of added) this.postings.add(...each);
    this.#refreshLifts();
    return result;
  }

  #refreshLifts(): void {
    const changes = this.links.takeStale().flatMap(({ id, url, lift: old }) => {
      const lift = this.#liftOf(url);
      return lift === old ? [] : { id, lift };
    });
    this.postings.relift(changes);
  }

  #liftOf(url: string): number {
    return linkBoostFor(this.links.sitesLinkingTo(url, MOST_LINKING_SITES));
  }
}
