import { PorchlightError } from '../errors/error.js';
import { isActionLink } from '../formats/action-link.js';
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

/** What became of a URL. `needs_input` is a search, a session or an answer to a prompt, none of which is sent. */
export type UrlOutcome = { readonly queued: QueuedUrl } & (
  | ({ readonly kind: 'answered' } & CrawledReply)
  | { readonly kind: 'failed'; readonly error: PorchlightError }
  | { readonly kind: 'barred' | 'needs_input' | 'action' | 'trapped' }
);

/** Ask for the URL, take the site's `next` one instead, or come back `later`, since this turn was used for a request. */
export type Preparation = 'ask' | 'next' | 'later';

/** A site that was left with URLs still waiting. `error` is null where its budget ran out. */
export interface UnfinishedSite {
  readonly site: string;
  readonly error: PorchlightError | null;
}

export interface WalkOptions extends AskOptions {
  readonly frontier: Frontier;
  /** The URLs that a person named. No other action link is asked for. */
  readonly named?: ReadonlySet<string>;
  /** Whether to queue a link or a redirect that was found at `source`. */
  follows(url: SiteUrl, source: QueuedUrl, by: 'link' | 'redirect'): boolean;
  /** Called before a URL is asked for. */
  prepare?(queued: QueuedUrl): Promise<Preparation>;
  /** Must take the URL off the frontier, and queue what was found there. */
  commit(outcome: UrlOutcome, found: readonly QueuedUrl[]): void | Promise<void>;
  onTrap?(trap: Trap): void;
  onSetAside?(setAside: UnfinishedSite): void;
  sendOptions?(url: SiteUrl): Omit<SendOptions, 'identity'>;
  /** The most pages asked of one host name in this walk. */
  pagesAt?(host: string): number;
  readonly maxSockets?: number;
  /** A 44 that asks for longer than this sets its site aside. */
  readonly longestHoldSeconds?: number;
}

/** With no `outcome` there is nothing to commit. With no `restMs` nothing was asked, and the site's turn goes on. */
export type WalkStep =
  | { readonly outcome?: UrlOutcome; readonly found?: readonly QueuedUrl[]; readonly restMs?: number }
  | { readonly stoppedBy: PorchlightError | null };

const LONGEST_HOLD_SECONDS = 60;
const MAX_HOLDS_IN_A_ROW = 3;
const MAX_FAILURES_IN_A_ROW = 5;
const STOPS_ALL_SITES: readonly PorchlightError['kind'][] = ['store', 'locked', 'system'];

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
    const kind = this.#reasonToSkip(queued.url) ?? (this.#traps.covers(queued) && 'trapped');
    if (kind) return { outcome: { queued, kind } };
    if (this.#failures >= MAX_FAILURES_IN_A_ROW) return { stoppedBy: this.#lastFailure };
    const preparation = this.#budget.left > 0 ? await this.#options.prepare?.(queued) : 'ask';
    if (preparation === 'next') return {};
    if (preparation === 'later') return { restMs: 0 };
    if (this.#budget.left <= 0) return { stoppedBy: null };
    this.#budget.left--;
    try {
      return await this.#visit(queued);
    } catch (error) {
      if (!(error instanceof PorchlightError) || this.#options.signal?.aborted) throw error;
      if (STOPS_ALL_SITES.includes(error.kind)) throw error;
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
    return { outcome: { queued, kind: 'answered', ...answer }, found, restMs: answer.delayMs };
  }

  async #ask(url: SiteUrl): Promise<CrawledReply> {
    const answer = await ask(this.#core, url, this.#options, this.#options.sendOptions?.(url));
    if (answer.reply.header?.status !== 44) return answer;
    throw slowDown(answer.reply.heldForMs, 'The server answered with status 44: slow down.');
  }

  async #probe(url: SiteUrl): Promise<CrawledReply | null> {
    if (this.#reasonToSkip(url) || this.#budget.left <= 0) return null;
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
    const site = originOf(queued.url);
    const links = followed.filter((url) => originOf(url) === site && !isActionLink(url)).map(({ href }) => href);
    const trap = await this.#traps.watch({ href: queued.url.href, from: queued.from, page, links });
    if (trap) this.#options.onTrap?.(trap);
    return followed.map((url) => ({ url, from: queued.url.href, via: [] })).filter((next) => !this.#traps.covers(next));
  }

  async #afterFailure(queued: QueuedUrl, error: PorchlightError): Promise<WalkStep> {
    const failed: WalkStep = { outcome: { queued, kind: 'failed', error }, restMs: 0 };
    if (error.kind === 'connection') {
      this.#failures++;
      this.#lastFailure = error;
    }
    if (error.kind === 'connection' || error.kind === 'malformed' || error.code === 'CONTENT_FILTERED') return failed;
    // The page was not served, so it costs nothing of the budget.
    this.#budget.left++;
    if (error.code === 'BLOCKED_BY_ROBOTS') return { outcome: { queued, kind: 'barred' }, restMs: 0 };
    if (error.code === 'INVALID_REQUEST') return failed;
    if (error.code === 'ROBOTS_UNAVAILABLE' && (await this.#concernsOneUser(queued.url))) return failed;
    if (error.code !== 'SLOW_DOWN') return { stoppedBy: error };
    const seconds = error.details.retry_after_seconds ?? 0;
    const isBearable = seconds <= (this.#options.longestHoldSeconds ?? LONGEST_HOLD_SECONDS);
    return isBearable && ++this.#holds < MAX_HOLDS_IN_A_ROW ? { restMs: seconds * 1000 } : { stoppedBy: error };
  }

  /** One user's unreadable robots.txt says nothing about the neighbours. */
  async #concernsOneUser(url: SiteUrl): Promise<boolean> {
    if (!userFolderOf(url)) return false;
    const { gate } = this.#core;
    const root = parseUrl(originOf(url));
    const visit = gate.begin(root, { ...this.#options, queueSeconds: QUEUE_SECONDS });
    return gate.robotsFor(root, visit).then(Boolean, () => false);
  }

  /** Every request of the walk passes here, whether a link, a redirect, a stored queue or a probe gave its URL. */
  #reasonToSkip(url: SiteUrl): 'action' | 'needs_input' | null {
    if (isActionLink(url) && !this.#options.named?.has(url.href)) return 'action';
    if (url.scheme === 'gemini') return url.query !== null && this.#prompts.has(url.path) ? 'needs_input' : null;
    return url.query !== null || url.type === '7' || itemKind(url.type) === 'interactive' ? 'needs_input' : null;
  }
}
