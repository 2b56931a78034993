import type { ErrorTable } from './entry.js';

export const FOLLOWING_ERRORS = {
  NOT_FOLLOWABLE: {
    kind: 'request',
    message: 'The URL is a search, an action or a file, so it cannot be checked for posts.',
    nextStep: "Give the site's front page, its log or its feed.",
  },
  FOLLOWING_WITHHELD: {
    kind: 'operator',
    message: 'Anyone on the network may call this server, so the list of followed sites is withheld.',
    nextStep: 'Give urls. Only the operator can change this, by setting PORCHLIGHT_HTTP_TOKEN.',
  },
} as const satisfies ErrorTable;
