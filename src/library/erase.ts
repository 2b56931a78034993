import { hasKind } from '../errors/error.js';
import type { Library } from './library.js';

/** Rewriting the file keeps other writers waiting, so past this size it is done only when a person asks. */
const QUICK_REWRITE_BYTES = 256 * 2 ** 20;

/**
 * Makes what was deleted gone from the files on disk, and says whether it is. If it is not, because the disk is full or
 * another process is in the way, the next call tries again. Call it outside any transaction.
 */
export function erase({ database, search, sites }: Library, { always = false } = {}): boolean {
  const owed = sites.erasuresOwed();
  if (owed === 0) return true;
  try {
    spillToDisk(database);
    search.scrub();
    // SQLite zeroes what it deletes, but not the copies of rows that it left behind when it moved them between pages.
    if (always || sizeOf(database) <= QUICK_REWRITE_BYTES) database.exec('VACUUM');
    if (!database.truncateLog()) return false;
    sites.settleErasures(owed);
    return true;
  } catch (error) {
    if (hasKind(error, 'store', 'locked')) return false;
    throw error;
  }
}

/** Call this before a large change, outside any transaction. Unless told, libsql keeps its undo log and VACUUM's copy in memory. */
export function spillToDisk(database: Library['database']): void {
  database.exec('PRAGMA temp_store = FILE');
}

function sizeOf(database: Library['database']): number {
  const sql = 'SELECT page_count * page_size AS bytes FROM pragma_page_count, pragma_page_size';
  return database.get<{ bytes: number }>(sql)?.bytes ?? 0;
}
