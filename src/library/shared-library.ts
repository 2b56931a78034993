import { statSync } from 'node:fs';
import type { Core } from '../gate/core.js';
import { type Library, openLibrary } from './library.js';

const opened = new WeakMap<Core, { library: Library; inode: bigint | undefined }>();

/**
 * The library of a long-running process, for reading. Do not close it. Opening one for each call would run out of
 * files, as libsql lets go of them only when it is garbage-collected. It follows a file that is replaced or removed.
 */
export function sharedLibrary(core: Core): Library {
  const inode = statSync(core.settings.places.libraryFile, { bigint: true, throwIfNoEntry: false })?.ino;
  const known = opened.get(core);
  if (known && known.inode === inode) return known.library;
  const library = openLibrary(core, { create: false });
  known?.library.close();
  opened.set(core, { library, inode });
  return library;
}
