import { originOf, type SiteUrl } from '../../formats/url.js';
import type { Library } from '../library.js';
import type { KeptSite } from './site-store.js';

/** How much a run may still ask of each host. */
export class CrawlBudget {
  readonly #pageLimits = new Map<string, number>();
  readonly #discoveredLimit: number;
  readonly #mostSites: number;
  readonly #sites: Set<string>;
  /** For the hosts that only their owners named: the bytes left of each one's quota, and of the library's. */
  readonly #roomOnHost = new Map<string, number>();
  #roomInAll = Infinity;

  constructor(library: Library, sites: readonly KeptSite[], knownSites: readonly string[]) {
    const settings = library.core.settings.library;
    const { crawlMaxPages, crawlMaxDiscoveredPages, crawlMaxDiscoveredSites } = settings;
    for (const { url, maxPages, invited } of sites) {
      const limit = invited ? Math.min(crawlMaxPages, crawlMaxDiscoveredPages) : (maxPages ?? crawlMaxPages);
      this.#pageLimits.set(url.host, Math.max(limit, this.#pageLimits.get(url.host) ?? 0));
    }
    const discovering = sites.filter(({ discover }) => discover).map(({ maxPages }) => maxPages ?? crawlMaxPages);
    this.#discoveredLimit = Math.min(crawlMaxDiscoveredPages, Math.max(0, ...discovering));
    // This limit is for all runs together, since one server can make up host names without end.
    this.#mostSites = new Set(sites.map(({ url }) => originOf(url))).size + crawlMaxDiscoveredSites;
    this.#sites = new Set([...knownSites, ...sites.map(({ url }) => originOf(url))]);
    const operatorsHosts = new Set(sites.flatMap(({ url, invited }) => (invited ? [] : url.host)));
    for (const host of this.#pageLimits.keys()) {
      if (operatorsHosts.has(host)) continue;
      const crawled = library.namedSites.invitedBytes(host);
      const indexed = library.selfIndexes.sizesBeside({ origin: '', folder: '', host });
      this.#roomOnHost.set(host, settings.submitSiteQuota - crawled.onHost - indexed.onHost);
      this.#roomInAll = settings.submitTotalQuota - crawled.inAll - indexed.inAll;
    }
  }

  get sites(): number {
    return this.#sites.size;
  }

  /** Takes the URL's site into the crawl, if there is room for one more. */
  takeIn(url: SiteUrl): boolean {
    if (this.#sites.size < this.#mostSites) this.#sites.add(originOf(url));
    return this.#sites.has(originOf(url));
  }

  pagesAt(host: string): number {
    return this.#pageLimits.get(host) ?? this.#discoveredLimit;
  }

  /** Whether an invited site may have one more page. Those that it has are still revisited. */
  isWithinQuota({ host }: SiteUrl): boolean {
    const room = this.#roomOnHost.get(host);
    return room === undefined || Math.min(room, this.#roomInAll) > 0;
  }

  /** `growth` is how many more bytes the page has than when it was last read. */
  spendAt({ host }: SiteUrl, growth: number): void {
    const room = this.#roomOnHost.get(host);
    if (room === undefined) return;
    this.#roomOnHost.set(host, room - growth);
    this.#roomInAll -= growth;
  }
}
