import { PorchlightError } from '../errors/error.js';
import { asksForFeed } from '../formats/action-link.js';
import { type GeminiHeader, statusClass } from '../formats/gemini-header.js';
import { isAmong, parseMediaType } from '../formats/media-type.js';
import { type Scheme, type SiteUrl, tryParseUrl } from '../formats/url.js';
import type { Core } from '../gate/core.js';
import type { SendOptions } from '../gate/send.js';
import { SharedWork } from '../gate/shared-work.js';
import type { Fetched, Visit, VisitOptions } from '../gate/visit.js';
import type { Page } from '../page/page.js';
import type { Provenance } from '../page/present.js';
import type { Identity } from '../store/state/identity-store.js';
import { ActGuard, approvalNeeded, type Circumstances } from './acts.js';
import { Download } from './download.js';
import { type CacheQuery, PageCache } from './page-cache.js';

export interface IdentityOptions {
  readonly sendsIdentities?: boolean;
  /** For a model's reader. Under an identity, words and action links are refused unless they go through `send`. */
  readonly refusesActs?: boolean;
}

export interface Need extends CacheQuery, Circumstances {
  readonly refresh: boolean;
  /** In place of the usual cap on a reply. */
  readonly maxBytes?: number;
}

export interface Obtained {
  readonly download: Download;
  readonly cached: Provenance['cached'];
}

/** Gets a reply with as few requests as will do: from the cache, from an equal request in flight, or from the site. */
export class Downloader {
  readonly #core: Core;
  readonly #sendsIdentities: boolean;
  readonly #guard: ActGuard | null;
  readonly #caches: Readonly<Record<Scheme, PageCache>>;
  readonly #inFlight = new SharedWork<Download>();
  readonly #latestByIdentity = new Map<string, WeakRef<Download>>();

  constructor(core: Core, { sendsIdentities = true, refusesActs = false }: IdentityOptions) {
    this.#core = core;
    this.#sendsIdentities = sendsIdentities;
    this.#guard = refusesActs ? new ActGuard() : null;
    const { gemini, gopher, general } = core.settings;
    this.#caches = {
      gemini: new PageCache(gemini, general.maxCacheBytes),
      gopher: new PageCache(gopher, general.maxCacheBytes),
    };
  }

  /** Starts the clock on one read, with all its redirects. */
  begin(url: SiteUrl, options: Omit<VisitOptions, 'roles'>): Visit {
    const visit = this.#core.gate.begin(url, { ...options, roles: ['reader'] });
    return { ...visit, identityFor: (each) => this.#identityFor(each) };
  }

  async obtain(url: SiteUrl, visit: Visit, need: Need): Promise<Obtained> {
    const { gate, clock } = this.#core;
    // Consent comes before the cache, so that a new no also holds for a page that is in hand.
    await gate.permit(url, visit);
    const inScope = await this.#identityFor(url);
    // A feed at a query is read as a stranger reads it, so that a followed site needs no approval each time.
    const identity = this.#guard && !need.isAnswer && asksForFeed(url) ? null : inScope;
    const { maxBytes } = need;
    const key = keyOf(url, identity, maxBytes);
    const now = clock.now();
    const found = need.refresh ? null : this.#caches[url.scheme].get(key, need, now);
    const kept = found && (need.continues || this.#isCurrent(found, identity)) ? found : null;
    if (!kept && identity && this.#guard?.isAct(url, need)) throw approvalNeeded(url, need);

    const ask = (signal: AbortSignal | undefined): Promise<Download> =>
      this.#download(url, { ...visit, signal }, identity, { maxBytes });
    // Two requests with an identity are two actions, even if they are made at once.
    const download = kept ?? (await (identity ? ask(visit.signal) : this.#inFlight.join(key, visit.signal, ask)));
    if (identity !== inScope && download.page().kind === 'certificate') throw approvalNeeded(url, need);
    if (download.shownAs.size < 100) download.shownAs.add(need.shownAs);
    const { fetchedAt } = download.fetched;
    return { download, cached: kept && { at: fetchedAt, ageMs: now - fetchedAt } };
  }

  /** Makes a request that was approved, once. Any page of the site may then have changed, even if no reply came. */
  async send(url: SiteUrl, visit: Visit, { shownAs }: CacheQuery, onSent: () => void): Promise<Obtained> {
    let download: Download | undefined;
    try {
      download = await this.#download(url, visit, await this.#identityFor(url), { onSent });
      download.shownAs.add(shownAs);
      return { download, cached: null };
    } finally {
      this.#caches[url.scheme].outdateSite(url, download);
    }
  }

  /** Passes a body to `options.onBody` as it comes, and keeps none of it. */
  async stream(url: SiteUrl, visit: Visit, options: Pick<SendOptions, 'maxBytes' | 'onBody'>): Promise<Fetched> {
    const identity = await this.#identityFor(url);
    return this.#core.gate.fetch(url, visit, { ...options, identity, onHeader: this.#refuseDeniedTypes });
  }

  async #download(
    url: SiteUrl,
    visit: Visit,
    identity: Identity | null,
    options: Pick<SendOptions, 'onSent' | 'maxBytes'>,
  ): Promise<Download> {
    if (identity) this.#latestByIdentity.delete(identity.fingerprint);
    const fetched = await this.#core.gate.fetch(url, visit, {
      ...options,
      identity,
      onHeader: this.#refuseDeniedTypes,
    });
    const download = new Download(fetched, identity !== null);
    this.#caches[url.scheme].put(keyOf(url, identity, options.maxBytes), download);
    if (identity) {
      this.#latestByIdentity.set(identity.fingerprint, new WeakRef(download));
      this.#guard?.notePagingLinks(download.page());
    }
    if (download.mayHaveActed && !download.hasContent) await this.#forgetChangedPage(download.page());
    return download;
  }

  /** Any later request with the same identity may have changed what the page shows. */
  #isCurrent(download: Download, identity: Identity | null): boolean {
    return !identity || this.#latestByIdentity.get(identity.fingerprint)?.deref() === download;
  }

  /** A guestbook takes an answer and redirects to the page that now shows it. */
  async #forgetChangedPage(page: Page): Promise<void> {
    const target = page.kind === 'redirect' ? tryParseUrl(page.target) : null;
    if (target) this.#caches[target.scheme].delete(keyOf(target, await this.#identityFor(target)));
  }

  async #identityFor(url: SiteUrl): Promise<Identity | null> {
    return url.scheme === 'gemini' && this.#sendsIdentities ? this.#core.identities.forUrl(url) : null;
  }

  readonly #refuseDeniedTypes = ({ status, meta }: GeminiHeader): void => {
    const denied = this.#core.settings.gemini.deniedMimeTypes;
    if (statusClass(status) === 'success' && isAmong(denied, parseMediaType(meta)))
      throw new PorchlightError('CONTENT_FILTERED');
  };
}

function keyOf(url: SiteUrl, identity: Identity | null, maxBytes?: number): string {
  return `${identity?.fingerprint ?? ''} ${maxBytes ?? ''} ${url.href}`;
}
