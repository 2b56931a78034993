import { PATIENCE_SECONDS } from '../../crawl/ask.js';
import type { QueuedUrl } from '../../crawl/frontier.js';
import type { UnfinishedSite, UrlOutcome } from '../../crawl/site-walk.js';
import type { PorchlightError } from '../../errors/error.js';
import { originOf, type SiteUrl } from '../../formats/url.js';
import { crawlDelayOf } from '../../gate/consent.js';
import { hasContent } from '../../page/page.js';
import type { Library } from '../library.js';
import { meansUnreachable, problemOf, siteError } from '../problem.js';
import type { Removed } from '../removal.js';
import { type KeepRulesOptions, learnRules } from '../rules/keep-rules.js';
import { quotaFrom } from '../self-index/limits.js';
import { refreshIndex } from '../self-index/refresh.js';
import { Budget, type Limits } from './budget.js';
import { type KeptAnswer, prepareAnswer } from './keep-answer.js';
import type { CrawlPlan } from './plan.js';
import { likelyIndexFor } from './plan.js';
import { type CrawlReport, emptyReport, type SkipReason } from './report.js';
import { nextVisit } from './revisit.js';
import { failureAtStart, passedAtStart } from './start-failure.js';
import { type FrontierHooks, StoredFrontier } from './stored-frontier.js';

/** One run of a crawl: it takes what the walker brings into the library, and keeps count. */
export class CrawlRun implements FrontierHooks {
  readonly report: CrawlReport = emptyReport();
  readonly frontier: StoredFrontier;
  readonly #library: Library;
  readonly #plan: CrawlPlan;
  readonly #budget: Budget;
  readonly #barredIndexes = new Set<string>();
  readonly #signal: AbortSignal | undefined;

  constructor(library: Library, plan: CrawlPlan, limits: Limits, signal: AbortSignal | undefined) {
    this.#library = library;
    this.#plan = plan;
    this.#signal = signal;
    this.frontier = new StoredFrontier(library, plan, this.report, this);
    const sites = library.crawls.sites(this.frontier.id).map(({ origin }) => origin);
    this.#budget = new Budget(plan, limits, sites);
  }

  /** For each robots.txt that the run reads. */
  get ruleOptions(): KeepRulesOptions {
    return { crawl: this.frontier.id, onRemoved: (removed) => this.#count(removed) };
  }

  follows(url: SiteUrl): boolean {
    return this.#plan.reaches(url) && !this.#library.forgotten.covers(url) && this.#budget.takeIn(url);
  }

  hasBudgetFor(url: SiteUrl): boolean {
    if (this.#budget.hasRoomAt(url)) return true;
    this.onSetAside({ site: originOf(url), error: null });
    return false;
  }

  /** One download spares a site the whole crawl, so each run asks once in each place. */
  async lookForIndex(page: SiteUrl): Promise<void> {
    const { crawls, core, forgotten } = this.#library;
    const url = likelyIndexFor(this.#library, this.#plan, page);
    if (
      !url ||
      forgotten.covers(page) ||
      this.#barredIndexes.has(url.href) ||
      crawls.wasProbed(this.frontier.id, url.href)
    )
      return;
    const refreshed = await refreshIndex(this.#library, url, {
      signal: this.#signal,
      quota: this.#plan.rootOf(page) ? undefined : quotaFrom(core.settings),
      quietSeconds: core.settings[url.scheme].timeoutSeconds,
      mayFollow: (hop) => this.#plan.reaches(hop),
      ...this.ruleOptions,
    });
    if ('pages' in refreshed) this.report.self_indexes.push({ url: refreshed.url, pages: refreshed.pages });
    if (this.#library.policy.mayKeep(url, 'search'))
      this.#library.write(() => crawls.markProbed(this.frontier.id, url.href));
    else this.#barredIndexes.add(url.href);
  }

  onPassed(queued: QueuedUrl, reason: SkipReason): void {
    this.report.skipped[reason]++;
    if (this.#isStart(queued)) this.#refuse(queued, passedAtStart(reason));
  }

  async onOutcome(outcome: UrlOutcome): Promise<void> {
    const { queued, kind } = outcome;
    const { crawls, core } = this.#library;
    if (kind === 'answered' || kind === 'failed') this.#budget.spendAt(queued.url);
    const knowsRules = (kind === 'answered' || kind === 'barred') && (await this.#rememberRules(queued.url));
    // A page whose rules could not be kept is left for the next run.
    if (kind === 'answered' && !knowsRules) return void this.report.failed++;
    if (kind === 'barred') this.frontier.markBarred(queued);
    const keep = outcome.kind === 'answered' ? prepareAnswer(this.#library, this.#plan, outcome) : null;
    const next = nextVisit(crawls.queued(this.frontier.id, queued.url.href), outcome, core.clock.now());
    const kept = this.#library.write(() => {
      crawls.schedule(this.frontier.id, queued.url.href, next);
      return keep?.();
    });
    this.#tally(outcome, kept);
    if (this.#isStart(queued)) this.#refuse(queued, failureAtStart(this.#plan, outcome));
    if (kind === 'answered') await this.#waitAsArchiver(queued.url, outcome.delayMs);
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
      else report.failed++;
    } else if (outcome.kind === 'answered') {
      if (hasContent(outcome.page)) report.read++;
      else if (outcome.page.kind === 'failure') report.failed++;
      else if (outcome.page.kind !== 'redirect') report.skipped.needs_input++;
      if (kept?.isIndexed) report.indexed++;
      if (kept?.isCaptured) report.captured++;
      if (kept) this.#count(kept.removed);
    } else report.skipped[outcome.kind === 'skipped' ? 'needs_input' : outcome.kind]++;
  }

  /** The gate has just used these files, so as a rule this makes no request. */
  async #rememberRules(url: SiteUrl): Promise<boolean> {
    const { gate } = this.#library.core;
    const visit = gate.begin(url, { roles: ['search'], signal: this.#signal, patienceSeconds: PATIENCE_SECONDS });
    return (await learnRules(this.#library, url, visit, this.ruleOptions).catch(siteError)) === undefined;
  }

  /** The walker obeys the indexer's Crawl-delay. The archiver's may be longer. */
  async #waitAsArchiver(url: SiteUrl, obeyedMs: number): Promise<void> {
    if (!this.#plan.keepsVersions(url)) return;
    const delays = this.#library.policy.rulesInForce(url).map((rules) => crawlDelayOf(rules, url.scheme, ['archive']));
    const extraMs = Math.max(0, ...delays) * 1000 - obeyedMs;
    if (extraMs > 0) await this.#library.core.clock.sleep(Math.min(extraMs, 2 ** 31 - 1), this.#signal);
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
