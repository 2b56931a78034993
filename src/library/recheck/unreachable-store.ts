import type { Sqlite } from '../../store/sqlite.js';

/** Since when each site has failed to answer. */
export class UnreachableStore {
  readonly #database: Sqlite;

  constructor(database: Sqlite) {
    this.#database = database;
  }

  /** Records a failure to connect, and gives the time of the first in this run of failures. */
  mark(origin: string, at: number, lastAnswerAt = 0): number {
    // A failure from before the last answer was noted by a clock that was behind, so the count starts again.
    const sql = `INSERT INTO unreachable_sites VALUES (?, ?)
                 ON CONFLICT DO UPDATE SET since = excluded.since WHERE since < ?`;
    this.#database.run(sql, origin, at, lastAnswerAt);
    return this.since(origin) ?? at;
  }

  since(origin: string): number | undefined {
    return this.#database.get<{ since: number }>('SELECT since FROM unreachable_sites WHERE origin = ?', origin)?.since;
  }

  markReached(origin: string): void {
    this.#database.run('DELETE FROM unreachable_sites WHERE origin = ?', origin);
  }
}
