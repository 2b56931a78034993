import { setFlagsFromString } from 'node:v8';

/** Below this, there is too little garbage to matter. */
const LARGE_BYTES = 4 * 2 ** 20;

let readers = 0;

/**
 * Where memory is plentiful, V8 lets garbage grow to several times what is in use. Reading a large index makes a great
 * deal, so meanwhile V8 is told to collect early, which costs about a quarter more time. Gives the way to end that.
 */
export function keepHeapSmall(bytesToRead: number): () => void {
  if (bytesToRead < LARGE_BYTES) return () => {};
  if (readers++ === 0) setFlagsFromString('--optimize-for-size');
  return () => {
    if (--readers === 0) setFlagsFromString('--no-optimize-for-size');
  };
}
