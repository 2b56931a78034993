import { setImmediate, setTimeout } from 'node:timers/promises';
import { QUEUE_SECONDS } from '../../crawl/ask.js';
import type { QueuedUrl } from '../../crawl/frontier.js';
import type { Preparation, UnfinishedSite, UrlOutcome } from '../../crawl/site-walk.js';
import { walk } from '../../crawl/walk.js';
import { PorchlightError } from '../../errors/error.js';
import { type GeminiHeader, statusClass } from '../../formats/gemini-header.js';
import { isTextual, parseMediaType } from '../../formats/media-type.js';
import { type SiteUrl, withQuery } from '../../formats/url.js';
import { crawlDelayOf } from '../../gate/consent.js';
import type { Library } from '../library.js';
import { meansUnreachable, problemOf, siteError } from '../problem.js';
import type { Removed } from '../removal.js';
import { type KeepRulesOptions, keepRules, learnRules } from '../rules/keep-rules.js';
import { quotaFrom } from '../self-index/limits.js';
import { refreshIndex } from '../self-index/refresh.js';
import { CrawlBudget } from './budget.js';
import { type KeptAnswer, prepareAnswer } from './keep-answer.js';
import { CrawlPlan } from './plan.js';
import { type CrawlOutcome, CrawlReport, countOutcome, type SkipReason } from './report.js';
import { nextVisit, PROMPT } from './revisit.js';
import type { KeptSite } from './site-store.js';
import { type RunKind, StoredFrontier } from './stored-frontier.js';

export interface RunOptions {
  /** Aborting ends the run with a report that is not `finished`. The next run of the same sites resumes it. */
  readonly signal?: AbortSignal;
  /** Called when a page has been saved. */
  onProgress?(report: CrawlReport): void;
}

/** With this many sites taking turns, pages come often enough to be worth waiting for. */
const SITES_TO_GROUP = 16;
const GROUP_MS = 100;

/** One run of a crawl: it walks the sites, commits what comes of each URL to the library, and keeps count. */
export class CrawlRun {
  readonly #report = new CrawlReport();
  readonly #library: Library;
  readonly #options: RunOptions;
  readonly #plan: CrawlPlan;
  readonly #frontier: StoredFrontier;
  readonly #budget: CrawlBudget;
  readonly #ruleOptions: KeepRulesOptions;
  /** Barred URLs are not stored, and must still be tried only once. */
  readonly #barred = new Set<string>();
  readonly #probed = new Set<string>();
  #group: { readonly changes: (() => void)[]; readonly committed: Promise<void> } | null = null;

  constructor(library: Library, sites: readonly KeptSite[], kind: RunKind, options: RunOptions) {
    this.#library = library;
    this.#options = options;
    this.#plan = new CrawlPlan(library, sites);
    this.#frontier = library.write(() => new StoredFrontier(library, sites, kind));
    const origins = this.#frontier.counts().map(({ origin }) => origin);
    this.#budget = new CrawlBudget(library, sites, origins);
    this.#ruleOptions = { run: this.#frontier.run, onRemoved: (removed) => this.#countRemoved(removed) };
  }

  async run(): Promise<CrawlReport> {
    const [report, frontier, { signal }] = [this.#report, this.#frontier, this.#options];
    const total = (count: 'waiting' | 'known'): number => frontier.counts().reduce((sum, site) => sum + site[count], 0);
    const busy = problemOf(new PorchlightError('STORE_BUSY', 'Another process is crawling it now.'));
    for (const { url } of frontier.busy) report.refused.push({ url: url.href, error: busy });
    report.resumed = frontier.isResumed;
    report.waiting = total('waiting');
    if (!report.resumed) report.not_due = total('known') - report.waiting;
    try {
      await this.#walk();
      this.#library.write(() => frontier.finish());
      report.finished = true;
    } catch (error) {
      if (!signal?.aborted || error !== signal.reason) throw error;
    }
    report.waiting = total('waiting');
    return report;
  }

  async #walk(): Promise<void> {
    const [library, plan, budget] = [this.#library, this.#plan, this.#budget];
    const { crawlMaxSockets, archiveMaxSize } = library.core.settings.library;
    await walk(library.core, {
      roles: ['search'],
      signal: this.#options.signal,
      frontier: this.#frontier,
      named: plan.named,
      maxSockets: crawlMaxSockets,
      pagesAt: (host) => budget.pagesAt(host),
      follows: (url, source) => plan.reaches(url, source.url) && !library.forgotten.covers(url) && budget.takeIn(url),
      sendOptions: (url) => (plan.keepsVersions(url) ? { maxBytes: archiveMaxSize } : { onHeader: takeOnlyText }),
      prepare: (queued) => this.#prepare(queued),
      commit: (outcome, found) => this.#keep(outcome, found),
      onRobotsRead: (file) => keepRules(library, file, this.#ruleOptions),
      onTrap: ({ shape, url }) => this.#report.traps.push({ shape, url }),
      onSetAside: (site) => this.#setAside(site),
    });
  }

  async #prepare(queued: QueuedUrl): Promise<Preparation> {
    const { url } = queued;
    const known = this.#frontier.get(url);
    if (!known) return 'next';
    // The page would now wait at the gate for seconds, in a place that another site could use.
    if (await this.#lookForIndex(url, known.crawl)) return 'later';
    let reason: SkipReason | null = null;
    if (url.scheme === 'gemini' && url.query !== null) {
      // Only the URL without its query can show whether the query answers a prompt.
      const bare = { ...queued, url: withQuery(url, null), via: [] };
      const isUntried = !this.#frontier.get(bare.url) && !this.#library.forgotten.covers(bare.url);
      if (isUntried && this.#library.write(() => this.#queue(bare, known.crawl))) return 'next';
      if ((this.#frontier.get(bare.url)?.answer ?? PROMPT) === PROMPT) reason = 'needs_input';
    }
    reason ??= this.#plan.reasonToSkip(url);
    if (known.answer === null && !this.#budget.isWithinQuota(url)) reason ??= 'over_quota';
    if (!reason) return 'ask';
    await this.#commit({ queued, kind: reason });
    return 'next';
  }

  /** One download spares a site the whole crawl, so each run asks once in each place. Says whether it asked. */
  async #lookForIndex(page: SiteUrl, crawl: number): Promise<boolean> {
    const { core, forgotten, policy } = this.#library;
    const url = this.#plan.likelyIndexFor(page);
    if (!url || this.#probed.has(url.href) || forgotten.covers(page)) return false;
    this.#probed.add(url.href);
    if (this.#frontier.wasProbed(url)) return false;
    const refreshed = await refreshIndex(this.#library, url, {
      signal: this.#options.signal,
      quota: this.#plan.sitesOver(page).some(({ invited }) => !invited) ? undefined : quotaFrom(core.settings),
      quietSeconds: core.settings[url.scheme].timeoutSeconds,
      mayFollow: (hop) => this.#plan.reaches(hop, page),
      ...this.#ruleOptions,
    });
    if ('pages' in refreshed) this.#report.self_indexes.push({ url: refreshed.url, pages: refreshed.pages });
    if (policy.mayKeep(url, 'search')) this.#library.write(() => this.#frontier.markProbed(url, crawl));
    return true;
  }

  /** Parses and judges what came of a URL, with no lock held, and commits it. */
  async #keep(outcome: UrlOutcome, found: readonly QueuedUrl[]): Promise<void> {
    const { queued, kind } = outcome;
    if (kind === 'action' || kind === 'needs_input') return this.#commit(outcome);
    const { url } = queued;
    const before = this.#frontier.get(url);
    const next = nextVisit(before, outcome, this.#library.core.clock.now(), this.#plan.isStart(queued));
    this.#budget.spendAt(url, next.size - (before?.size ?? 0));
    const knowsRules = (kind === 'answered' || kind === 'barred') && (await this.#rememberRules(url));
    // A page whose rules could not be kept is left for the next run.
    if (kind === 'answered' && !knowsRules)
      return this.#commit({ queued, kind: 'failed', error: new PorchlightError('ROBOTS_UNAVAILABLE') }, found);
    if (kind === 'barred') this.#barred.add(url.href);
    const keep = kind === 'answered' ? prepareAnswer(this.#library, this.#plan, outcome) : undefined;
    await this.#commit(outcome, found, () => {
      this.#frontier.schedule(url, next);
      return keep?.();
    });
    if (kind === 'answered') await this.#waitAsArchiver(url, outcome.delayMs);
  }

  /** Saves a page together with the links found on it, so that neither is kept alone. Only then is it counted. */
  async #commit(
    outcome: CrawlOutcome,
    found: readonly QueuedUrl[] = [],
    save?: () => KeptAnswer | undefined,
  ): Promise<void> {
    const [report, { url }, { crawls, forgotten }] = [this.#report, outcome.queued, this.#library];
    const finder = this.#frontier.get(url)?.crawl;
    const links = found.flatMap((link) => this.#plan.crawlsOf(link.url, finder).map((crawl) => ({ link, crawl })));
    const waitMs = outcome.kind === 'answered' && this.#budget.sites >= SITES_TO_GROUP ? GROUP_MS : 0;
    let kept: KeptAnswer | undefined;
    await this.#writeInGroup(waitMs, () => {
      kept = save?.();
      if (this.#barred.has(url.href) || forgotten.covers(url)) crawls.remove(url.href);
      else this.#frontier.markDone(url);
      for (const { link, crawl } of links) this.#queue(link, crawl);
    });
    report.waiting--;
    countOutcome(report, this.#plan, outcome);
    if (kept?.isIndexed) report.indexed++;
    if (kept?.isCaptured) report.captured++;
    if (kept) this.#countRemoved(kept.removed);
    this.#options.onProgress?.(report);
  }

  /** Changes that arrive close together share a transaction, as a commit costs as much as several pages. */
  #writeInGroup(waitMs: number, change: () => void): Promise<void> {
    if (!this.#group) {
      const changes: (() => void)[] = [];
      const committed = (waitMs > 0 ? setTimeout(waitMs) : setImmediate()).then(() => {
        this.#group = null;
        this.#library.write(() => changes.map((each) => each()));
      });
      this.#group = { changes, committed };
    }
    this.#group.changes.push(change);
    return this.#group.committed;
  }

  /** Says whether the URL is new to the run. */
  #queue(queued: QueuedUrl, crawl: number): boolean {
    const isNew = !this.#barred.has(queued.url.href) && this.#frontier.add(queued, crawl);
    if (isNew) this.#report.waiting++;
    return isNew;
  }

  #setAside({ site, error }: UnfinishedSite): void {
    this.#report.set_aside.push({ site, error: error && problemOf(error) });
    const { unreachable, rules, core } = this.#library;
    const isKnown = rules.foldersOf(site).length > 0;
    if (error && isKnown && meansUnreachable(error))
      this.#library.write(() => unreachable.mark(site, core.clock.now()));
  }

  /** The gate has just used these files, so as a rule this makes no request. */
  async #rememberRules(url: SiteUrl): Promise<boolean> {
    const { signal } = this.#options;
    const visit = this.#library.core.gate.begin(url, { roles: ['search'], signal, queueSeconds: QUEUE_SECONDS });
    return (await learnRules(this.#library, url, visit, this.#ruleOptions).catch(siteError)) === undefined;
  }

  /** The walker obeys the indexer's Crawl-delay. The archiver's may be longer. */
  async #waitAsArchiver(url: SiteUrl, obeyedMs: number): Promise<void> {
    if (!this.#plan.keepsVersions(url)) return;
    const delays = this.#library.policy.rulesInForce(url).map((rules) => crawlDelayOf(rules, url.scheme, ['archive']));
    const extraMs = Math.max(0, ...delays) * 1000 - obeyedMs;
    if (extraMs > 0) await this.#library.core.clock.sleep(Math.min(extraMs, 2 ** 31 - 1), this.#options.signal);
  }

  #countRemoved({ fromSearch, fromArchive }: Removed): void {
    this.#report.removed_from_search += fromSearch;
    this.#report.removed_from_archive += fromArchive;
  }
}

/** Hangs up on a download that would not be kept. */
function takeOnlyText({ status, meta }: GeminiHeader): void {
  const mediaType = statusClass(status) === 'success' ? parseMediaType(meta) : null;
  if (mediaType && !isTextual(mediaType)) throw new PorchlightError('CONTENT_FILTERED');
}
