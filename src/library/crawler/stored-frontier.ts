import { type Frontier, type QueuedUrl, startAt } from '../../crawl/frontier.js';
import { originOf, parseUrl, type SiteUrl, withQuery } from '../../formats/url.js';
import type { Library } from '../library.js';
import type { QueuedUrlRow } from './crawl-store.js';
import type { CrawlPlan } from './plan.js';
import type { CrawlReport, SkipReason } from './report.js';
import { PROMPT } from './revisit.js';

/** What the frontier asks of the crawl before it gives out a URL. */
export interface FrontierHooks {
  /** False leaves the site's URLs waiting for the next run. */
  hasBudgetFor(url: SiteUrl): boolean;
  lookForIndex(url: SiteUrl): Promise<void>;
  onPassed(queued: QueuedUrl, reason: SkipReason): void;
}

/** A crawl's queue in library.db. It gives out only what is worth a request. */
export class StoredFrontier implements Frontier {
  readonly id: number;
  readonly #library: Library;
  readonly #plan: CrawlPlan;
  readonly #report: CrawlReport;
  readonly #hooks: FrontierHooks;
  /** Barred URLs are not stored, and must still be counted only once. */
  readonly #barred = new Set<string>();

  constructor(library: Library, plan: CrawlPlan, report: CrawlReport, hooks: FrontierHooks) {
    this.#library = library;
    this.#plan = plan;
    this.#report = report;
    this.#hooks = hooks;
    const { crawls, core } = library;
    const { id, isResumed } = library.write(() => crawls.begin(plan.name, core.clock.now()));
    this.id = id;
    library.write(() => {
      for (const url of plan.request.urls) if (this.#add(startAt(url)) || !isResumed) crawls.putFirst(id, url.href);
    });
    const sites = crawls.sites(id);
    report.resumed = isResumed;
    report.waiting = sites.reduce((sum, { waiting }) => sum + waiting, 0);
    if (!isResumed) report.not_due = sites.reduce((sum, { known }) => sum + known, 0) - report.waiting;
  }

  async sites(): Promise<string[]> {
    return this.#library.crawls.sites(this.id).flatMap(({ origin, waiting }) => (waiting > 0 ? origin : []));
  }

  async next(site: string): Promise<QueuedUrl | null> {
    for (;;) {
      const row = this.#library.crawls.longestDue(this.id, site);
      if (!row) return null;
      const queued = this.#bareFirst(queuedUrlOf(row));
      if (!this.#hooks.hasBudgetFor(queued.url)) return null;
      await this.#hooks.lookForIndex(queued.url);
      const reason = this.#mayAnswerPrompt(queued.url) ? 'needs_input' : this.#plan.reasonToPass(queued.url);
      if (!reason) return queued;
      this.#hooks.onPassed(queued, reason);
      await this.settle(queued, []);
    }
  }

  async settle(queued: QueuedUrl, found: readonly QueuedUrl[]): Promise<void> {
    const { crawls, forgotten } = this.#library;
    const isUnwanted = this.#barred.has(queued.url.href) || forgotten.covers(queued.url);
    this.#library.write(() => {
      if (isUnwanted) crawls.remove(queued.url.href);
      else crawls.markDone(this.id, queued.url.href);
      this.#report.waiting--;
      for (const next of found) this.#add(next);
    });
  }

  markBarred({ url }: QueuedUrl): void {
    this.#barred.add(url.href);
  }

  #add({ url, from, via }: QueuedUrl): boolean {
    const { crawls, core } = this.#library;
    if (this.#barred.has(url.href) || (!this.#plan.isGiven(url.href) && crawls.isGone(url.href, core.clock.now())))
      return false;
    const row = { url: url.href, referrer: from, via: JSON.stringify(via) };
    const isNew = crawls.add(this.id, originOf(url), row, core.clock.now());
    if (isNew) this.#report.waiting++;
    return isNew;
  }

  /** Only the URL without its query can show whether the query answers a prompt, so that one goes first. */
  #bareFirst(queued: QueuedUrl): QueuedUrl {
    if (!hasGeminiQuery(queued.url)) return queued;
    const bare = { ...queued, url: withQuery(queued.url, null), via: [] };
    if (this.#library.forgotten.covers(bare.url)) return queued;
    this.#library.write(() => this.#add(bare));
    return this.#library.crawls.queued(this.id, bare.url.href)?.isWaiting ? bare : queued;
  }

  #mayAnswerPrompt(url: SiteUrl): boolean {
    if (!hasGeminiQuery(url)) return false;
    return (this.#library.crawls.queued(this.id, withQuery(url, null).href)?.answer ?? PROMPT) === PROMPT;
  }
}

function hasGeminiQuery({ scheme, query }: SiteUrl): boolean {
  return scheme === 'gemini' && query !== null;
}

function queuedUrlOf({ url, referrer, via }: QueuedUrlRow): QueuedUrl {
  return { url: parseUrl(url), from: referrer, via: JSON.parse(via) };
}
