import { covers } from '../../formats/scope.js';
import { originOf, parseUrl, type SiteUrl } from '../../formats/url.js';
import type { Sqlite } from '../../store/sqlite.js';

export interface Forgotten {
  readonly url: string;
  readonly forgottenAt: number;
}

/** The pages, folders and sites that may not be added to the library again. */
export class ForgottenStore {
  readonly #database: Sqlite;

  constructor(database: Sqlite) {
    this.#database = database;
  }

  covers(url: SiteUrl): boolean {
    return this.scopesOn(originOf(url)).some((scope) => covers(scope, url));
  }

  scopesOn(origin: string): SiteUrl[] {
    const rows = this.#database.all<{ url: string }>('SELECT url FROM forgotten WHERE origin = ?', origin);
    return rows.map(({ url }) => parseUrl(url));
  }

  list(): Forgotten[] {
    return this.#database.all('SELECT url, forgotten_at AS forgottenAt FROM forgotten ORDER BY url');
  }

  add(scope: SiteUrl, at: number): void {
    this.#database.run('INSERT OR IGNORE INTO forgotten VALUES (?, ?, ?)', originOf(scope), scope.href, at);
  }

  remove(scope: SiteUrl): void {
    this.#database.run('DELETE FROM forgotten WHERE origin = ? AND url = ?', originOf(scope), scope.href);
  }
}
