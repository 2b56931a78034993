import type { RobotsFile } from '../gate/robots-loader.js';
import type { KeptRobots } from '../store/library/robots-store.js';
import type { Library } from './library.js';

export function asKept({ url, folder, text, reply }: RobotsFile): KeptRobots {
  return { url, folder, text, readAt: reply.fetchedAt, imported: false };
}

/** Keeps newly read files. */
export function rememberRobots(library: Library, files: readonly KeptRobots[]): void {
  library.database.transaction(() => {
    for (const file of files) library.robots.keep(file);
  });
}
