import type { Sql } from './sql.js';

/** A note tells which site was visited to whoever can guess its name, so it is kept no longer than pacing's rows are. */
export const ROBOTS_READ_KEPT_MS: number = 10 * 60_000;

/** Which robots.txt was read, and what it said. Both are digests. */
export interface RobotsRead {
  readonly name: string;
  readonly rules: string;
}

/** Numbered notes of the robots.txt files that were read lately, by which a process learns that its copy is out of date. */
export class RobotsReadStore {
  readonly #sql: Sql;

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  async lastNumber(): Promise<number> {
    const [row] = await this.#sql.rows<{ last: number }>('SELECT last FROM robots_read_count');
    return row?.last ?? 0;
  }

  /** Oldest first. */
  all(): Promise<RobotsRead[]> {
    return this.#sql.rows<RobotsRead>('SELECT name, rules FROM robots_reads ORDER BY number');
  }

  /** Under a lock, so that notes become visible in the order of their numbers. */
  add({ name, rules }: RobotsRead): Promise<void> {
    return this.#sql.exclusively(['robots reads'], async (queries) => {
      const now = await queries.now();
      await queries.run('DELETE FROM robots_reads WHERE idle_at < ?', now);
      await queries.run('UPDATE robots_read_count SET last = last + 1');
      const sql = 'INSERT INTO robots_reads VALUES ((SELECT last FROM robots_read_count), ?, ?, ?)';
      await queries.run(sql, name, rules, now + ROBOTS_READ_KEPT_MS);
    });
  }

  /** The last number, if no note after `since` contradicts this read. Null if one does, or may have and is gone. */
  async confirm({ name, rules }: RobotsRead, since: number): Promise<number | null> {
    const sql = `SELECT last FROM robots_read_count
      WHERE last - ? = (SELECT count(*) FROM robots_reads WHERE number > ? AND (name != ? OR rules = ?))`;
    const [row] = await this.#sql.rows<{ last: number }>(sql, since, since, name, rules);
    return row?.last ?? null;
  }
}
