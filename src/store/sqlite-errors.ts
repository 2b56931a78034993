import { existsSync, statfsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { ERRORS, type ErrorCode } from '../errors/codes.js';
import { PorchlightError } from '../errors/error.js';

// The two drivers agree on SQLite's messages but not on where they put its codes.
const FAULTS: readonly (readonly [RegExp, ErrorCode])[] = [
  [/not a database|malformed|corrupt/i, 'STORE_DAMAGED'],
  [/disk is full|ENOSPC/i, 'STORE_FULL'],
  [/is locked|is busy/i, 'STORE_BUSY'],
  [/readonly|unable to open|disk I\/O/i, 'STORE_UNAVAILABLE'],
];

/** Words a fault of the file for a person. A fault of the SQL itself is a bug, and passes unchanged. */
export function sqliteError(cause: unknown, file: string, doing: 'opening' | 'using'): unknown {
  if (cause instanceof PorchlightError) return cause;
  const text = cause instanceof Error ? cause.message : '';
  const fault =
    FAULTS.find(([pattern]) => pattern.test(text))?.[1] ?? (doing === 'opening' ? 'STORE_UNAVAILABLE' : null);
  if (!fault) return cause;
  // With no room to make its log and index files, SQLite speaks only of an I/O error.
  const code = fault === 'STORE_UNAVAILABLE' && isDiskFull(file) ? 'STORE_FULL' : fault;
  const message = ERRORS[code].aboutFile?.(basename(file));
  return new PorchlightError(code, message, { location: file, cause });
}

/** SQLite needs 32 KiB beside a database just to read it. */
const LEAST_ROOM_BYTES = 64 * 1024;

export function isDiskFull(file: string): boolean {
  const folder = dirname(file);
  if (!existsSync(folder)) return folder !== file && isDiskFull(folder);
  const { bavail, bsize, blocks } = statfsSync(folder);
  return blocks > 0 && bavail * bsize < LEAST_ROOM_BYTES;
}
