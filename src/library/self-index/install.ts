import { PorchlightError } from '../../errors/error.js';
import { INDEX_NAME } from '../../formats/self-index.js';
import { originOf, parseUrl, type SiteUrl } from '../../formats/url.js';
import type { Library } from '../library.js';
import { HIDDEN_FROM, hiddenUnder } from '../policy.js';
import { withdrawIndex } from '../removal.js';
import type { StagedIndex } from '../search/staged-index.js';
import type { IndexFile } from './download.js';
import { type DropReason, IndexFilter } from './index-filter.js';
import type { SelfIndexRecord } from './index-store.js';
import { overQuota, type Quota, roomFor, tooLarge } from './limits.js';
import { entriesOf, unpackedSize } from './unpack.js';

export interface SubmitReport {
  /** Where the index was found. */
  readonly url: string;
  readonly pages: number;
  /** How many of `pages` robots.txt bars to `webproxy`, so that no search over HTTP shows them. */
  readonly hidden_from_web: number;
  /** Pages that search had before, and has no more because this index does not list them. */
  readonly removed: number;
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

const NONE_DROPPED = { outside: 0, barred: 0, forgotten: 0, invalid: 0, duplicate: 0 };

/** Puts a downloaded index in the place of its folder's last one, whole or not at all. */
export async function installIndex(library: Library, file: IndexFile, options: InstallOptions): Promise<SubmitReport> {
  const { url, folder, digest, fetchedAt } = file;
  const origin = originOf(url);
  const known = library.selfIndexes.of(origin, folder);
  const replaced = options.movedFrom?.url === url.href ? undefined : options.movedFrom;
  const isSame = !replaced && known?.url === url.href && known.digest === digest;
  if (isSame && !options.force && !library.search.isSelfIndexDue(url.href, fetchedAt)) {
    library.write(() => library.selfIndexes.save({ ...known, readAt: fetchedAt }));
    return { ...pagesFrom(library, url), removed: 0, dropped: { ...NONE_DROPPED }, shortened: 0, unchanged: true };
  }

  if (options.quota && known && !replaced) checkMayDisplace(known, url);
  const size = await checkedSize(library, file, options);
  const filter = new IndexFilter(library, file, options.signal, replaced?.url);
  const staged = library.search.beginSelfIndex(url.href, fetchedAt);
  try {
    const { dropped, newPages, shortened } = await stagePages(library, { file, size, filter, staged }, options);
    const hasQuota = options.quota ? 1 : 0;
    const record = {
      url: url.href,
      origin,
      host: url.host,
      folder,
      digest,
      size,
      hasQuota,
      readAt: fetchedAt,
    } as const;
    staged.flush();
    const superseded = supersededPages(library, record, filter);
    const removed = library.write(() => {
      checkStillWanted(library, file, size, options.quota);
      const before = countOn(library, [origin, replaced?.origin]);
      if (replaced) withdrawIndex(library, replaced);
      staged.commit();
      takeOverFolder(library, record, superseded);
      // Counted, since a list of the old pages would take memory in step with the index.
      return Math.max(0, before + newPages - countOn(library, [origin, replaced?.origin]));
    });
    return { ...pagesFrom(library, url), removed, dropped, shortened, unchanged: false };
  } catch (error) {
    staged.abort();
    throw error;
  }
}

/** Writes the pages that the index may speak for, still hidden. `newPages` counts those that search did not have. */
async function stagePages(
  library: Library,
  { file, size, filter, staged }: { file: IndexFile; size: number; filter: IndexFilter; staged: StagedIndex },
  options: InstallOptions,
): Promise<Pick<SubmitReport, 'dropped' | 'shortened'> & { newPages: number }> {
  const dropped = { ...NONE_DROPPED };
  let [added, newPages, shortened] = [0, 0, 0];
  for await (const [{ target, ...listed }, bytesRead] of entriesOf(file, options.signal)) {
    options.signal?.throwIfAborted();
    const page = await filter.check(target);
    if (typeof page === 'string') dropped[page]++;
    else if (!staged.add({ ...listed, url: page, lang: file.lang })) dropped.duplicate++;
    else {
      if (listed.words.isFull) shortened++;
      if (!library.search.has(page.href)) newPages++;
      options.onIndexed?.(++added, bytesRead / size);
    }
  }
  if (dropped.outside > 0 && !filter.hasSeenOwnFolder) throw allOutside();
  return { dropped, newPages, shortened };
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

/** Such a file was built for another address, and does not mean that the owner wants no page found. */
function allOutside(): PorchlightError {
  const message = 'Every URL in the self-index is outside the folder that it is served from. Nothing was changed.';
  const nextStep = 'Build it again with `porchlight index`, and give --base the URL of the folder that holds it.';
  return new PorchlightError('INVALID_INDEX', message, { nextStep });
}

function pagesFrom(
  { policy, search }: Library,
  index: SiteUrl,
): Pick<SubmitReport, 'url' | 'pages' | 'hidden_from_web'> {
  let [pages, hidden] = [0, 0];
  for (const { url, selfIndex } of search.pagesOf(originOf(index))) {
    if (selfIndex !== index.href) continue;
    const page = parseUrl(url);
    pages++;
    if (hiddenUnder(policy.rulesInForce(page), page) & HIDDEN_FROM.web) hidden++;
  }
  return { url: index.href, pages, hidden_from_web: hidden };
}

function countOn({ search }: Library, origins: readonly (string | undefined)[]): number {
  return [...new Set(origins)].reduce((sum, origin) => sum + (origin ? search.count(`${origin}/`) : 0), 0);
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
