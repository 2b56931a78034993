// A robots.txt that a reader has read is saved without waiting for the library's lock. Until that succeeds, it is kept
// in a file of its own, where every process sees it, or on a full disk in memory.
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PorchlightError } from '../../errors/error.js';
import { fileError, systemCode } from '../../errors/system.js';
import { counted } from '../../formats/quantities.js';
import { originOf, parseUrl } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import type { RobotsFile } from '../../gate/visit.js';
import { type Library, sharedLibrary } from '../library.js';
import { affectsLibrary, prepareRules, readingOf } from './keep-rules.js';
import { IMPORTED, type RulesReading, realGroupsOf } from './rules-store.js';

interface UnsavedRules {
  readonly reading: RulesReading;
  /** Its file's name. These sort in the order of the readings. */
  readonly name: string;
}

const inMemory = new WeakMap<Core, UnsavedRules[]>();
const checkedVersions = new WeakMap<Library, string>();

export function obeyRules(core: Core, file: RobotsFile): void {
  const reading = readingOf(file);
  const isSamePlace = ({ reading: other }: UnsavedRules): boolean =>
    originOf(other.url) === originOf(reading.url) && other.folder === reading.folder;
  // A file that follows a waiting one may undo it, although it equals what is saved.
  if (waiting(core).some(isSamePlace) || affectsLibrary(sharedLibrary(core), reading)) enqueue(core, reading);
  saveWaiting(core);
}

/** The sites whose new rules cannot be saved yet. Nothing of them may be shown meanwhile. */
export function sitesWithUnsavedRules(core: Core): string[] {
  enqueueForImports(core);
  try {
    saveWaiting(core);
    return [];
  } catch (error) {
    if (!(error instanceof PorchlightError)) throw error;
    return waiting(core).map(({ reading }) => originOf(reading.url));
  }
}

/** Finds the files that this process read before an import brought pages of their sites. */
function enqueueForImports(core: Core): void {
  if (core.gate.cachedRobots().next().done) return;
  const library = sharedLibrary(core);
  const version = library.database.dataVersion();
  if (checkedVersions.get(library) === version) return;
  checkedVersions.set(library, version);
  for (const file of core.gate.cachedRobots()) {
    const isNews = library.rules.of(originOf(file.url), file.folder).every(({ slot }) => slot === IMPORTED);
    if (isNews && file.groups.length > 0 && affectsLibrary(library, readingOf(file))) enqueue(core, readingOf(file));
  }
}

function saveWaiting(core: Core): void {
  const unsaved = waiting(core);
  if (unsaved.length === 0) return;
  const library = sharedLibrary(core);
  for (const { reading, name } of unsaved) {
    const { fromSearch, fromArchive } = library.writeAtOnce(prepareRules(library, reading));
    inMemory.set(core, inMemory.get(core)?.filter((each) => each.name !== name) ?? []);
    rmSync(join(folderOf(core), name), { force: true });
    if (fromSearch + fromArchive === 0) continue;
    const deleted = `${counted(fromSearch, 'page')} from search and the copies of ${counted(fromArchive, 'page')}`;
    core.log('WARNING', `A site's new robots.txt has deleted ${deleted} in your library.`);
  }
}

function enqueue(core: Core, given: RulesReading): void {
  // A parked page that stands in for the file is a page, and a reader writes none to disk.
  const reading = realGroupsOf(given.text).length > 0 ? given : { ...given, text: '' };
  const last = Number.parseInt(waiting(core).at(-1)?.name ?? '0', 10);
  const name = `${String(last + 1).padStart(8, '0')}-${randomUUID()}.json`;
  const file = join(folderOf(core), name);
  try {
    mkdirSync(folderOf(core), { recursive: true, mode: 0o700 });
    writeFileSync(`${file}.part`, JSON.stringify({ ...reading, url: reading.url.href }), { mode: 0o600 });
    renameSync(`${file}.part`, file);
  } catch {
    inMemory.set(core, [...(inMemory.get(core) ?? []), { reading, name }]);
  }
}

function waiting(core: Core): UnsavedRules[] {
  const folder = folderOf(core);
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.json')) : [];
  const onDisk = names.flatMap((name) => {
    try {
      const saved = JSON.parse(readFileSync(join(folder, name), 'utf8'));
      return { name, reading: { ...saved, url: parseUrl(saved.url) } };
    } catch (error) {
      // Another process has just saved it.
      if (systemCode(error) === 'ENOENT') return [];
      throw fileError(error, join(folder, name));
    }
  });
  return [...onDisk, ...(inMemory.get(core) ?? [])].sort((a, b) => (a.name < b.name ? -1 : 1));
}

function folderOf({ settings }: Core): string {
  return join(settings.places.dataDir, 'unsaved-rules');
}
