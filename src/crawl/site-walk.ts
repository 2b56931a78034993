import { PorchlightError } from '../errors/error.js';
import { itemKind } from '../formats/gopher-types.js';
import { userFolderOf } from '../formats/robots-match.js';
import { originOf, parseUrl, type SiteUrl } from '../formats/url.js';
import type { Core } from '../gate/core.js';
import { slowDown } from '../gate/deadline.js';
import { MAX_REDIRECTS } from '../gate/robots-loader.js';
import { type Answer, ask, PATIENCE_SECONDS } from './ask.js';
import type { Lead } from './frontier.js';
import { Lookout } from './traps/lookout.js';
import type { Outcome, WalkOptions } from './walk.js';

/** After `retry` and `stop` the lead is still waiting. */
export type Step =
  | { readonly kind: 'done'; readonly outcome: Outcome; readonly found: readonly Lead[]; readonly restMs: number }
  | { readonly kind: 'retry'; readonly restMs: number }
  | { readonly kind: 'stop'; readonly error: PorchlightError | null };

const LONGEST_HOLD_SECONDS = 60;
const MAX_HOLDS_IN_A_ROW = 3;
const MAX_FAILURES_IN_A_ROW = 5;

/** One site's part in a walk: what to make of each of its leads, and when to leave the site alone. */
export class SiteWalk {
  readonly #core: Core;
  readonly #options: WalkOptions;
  readonly #budget: { left: number };
  readonly #lookout = new Lookout((url) => this.#probe(url));
  readonly #prompts = new Set<string>();
  #holds = 0;
  #failures = 0;
  #lastFailure: PorchlightError | null = null;

  constructor(core: Core, options: WalkOptions, budget: { left: number }) {
    this.#core = core;
    this.#options = options;
    this.#budget = budget;
  }

  async take(lead: Lead): Promise<Step> {
    if (this.#needsInput(lead.url)) return done({ lead, kind: 'skipped' });
    if (this.#lookout.covers(lead)) return done({ lead, kind: 'trapped' });
    if (this.#failures >= MAX_FAILURES_IN_A_ROW) return { kind: 'stop', error: this.#lastFailure };
    if (this.#budget.left <= 0) return { kind: 'stop', error: null };
    this.#budget.left--;
    try {
      return await this.#visit(lead);
    } catch (error) {
      if (!(error instanceof PorchlightError) || this.#options.signal?.aborted) throw error;
      return this.#afterFailure(lead, error);
    }
  }

  async #visit(lead: Lead): Promise<Step> {
    const answer = await this.#ask(lead.url);
    this.#failures = 0;
    if (answer.page.kind === 'input') this.#prompts.add(lead.url.path);
    const found = answer.page.kind === 'redirect' ? this.#redirected(lead, answer) : await this.#linked(lead, answer);
    this.#holds = 0;
    return { kind: 'done', outcome: { lead, kind: 'answered', ...answer }, found, restMs: answer.delayMs };
  }

  async #ask(url: SiteUrl): Promise<Answer> {
    const answer = await ask(this.#core, url, this.#options, this.#options.sendOptions?.(url));
    if (answer.reply.header?.status !== 44) return answer;
    throw slowDown(answer.reply.heldForMs, 'The server answered with status 44: slow down.');
  }

  async #probe(url: SiteUrl): Promise<Answer | null> {
    if (this.#needsInput(url) || this.#budget.left <= 0) return null;
    this.#budget.left--;
    try {
      return await this.#ask(url);
    } catch (error) {
      if (error instanceof PorchlightError && error.code !== 'SLOW_DOWN') return null;
      throw error;
    }
  }

  #redirected(lead: Lead, { targets: [url] }: Answer): Lead[] {
    const via = [...lead.via, lead.url.href];
    if (!url) return [];
    if (via.length <= MAX_REDIRECTS && !via.includes(url.href))
      return this.#options.follows(url, lead, 'redirect') ? [{ url, from: lead.from, via }] : [];
    this.#options.onTrap?.({ shape: 'redirects', url: via[0] ?? url.href, example: url.href });
    return [];
  }

  async #linked(lead: Lead, { page, targets }: Answer): Promise<Lead[]> {
    const followed = targets.filter((url) => this.#options.follows(url, lead, 'link'));
    const links = followed.filter((url) => originOf(url) === originOf(lead.url)).map(({ href }) => href);
    const trap = await this.#lookout.watch({ href: lead.url.href, from: lead.from, page, links });
    if (trap) this.#options.onTrap?.(trap);
    return followed.map((url) => ({ url, from: lead.url.href, via: [] })).filter((next) => !this.#lookout.covers(next));
  }

  async #afterFailure(lead: Lead, error: PorchlightError): Promise<Step> {
    if (['FETCH_ERROR', 'TLS_ERROR'].includes(error.code)) {
      this.#failures++;
      this.#lastFailure = error;
      return done({ lead, kind: 'failed', error });
    }
    if (['PROTOCOL_ERROR', 'INVALID_STATUS', 'CONTENT_FILTERED'].includes(error.code))
      return done({ lead, kind: 'failed', error });
    return this.#afterRefusal(lead, error);
  }

  /** The page was not served, so it costs nothing of the budget. */
  async #afterRefusal(lead: Lead, error: PorchlightError): Promise<Step> {
    this.#budget.left++;
    switch (error.code) {
      case 'BLOCKED_BY_ROBOTS':
        return done({ lead, kind: 'barred' });
      case 'INVALID_REQUEST':
        return done({ lead, kind: 'failed', error });
      case 'ROBOTS_UNAVAILABLE':
        return (await this.#concernsOneUser(lead.url))
          ? done({ lead, kind: 'failed', error })
          : { kind: 'stop', error };
      case 'SLOW_DOWN': {
        const seconds = error.details.retry_after_seconds ?? 0;
        const isBearable = seconds <= (this.#options.longestHoldSeconds ?? LONGEST_HOLD_SECONDS);
        return isBearable && ++this.#holds < MAX_HOLDS_IN_A_ROW
          ? { kind: 'retry', restMs: seconds * 1000 }
          : { kind: 'stop', error };
      }
      default:
        if (/^(STORE|STATE)_/.test(error.code)) throw error;
        return { kind: 'stop', error };
    }
  }

  /** One user's unreadable robots.txt says nothing about the neighbours. */
  async #concernsOneUser(url: SiteUrl): Promise<boolean> {
    if (!userFolderOf(url)) return false;
    const { gate } = this.#core;
    const root = parseUrl(originOf(url));
    const visit = gate.begin(root, { ...this.#options, patienceSeconds: PATIENCE_SECONDS });
    return gate.robotsFor(root, visit).then(Boolean, () => false);
  }

  #needsInput(url: SiteUrl): boolean {
    if (url.scheme === 'gemini') return url.query !== null && this.#prompts.has(url.path);
    return url.query !== null || url.type === '7' || itemKind(url.type) === 'interactive';
  }
}

function done(outcome: Outcome): Step {
  return { kind: 'done', outcome, found: [], restMs: 0 };
}
