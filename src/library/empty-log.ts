import type { Core } from '../gate/core.js';
import { sharedLibrary } from './library.js';

/**
 * Moves the write-ahead log into library.db, unless another process is using it just now. A command does this as it
 * ends, but busy readers can prevent that, and a log that is left would be applied to a file put in the library's place.
 */
export function emptyLog(core: Core): void {
  const { database } = sharedLibrary(core);
  database.waitingAtMost(0, () => database.truncateLog());
}
