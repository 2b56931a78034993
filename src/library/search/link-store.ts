import type { Sqlite } from '../../store/sqlite.js';
import type { Verdict } from '../policy.js';
import { type IndexEntryRow, prefixRange } from './entry-row.js';

export interface BoostedPage {
  readonly id: number;
  readonly url: string;
  readonly lift: number;
}

const TARGETS_PER_READ = 500;

/** Links between pages, and which pages have gained or lost one from another site. */
export class LinkStore {
  readonly #database: Sqlite;

  constructor(database: Sqlite) {
    this.#database = database;
  }

  add(page: number, { links = [], site }: IndexEntryRow): void {
    for (const { target, text, isToOtherSite, bars } of links) {
      const insert = 'INSERT INTO search_links VALUES (?, ?, ?, ?, ?)';
      this.#database.run(insert, page, target, text, isToOtherSite ? site : null, bars);
      if (isToOtherSite) this.#database.run('INSERT OR IGNORE INTO search_stale_lifts VALUES (?)', target);
    }
  }

  /** How many other sites link to a URL, counting no further than `most`. */
  sitesLinkingTo(url: string, most: number): number {
    const sql = `SELECT count(*) AS n FROM
      (SELECT DISTINCT from_site FROM search_links WHERE target = ? AND from_site IS NOT NULL LIMIT ${most})`;
    return this.#database.get<{ n: number }>(sql, url)?.n ?? 0;
  }

  /** The pages whose links from other sites have changed since the last call, in rising order of id. */
  takeStale(): BoostedPage[] {
    const pages = this.#database.all<BoostedPage>(
      `SELECT id, url, lift FROM search_stale_lifts CROSS JOIN search_pages USING (url) CROSS JOIN search_grades USING (id)
       WHERE parent IS NULL ORDER BY id`,
    );
    this.#database.run('DELETE FROM search_stale_lifts');
    return pages;
  }

  /** Links may be deleted meanwhile. */
  *targetsUnder(prefix: string): Generator<string> {
    const [from, to] = prefixRange(prefix);
    const read = (after: string, comparison: '>' | '>='): string[] =>
      this.#database
        .all<{ target: string }>(
          `SELECT DISTINCT target FROM search_links WHERE target ${comparison} ? AND target < ?
           ORDER BY target LIMIT ${TARGETS_PER_READ}`,
          after,
          to,
        )
        .map(({ target }) => target);
    for (let targets = read(from, '>='); targets.length > 0; targets = read(targets.at(-1) ?? to, '>')) yield* targets;
  }

  /** As `stillHidden`, for every link to a URL. */
  rejudge(target: string, { hiddenFrom, lapsed }: Verdict): void {
    const sql = 'UPDATE search_links SET bars = ? | (bars & ?) WHERE target = ? AND bars != ? | (bars & ?)';
    this.#database.run(sql, hiddenFrom, lapsed, target, hiddenFrom, lapsed);
  }

  deleteBetween(from: string, to: string): void {
    this.#database.run('DELETE FROM search_links WHERE target BETWEEN ? AND ?', from, to);
  }
}
