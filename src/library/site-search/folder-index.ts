import { setImmediate } from 'node:timers/promises';
import { type FolderEntry, readFirstLines } from '../../crawl/folder.js';
import { versionOf } from '../../crawl/real-path.js';
import { originOf, type SiteUrl, tryParseUrl } from '../../formats/url.js';
import type { Role } from '../../gate/consent.js';
import type { Core } from '../../gate/core.js';
import { IN_MEMORY } from '../../store/sqlite.js';
import { Library } from '../library.js';
import { contentOf, entryOf } from '../search/crawled-entry.js';
import type { IndexEntryRow } from '../search/entry-row.js';
import { EntryWriter } from '../search/entry-writer.js';
import type { Searcher } from '../search/searcher.js';
import { type PageFile, pagesAmong } from '../self-index/build.js';
import { readPageFile } from '../self-index/file-text.js';
import { barsAmong, urlUnder } from '../self-index/folder-rules.js';
import { onGemini } from '../self-index/index-writer.js';
import { viewOf } from '../view.js';

/** Of a larger folder, only the start of each long page is indexed. */
const MAX_BYTES = 64 * 2 ** 20;
/** A page is indexed in one go, so its size bounds how long other work waits. */
const MAX_PAGE_BYTES = 2 ** 19;
/** So much is indexed at a time, and then the process's other work has its turn. */
const SLICE_BYTES = 100_000;

/**
 * The pages of a published folder in a library that is only in memory. They are those of its self-index, but whole, so
 * that phrases are found and snippets show the hit. On either protocol a page goes by the Gemini URL of its path.
 */
export class FolderIndex {
  readonly #library: Library;
  readonly #writer: EntryWriter;
  readonly #base: SiteUrl;
  readonly #lang: string | null;
  /** Of the file that each URL's page was read from. */
  readonly #versions = new Map<string, string>();

  constructor(core: Core, base: SiteUrl, lang: string | null) {
    this.#library = new Library(core, IN_MEMORY);
    this.#writer = new EntryWriter(this.#library.database);
    this.#base = base;
    this.#lang = lang;
  }

  get searcher(): Searcher {
    return viewOf(this.#library, 'person').index;
  }

  /** Catches up with a walk of the folder, leaving out what is barred to any of the roles. It removes before it adds. */
  async update(entries: readonly FolderEntry[], roles: readonly Role[], signal: AbortSignal): Promise<void> {
    const isBarred = barsAmong(entries, this.#base);
    const all = pagesAmong(entries, this.#base, { gemtextAsMenus: true });
    const paths = new Set(all.map(({ entry }) => entry.path));
    // A feed, or the Markdown that a page was made from, only repeats what other pages say.
    const isRepeat = ({ kind, entry: { path } }: PageFile): boolean =>
      kind === 'xml' || (path.endsWith('.md') && paths.has(path.replace(/md$/, 'gmi')));
    const isOpen = ({ entry, served, itemType }: PageFile): boolean =>
      !isBarred(served, itemType, roles) && !isBarred(entry.path, itemType, roles);
    const pages = all.filter((page) => !isRepeat(page) && isOpen(page));
    const current = new Map(pages.map((page) => [this.#urlOf(page).href, page]));
    const outdated = [...this.#versions].filter(([url, version]) => {
      const page = current.get(url);
      return !page || versionOf(page.entry.stats) !== version;
    });
    if (outdated.length > 0) this.#remove(outdated.map(([url]) => url));

    const length = lengthWithinBudget(pages);
    let [slice, bytes]: [PageFile[], number] = [[], 0];
    for (const [url, page] of current) {
      if (this.#versions.has(url)) continue;
      slice.push(page);
      bytes += Math.min(page.entry.stats.size, length);
      if (bytes < SLICE_BYTES) continue;
      this.#add(slice, length);
      [slice, bytes] = [[], 0];
      await setImmediate();
      signal.throwIfAborted();
    }
    if (slice.length > 0) this.#add(slice, length);
  }

  close(): void {
    this.#library.close();
  }

  #urlOf({ served }: PageFile): SiteUrl {
    return onGemini(urlUnder(this.#base, served, '1'));
  }

  #remove(urls: readonly string[]): void {
    this.#library.write(() => this.#writer.write(() => urls.map((url) => this.#writer.pages.deleteBetween(url, url))));
    for (const url of urls) this.#versions.delete(url);
  }

  #add(pages: readonly PageFile[], length: number): void {
    const rows = pages.flatMap((page) => this.#read(page, length) ?? []);
    this.#library.write(() => this.#writer.write((add) => rows.forEach(add)));
    for (const page of pages) this.#versions.set(this.#urlOf(page).href, versionOf(page.entry.stats));
  }

  #read(file: PageFile, length: number): IndexEntryRow | null {
    const { entry, kind, served, itemType } = file;
    const bytes = readFirstLines(entry, length);
    const url = this.#urlOf(file);
    const page = bytes && readPageFile(kind === 'gemtext' ? url : urlUnder(this.#base, served, itemType), kind, bytes);
    if (!page) return null;
    const content = contentOf(page);
    const links = content.links.flatMap(({ url: href, text }) => {
      const target = tryParseUrl(href);
      return target && originOf(target) === originOf(page.url) ? { url: onGemini(target).href, text } : [];
    });
    const row = entryOf({ ...content, url, links, lang: this.#lang }, this.#library.core.clock.now());
    // A link is all that is known of a picture, which may be missing or withheld.
    return { ...row, images: [] };
  }
}

/** How much of each page can be read, if the short ones are read whole. */
function lengthWithinBudget(pages: readonly PageFile[]): number {
  const sizes = pages.map(({ entry }) => entry.stats.size).sort((a, b) => a - b);
  let left = MAX_BYTES;
  for (const [index, size] of sizes.entries()) {
    const share = Math.floor(left / (sizes.length - index));
    if (size > share) return Math.min(share, MAX_PAGE_BYTES);
    left -= size;
  }
  return MAX_PAGE_BYTES;
}
