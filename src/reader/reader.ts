import { PorchlightError } from '../errors/error.js';
import { formatTime } from '../formats/time.js';
import { parseUrl, type Scheme, type SiteUrl, withQuery } from '../formats/url.js';
import type { Core } from '../gate/core.js';
import { followingRedirects } from '../gate/redirects.js';
import { present } from '../page/present.js';
import { type ErrorResult, toErrorResult } from '../page/results/error.js';
import type { FeedResult } from '../page/results/feed.js';
import type { FetchResult } from '../page/results/fetch.js';
import { type ViewRequest, viewOptionsFor } from '../page/view-request.js';
import { DeadlinePassed } from '../wire/exchange.js';
import { askEach, type BatchOffsets, explained, jobsOf, refusalOf } from './batch.js';
import { Downloader, type IdentityOptions } from './downloader.js';
import type { FeedRequest } from './feed.js';
import { infoOf, type Opened, publicText, publicUrl } from './request-info.js';

export interface FetchRequest extends ViewRequest {
  /** The answer to a Gemini prompt. It replaces any query. */
  readonly input?: string | null;
  /** The terms for a Gopher search. Other item types ignore them. */
  readonly search?: string | null;
  readonly refresh?: boolean;
  readonly follow_redirects?: boolean;
  /** Reads the download that is in hand, as any window after the first does. */
  readonly continues?: boolean;
}

export type BatchRequest = FetchRequest & BatchOffsets;

export interface CallOptions {
  /** Aborting closes the socket, and the call rejects with the signal's reason. */
  readonly signal?: AbortSignal;
  /** Refuse URLs of the other protocol. */
  readonly only?: Scheme;
}

interface OpenOptions {
  /** If this is less than the usual deadline, a server that takes longer gives ASK_AGAIN. */
  readonly seconds?: number;
  /** Given for a request that was approved, and called as it leaves. The approval does not cover its redirects. */
  readonly onSent?: () => void;
  /** In place of the usual cap on a reply. */
  readonly maxBytes?: number;
}

/** A fetched page, or what went wrong, as a result whose window has at most `maxChars`. */
export type Windowed = (maxChars: number) => FetchResult;

/** Reads capsules and holes for one person or their assistant. What goes wrong is an error result, not a throw. */
export class Reader {
  readonly core: Core;
  readonly downloader: Downloader;

  constructor(core: Core, options: IdentityOptions = {}) {
    this.core = core;
    this.downloader = new Downloader(core, options);
  }

  async fetch(url: string, request: FetchRequest = {}, call: CallOptions = {}): Promise<FetchResult> {
    return (await this.fetchWindowed(url, request, call))(Infinity);
  }

  /** One result for each URL, in order. */
  async fetchMany(
    urls: readonly string[],
    request: BatchRequest = {},
    call: CallOptions & { onProgress?(done: number, total: number): void } = {},
  ): Promise<FetchResult[]> {
    const refusal = refusalOf(urls, request);
    if (refusal) return urls.map((url) => toErrorResult(refusal, { url: publicText(url) }));
    const { signal, onProgress: progress } = call;
    const answers = await askEach(this.core.log, jobsOf(urls, request), { signal, progress }, (job) =>
      this.fetch(job.url, job.request, call),
    );
    // Only an abort ends a fetch without a result, and that rejects the call.
    return answers.map(({ outcome }) => outcome as FetchResult);
  }

  /** As `fetch`, for a caller that chooses the window once it has seen how large the result is. */
  async fetchWindowed(given: string, request: FetchRequest, call: CallOptions, how?: OpenOptions): Promise<Windowed> {
    const { settings } = this.core;
    const { follow_redirects = settings.general.followRedirects } = request;
    const followed: SiteUrl[] = [];
    const outcome = await this.#attempt(given, call, async (url): Promise<Windowed> => {
      const options = viewOptionsFor(request, url.scheme, settings);
      const { page, provenance } = await this.open(url, { ...request, follow_redirects }, call.signal, followed, how);
      if (request.search && url.scheme === 'gopher' && url.type !== '7') provenance.info.search_ignored = true;
      return (maxChars) => present(page, { ...options, maxChars: Math.min(options.maxChars, maxChars) }, provenance);
    });
    return (maxChars) => withRedirects(typeof outcome === 'function' ? outcome(maxChars) : outcome, followed);
  }

  /** The entries of a feed, or of the logs that a front page leads to, newest first. Redirects within the site are followed. */
  async feed(given: string, request: FeedRequest = {}, call: CallOptions = {}): Promise<FeedResult> {
    const followed: SiteUrl[] = [];
    const result = await this.#attempt(given, call, async (url) =>
      (await import('./feed.js')).readFeed(this, url, request, call.signal, followed),
    );
    return withRedirects(result, followed);
  }

  /** The whole page, for callers that render it themselves. Unlike the rest, this throws a PorchlightError. */
  async open(
    given: SiteUrl,
    request: FetchRequest,
    signal?: AbortSignal,
    followed: SiteUrl[] = [],
    { seconds = Infinity, onSent, maxBytes }: OpenOptions = {},
  ): Promise<Opened> {
    const { clock, settings } = this.core;
    const { view, find, section, charset, max_chars, offset = 0, refresh = false, continues = offset > 0 } = request;
    const start = withAnswer(given, request);
    // Time that is taken from the deadline can still be spent on waiting for a turn.
    const queueSeconds = settings[start.scheme].timeoutSeconds - seconds;
    const isHurried = queueSeconds > 0;
    const visit = this.downloader.begin(start, {
      signal,
      ...(isHurried && { timeoutSeconds: seconds, queueSeconds }),
    });
    const shownAs = [view ?? settings.general.defaultView, find, section, charset, max_chars].join('\n');
    const ask = async (url: SiteUrl): Promise<Opened> => {
      const isRedirect = url !== start;
      const need = { continues, shownAs, refresh, maxBytes, isRedirect, isAnswer: !isRedirect && start !== given };
      const { download, cached } = await (onSent && !isRedirect
        ? this.downloader.send(url, visit, need, onSent)
        : this.downloader.obtain(url, visit, need));
      const { sentIdentity, fetched } = download;
      const provenance = { info: infoOf(download, clock.now()), cached, heldForMs: fetched.heldForMs, sentIdentity };
      return { page: download.page(charset || null), provenance };
    };
    try {
      return await (request.follow_redirects ? followingRedirects(start, followed, ask) : ask(start));
    } catch (error) {
      throw isHurried && error instanceof DeadlinePassed ? new PorchlightError('ASK_AGAIN') : error;
    }
  }

  async #attempt<Outcome>(
    given: string,
    { signal, only }: CallOptions,
    work: (url: SiteUrl) => Promise<Outcome>,
  ): Promise<Outcome | ErrorResult> {
    let url: SiteUrl | undefined;
    try {
      url = parseUrl(given);
      if (only && url.scheme !== only) throw wrongTool(url.scheme);
      return await work(url);
    } catch (error) {
      signal?.throwIfAborted();
      const info = url
        ? { url: publicUrl(url), timestamp: formatTime(this.core.clock.now()) }
        : { url: publicText(given) };
      return toErrorResult(explained(error, this.core.log), info);
    }
  }
}

function withRedirects<Result extends object>(result: Result, followed: readonly SiteUrl[]): Result {
  return followed.length > 0 ? { ...result, redirects: followed.map(publicUrl) } : result;
}

/** An empty answer does not replace a query: models fill the arguments that they do not need with nothing. */
export function withAnswer(url: SiteUrl, { input, search }: FetchRequest): SiteUrl {
  const answer = url.scheme === 'gemini' ? input : url.type === '7' ? search : null;
  return answer || (answer === '' && url.query === null) ? withQuery(url, answer) : url;
}

function wrongTool(scheme: Scheme): PorchlightError {
  const nextStep = `Use ${scheme}_fetch or ${scheme}_batch_fetch.`;
  return new PorchlightError('INVALID_REQUEST', `This tool does not read ${scheme}:// URLs.`, { nextStep });
}
