import { createHash } from 'node:crypto';
import type { FolderEntry, PublishedFolder } from '../crawl/folder.js';
import { nullIfAbsent, versionOf } from '../crawl/real-path.js';
import { originOf, parseUrl, type SiteUrl } from '../formats/url.js';
import { SharedWork } from '../gate/shared-work.js';
import { buildIndex } from '../library/self-index/build.js';
import type { Listings } from './listing.js';

interface BuiltSelfIndex {
  readonly gzip: Buffer;
  /** Stands for the state of the folder that it was built from. */
  readonly stamp: string;
  readonly trustedUntil: number;
}

const QUICK_MS = 1000;
const REST_FACTOR = 10;

/** When a folder may be walked again. However often it is asked about, a huge one is walked for at most a tenth of the time. */
export function nextWalkAfter(walkMs: number): number {
  return walkMs < QUICK_MS ? 0 : performance.now() + REST_FACTOR * walkMs;
}

/**
 * The folder's self-index, in memory, built when it is asked for and the folder has changed. An index speaks only for
 * its own origin, so there is one for each name and protocol by which the server is reached.
 */
export class OwnIndex {
  readonly #site: PublishedFolder;
  readonly #listings: Listings;
  readonly #byOrigin = new Map<string, BuiltSelfIndex>();
  readonly #builds = new SharedWork<Buffer>();
  readonly #signal: AbortSignal;

  constructor(folder: PublishedFolder, listings: Listings, signal: AbortSignal) {
    this.#site = folder;
    this.#listings = listings;
    this.#signal = signal;
  }

  for(url: SiteUrl): Promise<Buffer> {
    const origin = originOf(url);
    return this.#builds.join(origin, undefined, () => this.#current(origin));
  }

  async #current(origin: string): Promise<Buffer> {
    const [known, start] = [this.#byOrigin.get(origin), performance.now()];
    if (known && start < known.trustedUntil) return known.gzip;
    const entries = await this.#site.walk(this.#signal);
    const stamp = stampOf(entries);
    const lookMs = performance.now() - start;
    const base = parseUrl(origin);
    const listingOf = (path: string): Promise<string> => this.#listingOf(path, base);
    const options = { gemtextAsMenus: true, listingOf, signal: this.#signal };
    const { gzip } = known?.stamp === stamp ? known : await buildIndex(entries, base, options);
    this.#byOrigin.set(origin, { gzip, stamp, trustedUntil: nextWalkAfter(lookMs) });
    return gzip;
  }

  /** Empty if the folder has gone since it was walked. */
  async #listingOf(path: string, base: SiteUrl): Promise<string> {
    const folder = this.#site.find(path);
    return (folder && (await this.#listings.page(folder, base).catch(nullIfAbsent))) ?? '';
  }
}

function stampOf(entries: readonly FolderEntry[]): string {
  const hash = createHash('sha256');
  for (const entry of entries) if (entry.kind === 'file') hash.update(`${entry.path}\0${versionOf(entry.stats)}\0`);
  return hash.digest('hex');
}
