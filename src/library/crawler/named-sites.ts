// The sites that a crawl with no URL revisits.

import { PorchlightError } from '../../errors/error.js';
import { siteFolderOf } from '../../formats/site.js';
import { formatTime } from '../../formats/time.js';
import type { SiteUrl } from '../../formats/url.js';
import { welcomesPorchlight } from '../../gate/consent.js';
import type { Core } from '../../gate/core.js';
import { changeLibrary, type Erased, type Library, sharedLibrary } from '../library.js';
import { IMPORTED } from '../rules/rules-store.js';
import { type KeptSite, NamedSiteStore } from './site-store.js';

export interface NamedSiteResult {
  readonly url: string;
  readonly archive: boolean;
  readonly discover: boolean;
  readonly max_pages: number | null;
  readonly invited: boolean;
  readonly crawled_at: string | null;
}

/** Opens the list, and takes in the crawls that an older library remembers. */
export function namedSitesOf(library: Library): NamedSiteStore {
  const store = new NamedSiteStore(library.database);
  if (store.hasOldCrawls()) library.write(() => store.adoptOldCrawls());
  return store;
}

export async function listNamedSites(core: Core): Promise<NamedSiteResult[]> {
  const list = (library: Library): { sites: NamedSiteResult[] } => ({
    sites: namedSitesOf(library).list().map(describe),
  });
  const library = sharedLibrary(core);
  const isOld = new NamedSiteStore(library.database).hasOldCrawls();
  return (isOld ? await changeLibrary(core, { create: false }, list) : list(library)).sites;
}

/** Stops revisiting these URLs, all or none. What the library holds of them stays. */
export function dropNamedSites(core: Core, urls: readonly SiteUrl[]): Promise<{ dropped: string[] } & Erased> {
  return changeLibrary(core, { create: false }, (library) => {
    const store = namedSitesOf(library);
    const named = new Set(store.list().map(({ url }) => url.href));
    if (!urls.every(({ href }) => named.has(href))) {
      const nextStep = 'See the list with `porchlight crawl --list`, and give the URL as it stands there.';
      throw new PorchlightError('INVALID_REQUEST', 'That URL is not on the list of sites to crawl.', { nextStep });
    }
    return { dropped: library.write(() => store.removeWhere((url) => urls.some(({ href }) => href === url.href))) };
  });
}

/** Whether the robots.txt that speaks for the URL says yes to Porchlight by name. In a user's folder, that is the user's. */
export function invitesCrawler({ policy }: Library, url: SiteUrl): boolean {
  const folder = siteFolderOf(url);
  return policy
    .rulesInForce(url)
    .some((file) => file.folder === folder && file.slot !== IMPORTED && welcomesPorchlight(file));
}

function describe({ url, archive, discover, maxPages, invited, crawledAt }: KeptSite): NamedSiteResult {
  return {
    url: url.href,
    archive,
    discover,
    max_pages: maxPages,
    invited,
    crawled_at: crawledAt === null ? null : formatTime(crawledAt),
  };
}
