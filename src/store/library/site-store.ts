import type { Sqlite } from '../sqlite.js';

/** What retention has to remember between runs. */
export class SiteStore {
  readonly #database: Sqlite;

  constructor(database: Sqlite) {
    this.#database = database;
  }

  /** Records a failure to connect, and gives the time of the first in this run of failures. */
  markUnreachable(origin: string, at: number): number {
    this.#database.run('INSERT OR IGNORE INTO unreachable_sites VALUES (?, ?)', origin, at);
    return this.unreachableSince(origin) ?? at;
  }

  unreachableSince(origin: string): number | undefined {
    return this.#database.get<{ since: number }>('SELECT since FROM unreachable_sites WHERE origin = ?', origin)?.since;
  }

  /** An answer from before the failures began, as a cache may give, does not end them. */
  markReached(origin: string, at: number): void {
    this.#database.run('DELETE FROM unreachable_sites WHERE origin = ? AND since <= ?', origin, at);
  }

  /** Saved with each deletion, so that a process killed before it has erased the bytes leaves that to the next. */
  oweErasure(): void {
    this.#database.run('UPDATE erasure SET deletions = deletions + 1');
  }

  erasuresOwed(): number {
    return this.#database.get<{ deletions: number }>('SELECT deletions FROM erasure')?.deletions ?? 0;
  }

  settleErasures(count: number): void {
    this.#database.run('UPDATE erasure SET deletions = max(0, deletions - ?)', count);
  }
}
