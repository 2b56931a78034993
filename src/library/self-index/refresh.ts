import { PorchlightError } from '../../errors/error.js';
import { originOf, type SiteUrl } from '../../formats/url.js';
import type { Visit } from '../../gate/visit.js';
import type { Library } from '../library.js';
import { problemOf, type SiteProblem, siteError } from '../problem.js';
import { withdrawIndex } from '../removal.js';
import { admit, type KeepRulesOptions } from '../rules/keep-rules.js';
import type { IndexFile } from './download.js';
import { type FetchIndexOptions, fetchIndex } from './fetch-index.js';
import type { SelfIndexRecord } from './index-store.js';
import { checkedSize, installIndex } from './install.js';
import { quotaFrom } from './limits.js';
import { Spool } from './spool.js';

export type Refreshed = { readonly url: string } & (
  | { readonly state: 'updated' | 'unchanged'; readonly pages: number }
  | { readonly state: 'withdrawn' | 'outdated' }
  | { readonly state: 'failed'; readonly error: SiteProblem }
);

export interface RefreshOptions
  extends Pick<FetchIndexOptions, 'signal' | 'quota' | 'quietSeconds' | 'onRobotsRead'>,
    KeepRulesOptions {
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
    if (hop !== url && options.mayFollow?.(hop) === false) throw new PorchlightError('INVALID_REDIRECT');
    if (!options.dryRun) await admit(library, hop, visit, options);
    else if (library.forgotten.covers(hop)) throw new PorchlightError('FORGOTTEN');
  };
  const spool = new Spool(settings.places.dataDir);
  try {
    const file = await fetchIndex(library, url, spool, { ...options, permit });
    if (!('missing' in file)) return await replace(library, known, file, options);
    const removed = known && !options.dryRun && library.write(() => withdrawIndex(library, known));
    if (removed) options.onRemoved?.(removed);
    return { url: url.href, state: 'withdrawn' };
  } catch (error) {
    return { url: url.href, state: 'failed', error: problemOf(siteError(error)) };
  } finally {
    await spool.close();
  }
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
