import { type Frontier, type Lead, startAt } from '../../crawl/frontier.js';
import { originOf, parseUrl, type SiteUrl, withQuery } from '../../formats/url.js';
import type { LeadRow } from '../../store/library/crawl-store.js';
import type { Library } from '../library.js';
import type { CrawlPlan } from './plan.js';
import type { CrawlReport, SkipReason } from './report.js';
import { PROMPT } from './revisit.js';

/** What the frontier asks of the crawl before it gives out a lead. */
export interface Doorman {
  /** False leaves the site's leads waiting for the next run. */
  hasBudgetFor(url: SiteUrl): boolean;
  lookForIndex(url: SiteUrl): Promise<void>;
  onPassed(lead: Lead, reason: SkipReason): void;
}

/** A crawl's queue in library.db. It gives out only what is worth a request. */
export class StoredFrontier implements Frontier {
  readonly id: number;
  readonly #library: Library;
  readonly #plan: CrawlPlan;
  readonly #report: CrawlReport;
  readonly #doorman: Doorman;

  constructor(library: Library, plan: CrawlPlan, report: CrawlReport, doorman: Doorman) {
    this.#library = library;
    this.#plan = plan;
    this.#report = report;
    this.#doorman = doorman;
    const { crawls, database, core } = library;
    const { id, isResumed } = crawls.begin(plan.name, core.clock.now());
    this.id = id;
    database.transaction(() => {
      for (const url of plan.order.urls) if (this.#add(startAt(url)) || !isResumed) crawls.putFirst(id, url.href);
    });
    const sites = crawls.sites(id);
    report.resumed = isResumed;
    report.waiting = sites.reduce((sum, { waiting }) => sum + waiting, 0);
    if (!isResumed) report.not_due = sites.reduce((sum, { known }) => sum + known, 0) - report.waiting;
  }

  async sites(): Promise<string[]> {
    return this.#library.crawls.sites(this.id).flatMap(({ origin, waiting }) => (waiting > 0 ? origin : []));
  }

  async next(site: string): Promise<Lead | null> {
    for (;;) {
      const row = this.#library.crawls.longestDue(this.id, site);
      if (!row) return null;
      const lead = this.#bareFirst(leadOf(row));
      if (!this.#doorman.hasBudgetFor(lead.url)) return null;
      await this.#doorman.lookForIndex(lead.url);
      const reason = this.#mayAnswerPrompt(lead.url) ? 'needs_input' : this.#plan.reasonToPass(lead.url);
      if (!reason) return lead;
      this.#doorman.onPassed(lead, reason);
      await this.settle(lead, []);
    }
  }

  async settle(lead: Lead, found: readonly Lead[]): Promise<void> {
    const { crawls, database, forgotten } = this.#library;
    database.transaction(() => {
      if (forgotten.covers(lead.url)) crawls.remove(lead.url.href);
      else crawls.markDone(this.id, lead.url.href);
      this.#report.waiting--;
      for (const next of found) this.#add(next);
    });
  }

  #add({ url, from, via }: Lead): boolean {
    const row = { url: url.href, referrer: from, via: JSON.stringify(via) };
    const isNew = this.#library.crawls.add(this.id, originOf(url), row, this.#library.core.clock.now());
    if (isNew) this.#report.waiting++;
    return isNew;
  }

  /** Only the URL without its query can show whether the query answers a prompt, so that one goes first. */
  #bareFirst(lead: Lead): Lead {
    if (!hasGeminiQuery(lead.url)) return lead;
    const bare = { ...lead, url: withQuery(lead.url, null), via: [] };
    if (this.#library.forgotten.covers(bare.url)) return lead;
    this.#add(bare);
    return this.#library.crawls.lead(this.id, bare.url.href)?.isWaiting ? bare : lead;
  }

  #mayAnswerPrompt(url: SiteUrl): boolean {
    if (!hasGeminiQuery(url)) return false;
    return (this.#library.crawls.lead(this.id, withQuery(url, null).href)?.answer ?? PROMPT) === PROMPT;
  }
}

function hasGeminiQuery({ scheme, query }: SiteUrl): boolean {
  return scheme === 'gemini' && query !== null;
}

function leadOf({ url, referrer, via }: LeadRow): Lead {
  return { url: parseUrl(url), from: referrer, via: JSON.parse(via) };
}
