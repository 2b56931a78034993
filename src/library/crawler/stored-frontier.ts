import { type Frontier, type QueuedUrl, startAt } from '../../crawl/frontier.js';
import { PorchlightError } from '../../errors/error.js';
import { originOf, parseUrl, type SiteUrl, withQuery } from '../../formats/url.js';
import type { Library } from '../library.js';
import { problemOf } from '../problem.js';
import type { QueuedUrlRow, VisitHistory } from './crawl-store.js';
import { GroupCommit } from './group-commit.js';
import type { CrawlPlan } from './plan.js';
import type { CrawlReport, SkipReason } from './report.js';
import { PROMPT } from './revisit.js';

/** What is to be saved when a URL is settled. */
export interface PendingChange {
  change(): void;
  /** How long it may wait for others to share its transaction. */
  readonly waitMs: number;
  saved(): Promise<void>;
}

/** What the frontier asks of the run. */
export interface FrontierHooks {
  /** False leaves the site's URLs waiting for the next run. */
  hasBudgetFor(url: SiteUrl): boolean;
  /** True if it asked the site. */
  lookForIndex(url: SiteUrl, crawl: number): Promise<boolean>;
  reasonToPass(url: SiteUrl, history: VisitHistory): SkipReason | null;
  pendingFor(queued: QueuedUrl): PendingChange | undefined;
  onPassed(queued: QueuedUrl, reason: SkipReason): void;
}

const ACTIVE_EVERY_MS = 60_000;

/** A crawl's queue in library.db. It gives out only what is worth a request. */
export class StoredFrontier implements Frontier {
  readonly run: number;
  readonly #library: Library;
  readonly #plan: CrawlPlan;
  readonly #report: CrawlReport;
  readonly #hooks: FrontierHooks;
  readonly #commits: GroupCommit;
  /** Barred URLs are not stored, and must still be counted only once. */
  readonly #barred = new Set<string>();
  /** The crawl of each URL that has been given out. It also takes the other sites that the URL leads to. */
  readonly #crawlOf = new WeakMap<QueuedUrl, number>();
  #activeAt = 0;

  /** Unless `onlyDue`, the URLs that were named are read whether or not they are due. */
  constructor(library: Library, plan: CrawlPlan, report: CrawlReport, hooks: FrontierHooks, onlyDue: boolean) {
    this.#library = library;
    this.#plan = plan;
    this.#report = report;
    this.#hooks = hooks;
    this.#commits = new GroupCommit(library);
    const { crawls, core } = library;
    const { run, resumed, busy } = library.write(() =>
      crawls.begin(
        plan.sites.map(({ id }) => id),
        core.clock.now(),
      ),
    );
    this.run = run;
    library.write(() => {
      for (const { id, url } of plan.sites.filter((site) => !busy.has(site.id))) {
        const isNew = this.#add(startAt(url), id);
        if (isNew || !(onlyDue || resumed.has(id))) crawls.putFirst(id, url.href);
      }
    });
    for (const { url } of plan.sites.filter(({ id }) => busy.has(id))) {
      const error = new PorchlightError('STORE_BUSY', 'Another process is crawling it now.');
      report.refused.push({ url: url.href, error: problemOf(error) });
    }
    const sites = crawls.sites(run);
    report.resumed = resumed.size > 0;
    report.waiting = sites.reduce((sum, { waiting }) => sum + waiting, 0);
    if (!report.resumed) report.not_due = sites.reduce((sum, { known }) => sum + known, 0) - report.waiting;
  }

  async sites(): Promise<string[]> {
    return this.#library.crawls.sites(this.run).flatMap(({ origin, waiting }) => (waiting > 0 ? origin : []));
  }

  async next(site: string): Promise<QueuedUrl | 'later' | null> {
    for (;;) {
      const row = this.#library.crawls.longestDue(this.run, site);
      if (!row) return null;
      const queued = this.#bareFirst(queuedUrlOf(row), row.crawl);
      this.#crawlOf.set(queued, row.crawl);
      if (!this.#hooks.hasBudgetFor(queued.url)) return null;
      // The page would now wait at the gate for seconds, in a place that another site could use.
      if (await this.#hooks.lookForIndex(queued.url, row.crawl)) return 'later';
      const reason = this.#mayAnswerPrompt(queued.url) ? 'needs_input' : this.#hooks.reasonToPass(queued.url, row);
      if (!reason) return queued;
      this.#hooks.onPassed(queued, reason);
      await this.markDone(queued, []);
    }
  }

  /** Saves what was learnt of the URL together with the links that were found, so that neither is kept alone. */
  async markDone(queued: QueuedUrl, found: readonly QueuedUrl[]): Promise<void> {
    const { crawls, forgotten } = this.#library;
    const { change, waitMs = 0, saved } = this.#hooks.pendingFor(queued) ?? {};
    const crawl = this.#crawlOf.get(queued) ?? 0;
    const links = found.map((next) => [next, this.#crawlsFor(next.url, crawl)] as const);
    await this.#commits.write(() => {
      change?.();
      this.#markActive();
      if (this.#barred.has(queued.url.href) || forgotten.covers(queued.url)) crawls.remove(queued.url.href);
      else crawls.markDone(this.run, queued.url.href);
      this.#report.waiting--;
      for (const [next, owners] of links) for (const owner of owners) this.#add(next, owner);
    }, waitMs);
    await saved?.();
  }

  markBarred({ url }: QueuedUrl): void {
    this.#barred.add(url.href);
  }

  #markActive(): void {
    const now = this.#library.core.clock.now();
    if (Math.abs(now - this.#activeAt) < ACTIVE_EVERY_MS) return;
    this.#library.crawls.markActive(this.run, now);
    this.#activeAt = now;
  }

  #crawlsFor(url: SiteUrl, finder: number): number[] {
    const sites = this.#plan.sitesOver(url);
    return sites.length > 0 ? sites.map(({ id }) => id) : [finder];
  }

  /** Says whether the run had never seen the URL. */
  #add({ url, from, via }: QueuedUrl, crawl: number): boolean {
    const { crawls, core } = this.#library;
    const [href, now] = [url.href, core.clock.now()];
    if (this.#barred.has(href)) return false;
    const known = crawls.queued(this.run, href);
    if (known?.crawl === crawl || (!known && !this.#plan.isGiven(href) && crawls.isGone(href, now))) return false;
    // Where two named sites overlap, each has the URL for when it is crawled alone, and the run still asks once.
    const isAdded = crawls.add(originOf(url), { crawl, url: href, referrer: from, via: JSON.stringify(via) }, now);
    if (isAdded && known && !known.isWaiting) crawls.markDone(this.run, href);
    if (!known) this.#report.waiting++;
    return !known;
  }

  /** Only the URL without its query can show whether the query answers a prompt, so that one goes first. */
  #bareFirst(queued: QueuedUrl, crawl: number): QueuedUrl {
    if (!hasGeminiQuery(queued.url)) return queued;
    const bare = { ...queued, url: withQuery(queued.url, null), via: [] };
    if (this.#library.forgotten.covers(bare.url)) return queued;
    this.#library.write(() => this.#add(bare, crawl));
    return this.#library.crawls.queued(this.run, bare.url.href)?.isWaiting ? bare : queued;
  }

  #mayAnswerPrompt(url: SiteUrl): boolean {
    if (!hasGeminiQuery(url)) return false;
    return (this.#library.crawls.queued(this.run, withQuery(url, null).href)?.answer ?? PROMPT) === PROMPT;
  }
}

function hasGeminiQuery({ scheme, query }: SiteUrl): boolean {
  return scheme === 'gemini' && query !== null;
}

function queuedUrlOf({ url, referrer, via }: QueuedUrlRow): QueuedUrl {
  return { url: parseUrl(url), from: referrer, via: JSON.parse(via) };
}
