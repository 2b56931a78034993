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
import { Downloader } from './downloader.js';
import type { FeedRequest } from './feed.js';
import { infoOf, type Opened, publicText, publicUrl } from './request-info.js';

export interface FetchRequest extends ViewRequest {
  /** The answer to a Gemini prompt. It replaces any query. */
  readonly input?: string | null;
  /** The terms for a Gopher search. Other item types ignore them. */
  readonly search?: string | null;
  readonly refresh?: boolean;
  readonly follow_redirects?: boolean;
}

export interface CallOptions {
  /** Aborting closes the socket, and the call rejects with the signal's reason. */
  readonly signal?: AbortSignal;
  /** Refuse URLs of the other protocol. */
  readonly only?: Scheme;
}

export const MAX_BATCH_URLS = 50;
const BATCH_WORKERS = 5;

/** Reads capsules and holes for one person or their assistant. What goes wrong is an error result, not a throw. */
export class Reader {
  readonly core: Core;
  readonly downloader: Downloader;

  constructor(core: Core, { sendsIdentities = true } = {}) {
    this.core = core;
    this.downloader = new Downloader(core, sendsIdentities);
  }

  fetch(url: string, request: FetchRequest = {}, call: CallOptions = {}): Promise<FetchResult> {
    return this.#answer(url, call, async (parsed, followed) => {
      const options = viewOptionsFor(request, parsed.scheme, this.core.settings);
      const { page, provenance } = await this.open(parsed, request, call.signal, followed);
      const result = present(page, options, provenance);
      if (request.search && parsed.scheme === 'gopher' && parsed.type !== '7')
        result.request_info.search_ignored = true;
      return result;
    });
  }

  /** One result for each URL, in order. */
  async fetchMany(
    urls: readonly string[],
    request: FetchRequest = {},
    call: CallOptions & { onProgress?(done: number, total: number): void } = {},
  ): Promise<FetchResult[]> {
    if (urls.length > MAX_BATCH_URLS) {
      const nextStep = `Send at most ${MAX_BATCH_URLS} at a time.`;
      const error = new PorchlightError('INVALID_REQUEST', 'The batch has too many URLs, so none was fetched.', {
        nextStep,
      });
      return urls.map((url) => toErrorResult(error, { url: publicText(url) }));
    }
    const results: FetchResult[] = [];
    const queue = urls.entries();
    let done = 0;
    const work = async (): Promise<void> => {
      for (const [index, url] of queue) {
        results[index] = await this.fetch(url, request, call);
        call.onProgress?.(++done, urls.length);
      }
    };
    await Promise.all(Array.from({ length: BATCH_WORKERS }, work));
    return results;
  }

  /** The entries of a feed, newest first. Redirects within the site are followed. */
  feed(url: string, request: FeedRequest = {}, call: CallOptions = {}): Promise<FeedResult> {
    return this.#answer(url, call, async (parsed, followed) => {
      const { feedOptionsFor, presentFeed } = await import('./feed.js');
      const options = feedOptionsFor(request);
      const opening = { follow_redirects: true, offset: options.offset, refresh: request.refresh };
      return presentFeed(await this.open(parsed, opening, call.signal, followed), options);
    });
  }

  /** The whole page, for callers that render it themselves. Unlike the rest, this throws a PorchlightError. */
  async open(given: SiteUrl, request: FetchRequest, signal?: AbortSignal, followed: SiteUrl[] = []): Promise<Opened> {
    const { clock } = this.core;
    const { view, find, charset, max_chars, offset = 0, refresh = false } = request;
    const start = withAnswer(given, request);
    const visit = this.downloader.begin(start, { signal });
    const query = { continues: offset > 0, shownAs: [view, find, charset, max_chars].join('\n') };
    const ask = async (url: SiteUrl): Promise<Opened> => {
      const { download, cached } = await this.downloader.obtain(url, visit, query, refresh);
      const provenance = { info: infoOf(download, clock.now()), cached, heldForMs: download.fetched.heldForMs };
      return { page: download.page(charset || null), provenance };
    };
    return request.follow_redirects ? followingRedirects(start, followed, ask) : ask(start);
  }

  async #answer<Result extends FetchResult | FeedResult>(
    given: string,
    { signal, only }: CallOptions,
    work: (url: SiteUrl, followed: SiteUrl[]) => Promise<Result>,
  ): Promise<Result | ErrorResult> {
    const followed: SiteUrl[] = [];
    let url: SiteUrl | undefined;
    let result: Result | ErrorResult;
    try {
      url = parseUrl(given);
      if (only && url.scheme !== only) throw wrongTool(url.scheme);
      result = await work(url, followed);
    } catch (error) {
      signal?.throwIfAborted();
      const info = url
        ? { url: publicUrl(url), timestamp: formatTime(this.core.clock.now()) }
        : { url: publicText(given) };
      result = toErrorResult(this.#explained(error), info);
    }
    if (followed.length > 0) result.redirects = followed.map(publicUrl);
    return result;
  }

  #explained(error: unknown): PorchlightError {
    if (!(error instanceof PorchlightError)) {
      this.core.log('ERROR', 'A fetch failed within Porchlight', {
        stack: error instanceof Error ? error.stack : String(error),
      });
      return new PorchlightError('FETCH_ERROR', 'Porchlight itself failed.', {
        nextStep: "Report it, with the server's log.",
      });
    }
    if (error.location) this.core.log('ERROR', error.message, { file: error.location });
    return error;
  }
}

export function withAnswer(url: SiteUrl, { input, search }: FetchRequest): SiteUrl {
  const answer = url.scheme === 'gemini' ? input : url.type === '7' ? search : null;
  return typeof answer === 'string' ? withQuery(url, answer) : url;
}

function wrongTool(scheme: Scheme): PorchlightError {
  const nextStep = `Use ${scheme}_fetch or ${scheme}_batch_fetch.`;
  return new PorchlightError('INVALID_REQUEST', `This tool does not read ${scheme}:// URLs.`, { nextStep });
}
