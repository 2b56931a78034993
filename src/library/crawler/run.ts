import { PATIENCE_SECONDS } from '../../crawl/ask.js';
import type { QueuedUrl } from '../../crawl/frontier.js';
import type { UnfinishedSite, UrlOutcome } from '../../crawl/site-walk.js';
import type { PorchlightError } from '../../errors/error.js';
import { originOf, type SiteUrl } from '../../formats/url.js';
import { crawlDelayOf } from '../../gate/consent.js';
import { hasContent } from '../../page/page.js';
import type { Library } from '../library.js';
import { meansUnreachable, problemOf, siteError } from '../problem.js';
import { asKept, rememberRobots } from '../remember-robots.js';
import type { Removed } from '../removal.js';
import { quotaFrom } from '../self-index/quota.js';
import { refreshIndex } from '../self-index/refresh.js';
import { Budget, type Limits } from './budget.js';
import { likelyIndexFor } from './find-index.js';
import { keepAnswer } from './keep-answer.js';
import type { CrawlPlan } from './plan.js';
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
  readonly #signal: AbortSignal | undefined;

  constructor(library: Library, plan: CrawlPlan, limits: Limits, signal: AbortSignal | undefined) {
    this.#library = library;
    this.#plan = plan;
    this.#signal = signal;
    this.frontier = library.database.transaction(() => new StoredFrontier(library, plan, this.report, this));
    const sites = library.crawls.sites(this.frontier.id).map(({ origin }) => origin);
    this.#budget = new Budget(plan, limits, sites);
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
    if (!url || forgotten.covers(page) || crawls.wasProbed(this.frontier.id, url.href)) return;
    const refreshed = await refreshIndex(this.#library, url, {
      signal: this.#signal,
      quota: this.#plan.rootOf(page) ? undefined : quotaFrom(core.settings),
      quietSeconds: core.settings[url.scheme].timeoutSeconds,
      mayFollow: (hop) => this.#plan.reaches(hop),
      onRemoved: (removed) => this.#count(removed),
    });
    if ('pages' in refreshed) this.report.self_indexes.push({ url: refreshed.url, pages: refreshed.pages });
    crawls.markProbed(this.frontier.id, url.href);
  }

  onPassed(queued: QueuedUrl, reason: SkipReason): void {
    this.report.skipped[reason]++;
    if (this.#isStart(queued)) this.#refuse(queued, passedAtStart(reason));
  }

  async onOutcome(outcome: UrlOutcome): Promise<void> {
    const { queued, kind } = outcome;
    const { crawls, core, database } = this.#library;
    if (kind === 'answered' || kind === 'failed') this.#budget.spendAt(queued.url);
    const knowsRules = (kind === 'answered' || kind === 'barred') && (await this.#rememberRules(queued.url));
    // A page whose rules could not be kept is left for the next run.
    if (kind === 'answered' && !knowsRules) return void this.report.failed++;
    database.transaction(() => {
      this.#take(outcome);
      const before = crawls.queued(this.frontier.id, queued.url.href);
      crawls.schedule(this.frontier.id, queued.url.href, nextVisit(before, outcome, core.clock.now()));
    });
    if (this.#isStart(queued)) this.#refuse(queued, failureAtStart(this.#plan, outcome));
    if (kind === 'answered') await this.#waitAsArchiver(queued.url, outcome.delayMs);
  }

  onSetAside({ site, error }: UnfinishedSite): void {
    if (this.report.set_aside.some((each) => each.site === site)) return;
    this.report.set_aside.push({ site, error: error && problemOf(error) });
    const { sites, consent, core } = this.#library;
    const isKnown = consent.filesOf(site).length > 0;
    if (error && isKnown && meansUnreachable(error)) sites.markUnreachable(site, core.clock.now());
  }

  #take(outcome: UrlOutcome): void {
    const { report } = this;
    if (outcome.kind === 'failed') {
      if (outcome.error.code === 'CONTENT_FILTERED') report.skipped.not_text++;
      else report.failed++;
    } else if (outcome.kind === 'answered') {
      const { isIndexed, isCaptured, removed } = keepAnswer(this.#library, this.#plan, outcome);
      if (hasContent(outcome.page)) report.read++;
      else if (outcome.page.kind === 'failure') report.failed++;
      else if (outcome.page.kind !== 'redirect') report.skipped.needs_input++;
      if (isIndexed) report.indexed++;
      if (isCaptured) report.captured++;
      this.#count(removed);
    } else report.skipped[outcome.kind === 'skipped' ? 'needs_input' : outcome.kind]++;
  }

  /** The gate has just used these files, so as a rule this makes no request. */
  async #rememberRules(url: SiteUrl): Promise<boolean> {
    const { gate } = this.#library.core;
    const visit = gate.begin(url, { roles: ['search'], signal: this.#signal, patienceSeconds: PATIENCE_SECONDS });
    const failure = await gate.robotsFor(url, visit).then(() => null, siteError);
    this.#count(rememberRobots(this.#library, [...visit.robots.values()].map(asKept)));
    return failure === null;
  }

  /** The walker obeys the indexer's Crawl-delay. The archiver's may be longer. */
  async #waitAsArchiver(url: SiteUrl, obeyedMs: number): Promise<void> {
    if (!this.#plan.keepsVersions(url)) return;
    const delays = this.#library.consent.rulesFor(url).map((rules) => crawlDelayOf(rules, url.scheme, ['archive']));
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
