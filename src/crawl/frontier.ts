import { originOf, type SiteUrl } from '../formats/url.js';

/** A URL that waits to be asked for, with how it was come by. */
export interface QueuedUrl {
  readonly url: SiteUrl;
  /** The page that links to it; null where the walk starts. */
  readonly from: string | null;
  /** The URLs that redirected here in a row, the linked one first. */
  readonly via: readonly string[];
}

/** What a walk has yet to do. A site is named by its origin. */
export interface Frontier {
  /** The sites that have a URL waiting. */
  sites(): string[];
  /** The site's oldest waiting URL. It stays waiting until it is committed, so a walk that dies loses nothing. */
  next(site: string): QueuedUrl | null;
}

export function startAt(url: SiteUrl): QueuedUrl {
  return { url, from: null, via: [] };
}

export class MemoryFrontier implements Frontier {
  readonly #seen = new Set<string>();
  readonly #waiting = new Map<string, Set<QueuedUrl>>();

  constructor(starts: readonly SiteUrl[] = []) {
    this.add(starts.map(startAt));
  }

  get waiting(): QueuedUrl[] {
    return [...this.#waiting.values()].flatMap((queue) => [...queue]);
  }

  get size(): number {
    return [...this.#waiting.values()].reduce((sum, queue) => sum + queue.size, 0);
  }

  add(queue: readonly QueuedUrl[]): void {
    for (const queued of queue) {
      if (this.#seen.has(queued.url.href)) continue;
      this.#seen.add(queued.url.href);
      const site = originOf(queued.url);
      this.#waiting.set(site, (this.#waiting.get(site) ?? new Set<QueuedUrl>()).add(queued));
    }
  }

  sites(): string[] {
    return [...this.#waiting].flatMap(([site, queue]) => (queue.size > 0 ? site : []));
  }

  next(site: string): QueuedUrl | null {
    const [oldest = null] = this.#waiting.get(site) ?? [];
    return oldest;
  }

  markDone(queued: QueuedUrl, found: readonly QueuedUrl[]): void {
    this.#waiting.get(originOf(queued.url))?.delete(queued);
    this.add(found);
  }
}
