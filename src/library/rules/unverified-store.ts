import { originOf, parseUrl, type SiteUrl } from '../../formats/url.js';
import { ruleFoldersOf } from '../../gate/consent.js';
import type { Sqlite, SqlValue } from '../../store/sqlite.js';
import type { KeptRules, RulesReading, RulesStore } from './rules-store.js';

const SAME_FILE = 'origin = ? AND folder = ? AND text = ?';

/** The robots.txt files that came under a certificate whose key is not the pinned one. Their rules add up. */
export class UnverifiedStore {
  readonly #database: Sqlite;
  readonly #rules: RulesStore;

  constructor(database: Sqlite, rules: RulesStore) {
    this.#database = database;
    this.#rules = rules;
  }

  isEmpty(): boolean {
    return this.#database.get('SELECT 1 FROM unverified_robots') === undefined;
  }

  /** The files of the URL's site, and of the user's folder that it is in. */
  at(url: SiteUrl): KeptRules[] {
    return ruleFoldersOf(url).flatMap((folder) => this.of(originOf(url), folder));
  }

  of(origin: string, folder: string): KeptRules[] {
    return this.#readings('origin = ? AND folder = ?', origin, folder).map((each) => this.#rules.fromReading(each));
  }

  foldersOf(origin: string): string[] {
    return this.#readings('origin = ?', origin).map(({ folder }) => folder);
  }

  /** What a site sent under one certificate, oldest first. */
  readUnder(origin: string, fingerprint: string): RulesReading[] {
    return this.#readings('origin = ? AND fingerprint = ?', origin, fingerprint);
  }

  has(reading: RulesReading): boolean {
    return this.#readings(SAME_FILE, ...fileOf(reading)).length > 0;
  }

  /** A file that is sent again goes with its newest certificate, which is the one that the operator is asked to accept. */
  add(reading: RulesReading, fingerprint: string): void {
    const sql =
      'INSERT INTO unverified_robots (origin, folder, text, url, read_at, fingerprint) VALUES (?, ?, ?, ?, ?, ?)';
    this.#database.run(`DELETE FROM unverified_robots WHERE ${SAME_FILE}`, ...fileOf(reading));
    this.#database.run(sql, ...fileOf(reading), reading.url.href, reading.readAt, fingerprint);
  }

  /** Drops the files that a verified reading follows. A time still to come shows only that the clock was set back. */
  dropUpTo({ url, folder, readAt }: RulesReading, now: number): boolean {
    const sql = 'DELETE FROM unverified_robots WHERE origin = ? AND folder = ? AND (read_at <= ? OR read_at > ?)';
    return this.#database.run(sql, originOf(url), folder, readAt, now).changes > 0;
  }

  drop(origin: string, folder: string): void {
    this.#database.run('DELETE FROM unverified_robots WHERE origin = ? AND folder = ?', origin, folder);
  }

  #readings(where: string, ...values: SqlValue[]): RulesReading[] {
    const sql = `SELECT url, folder, text, read_at AS readAt FROM unverified_robots WHERE ${where} ORDER BY rowid`;
    const rows = this.#database.all<{ url: string; folder: string; text: string; readAt: number }>(sql, ...values);
    return rows.map((row) => ({ ...row, url: parseUrl(row.url), imported: false }));
  }
}

function fileOf({ url, folder, text }: RulesReading): SqlValue[] {
  // libsql would end the text at a NUL, and lose the rules after it.
  return [originOf(url), folder, text.replaceAll('\0', '')];
}
