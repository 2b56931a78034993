import { SiteScheduler } from '../../crawl/site-scheduler.js';
import { originOf, parseUrl, type SiteUrl } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import { changeLibrary, type Erased } from '../change.js';
import type { Library } from '../library.js';
import { Changes } from './changes.js';
import { type RecheckReport, recheckSite, type SiteReport } from './recheck-site.js';

export interface RecheckOptions {
  /** Sites, folders or pages. With none, every site that the library holds something of. */
  readonly urls?: readonly SiteUrl[] | undefined;
  /** Where to look, if that is more than `urls`. Each of those must lie in one of these. */
  readonly within?: readonly SiteUrl[] | undefined;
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
  const erase = options.dryRun ? 'never' : 'thorough';
  // Only the owner can show the pinned key, and a renewed certificate must not keep them from being heard.
  const pastRenewals = core.excusing(({ same_key }) => same_key === true);
  return changeLibrary(pastRenewals, { create: false, erase }, (library) => recheckSites(library, options));
}

async function recheckSites(library: Library, options: RecheckOptions): Promise<RecheckReport> {
  const { core } = library;
  const { dryRun = false, pagesPerSite: sampleSize = core.settings.library.recheckPages } = options;
  const { urls = [], within = urls } = options;
  const [scopes, given] = [byOrigin(within.length > 0 ? within : heldSites(library)), byOrigin(urls)];
  const sites: SiteReport[] = [];
  const sitesAtOnce = Math.min(SITES_AT_ONCE, core.settings.library.crawlMaxSockets);
  const scheduler = new SiteScheduler(core.clock, sitesAtOnce, async (origin, signal) => {
    const places = { origin, scopes: scopes.get(origin) ?? [], given: given.get(origin) ?? [] };
    const changes = new Changes(library, origin, dryRun);
    sites.push(await recheckSite({ ...places, library, changes, dryRun, sampleSize, signal }));
    options.onProgress?.({ done: sites.length, total: scopes.size });
    return null;
  });
  for (const origin of scopes.keys()) scheduler.call(origin);
  await scheduler.run(options.signal);
  const sum = (count: (site: SiteReport) => number): number => sites.reduce((total, site) => total + count(site), 0);
  return {
    dry_run: dryRun,
    sites: sites.sort((a, b) => (a.site < b.site ? -1 : 1)),
    removed_from_search: sum((site) => site.removed_from_search),
    removed_from_archive: sum((site) => site.removed_from_archive),
    hidden_until_accepted: sum((site) => site.hidden_until_accepted),
    hidden_from_web: sum((site) => site.hidden_from_web),
    hidden_from_assistants: sum((site) => site.hidden_from_assistants),
  };
}

function byOrigin(urls: readonly SiteUrl[]): Map<string, SiteUrl[]> {
  const groups = new Map<string, SiteUrl[]>();
  for (const url of urls) groups.set(originOf(url), [...(groups.get(originOf(url)) ?? []), url]);
  return groups;
}

/** A restored site is among them until it has been tried, although its last page may be gone. */
function heldSites(library: Library): SiteUrl[] {
  return [...new Set([...library.origins(), ...library.restored.origins()])].map(parseUrl);
}
