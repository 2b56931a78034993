import { originOf, type SiteUrl } from '../../formats/url.js';
import type { CrawlPlan } from './plan.js';

export interface Limits {
  /** For one run, at a host that was named. */
  readonly maxPages: number;
  readonly maxDiscoveredPages: number;
  /** For all runs together. One server can make up host names without end. */
  readonly maxDiscoveredSites: number;
}

/** How much a crawl may still ask of each host. */
export class Budget {
  readonly #limits: Limits;
  readonly #namedHosts: ReadonlySet<string>;
  readonly #mostSites: number;
  readonly #sites: Set<string>;
  readonly #spent = new Map<string, number>();

  constructor({ request }: CrawlPlan, limits: Limits, knownSites: readonly string[]) {
    this.#limits = limits;
    this.#namedHosts = new Set(request.urls.map(({ host }) => host));
    this.#mostSites = new Set(request.urls.map(originOf)).size + limits.maxDiscoveredSites;
    this.#sites = new Set(knownSites);
  }

  /** Takes the URL's site into the crawl, if there is room for one more. */
  takeIn(url: SiteUrl): boolean {
    if (this.#sites.size < this.#mostSites) this.#sites.add(originOf(url));
    return this.#sites.has(originOf(url));
  }

  hasRoomAt({ host }: SiteUrl): boolean {
    const { maxPages, maxDiscoveredPages } = this.#limits;
    const limit = this.#namedHosts.has(host) ? maxPages : Math.min(maxPages, maxDiscoveredPages);
    return (this.#spent.get(host) ?? 0) < limit;
  }

  spendAt({ host }: SiteUrl): void {
    this.#spent.set(host, (this.#spent.get(host) ?? 0) + 1);
  }
}
