import { fileURLToPath } from 'node:url';

// The command runs from a bundle in dist/, so paths here are relative to that folder.

/** The script to start with Node in order to run Porchlight again, as a child process or a worker. */
export const BIN: string = fileURLToPath(new URL('porchlight.cjs', import.meta.url));

export const SAMPLE_CAPSULE: string = fileURLToPath(new URL('../examples/capsule/', import.meta.url));
