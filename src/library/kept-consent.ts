import { LRUCache } from 'lru-cache';
import { parseRobots, type RobotsGroup } from '../formats/robots.js';
import { userFolderOf } from '../formats/robots-match.js';
import { originOf, type SiteUrl } from '../formats/url.js';
import { type FolderRules, type Refusal, type Role, refusalOf } from '../gate/consent.js';
import type { KeptRobots, RobotsStamp, RobotsStore } from '../store/library/robots-store.js';

const MAX_PARSED_CHARACTERS = 4 * 2 ** 20;

/** Judges by each site's last readable robots.txt, with no request, so that a dead site's wishes still hold. */
export class KeptConsent {
  readonly #store: RobotsStore;
  /** By digest, so that a change made by another process is seen at once. */
  readonly #parsed = new LRUCache<string, readonly RobotsGroup[]>({ maxSize: MAX_PARSED_CHARACTERS });

  constructor(store: RobotsStore) {
    this.#store = store;
  }

  allows(url: SiteUrl, roles: readonly Role[]): boolean {
    return this.refusal(url, roles) === null;
  }

  refusal(url: SiteUrl, roles: readonly Role[]): Refusal | null {
    return refusalOf(this.rulesFor(url), url, roles);
  }

  /** The rules of the URL's site, and of the user's folder that it is in. */
  rulesFor(url: SiteUrl): FolderRules[] {
    const origin = originOf(url);
    return this.#store
      .stamps(origin, userFolderOf(url) ?? '/')
      .map((stamp) => ({ folder: stamp.folder, groups: this.#groupsOf(origin, stamp) }));
  }

  filesOf(origin: string): KeptRobots[] {
    return this.#store.filesOf(origin);
  }

  #groupsOf(origin: string, stamp: RobotsStamp): readonly RobotsGroup[] {
    const cached = this.#parsed.get(stamp.digest);
    if (cached) return cached;
    const { text = '', digest } = this.#store.textOf(origin, stamp) ?? {};
    const groups = parseRobots(text);
    if (digest) this.#parsed.set(digest, groups, { size: text.length + 256 });
    return groups;
  }
}
