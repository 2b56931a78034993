import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileError, systemCode } from '../../errors/system.js';
import { counted } from '../../formats/quantities.js';
import { originOf, parseUrl } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import type { Library } from '../library.js';
import type { Removed } from '../removal.js';
import { affectsLibrary, prepareRules, readingOf } from './keep-rules.js';
import { IMPORTED, type RulesReading, realGroupsOf } from './rules-store.js';

export const UNSAVED_RULES_FOLDER = 'unsaved-rules';

interface WaitingFile {
  readonly reading: RulesReading;
  /** These sort in the order of the readings. */
  readonly name: string;
}

/**
 * The robots.txt files that readers have read and the library has not saved, since a reader does not wait for its lock.
 * Each waits in a file of its own, where every process sees it, or on a full disk in memory.
 */
export class UnsavedRules {
  readonly #core: Core;
  readonly #folder: string;
  #inMemory: WaitingFile[] = [];

  constructor(core: Core, dataDir: string = core.settings.places.dataDir) {
    this.#core = core;
    this.#folder = join(dataDir, UNSAVED_RULES_FOLDER);
  }

  /** The sites that they speak for, of which nothing may be shown meanwhile. */
  origins(library: Library): string[] {
    const readings = [...this.#waiting().map(({ reading }) => reading), ...this.#readBeforeImport(library)];
    return readings.map(({ url }) => originOf(url));
  }

  isEmpty(): boolean {
    return this.#waiting().length === 0;
  }

  addIfNews(library: Library, reading: RulesReading): void {
    if (this.#hasPlaceOf(reading) || affectsLibrary(library, reading)) this.#add(reading);
  }

  saveTo(library: Library, write: (change: () => Removed) => Removed): void {
    if (!library.exists) return;
    for (const reading of this.#readBeforeImport(library)) if (!this.#hasPlaceOf(reading)) this.#add(reading);
    for (const { reading, name } of this.#waiting()) {
      const { fromSearch, fromArchive } = write(prepareRules(library, reading));
      this.#inMemory = this.#inMemory.filter((each) => each.name !== name);
      rmSync(join(this.#folder, name), { force: true });
      if (fromSearch + fromArchive === 0) continue;
      const deleted = `${counted(fromSearch, 'page')} from search and the copies of ${counted(fromArchive, 'page')}`;
      this.#core.log('WARNING', `A site's new robots.txt has deleted ${deleted} in your library.`);
    }
  }

  /** A file that follows a waiting one may undo it, although it equals what is saved. */
  #hasPlaceOf({ url, folder }: RulesReading): boolean {
    return this.#waiting().some(({ reading }) => originOf(reading.url) === originOf(url) && reading.folder === folder);
  }

  /** The files that this process read before an import brought pages of their sites. */
  #readBeforeImport(library: Library): RulesReading[] {
    return library.database.cached('rules read before an import', () =>
      [...this.#core.gate.knownRobots.files()]
        .filter(({ groups }) => groups.length > 0)
        .filter(({ url, folder }) => library.rules.of(originOf(url), folder).every(({ slot }) => slot === IMPORTED))
        .map(readingOf)
        .filter((reading) => affectsLibrary(library, reading)),
    );
  }

  #add(given: RulesReading): void {
    // A parked page that stands in for the file is a page, and a reader writes none to disk.
    const reading = realGroupsOf(given.text).length > 0 ? given : { ...given, text: '' };
    const last = Number.parseInt(this.#waiting().at(-1)?.name ?? '0', 10);
    const name = `${String(last + 1).padStart(8, '0')}-${randomUUID()}.json`;
    const file = join(this.#folder, name);
    try {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      writeFileSync(`${file}.part`, JSON.stringify({ ...reading, url: reading.url.href }), { mode: 0o600 });
      renameSync(`${file}.part`, file);
    } catch {
      this.#inMemory.push({ reading, name });
    }
  }

  #waiting(): WaitingFile[] {
    const names = existsSync(this.#folder) ? readdirSync(this.#folder).filter((name) => name.endsWith('.json')) : [];
    const onDisk = names.flatMap((name) => {
      try {
        const saved = JSON.parse(readFileSync(join(this.#folder, name), 'utf8'));
        return { name, reading: { ...saved, url: parseUrl(saved.url) } };
      } catch (error) {
        // Another process has just saved it.
        if (systemCode(error) === 'ENOENT') return [];
        throw fileError(error, join(this.#folder, name));
      }
    });
    return [...onDisk, ...this.#inMemory].sort((a, b) => (a.name < b.name ? -1 : 1));
  }
}
