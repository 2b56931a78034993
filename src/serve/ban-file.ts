import { join } from 'node:path';
import { Sqlite, type SqlValue } from '../store/sqlite.js';
import { newSalt, pseudonyms } from './addresses.js';
import { type Ban, SURGE_LIMITS } from './surge-guard.js';

const MIGRATIONS = [
  `CREATE TABLE salt (id INTEGER PRIMARY KEY CHECK (id = 1), value TEXT NOT NULL);
   CREATE TABLE bans (
     name TEXT PRIMARY KEY,
     offence TEXT NOT NULL,
     length_ms INTEGER NOT NULL,
     ends_at INTEGER NOT NULL,
     probation_ends_at INTEGER NOT NULL
   ) WITHOUT ROWID;`,
];

const AS_BAN = 'name, offence, length_ms AS lengthMs, ends_at AS endsAt, probation_ends_at AS probationEndsAt';

export function banFilePath(dataDir: string): string {
  return join(dataDir, 'bans.db');
}

/** Bans that outlast a restart, under salted hashes. Servers that share a data folder share the file. */
export class BanFile {
  readonly salt: string;
  readonly #database: Sqlite;

  constructor(dataDir: string) {
    this.#database = Sqlite.open(banFilePath(dataDir), MIGRATIONS);
    const fresh = newSalt();
    this.#database.run('INSERT OR IGNORE INTO salt VALUES (1, ?)', fresh);
    this.salt = this.#database.get<{ value: string }>('SELECT value FROM salt')?.value ?? fresh;
  }

  /** The bans that are in force, and those whose probation is. */
  bans(now: number): Ban[] {
    this.sweep(now);
    return this.#database.all<Ban>(`SELECT ${AS_BAN} FROM bans ORDER BY probation_ends_at`);
  }

  /** Where another server has given the same address a longer ban, that one stays. */
  save({ name, offence, lengthMs, endsAt, probationEndsAt }: Ban): void {
    const sql = `INSERT OR REPLACE INTO bans SELECT ?, ?, ?, ?, ?
      WHERE NOT EXISTS (SELECT 1 FROM bans WHERE name = ? AND ends_at > ?)`;
    this.#database.run(sql, name, offence, lengthMs, endsAt, probationEndsAt, name, endsAt);
  }

  /** Deletes the ban of one address, or of all. Gives the bans that were deleted. */
  lift(now: number, address?: string): Ban[] {
    this.sweep(now);
    return address === undefined ? this.#erase('TRUE') : this.#erase('name = ?', pseudonyms(this.salt)(address));
  }

  /** Deletes the bans whose probation is over, and any beyond the number that a server holds. */
  sweep(now: number): void {
    const surplus = 'SELECT name FROM bans ORDER BY probation_ends_at DESC LIMIT -1 OFFSET ?';
    this.#erase(`probation_ends_at <= ? OR name IN (${surplus})`, now, SURGE_LIMITS.visitorsHeld);
  }

  close(): void {
    this.#database.close();
  }

  #erase(condition: string, ...values: SqlValue[]): Ban[] {
    const erased = this.#database.all<Ban>(`DELETE FROM bans WHERE ${condition} RETURNING ${AS_BAN}`, ...values);
    if (erased.length > 0) this.#database.truncateLog();
    return erased;
  }
}
