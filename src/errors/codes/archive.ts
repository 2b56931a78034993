import type { ErrorTable } from './entry.js';

export const ARCHIVE_ERRORS = {
  NO_COPY: {
    message: 'The library holds no copy of that page.',
    nextStep: 'Fetch the live page instead.',
  },
} as const satisfies ErrorTable;
