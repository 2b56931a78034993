import type { Entry } from '../../store/library/search-entry.js';
import { LinkStore } from '../../store/library/search-links.js';
import { PageStore } from '../../store/library/search-pages.js';
import { PostingStore } from '../../store/library/search-postings.js';
import type { Sqlite } from '../../store/sqlite.js';
import { liftFor, MOST_LINKING_SITES, withLift } from './grades.js';

/** Every change to the index goes through `write`, which leaves its tables in step with each other. */
export class EntryWriter {
  readonly pages: PageStore;
  readonly links: LinkStore;
  readonly postings: PostingStore;
  readonly #database: Sqlite;

  constructor(database: Sqlite) {
    this.#database = database;
    this.pages = new PageStore(database);
    this.links = new LinkStore(database);
    this.postings = new PostingStore(database);
  }

  write<Result>(work: (add: (entry: Entry) => void) => Result): Result {
    return this.#database.transaction(() => {
      const added: [id: number, entry: Entry][] = [];
      const result = work((plain) => {
        const entry = { ...plain, grades: withLift(plain.grades, this.#liftOf(plain.url)) };
        const id = this.pages.add(entry, null);
        this.links.add(id, entry);
        added.push([id, entry]);
        for (const image of entry.images ?? []) added.push([this.pages.add(image, id), image]);
      });
      // FTS5 writes out a segment whenever a statement with a trigger runs, so its turn comes after them all.
      for (const [id, entry] of added) this.postings.add(id, entry);
      this.#refreshLifts();
      return result;
    });
  }

  #refreshLifts(): void {
    const changes = this.links.takeStale().flatMap(({ id, url, lift: old }) => {
      const lift = this.#liftOf(url);
      return lift === old ? [] : { id, ...withLift(this.links.gradesOf(id), lift) };
    });
    this.postings.regrade(changes);
  }

  #liftOf(url: string): number {
    return liftFor(this.links.sitesLinkingTo(url, MOST_LINKING_SITES));
  }
}
