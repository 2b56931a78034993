import { setImmediate } from 'node:timers/promises';
import type { SiteUrl } from '../formats/url.js';
import type { Core } from '../gate/core.js';
import type { RobotsFile } from '../gate/visit.js';
import { IN_MEMORY, Sqlite } from '../store/sqlite.js';
import { CaptureStore } from './archive/capture-store.js';
import { CrawlStore } from './crawler/crawl-store.js';
import { NamedSiteStore } from './crawler/site-store.js';
import { type EraseEffort, erase } from './erase.js';
import { Policy } from './policy.js';
import { UnreachableStore } from './recheck/unreachable-store.js';
import { ForgottenStore } from './rules/forgotten-store.js';
import { RestoredStore } from './rules/restored-store.js';
import { RulesStore } from './rules/rules-store.js';
import { UnverifiedStore } from './rules/unverified-store.js';
import { MIGRATIONS } from './schema.js';
import { SearchIndex } from './search/search-index.js';
import { SelfIndexStore } from './self-index/index-store.js';

export type { EraseEffort };

export interface UpgradeOptions {
  readonly signal?: AbortSignal;
  /** Is told the share that is done, from 0 to 1. Without it, that is logged now and then. */
  readonly onProgress?: (done: number) => void;
}

const UPGRADE_LOG_INTERVAL_MS = 5000;

const BRIEF_WAIT_MS = 100;

/** library.db and its stores, for use within this folder. They can be changed only within `write`. */
export class Library {
  readonly core: Core;
  readonly database: Sqlite;
  readonly rules: RulesStore;
  readonly forgotten: ForgottenStore;
  readonly unverified: UnverifiedStore;
  readonly restored: RestoredStore;
  readonly policy: Policy;
  readonly captures: CaptureStore;
  readonly search: SearchIndex;
  readonly selfIndexes: SelfIndexStore;
  readonly unreachable: UnreachableStore;
  readonly crawls: CrawlStore;
  readonly namedSites: NamedSiteStore;
  /** The gate gives out a robots.txt from its cache many times, and it is news only once. */
  readonly savedRobots = new WeakSet<RobotsFile>();
  #upgradeLoggedAt = -Infinity;

  /** The file is made if it does not exist. It may be `IN_MEMORY`. */
  constructor(core: Core, file: string) {
    const database = Sqlite.open(file, MIGRATIONS);
    // Unless told, libsql keeps its undo log and VACUUM's copy in memory.
    database.exec(`PRAGMA temp_store = ${file === IN_MEMORY ? 'MEMORY' : 'FILE'}`);
    database.requireTransactions();
    this.core = core;
    this.database = database;
    this.rules = new RulesStore(database);
    this.forgotten = new ForgottenStore(database);
    this.unverified = new UnverifiedStore(database, this.rules);
    this.restored = new RestoredStore(database);
    this.policy = new Policy(this);
    this.captures = new CaptureStore(database);
    this.search = new SearchIndex({
      database,
      policy: this.policy,
      captures: this.captures,
      write: (work) => this.write(work),
    });
    this.selfIndexes = new SelfIndexStore(database);
    this.unreachable = new UnreachableStore(database);
    this.crawls = new CrawlStore(database);
    this.namedSites = new NamedSiteStore(database);
    // The pages of an older library are indexed again later, because a mere fetch opens it to save a robots.txt.
    while (this.search.upgrade.isTrivial) this.search.upgrade.step();
    if (this.restored.isFreshBackup()) this.write(() => this.restored.withhold(this.origins()));
  }

  /** False if it is only in memory. */
  get exists(): boolean {
    return this.database.file !== IN_MEMORY;
  }

  /** Does the migrations that are too slow for opening, until `signal` aborts. Other work has its turn meanwhile. */
  async upgrade({ signal, onProgress = (done) => this.#logUpgrade(done) }: UpgradeOptions = {}): Promise<void> {
    if (this.namedSites.hasOldCrawls()) this.write(() => this.namedSites.adoptOldCrawls());
    while (this.search.upgrade.isPending && !signal?.aborted) {
      onProgress(this.search.upgrade.step());
      await setImmediate();
    }
  }

  /** Saves all of `work` or none. Other writers wait meanwhile, so parse and judge before calling it. */
  write<Result>(work: () => Result): Result {
    return this.database.transaction(work);
  }

  /** As `write`, for a process that must not stall: it hardly waits for a lock, and erases only if that is quick. */
  writeAtOnce<Result>(work: () => Result): Result {
    return this.database.waitingAtMost(BRIEF_WAIT_MS, () => {
      const result = this.write(work);
      this.erase('brief');
      return result;
    });
  }

  /** Gives what `work` would, and saves none of it. */
  preview<Result>(work: () => Result): Result {
    this.database.begin();
    try {
      return work();
    } finally {
      this.database.rollBack();
    }
  }

  /** Clears what was deleted out of the files, and says whether it could. */
  erase(effort: EraseEffort): boolean {
    return erase(this.database, { effort, prepare: () => this.#dropLeftovers() });
  }

  /** Whether it holds one page under both URLs. Null where it has not the two to compare. */
  isSameContent(a: SiteUrl, b: SiteUrl): boolean | null {
    const digestOf = ({ href }: SiteUrl): string | undefined =>
      this.captures.timeline.contentAtOrBefore(href, Number.MAX_SAFE_INTEGER)?.digest;
    const compared = [[a, b].map(digestOf), [a, b].map(({ href }) => this.search.checksumOf(href))];
    const pair = compared.find((values) => values.every((value) => value !== undefined));
    return pair ? pair[0] === pair[1] : null;
  }

  /** The sites of which it holds something. */
  origins(): string[] {
    return [...new Set([...this.selfIndexes.origins(), ...this.search.origins(), ...this.captures.origins()])];
  }

  holdsAnyOf(origin: string): boolean {
    const prefix = `${origin}/`;
    return (
      this.selfIndexes.on(origin).length > 0 ||
      this.search.count(prefix) > 0 ||
      this.captures.lastSeenUnder(prefix) !== null
    );
  }

  close(): void {
    this.database.close();
  }

  /** What outlives a deletion: a crawl's memory of a site of which nothing is left, and words in the search index. */
  #dropLeftovers(): void {
    for (const origin of this.crawls.finishedSites()) {
      if (!this.holdsAnyOf(origin)) this.write(() => this.crawls.removeWhere(origin, () => true));
    }
    this.search.scrub();
  }

  #logUpgrade(done: number): void {
    if (performance.now() - this.#upgradeLoggedAt < UPGRADE_LOG_INTERVAL_MS) return;
    this.#upgradeLoggedAt = performance.now();
    this.core.log('INFO', `Upgrading the library's search index: ${Math.floor(done * 100)}% done.`);
  }
}
