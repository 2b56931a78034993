import { setImmediate } from 'node:timers/promises';
import { PorchlightError } from '../../errors/error.js';
import { followLink } from '../../formats/resolve-link.js';
import { covers } from '../../formats/scope.js';
import { isUnderFolder } from '../../formats/self-index.js';
import { siteOf, siteUrlAt } from '../../formats/site.js';
import { originOf, parseUrl, type SiteUrl } from '../../formats/url.js';
import { ruleFoldersOf } from '../../gate/consent.js';
import type { Core } from '../../gate/core.js';
import { unlessAborted } from '../../gate/shared-work.js';
import type { RobotsFile } from '../../gate/visit.js';
import { IN_MEMORY } from '../../store/sqlite.js';
import { Library } from '../library.js';
import { Searcher } from '../search/searcher.js';
import { siteIdOf } from '../search/tags.js';
import { WordBag } from '../search/word-bag.js';
import type { IndexFile } from '../self-index/download.js';
import { entriesOf } from '../self-index/unpack.js';
import { viewOf } from '../view.js';
import { Visibility } from '../visibility.js';
import { isBarred } from './fetch-site.js';

const MAX_ENTRIES = 100_000;
const MAX_WORDS_PER_PAGE = 50_000;
/** So much is indexed at a time, and then the process's other work has its turn. */
const SLICE = { words: 10_000, pages: 100 };

/** A page is indexed in one go, so its size bounds how long other work waits. */
class SmallWordBag extends WordBag {
  override get isFull(): boolean {
    return this.size >= MAX_WORDS_PER_PAGE || super.isFull;
  }
}

class SomeSites extends Visibility {
  readonly #siteIds: readonly number[];

  constructor(library: Library, siteIds: readonly number[]) {
    super(library, 'model');
    this.#siteIds = siteIds;
  }

  override condition(): string {
    return `${super.condition() ?? 'TRUE'} AND site IN (${this.#siteIds.join()})`;
  }
}

/** A site's self-index in a library of its own, which is only in memory. It is searched and ranked as any other. */
export class MemoryIndex {
  readonly #library: Library;
  readonly #root: SiteUrl;
  readonly #loading: AsyncGenerator<void>;
  /** The pages of each folder that may have its own robots.txt, and the text of that file once it has been applied. */
  readonly #folders = new Map<string, { readonly pages: string[]; robots?: string }>();
  #failure: unknown;
  #users = 1;

  constructor(core: Core, file: IndexFile, robots: readonly RobotsFile[]) {
    this.#library = new Library(core, IN_MEMORY);
    this.#root = siteUrlAt(file.url, '/');
    this.#loading = this.#load(file, robots);
  }

  /** With the pages of users whose robots.txt has not been read, so nothing that it finds may be shown. */
  get unjudged(): Searcher {
    return viewOf(this.#library, 'model').index;
  }

  /** One page of each user whose folder overlaps the scope. */
  usersWithin(scope: SiteUrl): SiteUrl[] {
    const pages = [...this.#folders].flatMap(([folder, { pages }]) => (folder === '/' ? [] : parseUrl(pages[0] ?? '')));
    return pages.filter((page) => covers(scope, siteOf(page)) || covers(siteOf(page), scope));
  }

  /** Leaves out all users but those of these pages. It was downloaded by the reader's rules, so the view is a model's. */
  searcherWith(usersPages: readonly SiteUrl[]): Searcher {
    const { database, core } = this.#library;
    const visibility = new SomeSites(this.#library, [this.#root, ...usersPages].map(siteIdOf));
    return new Searcher({ database, visibility, copies: { hasCopy: () => false }, clock: core.clock });
  }

  /** Indexes the file. If `signal` stops that, work ends with the current slice, and the next call takes it up again. */
  async load(signal: AbortSignal | undefined): Promise<void> {
    while (!(await unlessAborted(this.#loading.next(), signal)).done) {
      await setImmediate();
      signal?.throwIfAborted();
    }
    if (this.#failure) throw this.#failure;
  }

  /** Takes out the pages that the file bars, unless it is as it was last time. */
  async obey(file: RobotsFile): Promise<void> {
    const folder = this.#folders.get(file.folder);
    if (!folder || folder.robots === file.text) return;
    const pages = file.groups.length === 0 ? [] : folder.pages;
    for (let start = 0; start < pages.length; start += SLICE.pages) {
      const barred = pages.slice(start, start + SLICE.pages).filter((url) => isBarred([file], parseUrl(url)));
      this.#library.write(() => barred.map((url) => this.#library.search.remove(url)));
      await setImmediate();
    }
    folder.robots = file.text;
  }

  /** Keeps it open until `release`, although the cache may drop it meanwhile. */
  retain(): void {
    this.#users++;
  }

  release(): void {
    if (--this.#users === 0) this.#library.close();
  }

  async *#load(file: IndexFile, robots: readonly RobotsFile[]): AsyncGenerator<void> {
    const staged = this.#library.search.beginSelfIndex(file.url.href, file.fetchedAt);
    let [entries, words] = [0, 0];
    try {
      for await (const [{ target, ...listed }] of entriesOf(file, undefined, () => new SmallWordBag())) {
        if (++entries > MAX_ENTRIES) throw new PorchlightError('INDEX_TOO_LARGE');
        const url = followLink(file.url, target);
        const isWanted = url && isUnderFolder(originOf(file.url), file.folder, url) && !isBarred(robots, url);
        if (isWanted && staged.add({ ...listed, url, lang: file.lang })) this.#note(url);
        words += listed.words.size;
        if (words < SLICE.words && entries % SLICE.pages !== 0) continue;
        staged.flush();
        words = 0;
        yield;
      }
      staged.flush();
      this.#library.write(() => staged.commit());
    } catch (error) {
      this.#failure = error;
    }
  }

  #note(url: SiteUrl): void {
    for (const name of ruleFoldersOf(url)) {
      const folder = this.#folders.get(name) ?? { pages: [] };
      this.#folders.set(name, folder);
      folder.pages.push(url.href);
    }
  }
}
