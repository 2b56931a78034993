import { SiteScheduler } from '../../crawl/site-scheduler.js';
import { originOf, parseUrl, type SiteUrl } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import type { Library } from '../library.js';
import { changeLibrary, type Erased } from '../library.js';
import type { RecheckReport, SiteReport } from './recheck-site.js';
import { recheckSite } from './recheck-site.js';

export interface RecheckOptions {
  /** Sites, folders or pages. With none, every site that the library holds something of. */
  readonly urls?: readonly SiteUrl[] | undefined;
  readonly dryRun?: boolean | undefined;
  /** How many held pages of each site to ask for, in place of the setting. */
  readonly pagesPerSite?: number | undefined;
  readonly signal?: AbortSignal;
  onProgress?(progress: { done: number; total: number }): void;
}

/** Few, since each may be reading a self-index. */
const SITES_AT_ONCE = 16;

/** Reads robots.txt and self-indexes again now, and applies retention. What is done for one site stays done. */
export function recheck(core: Core, options: RecheckOptions = {}): Promise<RecheckReport & Erased> {
  const erase = options.dryRun ? 'never' : undefined;
  return changeLibrary(core, { create: false, erase }, (library) => recheckSites(library, options));
}

async function recheckSites(library: Library, options: RecheckOptions): Promise<RecheckReport> {
  const { core } = library;
  const { dryRun = false, pagesPerSite: sampleSize = core.settings.library.recheckPages } = options;
  const scopes = new Map<string, SiteUrl[]>();
  for (const url of options.urls?.length ? options.urls : heldSites(library)) {
    scopes.set(originOf(url), [...(scopes.get(originOf(url)) ?? []), url]);
  }
  const sites: SiteReport[] = [];
  const scheduler = new SiteScheduler(
    core.clock,
    Math.min(SITES_AT_ONCE, core.settings.library.crawlMaxSockets),
    async (origin, signal) => {
      sites.push(await recheckSite(library, { origin, scopes: scopes.get(origin) ?? [], dryRun, sampleSize, signal }));
      options.onProgress?.({ done: sites.length, total: scopes.size });
      return null;
    },
  );
  for (const origin of scopes.keys()) scheduler.call(origin);
  await scheduler.run(options.signal);
  return {
    dry_run: dryRun,
    sites: sites.sort((a, b) => (a.site < b.site ? -1 : 1)),
    removed_from_search: sites.reduce((sum, site) => sum + site.removed_from_search, 0),
    removed_from_archive: sites.reduce((sum, site) => sum + site.removed_from_archive, 0),
  };
}

function heldSites(library: Library): SiteUrl[] {
  const origins = new Set([
    ...library.selfIndexes.origins(),
    ...library.search.origins(),
    ...library.captures.origins(),
  ]);
  return [...origins].map(parseUrl);
}
