import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { walkFolder } from '../crawl/folder.js';
import { originOf, parseUrl, type SiteUrl } from '../formats/url.js';
import { SharedWork } from '../gate/shared-work.js';
import { buildIndex } from '../library/self-index/build.js';
import type { PublicFolder } from './folder.js';

interface BuiltSelfIndex {
  readonly gzip: Buffer;
  /** Stands for the state of the folder that it was built from. */
  readonly stamp: string;
  readonly trustedUntil: number;
}

const ENTRIES_AT_A_TIME = 200;
const QUICK_MS = 1000;
const REST_FACTOR = 10;

/**
 * The folder's self-index, in memory, built when it is asked for and the folder has changed. An index speaks only for
 * its own origin, so there is one for each name and protocol by which the server is reached.
 */
export class OwnIndex {
  readonly #site: PublicFolder;
  readonly #byOrigin = new Map<string, BuiltSelfIndex>();
  readonly #builds = new SharedWork<Buffer>();
  readonly #signal: AbortSignal;

  constructor(site: PublicFolder, signal: AbortSignal) {
    this.#site = site;
    this.#signal = signal;
  }

  for(url: SiteUrl): Promise<Buffer> {
    const origin = originOf(url);
    return this.#builds.join(origin, undefined, () => this.#current(origin));
  }

  async #current(origin: string): Promise<Buffer> {
    const [known, start] = [this.#byOrigin.get(origin), performance.now()];
    if (known && start < known.trustedUntil) return known.gzip;
    const stamp = await stampOf(this.#site.root);
    const lookMs = performance.now() - start;
    const isPublished = (path: string): boolean => this.#site.find(`/${path}`) !== null;
    const options = { gemtextAsMenus: true, isPublished, signal: this.#signal };
    const { gzip } = known?.stamp === stamp ? known : await buildIndex(this.#site.root, parseUrl(origin), options);
    // However often it is asked for, a huge folder is looked through for at most a tenth of the time.
    const trustedUntil = lookMs < QUICK_MS ? 0 : performance.now() + REST_FACTOR * lookMs;
    this.#byOrigin.set(origin, { gzip, stamp, trustedUntil });
    return gzip;
  }
}

async function stampOf(root: string): Promise<string> {
  const hash = createHash('sha256');
  let count = 0;
  for (const { kind, path, location } of walkFolder(root)) {
    if (++count % ENTRIES_AT_A_TIME === 0) await setImmediate();
    const stats = kind === 'file' && statSync(location, { throwIfNoEntry: false });
    if (stats) hash.update(`${path}\0${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}\0`);
  }
  return hash.digest('hex');
}
