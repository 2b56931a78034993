import { type Dirent, existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { PorchlightError } from '../errors/error.js';
import { fileError } from '../errors/system.js';
import { MetaFiles } from './meta-files.js';
import { isScript } from './scripts.js';

interface FolderPosition {
  /** From the root, with forward slashes and none at either end. */
  readonly path: string;
  /** As the file system knows it. */
  readonly location: string;
}

/**
 * Only a `folder` is entered. `hidden` is a name that starts with a dot, `.well-known` aside. `loop` is a symbolic
 * link that leads back to where the walk has been, and `outside` one that leaves the root. Two kinds of file are
 * not published: a `script`, which was meant to be run, and one that is `replaced` by a status in a .meta file.
 */
export type FolderEntry = FolderPosition &
  (
    | { readonly kind: 'file' | 'folder' | 'loop' | 'script' | 'replaced' }
    | { readonly kind: 'hidden' | 'outside'; readonly isFolder: boolean }
    | { readonly kind: 'unreadable'; readonly error: PorchlightError }
  );

/** Everything under a folder, in the same order on every system. Throws FILE_ERROR if the root cannot be listed. */
export function* walkFolder(root: string): Generator<FolderEntry> {
  const top = orFileError(root, () => realpathSync(root));
  if (!statSync(top).isDirectory()) {
    throw new PorchlightError('FILE_ERROR', 'That is a file, where a folder is needed.', {
      nextStep: 'Name the folder that holds it.',
      location: root,
    });
  }
  const inside = join(top, sep);
  const followed = new Set<string>();
  const metaFiles = new MetaFiles(top);

  /** A symbolic link with a harmless name does not make a script public. */
  function fileAt(place: FolderPosition, real: string): FolderEntry {
    const paths = new Set([place.path, real.slice(inside.length).replaceAll(sep, '/')]);
    if ([...paths].some((path) => isScript(path, real, () => statSync(real).mode))) return { ...place, kind: 'script' };
    return { ...place, kind: metaFiles.statusOf(place.path) ? 'replaced' : 'file' };
  }

  function* list({ path: parent, location: at }: FolderPosition, ancestors: readonly string[]): Generator<FolderEntry> {
    const here = ancestors.at(-1) ?? top;
    for (const entry of sortedEntries(at)) {
      const place = { path: parent ? `${parent}/${entry.name}` : entry.name, location: `${at}${sep}${entry.name}` };
      try {
        yield* visit(entry, place, join(here, entry.name), ancestors);
      } catch (error) {
        yield { ...place, kind: 'unreadable', error: fileError(error, place.location) };
      }
    }
  }

  function* visit(
    entry: Dirent,
    place: FolderPosition,
    real: string,
    ancestors: readonly string[],
  ): Generator<FolderEntry> {
    if (isHidden(entry.name)) yield { ...place, kind: 'hidden', isFolder: entry.isDirectory() };
    else if (hasLostBytes(entry.name) && !existsSync(place.location)) throw notUtf8(place.location);
    else if (entry.isFile()) yield fileAt(place, real);
    else if (entry.isDirectory()) yield* enter(place, [...ancestors, real]);
    else yield* follow(place, real, ancestors);
  }

  function* enter(place: FolderPosition, ancestors: readonly string[]): Generator<FolderEntry> {
    yield { ...place, kind: 'folder' };
    yield* list(place, ancestors);
  }

  function* follow(place: FolderPosition, link: string, ancestors: readonly string[]): Generator<FolderEntry> {
    const target = realpathSync(link);
    const stats = statSync(target);
    // Reading a pipe or a device could take for ever.
    if (!stats.isFile() && !stats.isDirectory()) return;
    if (ancestors.includes(target) || followed.has(link)) yield { ...place, kind: 'loop' };
    else if (!target.startsWith(inside)) yield { ...place, kind: 'outside', isFolder: stats.isDirectory() };
    else if (stats.isFile()) yield fileAt(place, target);
    else {
      // Each link is entered once, since folders that link to each other would multiply without looping.
      followed.add(link);
      yield* enter(place, [...ancestors, target]);
    }
  }

  yield* list({ path: '', location: root.replace(/(?<=.)[/\\]$/, '') }, [top]);
}

/** Throws FILE_ERROR, with the cause and the remedy. */
export function readEntry({ location }: Pick<FolderPosition, 'location'>): Buffer {
  return orFileError(location, () => readFileSync(location));
}

export function isHidden(name: string): boolean {
  return name.startsWith('.') && name !== '.well-known';
}

/** Whether a name was not UTF-8, so that reading it as UTF-8 left replacement characters. */
export function hasLostBytes(name: string): boolean {
  return name.includes('\ufffd');
}

function notUtf8(location: string): PorchlightError {
  return new PorchlightError('FILE_ERROR', 'Its name is not UTF-8, so many servers and clients cannot reach it.', {
    nextStep: 'Rename it in UTF-8.',
    location,
  });
}

function sortedEntries(location: string): Dirent[] {
  const entries = orFileError(location, () => readdirSync(location, { withFileTypes: true }));
  return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
}

function orFileError<Result>(location: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw fileError(error, location);
  }
}
