// The door for writing. For reading, see view.ts.
import { existsSync } from 'node:fs';
import { PorchlightError } from '../errors/error.js';
import type { Core } from '../gate/core.js';
import type { RobotsFile } from '../gate/visit.js';
import { IN_MEMORY } from '../store/sqlite.js';
import { Library, type UpgradeOptions } from './library.js';
import { OpenLibrary } from './open-library.js';
import { readingOf } from './rules/keep-rules.js';

export interface ChangeOptions {
  /** Make the library if there is none. */
  readonly create: boolean;
  /** `always` rewrites even a very large file, and `never` is for a dry run. */
  readonly erase?: 'always' | 'never';
}

export interface Erased {
  /** False if a full disk or another process kept deleted bytes from being cleared out of the files. */
  readonly erased: boolean;
}

/** Opens the library for one command. However the command ends, what it deleted is then erased from the files. */
export async function changeLibrary<Report extends object>(
  core: Core,
  { create, erase }: ChangeOptions,
  work: (library: Library) => Report | Promise<Report>,
): Promise<Report & Erased> {
  const file = core.settings.places.libraryFile;
  const library = new Library(core, create || existsSync(file) ? file : IN_MEMORY);
  const finish = (): boolean => erase === 'never' || library.erase(erase ?? 'usual');
  try {
    if (erase !== 'never') core.shared(OpenLibrary).unsavedRules.saveTo(library, (change) => library.write(change));
    await library.upgrade();
    const report = await (async () => work(library))().catch((error: unknown) => {
      finish();
      throw error;
    });
    if (erase !== 'never') library.search.flushPending();
    return { ...report, erased: finish() };
  } finally {
    library.close();
  }
}

/** Brings the library of an older version up to date, which a view needs before it can search. */
export function upgradeLibrary(core: Core, options?: UpgradeOptions): Promise<void> {
  return core.shared(OpenLibrary).current().upgrade(options);
}

/** Saves a robots.txt that was read for another purpose, if it bears on the library. A busy library leaves it waiting. */
export function obeyRules(core: Core, file?: RobotsFile): void {
  try {
    const open = core.shared(OpenLibrary);
    const library = open.current();
    if (file) open.unsavedRules.addIfNews(library, readingOf(file));
    open.unsavedRules.saveTo(library, (change) => library.writeAtOnce(change));
  } catch (error) {
    // Trouble with the library is no reason to refuse a live page, and views withhold the site meanwhile.
    if (!(error instanceof PorchlightError)) throw error;
    if (file) core.log('WARNING', `A robots.txt is not yet saved in the library. ${error.message} ${error.nextStep}`);
  }
}

/** Tries again to save the robots.txt files that wait. Call it before taking a view, which withholds their sites. */
export function saveWaitingRules(core: Core): void {
  obeyRules(core);
}

/**
 * Moves the write-ahead log into library.db, unless another process is using it just now. A command does this as it
 * ends, but busy readers can prevent that, and a log that is left would be applied to a file put in the library's place.
 */
export function emptyLog(core: Core): void {
  const { database } = core.shared(OpenLibrary).current();
  database.waitingAtMost(0, () => database.truncateLog());
}
