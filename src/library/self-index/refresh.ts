import { QUEUE_SECONDS } from '../../crawl/ask.js';
import { PorchlightError } from '../../errors/error.js';
import { originOf, type SiteUrl } from '../../formats/url.js';
import type { Visit } from '../../gate/visit.js';
import type { Library } from '../library.js';
import { problemOf, type SiteProblem, siteError } from '../problem.js';
import { withdrawIndex } from '../removal.js';
import { admit, type KeepRulesOptions } from '../rules/keep-rules.js';
import { type DownloadOptions, downloadIndex, type IndexFile, type NoIndex } from './download.js';
import type { SelfIndexRecord } from './index-store.js';
import { checkedSize, installIndex } from './install.js';
import { type Quota, quotaFrom, roomFor } from './limits.js';
import { Spool } from './spool.js';

export type Refreshed = { readonly url: string } & (
  | { readonly state: 'updated' | 'unchanged'; readonly pages: number }
  | { readonly state: 'withdrawn' | 'outdated' }
  | { readonly state: 'failed'; readonly error: SiteProblem }
);

export interface RefreshOptions
  extends Pick<DownloadOptions, 'signal' | 'quietSeconds' | 'onRobotsRead'>,
    KeepRulesOptions {
  readonly quota?: Quota | undefined;
  /** Change nothing. A file that would replace the last one is then `outdated`. */
  readonly dryRun?: boolean | undefined;
  mayFollow?(redirect: SiteUrl): boolean;
}

/** Brings the library in line with what is now served at a self-index's URL. A failure changes nothing. */
export async function refreshIndex(library: Library, url: SiteUrl, given: RefreshOptions): Promise<Refreshed> {
  const { settings } = library.core;
  const known = library.selfIndexes.on(originOf(url)).find((index) => index.url === url.href);
  const options = known ? { ...given, quota: known.hasQuota ? quotaFrom(settings) : undefined } : given;
  const permit = async (hop: SiteUrl, visit: Visit): Promise<void> => {
    if (!options.dryRun) await admit(library, hop, visit, options);
    else if (library.forgotten.covers(hop)) throw new PorchlightError('FORGOTTEN');
  };
  const spool = new Spool(settings.places.dataDir);
  try {
    const file = await downloadForLibrary(library, url, spool, { ...options, permit });
    if (!('error' in file)) return await replace(library, known, file, options);
    if (!file.isMissing) throw file.error;
    const removed = known && !options.dryRun && library.write(() => withdrawIndex(library, known));
    if (removed) options.onRemoved?.(removed);
    return { url: url.href, state: 'withdrawn' };
  } catch (error) {
    return { url: url.href, state: 'failed', error: problemOf(siteError(error)) };
  } finally {
    await spool.close();
  }
}

/** Downloads within the library's limits. A redirect may lead to another site, unless `mayFollow` says otherwise. */
export function downloadForLibrary(
  library: Library,
  url: SiteUrl,
  spool: Spool,
  { quota, mayFollow = () => true, ...options }: RefreshOptions & Pick<DownloadOptions, 'permit' | 'onBytes'>,
): Promise<IndexFile | NoIndex> {
  const { indexMaxPackedSize: maxBytes, indexTimeoutSeconds: timeoutSeconds } = library.core.settings.library;
  return downloadIndex(library.core, url, spool, {
    ...options,
    roles: ['search'],
    maxBytes,
    timeoutSeconds,
    queueSeconds: QUEUE_SECONDS,
    mayFollow,
    roomFor: (place) => roomFor(library, place, quota),
  });
}

async function replace(
  library: Library,
  known: SelfIndexRecord | undefined,
  file: IndexFile,
  options: RefreshOptions,
): Promise<Refreshed> {
  const url = file.url.href;
  if (options.dryRun && (known?.url !== url || known.digest !== file.digest)) {
    await checkedSize(library, file, options);
    return { url, state: 'outdated' };
  }
  if (options.dryRun) return { url, state: 'unchanged', pages: library.search.countSelfIndex(url) };
  const { pages, removed, unchanged } = await installIndex(library, file, { ...options, movedFrom: known });
  if (removed > 0) options.onRemoved?.({ fromSearch: removed, fromArchive: 0 });
  return { url, state: unchanged ? 'unchanged' : 'updated', pages };
}
