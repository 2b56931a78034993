import { LRUCache } from 'lru-cache';
import { originOf, type SiteUrl } from '../formats/url.js';
import type { ProtocolSettings } from '../settings/table.js';
import { type Download, largestDownload } from './download.js';

const CONTINUATION_MS = 300_000;

/** What a caller wants of a page, as far as that decides whether a kept one will do. */
export interface CacheQuery {
  /** A later window, which must come from the same download as the one before it. */
  readonly continues: boolean;
  /** Names the view, find and charset. */
  readonly shownAs: string;
}

/** The pages of one protocol that were fetched lately, in memory only. */
export class PageCache {
  readonly #downloads: LRUCache<string, Download>;
  readonly #outdated = new WeakSet<Download>();
  readonly #ttlMs: number;
  /** How long a download is held, for its later windows if for nothing else. */
  readonly #heldMs: number;

  constructor(settings: ProtocolSettings, maxBytes: number) {
    this.#ttlMs = settings.cacheEnabled ? settings.cacheTtlSeconds * 1000 : 0;
    this.#heldMs = Math.max(this.#ttlMs, CONTINUATION_MS);
    this.#downloads = new LRUCache({
      max: settings.maxCacheEntries,
      maxSize: Math.max(maxBytes, largestDownload(settings.maxResponseSize)),
      sizeCalculation: ({ bytes }) => bytes,
      // A key may hold the answer to a prompt, so it does not stay until it is pushed out.
      ttl: Math.ceil(this.#heldMs),
      ttlAutopurge: true,
      // By default each look-up sets a timer, which costs more than reading the clock.
      ttlResolution: 0,
    });
  }

  get(key: string, query: CacheQuery, now: number): Download | null {
    const download = this.#downloads.get(key);
    if (!download) return null;
    const ageMs = now - download.fetched.fetchedAt;
    if (query.continues && ageMs < this.#heldMs) return download;
    // An age below zero shows that the clock was set back.
    if (ageMs < 0 || ageMs >= this.#ttlMs || !download.hasContent || this.#outdated.has(download)) return null;
    // A repeated request may be an action, or the retry of a broken download, so it is sent again.
    return isReplayable(download) || !download.shownAs.has(query.shownAs) ? download : null;
  }

  /**
   * Replaces what was kept. A prompt or a failure is asked for again. So is a redirect, except on the way to a later
   * window, which must not send an answer twice.
   */
  put(key: string, download: Download): void {
    if (download.hasContent || download.page().kind === 'redirect') this.#downloads.set(key, download);
    else this.delete(key);
  }

  /** What is kept of the URL's site serves only for later windows from now on. */
  outdateSite(url: SiteUrl, except?: Download): void {
    for (const download of this.#downloads.values()) {
      if (download !== except && originOf(download.fetched.url) === originOf(url)) this.#outdated.add(download);
    }
  }

  delete(key: string): void {
    this.#downloads.delete(key);
  }
}

function isReplayable({ mayHaveActed, fetched: { incomplete } }: Download): boolean {
  return !mayHaveActed && incomplete !== 'time' && incomplete !== 'disconnect';
}
