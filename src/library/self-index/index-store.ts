import type { Sqlite } from '../../store/sqlite.js';

/** The self-index that speaks for one folder. */
export interface SelfIndexRecord {
  readonly url: string;
  readonly origin: string;
  readonly host: string;
  readonly folder: string;
  /** Of the file as it was sent. Null once the rules have changed, so that the same file would give other pages. */
  readonly digest: string | null;
  /** Unpacked. */
  readonly size: number;
  /** 1 where a stranger submitted it, so that each refresh has to fit the quota too. */
  readonly hasQuota: 0 | 1;
  readonly readAt: number;
}

const SELECT =
  'SELECT url, origin, host, folder, digest, size, is_rationed AS hasQuota, read_at AS readAt FROM self_indexes';

export class SelfIndexStore {
  readonly #database: Sqlite;

  constructor(database: Sqlite) {
    this.#database = database;
  }

  origins(): string[] {
    return this.#database
      .all<{ origin: string }>('SELECT DISTINCT origin FROM self_indexes')
      .map(({ origin }) => origin);
  }

  on(origin: string): SelfIndexRecord[] {
    return this.#database.all(`${SELECT} WHERE origin = ? ORDER BY folder`, origin);
  }

  of(origin: string, folder: string): SelfIndexRecord | undefined {
    return this.#database.get(`${SELECT} WHERE origin = ? AND folder = ?`, origin, folder);
  }

  /** The unpacked bytes of all indexes but one folder's: on its host, and in the whole library. */
  sizesBeside(place: Pick<SelfIndexRecord, 'origin' | 'host' | 'folder'>): { onHost: number; inAll: number } {
    const sql = `SELECT total(size) FILTER (WHERE host = ?) AS onHost, total(size) AS inAll
                 FROM self_indexes WHERE origin != ? OR folder != ?`;
    return this.#database.get(sql, place.host, place.origin, place.folder) ?? { onHost: 0, inAll: 0 };
  }

  save({ url, origin, host, folder, digest, size, hasQuota, readAt }: SelfIndexRecord): void {
    const row = [origin, folder, host, url, digest, size, hasQuota, readAt];
    this.#database.run('INSERT OR REPLACE INTO self_indexes VALUES (?, ?, ?, ?, ?, ?, ?, ?)', ...row);
  }

  /** Makes the next refresh of a site's indexes read them in full, even if their bytes are the same. */
  outdate(origin: string): void {
    this.#database.run('UPDATE self_indexes SET digest = NULL WHERE origin = ?', origin);
  }

  remove({ origin, folder }: SelfIndexRecord): void {
    this.#database.run('DELETE FROM self_indexes WHERE origin = ? AND folder = ?', origin, folder);
  }
}
