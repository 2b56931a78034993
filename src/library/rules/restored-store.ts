import type { Sqlite } from '../../store/sqlite.js';

/** In the header of a backup's library.db. Any format of the file can carry it there, and older versions ignore it. */
export const BACKUP_APPLICATION_ID = 0x504c424b;

/** The folders of a restored backup whose robots.txt has not been tried since. Their owners may have said no meanwhile. */
export class RestoredStore {
  readonly #database: Sqlite;

  constructor(database: Sqlite) {
    this.#database = database;
  }

  /** Whether the file is a backup that has not been used before. */
  isFreshBackup(): boolean {
    const [header] = this.#database.all<{ application_id: number }>('PRAGMA application_id');
    return header?.application_id === BACKUP_APPLICATION_ID;
  }

  /** Takes a fresh backup into use, with these sites and their users' folders waiting to be tried. */
  withhold(origins: readonly string[]): void {
    if (!this.isFreshBackup()) return;
    const sql = `INSERT OR IGNORE INTO restored_folders
      SELECT ?, '/' UNION SELECT origin, folder FROM kept_robots WHERE origin = ?`;
    for (const origin of origins) this.#database.run(sql, origin, origin);
    this.#database.exec('PRAGMA application_id = 0');
  }

  origins(): string[] {
    const sql = 'SELECT DISTINCT origin FROM restored_folders';
    return this.#database.all<{ origin: string }>(sql).map(({ origin }) => origin);
  }

  foldersOf(origin: string): string[] {
    const sql = 'SELECT folder FROM restored_folders WHERE origin = ?';
    return this.#database.all<{ folder: string }>(sql, origin).map(({ folder }) => folder);
  }

  /** With no folder, whether any of the site's is waiting. */
  has(origin: string, folder: string | null = null): boolean {
    const sql = 'SELECT 1 FROM restored_folders WHERE origin = ? AND folder = coalesce(?, folder)';
    return this.#database.get(sql, origin, folder) !== undefined;
  }

  markTried(origin: string, folder: string): void {
    this.#database.run('DELETE FROM restored_folders WHERE origin = ? AND folder = ?', origin, folder);
  }
}
