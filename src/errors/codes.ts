import { ARCHIVE_ERRORS } from './codes/archive.js';
import { FETCHING_ERRORS } from './codes/fetching.js';
import { LOCAL_ERRORS } from './codes/local.js';
import { SEARCH_ERRORS } from './codes/search.js';
import { TRUST_ERRORS } from './codes/trust.js';

/** Every error that Porchlight reports. */
export const ERRORS = {
  ...FETCHING_ERRORS,
  ...TRUST_ERRORS,
  ...SEARCH_ERRORS,
  ...ARCHIVE_ERRORS,
  ...LOCAL_ERRORS,
} as const;

export type ErrorCode = keyof typeof ERRORS;
