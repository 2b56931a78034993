import { QUEUE_SECONDS } from '../../crawl/ask.js';
import type { QueuedUrl } from '../../crawl/frontier.js';
import type { UnfinishedSite, UrlOutcome } from '../../crawl/site-walk.js';
import { PorchlightError } from '../../errors/error.js';
import { originOf, type SiteUrl } from '../../formats/url.js';
import { crawlDelayOf } from '../../gate/consent.js';
import { failureOf } from '../../page/failure.js';
import { hasContent } from '../../page/page.js';
import type { Library } from '../library.js';
import { meansUnreachable, problemOf, siteError } from '../problem.js';
import type { Removed } from '../removal.js';
import { type KeepRulesOptions, learnRules } from '../rules/keep-rules.js';
import { quotaFrom } from '../self-index/limits.js';
import { refreshIndex } from '../self-index/refresh.js';
import { CrawlBudget } from './budget.js';
import type { VisitHistory } from './crawl-store.js';
import { type KeptAnswer, prepareAnswer } from './keep-answer.js';
import type { CrawlPlan } from './plan.js';
import { likelyIndexFor } from './plan.js';
import { type CrawlReport, emptyReport, type SkipReason } from './report.js';
import { nextVisit } from './revisit.js';
import { failureAtStart, otherHostOf, passedAtStart } from './start-failure.js';
import { type FrontierHooks, type PendingChange, StoredFrontier } from './stored-frontier.js';

export interface RunOptions {
  /** Aborting ends the run with a report that is not `finished`. The next run of the same sites resumes it. */
  readonly signal?: AbortSignal;
  /** For a run that a timer started. It reads only what is due, and an ordinary page at most once a day. */
  readonly isScheduled?: boolean;
  /** Called when a page has been saved. */
  onProgress?(report: CrawlReport): void;
}

const MAX_LISTED_FAILURES = 1000;
/** With this many hosts taking turns, pages come often enough to be worth waiting for. */
const HOSTS_TO_GROUP = 16;
const GROUP_MS = 100;

/** One run of a crawl: it takes what the walker brings into the library, and keeps count. */
export class CrawlRun implements FrontierHooks {
  readonly report: CrawlReport = emptyReport();
  readonly frontier: StoredFrontier;
  readonly #library: Library;
  readonly #plan: CrawlPlan;
  readonly #budget: CrawlBudget;
  readonly #probed = new Set<string>();
  readonly #options: RunOptions;
  readonly #pending = new WeakMap<QueuedUrl, PendingChange>();

  constructor(library: Library, plan: CrawlPlan, options: RunOptions) {
    this.#library = library;
    this.#plan = plan;
    this.#options = options;
    this.frontier = new StoredFrontier(library, plan, this.report, this, options.isScheduled ?? false);
    const sites = library.crawls.sites(this.frontier.run).map(({ origin }) => origin);
    this.#budget = new CrawlBudget(library, plan, sites);
  }

  /** For each robots.txt that the run reads. */
  get ruleOptions(): KeepRulesOptions {
    return { run: this.frontier.run, onRemoved: (removed) => this.#count(removed) };
  }

  follows(url: SiteUrl, source: SiteUrl): boolean {
    return this.#plan.reaches(url, source) && !this.#library.forgotten.covers(url) && this.#budget.takeIn(url);
  }

  hasBudgetFor(url: SiteUrl): boolean {
    if (this.#budget.hasRoomAt(url)) return true;
    this.onSetAside({ site: originOf(url), error: null });
    return false;
  }

  /** One download spares a site the whole crawl, so each run asks once in each place. */
  async lookForIndex(page: SiteUrl, crawl: number): Promise<boolean> {
    const { crawls, core, forgotten } = this.#library;
    const url = likelyIndexFor(this.#library, this.#plan, page);
    if (!url || this.#probed.has(url.href) || forgotten.covers(page)) return false;
    this.#probed.add(url.href);
    if (crawls.wasProbed(this.frontier.run, url.href)) return false;
    const refreshed = await refreshIndex(this.#library, url, {
      signal: this.#options.signal,
      quota: this.#plan.sitesOver(page).some(({ invited }) => !invited) ? undefined : quotaFrom(core.settings),
      quietSeconds: core.settings[url.scheme].timeoutSeconds,
      mayFollow: (hop) => this.#plan.reaches(hop, page),
      ...this.ruleOptions,
    });
    if ('pages' in refreshed) this.report.self_indexes.push({ url: refreshed.url, pages: refreshed.pages });
    if (this.#library.policy.mayKeep(url, 'search')) this.#library.write(() => crawls.markProbed(crawl, url.href));
    return true;
  }

  onPassed(queued: QueuedUrl, reason: SkipReason): void {
    this.report.skipped[reason]++;
    if (this.#isStart(queued)) this.#refuse(queued, passedAtStart(reason));
  }

  reasonToPass(url: SiteUrl, { answer }: VisitHistory): SkipReason | null {
    return this.#plan.reasonToPass(url) ?? (answer === null && !this.#budget.isWithinQuota(url) ? 'over_quota' : null);
  }

  /** Prepares what is to be saved of a URL. Nothing is counted until it has been. */
  async onOutcome(outcome: UrlOutcome): Promise<void> {
    const { queued, kind } = outcome;
    const { crawls, core } = this.#library;
    const { run } = this.frontier;
    const before = crawls.queued(run, queued.url.href);
    const facts = {
      now: core.clock.now(),
      isStart: this.#isStart(queued),
      isScheduled: this.#options.isScheduled ?? false,
    };
    const next = nextVisit(before, outcome, facts);
    if (kind === 'answered' || kind === 'failed') this.#budget.spendAt(queued.url, next.size - (before?.size ?? 0));
    const knowsRules = (kind === 'answered' || kind === 'barred') && (await this.#rememberRules(queued.url));
    // A page whose rules could not be kept is left for the next run.
    if (kind === 'answered' && !knowsRules) return this.#fail(queued, new PorchlightError('ROBOTS_UNAVAILABLE'));
    if (kind === 'barred') this.frontier.markBarred(queued);
    const keep = outcome.kind === 'answered' ? prepareAnswer(this.#library, this.#plan, outcome) : null;
    let kept: KeptAnswer | undefined;
    this.#pending.set(queued, {
      change() {
        crawls.schedule(run, queued.url.href, next);
        kept = keep?.();
      },
      waitMs: keep && this.#budget.hosts >= HOSTS_TO_GROUP ? GROUP_MS : 0,
      saved: async () => {
        this.#tally(outcome, kept);
        if (facts.isStart) this.#judgeStart(outcome);
        this.#options.onProgress?.(this.report);
        if (outcome.kind === 'answered') await this.#waitAsArchiver(queued.url, outcome.delayMs);
      },
    });
  }

  pendingFor(queued: QueuedUrl): PendingChange | undefined {
    return this.#pending.get(queued);
  }

  onSetAside({ site, error }: UnfinishedSite): void {
    if (this.report.set_aside.some((each) => each.site === site)) return;
    this.report.set_aside.push({ site, error: error && problemOf(error) });
    const { unreachable, rules, core } = this.#library;
    const isKnown = rules.foldersOf(site).length > 0;
    if (error && isKnown && meansUnreachable(error))
      this.#library.write(() => unreachable.mark(site, core.clock.now()));
  }

  #tally(outcome: UrlOutcome, kept: KeptAnswer | undefined): void {
    const { report } = this;
    if (outcome.kind === 'failed') {
      if (outcome.error.code === 'CONTENT_FILTERED') report.skipped.not_text++;
      else this.#fail(outcome.queued, outcome.error);
    } else if (outcome.kind === 'answered') {
      if (hasContent(outcome.page)) report.read++;
      else if (outcome.page.kind === 'failure') this.#fail(outcome.queued, failureOf(outcome.page));
      else if (outcome.page.kind !== 'redirect') report.skipped.needs_input++;
      if (kept?.isIndexed) report.indexed++;
      if (kept?.isCaptured) report.captured++;
      if (kept) this.#count(kept.removed);
    } else report.skipped[outcome.kind === 'skipped' ? 'needs_input' : outcome.kind]++;
  }

  /** The gate has just used these files, so as a rule this makes no request. */
  async #rememberRules(url: SiteUrl): Promise<boolean> {
    const { gate } = this.#library.core;
    const visit = gate.begin(url, {
      roles: ['search'],
      signal: this.#options.signal,
      queueSeconds: QUEUE_SECONDS,
    });
    return (await learnRules(this.#library, url, visit, this.ruleOptions).catch(siteError)) === undefined;
  }

  /** The walker obeys the indexer's Crawl-delay. The archiver's may be longer. */
  async #waitAsArchiver(url: SiteUrl, obeyedMs: number): Promise<void> {
    if (!this.#plan.keepsVersions(url)) return;
    const delays = this.#library.policy.rulesInForce(url).map((rules) => crawlDelayOf(rules, url.scheme, ['archive']));
    const extraMs = Math.max(0, ...delays) * 1000 - obeyedMs;
    if (extraMs > 0) await this.#library.core.clock.sleep(Math.min(extraMs, 2 ** 31 - 1), this.#options.signal);
  }

  #fail({ url, from }: QueuedUrl, error: PorchlightError): void {
    if (++this.report.failed <= MAX_LISTED_FAILURES)
      this.report.failures.push({ url: url.href, linked_from: from, error: problemOf(error) });
  }

  #judgeStart(outcome: UrlOutcome): void {
    this.#refuse(outcome.queued, failureAtStart(this.#plan, outcome));
    const site = outcome.kind === 'answered' && otherHostOf(this.#plan, outcome);
    if (site) this.report.links_elsewhere.push({ url: outcome.queued.url.href, site });
  }

  #isStart({ url, via }: QueuedUrl): boolean {
    return this.#plan.isGiven(via[0] ?? url.href);
  }

  #refuse({ url }: QueuedUrl, error: PorchlightError | null): void {
    if (error) this.report.refused.push({ url: url.href, error: problemOf(error) });
  }

  #count({ fromSearch, fromArchive }: Removed): void {
    this.report.removed_from_search += fromSearch;
    this.report.removed_from_archive += fromArchive;
  }
}
