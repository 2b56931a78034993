import { LRUCache } from 'lru-cache';
import { hasCode, type PorchlightError } from '../errors/error.js';
import { originOf, type SiteUrl } from '../formats/url.js';
import { PROTOCOL_SETTINGS } from '../settings/table.js';
import type { Identity } from '../store/state/identity-store.js';
import { loadRobots } from './robots-loader.js';
import type { GateParts } from './send.js';
import { SharedWork } from './shared-work.js';
import { isLiveReader, type RobotsFile, type Visit } from './visit.js';

type CachedRobots = { readonly at: number } & (
  | { readonly file: RobotsFile; pages: number }
  | { readonly failure: PorchlightError }
);

const PAGES_BETWEEN_READS = 500;
const MAX_BYTES = 32 * 2 ** 20;

/** Each robots.txt in memory, for as long as it may be trusted; and each failure, for as long as the site is left alone. */
export class RobotsCache {
  readonly #parts: GateParts;
  readonly #loads = new SharedWork<RobotsFile>();
  readonly #entries = new LRUCache<string, CachedRobots>({
    maxSize: MAX_BYTES,
    // Parsed rules take several times the room of their text.
    sizeCalculation: (entry) => 4096 + ('file' in entry ? 10 * entry.file.reply.size : 0),
  });

  constructor(parts: GateParts) {
    this.#parts = parts;
  }

  /** The robots.txt of one folder of a page's site. Within a visit it is read once at most. */
  async fileFor(page: SiteUrl, folder: string, visit: Visit, fresh: boolean): Promise<RobotsFile> {
    const read = async (key: string, identity: Identity | null): Promise<RobotsFile> => {
      const file =
        visit.robots.get(key) ??
        (fresh ? null : this.#kept(key, page, visit)) ??
        (await this.#load(key, visit, (shared) => loadRobots(this.#parts, page, folder, shared, identity)));
      visit.robots.set(key, file);
      return file;
    };
    const file = await read(keyOf(page, folder), null);
    // A capsule that shows nothing to strangers may still have rules for those whom it lets in.
    const identity = file.reply.header?.status === 60 && (await visit.identityFor?.(file.url));
    return identity ? read(`${keyOf(page, folder)} ${identity.fingerprint}`, identity) : file;
  }

  /** Counts a page against the files that allowed it, so that a long crawl notices a new no. */
  countPage(page: SiteUrl, files: readonly RobotsFile[]): void {
    for (const { folder } of files) {
      const entry = this.#entries.peek(keyOf(page, folder));
      if (entry && 'file' in entry) entry.pages++;
    }
  }

  *files(): Generator<RobotsFile> {
    for (const entry of this.#entries.values()) if ('file' in entry) yield entry.file;
  }

  #kept(key: string, page: SiteUrl, visit: Visit): RobotsFile | null {
    const entry = this.#entries.get(key);
    if (!entry) return null;
    const { robotsCacheTtlSeconds, robotsFailureBackoffSeconds } = this.#parts.settings[page.scheme];
    const ageSeconds = (this.#parts.clock.now() - entry.at) / 1000;
    // The clock has been set back, so its age is unknown.
    if (ageSeconds < 0) return null;
    if ('failure' in entry) {
      if (ageSeconds < robotsFailureBackoffSeconds) throw entry.failure;
      return null;
    }
    if (ageSeconds >= robotsCacheTtlSeconds) return null;
    const isDue = ageSeconds >= PROTOCOL_SETTINGS.robotsCacheTtlSeconds.default || entry.pages >= PAGES_BETWEEN_READS;
    return isDue && !isLiveReader(visit) ? null : entry.file;
  }

  #load(key: string, visit: Visit, ask: (visit: Visit) => Promise<RobotsFile>): Promise<RobotsFile> {
    const { clock } = this.#parts;
    const load = async (signal: AbortSignal): Promise<RobotsFile> => {
      try {
        const file = await ask({ ...visit, signal });
        this.#entries.set(key, { at: clock.now(), file, pages: 0 });
        return file;
      } catch (failure) {
        if (hasCode(failure, 'ROBOTS_UNAVAILABLE')) this.#entries.set(key, { at: clock.now(), failure });
        throw failure;
      }
    };
    // Whoever starts a load runs it on their own deadline. Those who join must still keep theirs.
    if (!this.#loads.has(key)) return this.#loads.join(key, visit.signal, load);
    return visit.deadline.queue(visit.signal, (signal) => this.#loads.join(key, signal, load));
  }
}

function keyOf(page: SiteUrl, folder: string): string {
  // On Gopher, "~name/" and "/~name/" are different selectors and may be different places.
  return `${originOf(page)}${folder === '/' || page.path.startsWith('/') ? '' : ' '}${folder}`;
}
