import { QUEUE_SECONDS } from '../../crawl/ask.js';
import { PorchlightError } from '../../errors/error.js';
import type { SiteUrl } from '../../formats/url.js';
import { crawlDelayOf } from '../../gate/consent.js';
import { followingRedirects } from '../../gate/redirects.js';
import type { RobotsListener, Visit } from '../../gate/visit.js';
import { failureOf } from '../../page/failure.js';
import type { StatusPage } from '../../page/page.js';
import type { Library } from '../library.js';
import { absenceOf } from '../removal.js';
import { download, type IndexFile } from './download.js';
import type { Quota } from './limits.js';
import { invalidIndex } from './limits.js';
import type { Spool } from './spool.js';

export interface FetchIndexOptions {
  readonly signal?: AbortSignal | undefined;
  readonly quota?: Quota | undefined;
  /** How long the server may send nothing. The download's own deadline is far too long to wait for a dead one. */
  readonly quietSeconds?: number | undefined;
  /** Throws if a URL may not be asked for. It is called before each request. */
  permit(url: SiteUrl, visit: Visit): Promise<void>;
  readonly onRobotsRead?: RobotsListener;
  onBytes?(received: number): void;
}

/** The server says that there is no such file. */
export interface NoIndex {
  readonly missing: PorchlightError;
}

/** Enough for the turns that the requests for robots.txt have used up. */
const TURN_SECONDS = 6;

/** Downloads a self-index. After a redirect it is the index of the folder where it was found, and of no other. */
export async function fetchIndex(
  library: Library,
  first: SiteUrl,
  spool: Spool,
  options: FetchIndexOptions,
): Promise<IndexFile | NoIndex> {
  const { gate } = library.core;
  const { signal, onRobotsRead } = options;
  const ask = async (url: SiteUrl): Promise<{ file?: IndexFile; page?: StatusPage; heldForMs?: number }> => {
    const visit = gate.begin(url, { roles: ['search'], signal, onRobotsRead, queueSeconds: QUEUE_SECONDS });
    await options.permit(url, visit);
    const answer = await downloadUnlessStalled(library, url, visit, spool, options);
    return 'page' in answer ? answer : { file: answer };
  };
  const { file, page, heldForMs } = await followingRedirects(first, [], ask, () => true);
  if (file) return file;
  if (page?.kind === 'failure' && absenceOf(page)) return { missing: failureOf(page) };
  if (page?.kind === 'failure') throw failureOf(page, heldForMs);
  if (page?.kind === 'redirect') throw new PorchlightError('INVALID_REDIRECT');
  throw invalidIndex('The server asks for input or an identity, and an index is public.');
}

async function downloadUnlessStalled(
  library: Library,
  url: SiteUrl,
  { routes, robots }: Visit,
  spool: Spool,
  { signal, quota, quietSeconds = QUEUE_SECONDS, onBytes }: FetchIndexOptions,
): ReturnType<typeof download> {
  const { gate, settings } = library.core;
  const timeoutSeconds = settings.library.indexTimeoutSeconds;
  const stall = new AbortController();
  const silence = new PorchlightError('FETCH_ERROR', `Nothing of the self-index came for ${quietSeconds} s.`);
  const delays = [...robots.values()].map((file) => crawlDelayOf(file, url.scheme, ['search']));
  const turnSeconds = TURN_SECONDS + Math.min(2 * Math.max(0, ...delays), timeoutSeconds);
  const timer = setTimeout(() => stall.abort(silence), (quietSeconds + turnSeconds) * 1000);
  const either = signal ? AbortSignal.any([signal, stall.signal]) : stall.signal;
  const visit = { ...gate.begin(url, { roles: ['search'], signal: either, timeoutSeconds }), routes, robots };
  try {
    return await download(library, url, visit, spool, {
      quota,
      onBytes(received) {
        timer.refresh();
        onBytes?.(received);
      },
    });
  } finally {
    clearTimeout(timer);
  }
}
