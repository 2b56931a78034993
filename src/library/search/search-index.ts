import { originOf, parseUrl, tryParseUrl } from '../../formats/url.js';
import type { ContentPage, Page } from '../../page/page.js';
import { HIDDEN_FROM, type Judge, stillHidden } from '../policy.js';
import { checksumOf, crawledEntry, judged } from './crawled-entry.js';
import { typeByName } from './entries.js';
import { type IndexEntryRow, prefixRange } from './entry-row.js';
import { EntryWriter } from './entry-writer.js';
import type { PageRow } from './page-store.js';
import { StagedIndex, type WritingParts } from './staged-index.js';
import { IndexUpgrade, type UpgradeParts } from './upgrade.js';

export interface FetchedPage {
  readonly page: ContentPage;
  readonly fetchedAt: number;
}

export type HeldPage = Pick<PageRow, 'url' | 'selfIndex' | 'fetchedAt'>;

/**
 * The write side of search. Call what changes it within `Library.write`, unless the method says otherwise. Methods that
 * remove pages also remove the links from and to them, and return how many pages went.
 */
export class SearchIndex {
  readonly upgrade: IndexUpgrade;
  readonly #writer: EntryWriter;
  readonly #parts: WritingParts;

  constructor(parts: Omit<UpgradeParts, 'writer'>) {
    this.#writer = new EntryWriter(parts.database);
    this.#parts = { ...parts, writer: this.#writer };
    this.upgrade = new IndexUpgrade({ ...parts, writer: this.#writer });
  }

  /**
   * Parses and judges crawled pages, outside any transaction. The change that it gives adds or replaces them, and
   * counts those that are now in search: not those that are barred, are not text, or are in a self-index.
   */
  prepare(pages: readonly FetchedPage[], judge: Judge = this.#parts.policy.newJudge()): () => number {
    const latest = new Map(pages.map((each) => [each.page.url.href, each]));
    const changes = [...latest.values()].map((each) => this.#prepareOne(each, judge));
    return () => {
      judge.refresh();
      return this.#writer.write((add) => changes.filter((change) => change(add)).length);
    };
  }

  /** Call this outside any transaction. */
  beginSelfIndex(indexUrl: string, fetchedAt: number): StagedIndex {
    return new StagedIndex(this.#parts, indexUrl, fetchedAt);
  }

  /** An image that is removed so stays out, whatever links to it, until it has been fetched. */
  remove(url: string): number {
    if (typeByName(parseUrl(url)) === 'image') this.#writer.pages.markImageDead(url);
    return this.#writer.write(() => this.#removeBetween(url, url));
  }

  /** From now on the links to the URL count for its target. A page that has moved for good is removed. */
  redirect({ url, target, permanent }: Page & { kind: 'redirect' }): number {
    const { pages, links } = this.#writer;
    const next = tryParseUrl(target);
    return this.#writer.write(() => {
      const removed = permanent ? pages.deleteBetween(url.href, url.href) : 0;
      if (next && !this.has(url.href)) links.addRedirect(url.href, next.href);
      return removed;
    });
  }

  removeUnder(prefix: string): number {
    return this.#writer.write(() => this.#removeBetween(...prefixRange(prefix)));
  }

  removeSelfIndex(indexUrl: string): number {
    return this.#writer.write(() => {
      const removed = this.countSelfIndex(indexUrl);
      this.#writer.links.deleteToSelfIndex(indexUrl);
      this.#writer.pages.deleteStaged('index_url = ?', indexUrl);
      return removed;
    });
  }

  /** Asks the judge again about every page, image and link target of an origin. */
  rejudge(origin: string, judge: Judge): number {
    const { pages, links } = this.#writer;
    return this.#writer.write(() => {
      let removed = 0;
      for (const { url } of pages.under(`${origin}/`)) {
        if (!judge.mayKeep(url, 'search')) removed += pages.deleteBetween(url, url);
      }
      for (const target of links.targetsUnder(`${origin}/`)) {
        if (judge.mayKeep(target, 'search')) links.rejudge(target, judge.verdictOn(target));
        else links.deleteBetween(target, target);
      }
      this.#rehide(origin, judge);
      links.markDatedStale(`${origin}/`);
      return removed;
    });
  }

  /** All that `rejudge` asks about. */
  *urlsOf(origin: string): Generator<string> {
    for (const { url } of this.#writer.pages.under(`${origin}/`)) yield url;
    yield* this.#writer.links.targetsUnder(`${origin}/`);
  }

  /** Call this outside any transaction. Afterwards no word of a removed page is left but in the write-ahead log. */
  scrub(): void {
    this.#writer.postings.scrub(this.#parts.write);
  }

  /** Call this outside any transaction, when no more pages are coming. Searches are a little quicker for it. */
  flushPending(): void {
    const { postings } = this.#writer;
    if (postings.hasPending()) this.#parts.write(() => postings.flush());
  }

  has(url: string): boolean {
    return this.#writer.pages.find(url) !== undefined;
  }

  /** Undefined for a page that is not in search, or is known only from a self-index. */
  checksumOf(url: string): number | undefined {
    return this.#writer.pages.find(url)?.checksum ?? undefined;
  }

  /** Pages may be removed meanwhile. */
  *pagesOf(origin: string): Generator<HeldPage> {
    for (const { url, selfIndex, fetchedAt, parent, hiddenFrom } of this.#writer.pages.under(`${origin}/`)) {
      if (parent === null && !(hiddenFrom & HIDDEN_FROM.everyone)) yield { url, selfIndex, fetchedAt };
    }
  }

  origins(): string[] {
    return this.#writer.pages.origins();
  }

  count(prefix: string): number {
    return this.#writer.pages.count(prefix);
  }

  countSelfIndex(indexUrl: string): number {
    return this.#writer.pages.countSelfIndex(indexUrl);
  }

  isSelfIndexDue(indexUrl: string, now: number): boolean {
    return this.#writer.pages.isSelfIndexDue(indexUrl, now);
  }

  #prepareOne({ page, fetchedAt }: FetchedPage, judge: Judge): (add: (entry: IndexEntryRow) => void) => boolean {
    const { pages } = this.#writer;
    const checksum = page.kind === 'binary' ? null : checksumOf(page);
    const isSame = (old?: PageRow): boolean =>
      old?.checksum === checksum &&
      fetchedAt < (old.reindexAt ?? Infinity) &&
      old.hiddenFrom === judge.verdictOn(page.url).hiddenFrom;
    let parsed: IndexEntryRow | undefined;
    const entry = (): IndexEntryRow | null => {
      if (page.kind === 'binary' || !judge.mayKeep(page.url, 'search')) return null;
      parsed ??= { ...crawledEntry(page, fetchedAt), checksum };
      return judged(parsed, judge);
    };
    if (!isSame(pages.find(page.url.href))) entry();
    return (add) => {
      if (page.kind === 'binary') pages.reviveImage(page.url.href, originOf(page.url));
      const old = pages.find(page.url.href);
      if (old?.selfIndex) return false;
      if (old && isSame(old)) {
        pages.touch(old.id, fetchedAt);
        return true;
      }
      if (old) pages.delete(old.id);
      const next = entry();
      if (next) add(next);
      return next !== null;
    };
  }

  #rehide(origin: string, judge: Judge): void {
    const { pages } = this.#writer;
    // An image is hidden from whoever the page that links to it is, so pages go first.
    for (const areImages of [false, true]) {
      for (const { id, url, parent, hiddenFrom } of pages.under(`${origin}/`)) {
        if ((parent !== null) !== areImages) continue;
        const inherited = parent === null ? hiddenFrom & HIDDEN_FROM.everyone : (pages.hiddenFromOf(parent) ?? 0);
        const now = stillHidden(hiddenFrom, judge.verdictOn(url)) | inherited;
        if (now !== hiddenFrom) pages.setHiddenFrom(id, now);
      }
    }
  }

  #removeBetween(from: string, to: string): number {
    this.#writer.links.deleteBetween(from, to);
    return this.#writer.pages.deleteBetween(from, to);
  }
}
