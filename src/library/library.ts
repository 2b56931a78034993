// The door for writing. For reading, see view.ts.
import { existsSync, statSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import type { Core } from '../gate/core.js';
import { IN_MEMORY, Sqlite } from '../store/sqlite.js';
import { CaptureStore } from './archive/capture-store.js';
import { CrawlStore } from './crawler/crawl-store.js';
import { erase, spillToDisk } from './erase.js';
import { Policy } from './policy.js';
import { UnreachableStore } from './recheck/unreachable-store.js';
import { ForgottenStore } from './rules/forgotten-store.js';
import { RulesStore } from './rules/rules-store.js';
import { MIGRATIONS } from './schema.js';
import { SearchIndex } from './search/search-index.js';
import { SelfIndexStore } from './self-index/index-store.js';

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
  readonly policy: Policy;
  readonly captures: CaptureStore;
  readonly search: SearchIndex;
  readonly selfIndexes: SelfIndexStore;
  readonly unreachable: UnreachableStore;
  readonly crawls: CrawlStore;
  #upgradeLoggedAt = -Infinity;

  /** Without `create`, a library that does not exist reads as empty and no file is made. */
  constructor(core: Core, { create }: { create: boolean }) {
    const file = core.settings.places.libraryFile;
    const database = Sqlite.open(create || existsSync(file) ? file : IN_MEMORY, MIGRATIONS);
    database.requireTransactions();
    this.core = core;
    this.database = database;
    this.rules = new RulesStore(database);
    this.forgotten = new ForgottenStore(database);
    this.policy = new Policy(this.rules, this.forgotten);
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
    if (this.search.upgrade.isPending) {
      spillToDisk(database);
      // The pages of an older library are indexed again later, because a mere fetch opens it to save a robots.txt.
      if (this.search.upgrade.isTrivial) this.upgradeFor(Infinity, () => {});
    }
  }

  /** Works on the search index of an older library for about so long, and says whether it is now up to date. */
  upgradeFor(ms: number, onProgress: UpgradeOptions['onProgress'] = (done) => this.#logUpgrade(done)): boolean {
    const [{ upgrade }, end] = [this.search, performance.now() + ms];
    while (upgrade.isPending) {
      onProgress(upgrade.step());
      if (performance.now() >= end) break;
    }
    return !upgrade.isPending;
  }

  /** As `upgradeFor`, until it is done or `signal` aborts. The process's other work has its turn meanwhile. */
  async upgrade({ signal, onProgress }: UpgradeOptions = {}): Promise<void> {
    while (!this.upgradeFor(0, onProgress) && !signal?.aborted) await setImmediate();
  }

  /** Saves all of `work` or none. Other writers wait meanwhile, so parse and judge before calling it. */
  write<Result>(work: () => Result): Result {
    return this.database.transaction(work);
  }

  /** As `write`, for a process that must not stall: it hardly waits for a lock, and erases only if that is quick. */
  writeAtOnce<Result>(work: () => Result): Result {
    return this.database.waitingAtMost(BRIEF_WAIT_MS, () => {
      const result = this.write(work);
      erase(this.database, { effort: 'brief', prepare: () => dropLeftovers(this) });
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

  #logUpgrade(done: number): void {
    if (performance.now() - this.#upgradeLoggedAt < UPGRADE_LOG_INTERVAL_MS) return;
    this.#upgradeLoggedAt = performance.now();
    this.core.log('INFO', `Upgrading the library's search index: ${Math.floor(done * 100)}% done.`);
  }
}

export interface ChangeOptions {
  /** Make the library if there is none. */
  readonly create: boolean;
  /** `always` rewrites even a very large file, and `never` is for a dry run. */
  readonly erase?: 'always' | 'never';
}

export interface Erased {
  /** False if a full disk or another process kept deleted bytes from being cleared out of the files. */
  readonly erased: boolean;
}

/** Opens the library for one command. However the command ends, what it deleted is then erased from the files. */
export async function changeLibrary<Report extends object>(
  core: Core,
  options: ChangeOptions,
  work: (library: Library) => Report | Promise<Report>,
): Promise<Report & Erased> {
  const library = new Library(core, options);
  const finish = (): boolean =>
    options.erase === 'never' ||
    erase(library.database, { effort: options.erase ?? 'usual', prepare: () => dropLeftovers(library) });
  try {
    spillToDisk(library.database);
    await library.upgrade();
    const report = await (async () => work(library))().catch((error: unknown) => {
      finish();
      throw error;
    });
    if (options.erase !== 'never') library.search.flushPending();
    return { ...report, erased: finish() };
  } finally {
    library.close();
  }
}

/** What outlives a deletion: a crawl's memory of a site of which nothing is left, and words in the search index. */
function dropLeftovers(library: Library): void {
  for (const origin of library.crawls.finishedSites()) {
    if (!library.holdsAnyOf(origin)) library.write(() => library.crawls.removeWhere(origin, () => true));
  }
  library.search.scrub();
}

const shared = new WeakMap<
  Core,
  { library: Library; inode: bigint | undefined; changedAt: bigint | undefined; version: string }
>();

/**
 * The library of a process that reads, which the core closes. Opening one for each call would run out of files, as
 * libsql lets go of them only when it is garbage-collected. It follows a file that is made, replaced or removed.
 */
export function sharedLibrary(core: Core): Library {
  const { ino: inode, ctimeNs: changedAt } =
    statSync(core.settings.places.libraryFile, { bigint: true, throwIfNoEntry: false }) ?? {};
  const known = shared.get(core);
  if (known && known.inode === inode) {
    const version = known.library.database.dataVersion();
    // A file that is copied over keeps its inode. It shows by changing while SQLite knows of no write.
    if (known.changedAt === changedAt || known.version !== version) {
      shared.set(core, { ...known, changedAt, version });
      return known.library;
    }
  }
  shared.delete(core);
  known?.library.close();
  const library = new Library(core, { create: false });
  shared.set(core, { library, inode, changedAt, version: library.database.dataVersion() });
  core.onClose(() => shared.get(core)?.library === library && library.close());
  return library;
}
