import type { ErrorTable } from './entry.js';

export const SEARCH_ERRORS = {
  INVALID_INDEX: {
    message: 'The file is not a whole self-index. Nothing was changed.',
    nextStep: 'Build it with `porchlight index`, publish it, and submit it again.',
  },
} as const satisfies ErrorTable;
