import { originOf, type SiteUrl } from '../formats/url.js';

/** A URL that waits to be asked for, with how it was come by. */
export interface Lead {
  readonly url: SiteUrl;
  /** The page that links to it; null where the walk starts. */
  readonly from: string | null;
  /** The URLs that redirected here in a row, the linked one first. */
  readonly via: readonly string[];
}

/** What a walk has yet to do. A site is named by its origin. */
export interface Frontier {
  /** The sites that have a lead waiting. */
  sites(): Promise<string[]>;
  /** The site's oldest waiting lead. It stays waiting until it is settled, so a walk that dies loses nothing. */
  next(site: string): Promise<Lead | null>;
  /** Marks a lead done and queues those of `found` whose URL was never queued before, as one step. */
  settle(lead: Lead, found: readonly Lead[]): Promise<void>;
}

export function startAt(url: SiteUrl): Lead {
  return { url, from: null, via: [] };
}

export class MemoryFrontier implements Frontier {
  readonly #seen = new Set<string>();
  readonly #waiting = new Map<string, Set<Lead>>();

  constructor(starts: readonly SiteUrl[] = []) {
    this.add(starts.map(startAt));
  }

  get waiting(): Lead[] {
    return [...this.#waiting.values()].flatMap((leads) => [...leads]);
  }

  get size(): number {
    return [...this.#waiting.values()].reduce((sum, leads) => sum + leads.size, 0);
  }

  add(leads: readonly Lead[]): void {
    for (const lead of leads) {
      if (this.#seen.has(lead.url.href)) continue;
      this.#seen.add(lead.url.href);
      const site = originOf(lead.url);
      this.#waiting.set(site, (this.#waiting.get(site) ?? new Set<Lead>()).add(lead));
    }
  }

  async sites(): Promise<string[]> {
    return [...this.#waiting].flatMap(([site, leads]) => (leads.size > 0 ? site : []));
  }

  async next(site: string): Promise<Lead | null> {
    const [oldest = null] = this.#waiting.get(site) ?? [];
    return oldest;
  }

  async settle(lead: Lead, found: readonly Lead[]): Promise<void> {
    this.#waiting.get(originOf(lead.url))?.delete(lead);
    this.add(found);
  }
}
