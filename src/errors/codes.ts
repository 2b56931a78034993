import { ARCHIVE_ERRORS } from './codes/archive.js';
import type { ErrorEntry } from './codes/entry.js';
import { FETCHING_ERRORS } from './codes/fetching.js';
import { LOCAL_ERRORS } from './codes/local.js';
import { SEARCH_ERRORS } from './codes/search.js';
import { TRUST_ERRORS } from './codes/trust.js';

const TABLE = {
  ...FETCHING_ERRORS,
  ...TRUST_ERRORS,
  ...SEARCH_ERRORS,
  ...ARCHIVE_ERRORS,
  ...LOCAL_ERRORS,
} as const;

export type ErrorCode = keyof typeof TABLE;

/** Every error that Porchlight reports. */
export const ERRORS: Readonly<Record<ErrorCode, ErrorEntry>> = TABLE;

/** For a code as a result or a report carries it. */
export function entryFor(code: string): ErrorEntry | undefined {
  return ERRORS[code as ErrorCode];
}
