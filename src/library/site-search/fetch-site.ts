// What a site search may ask of a site. No request carries an identity, and no redirect off the site is followed.
import { PorchlightError } from '../../errors/error.js';
import { originOf, type SiteUrl } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import type { RobotsFile, Visit, VisitOptions } from '../../gate/visit.js';
import { type Audience, HIDDEN_FROM, hiddenUnder } from '../policy.js';
import { downloadIndex, type IndexFile } from '../self-index/download.js';
import { Spool } from '../self-index/spool.js';
import { unpackedSize } from '../self-index/unpack.js';

export interface SiteSearchOptions {
  /** A portal makes no request for a visitor, so the web is not among them. */
  readonly audience: Extract<Audience, 'person' | 'model'>;
  readonly offset?: number | undefined;
  readonly limit?: number | undefined;
  readonly signal?: AbortSignal | undefined;
  /** Is told how many pages have been asked for, and how many may be. */
  readonly onProgress?: (done: number, total: number) => void;
}

export interface Question extends SiteSearchOptions {
  /** The URL that the caller gave. */
  readonly given: SiteUrl;
  /** The site or folder that it stands for. */
  readonly scope: SiteUrl;
  readonly query: string;
}

interface LimitedVisit extends Pick<VisitOptions, 'roles' | 'signal'> {
  /** The most that it may take, besides the wait for its turn. */
  readonly seconds?: number;
  /** How many of the call's requests it must leave. */
  readonly requestsKept?: number;
}

export type SiteWithoutIndex = 'missing' | 'unavailable' | 'too large' | 'damaged';

/** A search obeys the rules for indexers as well as those for the reader. */
export const ROLES = ['reader', 'search'] as const;

/** How long what a site has answered is used again. */
export const KEEP_MS = 10 * 60_000;

/** Neither the redirects of a self-index nor the rules for a site's own search may use these up. */
export const REQUESTS_KEPT_FOR_LOOKING = 6;

const MAX_REQUESTS = 12;
/** Leaves two of the promised 30 seconds for ranking. */
const MAX_SECONDS = 28;
const INDEX_QUIET_SECONDS = 5;
const MAX_PACKED_BYTES = 16 * 2 ** 20;
const MAX_UNPACKED_BYTES = 64 * 2 ** 20;

/** The requests that one call may still make, and the time that it has for them. The site's own robots.txt is not counted. */
export class Allowance {
  requestsLeft = MAX_REQUESTS;
  readonly #core: Core;
  readonly #endsAt: number;
  readonly #onProgress: SiteSearchOptions['onProgress'];

  constructor(core: Core, onProgress: SiteSearchOptions['onProgress']) {
    this.#core = core;
    this.#endsAt = core.clock.now() + MAX_SECONDS * 1000;
    this.#onProgress = onProgress;
  }

  get secondsLeft(): number {
    return Math.floor((this.#endsAt - this.#core.clock.now()) / 1000);
  }

  spend(): void {
    this.requestsLeft--;
    this.#onProgress?.(MAX_REQUESTS - this.requestsLeft, MAX_REQUESTS);
  }

  /** Begins a visit that ends within the call's time. */
  begin(url: SiteUrl, { roles, signal, seconds = Infinity }: LimitedVisit): Visit {
    const { gate, settings } = this.#core;
    // With no time at all, the site would be noted as failing although it was never asked.
    const secondsLeft = Math.max(1, this.secondsLeft);
    const timeoutSeconds = Math.min(seconds, settings[url.scheme].timeoutSeconds, secondsLeft);
    return gate.begin(url, { roles, signal, timeoutSeconds, queueSeconds: secondsLeft - timeoutSeconds });
  }

  /** As `begin`, and each of its requests is spent, or refused once the call has no more to spend. */
  beginCounted(url: SiteUrl, options: LimitedVisit): Visit {
    const onRequest = (): void => {
      if (this.requestsLeft <= (options.requestsKept ?? 0) || this.secondsLeft <= 0)
        throw new PorchlightError('SLOW_DOWN');
      this.spend();
    };
    return { ...this.begin(url, options), onRequest };
  }
}

/** To either of the `ROLES`. */
export function isBarred(files: readonly RobotsFile[], url: SiteUrl): boolean {
  return (hiddenUnder(files, url) & (HIDDEN_FROM.model | HIDDEN_FROM.search)) !== 0;
}

/** Only into memory. */
export async function downloadAsReader(
  core: Core,
  first: SiteUrl,
  allowance: Allowance,
  signal: AbortSignal,
): Promise<IndexFile | SiteWithoutIndex> {
  const { indexMaxPackedSize, indexMaxUnpackedSize } = core.settings.library;
  const permit = async (url: SiteUrl, visit: Visit): Promise<void> => {
    if (isBarred(await core.gate.robotsFor(url, visit), url)) throw new PorchlightError('BLOCKED_BY_ROBOTS');
    allowance.spend();
  };
  const maxBytes = Math.min(MAX_PACKED_BYTES, indexMaxPackedSize);
  const file = await downloadIndex(core, first, new Spool(null), {
    roles: ['reader'],
    signal,
    maxBytes,
    permit,
    timeoutSeconds: Math.min(allowance.secondsLeft, core.settings[first.scheme].timeoutSeconds),
    quietSeconds: INDEX_QUIET_SECONDS,
    mayFollow: (url) => originOf(url) === originOf(first) && allowance.requestsLeft > REQUESTS_KEPT_FOR_LOOKING,
  });
  if ('error' in file) return 'missing';
  const limit = Math.min(MAX_UNPACKED_BYTES, indexMaxUnpackedSize);
  return (await unpackedSize(file, limit, signal)) > limit ? 'too large' : file;
}
