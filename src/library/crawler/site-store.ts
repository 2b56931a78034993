import { sha256 } from '../../formats/digest.js';
import { isUnder } from '../../formats/scope.js';
import { parseUrl, type SiteUrl } from '../../formats/url.js';
import type { Sqlite } from '../../store/sqlite.js';

/** A URL that a crawl was given, with its options. */
export interface NamedSite {
  readonly url: SiteUrl;
  /** Also follow links to other sites. */
  readonly discover: boolean;
  /** Keep versions, of any type, of what is under the URL. */
  readonly archive: boolean;
  /** The most pages asked of its host in one run, in place of the setting. */
  readonly maxPages: number | null;
  /** Its owner asked for it at the portal, so it is held to the quotas. */
  readonly invited: boolean;
}

export interface KeptSite extends NamedSite {
  readonly id: number;
  /** When a run last finished. */
  readonly crawledAt: number | null;
}

interface NamedSiteRow extends Pick<KeptSite, 'id' | 'maxPages' | 'crawledAt'> {
  readonly url: string;
  readonly discover: number;
  readonly archive: number;
  readonly invited: number;
}

const OPTION_PAIRS = [false, true].flatMap((discover) => [false, true].map((archive) => ({ discover, archive })));

/** The sites that were named. Each choice of options has a schedule of its own, since it reads other pages. */
export class NamedSiteStore {
  readonly #database: Sqlite;

  constructor(database: Sqlite) {
    this.#database = database;
  }

  /** With the options that each was last given, in the order in which they were first named. */
  list(): KeptSite[] {
    const sql = `SELECT id, url, discover, archive, invited, max_pages AS maxPages, crawled_at AS crawledAt
                 FROM crawls WHERE is_current ORDER BY id`;
    return this.#database
      .all<NamedSiteRow>(sql)
      .map(({ id, url, discover, archive, invited, maxPages, crawledAt }) => ({
        ...{ id, url: parseUrl(url), maxPages, crawledAt },
        ...{ discover: discover === 1, archive: archive === 1, invited: invited === 1 },
      }));
  }

  save(site: NamedSite): KeptSite {
    const { url, discover, archive, maxPages, invited } = site;
    const name = nameOf([url.href], site);
    this.#database.run('INSERT OR IGNORE INTO crawls (name, is_running) VALUES (?, 0)', name);
    this.#database.run('UPDATE crawls SET is_current = 0 WHERE url = ?', url.href);
    const sql =
      'UPDATE crawls SET url = ?, discover = ?, archive = ?, invited = ?, max_pages = ?, is_current = 1 WHERE name = ?';
    this.#database.run(sql, url.href, Number(discover), Number(archive), Number(invited), maxPages, name);
    const row = this.#database.get<KeptSite>('SELECT id, crawled_at AS crawledAt FROM crawls WHERE name = ?', name);
    return { ...site, id: row?.id ?? 0, crawledAt: row?.crawledAt ?? null };
  }

  /** Forgets the sites that `isUnwanted` picks, and their schedules. What was read of them stays. */
  removeWhere(isUnwanted: (url: SiteUrl) => boolean): string[] {
    const rows = this.#database.all<{ id: number; url: string }>('SELECT id, url FROM crawls WHERE url IS NOT NULL');
    const unwanted = rows.filter(({ url }) => isUnwanted(parseUrl(url)));
    for (const { id } of unwanted) this.#remove(id);
    return [...new Set(unwanted.map(({ url }) => url))];
  }

  /** The bytes that were last read of invited sites: on one host, and in all. */
  invitedBytes(host: string): { onHost: number; inAll: number } {
    const sql = `SELECT crawls.url, total(size) AS bytes FROM crawls CROSS JOIN crawl_leads ON crawl = crawls.id
                 WHERE invited GROUP BY crawls.id`;
    const sites = this.#database.all<{ url: string; bytes: number }>(sql);
    const sum = (rows: typeof sites): number => rows.reduce((total, { bytes }) => total + bytes, 0);
    return { onHost: sum(sites.filter(({ url }) => parseUrl(url).host === host)), inAll: sum(sites) };
  }

  hasOldCrawls(): boolean {
    return this.#database.get('SELECT 1 FROM crawls WHERE url IS NULL') !== undefined;
  }

  /**
   * Version 1 kept a digest of a crawl's URLs and options. The URLs are those to which nothing led, and the digest then
   * tells the options. A crawl that cannot be made out in this way is dropped, and only its schedule is lost.
   */
  adoptOldCrawls(): void {
    const database = this.#database;
    const old = 'SELECT id, name, is_running AS isRunning FROM crawls WHERE url IS NULL ORDER BY id';
    for (const { id, name, isRunning } of database.all<{ id: number; name: string; isRunning: number }>(old)) {
      const sql =
        "SELECT id, url, referrer IS NULL AND via = '[]' AS isStart FROM crawl_leads WHERE crawl = ? ORDER BY id";
      const queue = database.all<{ id: number; url: string; isStart: number }>(sql, id);
      const starts = queue.flatMap(({ url, isStart }) => (isStart ? url : []));
      // They were queued first, and a later URL may have lost its referrer.
      const guesses = starts.flatMap((_, last) => OPTION_PAIRS.map((options) => ({ count: last + 1, ...options })));
      const match = guesses.slice(0, 8000).find((guess) => nameOf(starts.slice(0, guess.count), guess) === name);
      const named = (match ? starts.slice(0, match.count) : []).map((href) =>
        this.save({ discover: false, archive: false, ...match, url: parseUrl(href), maxPages: null, invited: false }),
      );
      if (named.some((site) => site.id === id)) continue;
      for (const site of named) database.run('UPDATE crawls SET is_running = ? WHERE id = ?', isRunning, site.id);
      for (const row of named.length > 0 ? queue : []) {
        const url = parseUrl(row.url);
        const owner = named.find((site) => isUnder(site.url, url)) ?? named[0];
        database.run('UPDATE OR IGNORE crawl_leads SET crawl = ? WHERE id = ?', owner?.id ?? id, row.id);
      }
      this.#remove(id);
    }
    // Version 1 does not tell which options were given last, and it is better to keep a version too many.
    database.run(`UPDATE crawls SET is_current = id = (SELECT id FROM crawls AS same WHERE same.url = crawls.url
                  ORDER BY archive DESC, id DESC LIMIT 1)`);
  }

  #remove(id: number): void {
    for (const table of ['crawl_leads', 'crawl_probes']) this.#database.run(`DELETE FROM ${table} WHERE crawl = ?`, id);
    this.#database.run('DELETE FROM crawls WHERE id = ?', id);
    this.#database.run('UPDATE erasure SET deletions = deletions + 1');
  }
}

function nameOf(hrefs: readonly string[], { discover, archive }: Pick<NamedSite, 'discover' | 'archive'>): string {
  return sha256(JSON.stringify([[...hrefs].sort(), discover, archive]));
}
