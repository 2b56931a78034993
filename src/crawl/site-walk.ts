import { hasKind, PorchlightError } from '../errors/error.js';
import { itemKind } from '../formats/gopher-types.js';
import { userFolderOf } from '../formats/site.js';
import { originOf, parseUrl, type SiteUrl } from '../formats/url.js';
import type { Core } from '../gate/core.js';
import { slowDown } from '../gate/deadline.js';
import { MAX_REDIRECTS } from '../gate/redirects.js';
import type { SendOptions } from '../gate/send.js';
import { type AskOptions, ask, type CrawledReply, QUEUE_SECONDS } from './ask.js';
import type { Frontier, QueuedUrl } from './frontier.js';
import type { Trap } from './traps/trap.js';
import { TrapDetector } from './traps/trap-detector.js';

/** What became of a URL. `skipped` is a search, a session or an answer to a prompt, none of which is sent. */
export type UrlOutcome = { readonly queued: QueuedUrl } & (
  | ({ readonly kind: 'answered' } & CrawledReply)
  | { readonly kind: 'failed'; readonly error: PorchlightError }
  | { readonly kind: 'barred' | 'skipped' | 'trapped' }
);

/** A site that was left with URLs still waiting. `error` is null where its budget ran out. */
export interface UnfinishedSite {
  readonly site: string;
  readonly error: PorchlightError | null;
}

export interface WalkOptions extends AskOptions {
  readonly frontier: Frontier;
  /** Whether to queue a link or a redirect that was found at `source`. */
  follows(url: SiteUrl, source: QueuedUrl, by: 'link' | 'redirect'): boolean;
  /** Called before the URL is settled, so after a crash it may be called again for the same URL. */
  onOutcome(outcome: UrlOutcome): void | Promise<void>;
  onTrap?(trap: Trap): void;
  onSetAside?(setAside: UnfinishedSite): void;
  sendOptions?(url: SiteUrl): Omit<SendOptions, 'identity'>;
  /** The most pages asked of one host name in this walk. */
  readonly pagesPerHost?: number;
  readonly maxSockets?: number;
  /** A 44 that asks for longer than this sets its site aside. */
  readonly longestHoldSeconds?: number;
}

/** After `retry` and `stop` the URL is still waiting. */
export type WalkStep =
  | {
      readonly kind: 'done';
      readonly outcome: UrlOutcome;
      readonly found: readonly QueuedUrl[];
      readonly restMs: number;
    }
  | { readonly kind: 'retry'; readonly restMs: number }
  | { readonly kind: 'stop'; readonly error: PorchlightError | null };

const LONGEST_HOLD_SECONDS = 60;
const MAX_HOLDS_IN_A_ROW = 3;
const MAX_FAILURES_IN_A_ROW = 5;

/** One site's part in a walk: what to make of each of its URLs, and when to leave the site alone. */
export class SiteWalk {
  readonly #core: Core;
  readonly #options: WalkOptions;
  readonly #budget: { left: number };
  readonly #traps = new TrapDetector((url) => this.#probe(url));
  readonly #prompts = new Set<string>();
  #holds = 0;
  #failures = 0;
  #lastFailure: PorchlightError | null = null;

  constructor(core: Core, options: WalkOptions, budget: { left: number }) {
    this.#core = core;
    this.#options = options;
    this.#budget = budget;
  }

  async take(queued: QueuedUrl): Promise<WalkStep> {
    if (this.#needsInput(queued.url)) return done({ queued, kind: 'skipped' });
    if (this.#traps.covers(queued)) return done({ queued, kind: 'trapped' });
    if (this.#failures >= MAX_FAILURES_IN_A_ROW) return { kind: 'stop', error: this.#lastFailure };
    if (this.#budget.left <= 0) return { kind: 'stop', error: null };
    this.#budget.left--;
    try {
      return await this.#visit(queued);
    } catch (error) {
      if (!(error instanceof PorchlightError) || this.#options.signal?.aborted) throw error;
      return this.#afterFailure(queued, error);
    }
  }

  async #visit(queued: QueuedUrl): Promise<WalkStep> {
    const answer = await this.#ask(queued.url);
    this.#failures = 0;
    if (answer.page.kind === 'input') this.#prompts.add(queued.url.path);
    const found =
      answer.page.kind === 'redirect' ? this.#redirected(queued, answer) : await this.#linked(queued, answer);
    this.#holds = 0;
    return { kind: 'done', outcome: { queued, kind: 'answered', ...answer }, found, restMs: answer.delayMs };
  }

  async #ask(url: SiteUrl): Promise<CrawledReply> {
    const answer = await ask(this.#core, url, this.#options, this.#options.sendOptions?.(url));
    if (answer.reply.header?.status !== 44) return answer;
    throw slowDown(answer.reply.heldForMs, 'The server answered with status 44: slow down.');
  }

  async #probe(url: SiteUrl): Promise<CrawledReply | null> {
    if (this.#needsInput(url) || this.#budget.left <= 0) return null;
    this.#budget.left--;
    try {
      return await this.#ask(url);
    } catch (error) {
      if (error instanceof PorchlightError && error.code !== 'SLOW_DOWN') return null;
      throw error;
    }
  }

  #redirected(queued: QueuedUrl, { targets: [url] }: CrawledReply): QueuedUrl[] {
    const via = [...queued.via, queued.url.href];
    if (!url) return [];
    if (via.length <= MAX_REDIRECTS && !via.includes(url.href))
      return this.#options.follows(url, queued, 'redirect') ? [{ url, from: queued.from, via }] : [];
    this.#options.onTrap?.({ shape: 'redirects', url: via[0] ?? url.href, example: url.href });
    return [];
  }

  async #linked(queued: QueuedUrl, { page, targets }: CrawledReply): Promise<QueuedUrl[]> {
    const followed = targets.filter((url) => this.#options.follows(url, queued, 'link'));
    const links = followed.filter((url) => originOf(url) === originOf(queued.url)).map(({ href }) => href);
    const trap = await this.#traps.watch({ href: queued.url.href, from: queued.from, page, links });
    if (trap) this.#options.onTrap?.(trap);
    return followed.map((url) => ({ url, from: queued.url.href, via: [] })).filter((next) => !this.#traps.covers(next));
  }

  async #afterFailure(queued: QueuedUrl, error: PorchlightError): Promise<WalkStep> {
    if (error.kind === 'connection') {
      this.#failures++;
      this.#lastFailure = error;
      return done({ queued, kind: 'failed', error });
    }
    if (error.kind === 'malformed' || error.code === 'CONTENT_FILTERED') return done({ queued, kind: 'failed', error });
    return this.#afterRefusal(queued, error);
  }

  /** The page was not served, so it costs nothing of the budget. */
  async #afterRefusal(queued: QueuedUrl, error: PorchlightError): Promise<WalkStep> {
    this.#budget.left++;
    switch (error.code) {
      case 'BLOCKED_BY_ROBOTS':
        return done({ queued, kind: 'barred' });
      case 'INVALID_REQUEST':
        return done({ queued, kind: 'failed', error });
      case 'ROBOTS_UNAVAILABLE':
        return (await this.#concernsOneUser(queued.url))
          ? done({ queued, kind: 'failed', error })
          : { kind: 'stop', error };
      case 'SLOW_DOWN': {
        const seconds = error.details.retry_after_seconds ?? 0;
        const isBearable = seconds <= (this.#options.longestHoldSeconds ?? LONGEST_HOLD_SECONDS);
        return isBearable && ++this.#holds < MAX_HOLDS_IN_A_ROW
          ? { kind: 'retry', restMs: seconds * 1000 }
          : { kind: 'stop', error };
      }
      default:
        if (hasKind(error, 'store', 'locked', 'system')) throw error;
        return { kind: 'stop', error };
    }
  }

  /** One user's unreadable robots.txt says nothing about the neighbours. */
  async #concernsOneUser(url: SiteUrl): Promise<boolean> {
    if (!userFolderOf(url)) return false;
    const { gate } = this.#core;
    const root = parseUrl(originOf(url));
    const visit = gate.begin(root, { ...this.#options, queueSeconds: QUEUE_SECONDS });
    return gate.robotsFor(root, visit).then(Boolean, () => false);
  }

  #needsInput(url: SiteUrl): boolean {
    if (url.scheme === 'gemini') return url.query !== null && this.#prompts.has(url.path);
    return url.query !== null || url.type === '7' || itemKind(url.type) === 'interactive';
  }
}

function done(outcome: UrlOutcome): WalkStep {
  return { kind: 'done', outcome, found: [], restMs: 0 };
}
