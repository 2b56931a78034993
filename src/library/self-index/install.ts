import { PorchlightError } from '../../errors/error.js';
import { INDEX_NAME } from '../../formats/self-index.js';
import { type IndexEntry, SelfIndexReader } from '../../formats/self-index-reader.js';
import { originOf, parseUrl, type SiteUrl } from '../../formats/url.js';
import type { Library } from '../library.js';
import { withdrawIndex } from '../removal.js';
import { WordBag } from '../search/word-bag.js';
import type { IndexFile } from './download.js';
import { unpacked, unpackedSize } from './download.js';
import { type DropReason, IndexFilter } from './index-filter.js';
import type { SelfIndexRecord } from './index-store.js';
import { invalidIndex, overQuota, type Quota, roomFor, tooLarge } from './limits.js';

export interface SubmitReport {
  /** Where the index was found. */
  readonly url: string;
  readonly pages: number;
  readonly dropped: Record<DropReason, number>;
  /** Pages with more distinct words than the search index takes of one page. */
  readonly shortened: number;
  /** The file and the rules are as they were last time, so it was not read again and `dropped` was not counted. */
  readonly unchanged: boolean;
}

export interface InstallOptions {
  readonly signal?: AbortSignal | undefined;
  readonly quota?: Quota | undefined;
  /** Read the file even if it is the same as last time. */
  readonly force?: boolean;
  /** The index whose URL was asked for. If that led to another URL, it is served no more. */
  readonly movedFrom?: SelfIndexRecord | undefined;
  onIndexed?(pages: number, fraction: number): void;
}

const MAX_ENTRIES = 1_000_000;

/** Puts a downloaded index in the place of its folder's last one, whole or not at all. */
export async function installIndex(library: Library, file: IndexFile, options: InstallOptions): Promise<SubmitReport> {
  const { url, folder, digest, fetchedAt } = file;
  const origin = originOf(url);
  const dropped = { outside: 0, barred: 0, forgotten: 0, invalid: 0, duplicate: 0 };
  const known = library.selfIndexes.of(origin, folder);
  const replaced = options.movedFrom?.url === url.href ? undefined : options.movedFrom;
  if (!options.force && !replaced && known?.url === url.href && known.digest === digest) {
    library.write(() => library.selfIndexes.save({ ...known, readAt: fetchedAt }));
    return { url: url.href, pages: library.search.countSelfIndex(url.href), dropped, shortened: 0, unchanged: true };
  }

  if (options.quota && known && !replaced) checkMayDisplace(known, url);
  const size = await checkedSize(library, file, options);
  const filter = new IndexFilter(library, file, options.signal, replaced?.url);
  const staged = library.search.beginSelfIndex(url.href, fetchedAt);
  let [added, shortened] = [0, 0];
  try {
    for await (const [{ target, title, words }, bytesRead] of entriesOf(file, options.signal)) {
      options.signal?.throwIfAborted();
      const page = await filter.check(target);
      if (typeof page === 'string') dropped[page]++;
      else if (!staged.add({ url: page, title, lang: file.lang, words })) dropped.duplicate++;
      else {
        if (words.isFull) shortened++;
        options.onIndexed?.(++added, bytesRead / size);
      }
    }
    const isRationed = options.quota ? 1 : 0;
    const record = {
      url: url.href,
      origin,
      host: url.host,
      folder,
      digest,
      size,
      isRationed,
      readAt: fetchedAt,
    } as const;
    staged.flush();
    const superseded = supersededPages(library, record, filter);
    library.write(() => {
      checkStillWanted(library, file, size, options.quota);
      if (replaced) withdrawIndex(library, replaced);
      staged.commit();
      takeOverFolder(library, record, superseded);
    });
  } catch (error) {
    staged.abort();
    throw error;
  }
  return { url: url.href, pages: library.search.countSelfIndex(url.href), dropped, shortened, unchanged: false };
}

/** Throws if the file is damaged, or too large for the library or the quota. */
export async function checkedSize(
  library: Library,
  file: IndexFile,
  { quota, signal }: InstallOptions,
): Promise<number> {
  const limit = library.core.settings.library.indexMaxUnpackedSize;
  const room = roomFor(library, file, quota);
  const size = await unpackedSize(file, Math.min(limit, room), signal);
  if (size > room) throw overQuota(room);
  if (size > limit) throw tooLarge(limit, 'once unpacked');
  return size;
}

async function* entriesOf(file: IndexFile, signal?: AbortSignal): AsyncGenerator<[IndexEntry<WordBag>, number]> {
  const reader = new SelfIndexReader(() => new WordBag());
  let [entries, bytesRead] = [0, 0];
  const counted = (batch: IndexEntry<WordBag>[]): [IndexEntry<WordBag>, number][] => {
    entries += batch.length;
    if (entries > MAX_ENTRIES)
      throw new PorchlightError('INDEX_TOO_LARGE', 'The self-index lists over a million pages. Nothing was changed.');
    return batch.map((entry) => [entry, bytesRead]);
  };
  for await (const chunk of unpacked(file, signal)) {
    bytesRead += chunk.length;
    yield* counted(reader.take(chunk));
  }
  yield* counted(reader.end());
  if (entries === 0 && reader.hasText) throw invalidIndex('The file has no line of the form "=> URL words".');
}

/** Any gzipped page of links reads as an index, and a stranger must not swap the owner's real one for it. */
function checkMayDisplace(known: SelfIndexRecord, url: SiteUrl): void {
  if (known.url === url.href || url.path.split('/').at(-1) === INDEX_NAME) return;
  const nextStep = `Name the new one ${INDEX_NAME}, or delete the old one and submit its URL to withdraw it.`;
  throw new PorchlightError('INVALID_INDEX', 'That folder has another self-index. Nothing was changed.', { nextStep });
}

/** Reading takes minutes, in which other processes may have changed the library. */
function checkStillWanted(library: Library, file: IndexFile, size: number, quota?: Quota): void {
  const refusal = library.policy.refusalToKeep(file.url, ['search']);
  if (refusal) throw refusal;
  const room = roomFor(library, file, quota);
  if (size > room) throw overQuota(room);
}

/** The pages in the index's folder that search knows from elsewhere. */
function supersededPages({ search }: Library, record: SelfIndexRecord, filter: IndexFilter): Set<string> {
  const urls = new Set<string>();
  for (const { url, selfIndex } of search.pagesOf(record.origin)) {
    if (selfIndex !== record.url && filter.speaksFor(parseUrl(url))) urls.add(url);
  }
  return urls;
}

/** From now on the index is all that search knows of its folder: what its owner left out is not found. */
function takeOverFolder(library: Library, record: SelfIndexRecord, superseded: ReadonlySet<string>): void {
  const { captures, crawls, search, selfIndexes } = library;
  const before = selfIndexes.of(record.origin, record.folder);
  if (before && before.url !== record.url) withdrawIndex(library, before);
  for (const { url, selfIndex } of search.pagesOf(record.origin)) {
    if (selfIndex !== record.url && superseded.has(url)) search.remove(url);
  }
  crawls.removeWhere(record.origin, (url) => superseded.has(url) && !search.has(url) && !captures.latest(url));
  selfIndexes.save(record);
}
