import type { Sqlite } from '../../store/sqlite.js';
import type { IndexEntryRow } from './entry-row.js';
import { LinkStore } from './link-store.js';
import { PageStore } from './page-store.js';
import { type NewPage, PostingStore } from './posting-store.js';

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
    const added: NewPage[] = [];
    const result = work((entry) => {
      const id = this.pages.add(entry, null);
      added.push({ id, ...entry.postings });
      this.links.add(id, entry);
      for (const image of entry.images ?? []) {
        if (!this.pages.isDeadImage(image.url)) added.push({ id: this.pages.add(image, id), ...image.postings });
      }
    });
    this.links.refreshStale();
    if (added.length > 0) this.postings.add(added);
    return result;
  }
}
