import { LRUCache } from 'lru-cache';
import { hasCode } from '../../errors/error.js';
import type { SiteUrl } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import { SharedWork } from '../../gate/shared-work.js';
import { type Allowance, downloadAsReader, KEEP_MS, type SiteWithoutIndex } from './fetch-site.js';
import { MemoryIndex } from './memory-index.js';

/** A large one takes over 100 MB. */
const MAX_INDEXES = 3;
const ABSENCES_PER_INDEX = 100;

interface CachedIndex {
  readonly index: MemoryIndex | SiteWithoutIndex;
  readonly until: number;
}

/** What each self-index's URL gave lately, so that further questions cost the site nothing. */
export class IndexCache {
  readonly #core: Core;
  readonly #downloads = new SharedWork<void>();
  readonly #entries = new LRUCache<string, CachedIndex>({
    maxSize: (MAX_INDEXES + 1) * ABSENCES_PER_INDEX - 1,
    sizeCalculation: ({ index }) => (typeof index === 'string' ? 1 : ABSENCES_PER_INDEX),
    // The timer only gives the memory back. Whether an entry is fresh goes by the core's clock.
    ttl: KEEP_MS,
    ttlAutopurge: true,
    dispose: ({ index }) => typeof index !== 'string' && index.release(),
  });

  constructor(core: Core) {
    this.#core = core;
  }

  close(): void {
    this.#entries.clear();
  }

  /** Does `work` with the index at a URL, or says why there is none. */
  async use<Result>(
    url: SiteUrl,
    allowance: Allowance,
    signal: AbortSignal | undefined,
    work: (index: MemoryIndex) => Promise<Result>,
  ): Promise<Result | SiteWithoutIndex> {
    let entry = this.#entries.get(url.href);
    while (!entry || entry.until <= this.#core.clock.now()) {
      await this.#downloads.join(url.href, signal, (shared) => this.#download(url, allowance, shared));
      entry = this.#entries.get(url.href);
    }
    const { index } = entry;
    if (typeof index === 'string') return index;
    index.retain();
    try {
      await index.load(signal);
      return await work(index);
    } catch (error) {
      return this.#keep(url, faultOf(error));
    } finally {
      index.release();
    }
  }

  async #download(url: SiteUrl, allowance: Allowance, signal: AbortSignal): Promise<void> {
    const core = this.#core;
    const file = await downloadAsReader(core, url, allowance, signal).catch(faultOf);
    if (typeof file === 'string') return void this.#keep(url, file);
    const robots = await core.gate.robotsFor(file.url, allowance.begin(url, { roles: ['reader'], signal }));
    this.#keep(url, new MemoryIndex(core, file, robots));
  }

  #keep<Index extends MemoryIndex | SiteWithoutIndex>(url: SiteUrl, index: Index): Index {
    this.#entries.set(url.href, { index, until: this.#core.clock.now() + KEEP_MS });
    return index;
  }
}

/** Throws again what is not the file's own fault. */
function faultOf(error: unknown): SiteWithoutIndex {
  if (hasCode(error, 'BLOCKED_BY_ROBOTS')) return 'missing';
  if (hasCode(error, 'INDEX_TOO_LARGE')) return 'too large';
  if (hasCode(error, 'INVALID_INDEX')) return 'damaged';
  throw error;
}
