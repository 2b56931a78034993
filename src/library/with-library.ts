import type { Core } from '../gate/core.js';
import { type Library, openLibrary } from './library.js';

/** Opens the library for one piece of work, and closes it however that ends. */
export async function withLibrary<Result>(
  core: Core,
  options: { create: boolean },
  work: (library: Library) => Result | Promise<Result>,
): Promise<Result> {
  const library = openLibrary(core, options);
  try {
    return await work(library);
  } finally {
    library.close();
  }
}
