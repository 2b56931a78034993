import type { Core } from '../../gate/core.js';
import { type Library, openLibrary } from '../../library/library.js';
import { type Progress, startProgress } from '../terminal/progress.js';

/** Runs `work` on the library with a progress line, and closes both before anything is printed. */
export async function withLibrary<Result>(
  core: Core,
  options: { create: boolean },
  work: (library: Library, progress: Progress) => Promise<Result>,
): Promise<Result> {
  const library = openLibrary(core, options);
  const progress = startProgress();
  try {
    return await work(library, progress);
  } finally {
    progress.stop();
    library.close();
  }
}
