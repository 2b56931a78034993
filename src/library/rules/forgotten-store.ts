import { covers } from '../../formats/scope.js';
import { isSamePage } from '../../formats/site.js';
import { originOf, parseUrl, type SiteUrl } from '../../formats/url.js';
import type { Sqlite } from '../../store/sqlite.js';

export interface Forgotten {
  readonly url: string;
  readonly forgottenAt: number;
}

/** A page, a folder or a site. */
export interface ForgottenScope {
  readonly url: SiteUrl;
  /** So that `/d/index.gmi` takes in the page `/d/`, though not the rest of that folder. */
  readonly withOtherNames: boolean;
}

export function takesIn(scope: ForgottenScope, url: SiteUrl): boolean {
  return covers(scope.url, url) || (scope.withOtherNames && isSamePage(scope.url, url));
}

/** The pages, folders and sites that may not be added to the library again. */
export class ForgottenStore {
  readonly #database: Sqlite;

  constructor(database: Sqlite) {
    this.#database = database;
  }

  covers(url: SiteUrl): boolean {
    return this.scopesOn(originOf(url)).some((scope) => takesIn(scope, url));
  }

  /** Whether it was forgotten alone, because one of its other names held another page. */
  wasForgottenAlone(url: SiteUrl): boolean {
    const sql = 'SELECT 1 FROM forgotten WHERE origin = ? AND url = ? AND with_other_names = 0';
    return this.#database.get(sql, originOf(url), url.href) !== undefined;
  }

  scopesOn(origin: string): ForgottenScope[] {
    const sql = 'SELECT url, with_other_names FROM forgotten WHERE origin = ?';
    const rows = this.#database.all<{ url: string; with_other_names: number | null }>(sql, origin);
    return rows.map((row) => ({ url: parseUrl(row.url), withOtherNames: row.with_other_names === 1 }));
  }

  list(): Forgotten[] {
    return this.#database.all('SELECT url, forgotten_at AS forgottenAt FROM forgotten ORDER BY url');
  }

  add({ url, withOtherNames }: ForgottenScope, at: number): void {
    const sql =
      'INSERT INTO forgotten VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET with_other_names = excluded.with_other_names';
    this.#database.run(sql, originOf(url), url.href, at, Number(withOtherNames));
  }

  remove(scope: SiteUrl): void {
    this.#database.run('DELETE FROM forgotten WHERE origin = ? AND url = ?', originOf(scope), scope.href);
  }
}
