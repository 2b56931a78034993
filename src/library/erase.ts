import { hasKind } from '../errors/error.js';
import type { Sqlite } from '../store/sqlite.js';

/** Rewriting the file keeps other writers waiting, so past this size only the commands that exist to delete do it. */
export const QUICK_REWRITE_BYTES: number = 256 * 2 ** 20;

/** A file of this size is erased within a second or so. */
const BRIEF_BYTES = 16 * 2 ** 20;

/** Long enough for the queries of a busy portal to end. */
const READER_WAIT_MS = 2000;

/** The largest file that each effort rewrites. `always` does so even if no deletion was counted. */
const MAX_BYTES = { brief: BRIEF_BYTES, usual: QUICK_REWRITE_BYTES, thorough: Infinity, always: Infinity } as const;

export type EraseEffort = keyof typeof MAX_BYTES;

/** Each deletion is counted as it is made, so a process that is killed before it has erased leaves that to the next. */
export function erasureTrigger(table: string): string {
  return `CREATE TRIGGER ${table}_erased AFTER DELETE ON ${table} BEGIN UPDATE erasure SET deletions = deletions + 1; END;`;
}

/**
 * Makes what was deleted gone from the files on disk, and says whether it is. If it is not, because the file is too large
 * for the effort, the disk is full or another process is in the way, a later call does it. `prepare` runs first, if
 * there is anything to erase.
 */
export function erase(database: Sqlite, { effort, prepare }: { effort: EraseEffort; prepare(): void }): boolean {
  try {
    const counted = unerasedDeletions(database);
    const isPutOff = sizeOf(database) > MAX_BYTES[effort];
    if (effort === 'always' || (counted > 0 && !isPutOff)) {
      prepare();
      // SQLite zeroes what it deletes, but not the copies of rows that it left behind when it moved them between pages.
      database.exec('VACUUM');
      if (!database.truncateLog()) return false;
      database.transaction(() => database.run('UPDATE erasure SET deletions = max(0, deletions - ?)', counted));
    }
    // With an empty log, library.db alone is the library, and can be copied or replaced.
    database.waitingAtMost(READER_WAIT_MS, () => database.truncateLog());
    return counted === 0 || !isPutOff;
  } catch (error) {
    if (hasKind(error, 'store', 'locked')) return false;
    throw error;
  }
}

function unerasedDeletions(database: Sqlite): number {
  return database.get<{ deletions: number }>('SELECT deletions FROM erasure')?.deletions ?? 0;
}

function sizeOf(database: Sqlite): number {
  const sql = 'SELECT page_count * page_size AS bytes FROM pragma_page_count, pragma_page_size';
  return database.get<{ bytes: number }>(sql)?.bytes ?? 0;
}
