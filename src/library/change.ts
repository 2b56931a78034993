// The door for writing. For reading, see view.ts.

import { existsSync } from 'node:fs';
import { PorchlightError } from '../errors/error.js';
import { geminiUrl } from '../formats/gemini-url.js';
import type { Endpoint } from '../formats/host.js';
import { originOf } from '../formats/url.js';
import type { Core } from '../gate/core.js';
import type { RobotsFile } from '../gate/visit.js';
import { IN_MEMORY } from '../store/sqlite.js';
import { type EraseEffort, Library, type UpgradeOptions } from './library.js';
import { OpenLibrary } from './open-library.js';
import { readingsOf } from './rules/keep-rules.js';
import type { RulesReading } from './rules/rules-store.js';
import type { UnsavedRules } from './rules/unsaved-rules.js';

export interface ChangeOptions {
  /** Make the library if there is none. */
  readonly create: boolean;
  /** `usual` unless given. `never` is for a dry run. */
  readonly erase?: EraseEffort | 'never';
}

export interface Erased {
  /** False if deleted bytes are still in the files: the library is very large, the disk is full, or another process is in the way. */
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

/** Finishes, in a copy of the library, the deleting and erasing that the original still had before it. */
export async function eraseInCopy(core: Core, file: string, waiting: UnsavedRules): Promise<void> {
  const library = new Library(core, file);
  try {
    waiting.saveTo(library, (change) => library.write(change));
    await library.upgrade();
    if (!library.erase('always')) throw new PorchlightError('STORE_FULL', undefined, { location: file });
    // The copy must be one file, and libsql would keep the log open after closing.
    library.database.exec('PRAGMA journal_mode = DELETE');
  } finally {
    library.close();
  }
}

/** Brings the library of an older version up to date, which a view needs before it can search. */
export function upgradeLibrary(core: Core, options?: UpgradeOptions): Promise<void> {
  return core.shared(OpenLibrary).current().upgrade(options);
}

/** Saves a robots.txt that was read for another purpose, if it bears on the library. A busy library leaves it waiting. */
export function obeyRules(core: Core, file: RobotsFile): void {
  saveRules(core, (library) => readingsOf(library, file));
}

/** Saves the robots.txt files that came under a certificate which has now been accepted, and so deletes what they hid. */
export function obeyAcceptedRules(core: Core, endpoint: Endpoint, fingerprint: string): void {
  saveRules(core, ({ unverified }) => unverified.readUnder(originOf(geminiUrl(endpoint, '/')), fingerprint));
}

/** Tries again to save the robots.txt files that wait. Call it before taking a view, which withholds their sites. */
export function saveWaitingRules(core: Core): void {
  saveRules(core);
}

function saveRules(core: Core, newReadings?: (library: Library) => readonly RulesReading[]): void {
  try {
    const open = core.shared(OpenLibrary);
    const library = open.current();
    for (const reading of newReadings?.(library) ?? []) open.unsavedRules.addIfNews(library, reading);
    open.unsavedRules.saveTo(library, (change) => library.writeAtOnce(change));
  } catch (error) {
    // Trouble with the library is no reason to refuse a live page, and views withhold the site meanwhile.
    if (!(error instanceof PorchlightError)) throw error;
    if (newReadings)
      core.log('WARNING', `A robots.txt is not yet saved in the library. ${error.message} ${error.nextStep}`);
  }
}

/**
 * Moves the write-ahead log into library.db, unless another process is using it just now. A command does this as it
 * ends, but busy readers can prevent that, and a log that is left would be applied to a file put in the library's place.
 */
export function emptyLog(core: Core): void {
  const { database } = core.shared(OpenLibrary).current();
  database.waitingAtMost(0, () => database.truncateLog());
}
