import { integer } from './kinds.js';

/** Settings of the search index and the archive. Each is `PORCHLIGHT_` and its name in capitals. */
export const LIBRARY_SETTINGS = {
  archiveMaxSize: integer(10_485_760, 1024, 104_857_600, 'The largest body that the archive keeps, in bytes.'),
} as const;
