import {
  closeSync,
  existsSync,
  openSync,
  type PathLike,
  readFileSync,
  readSync,
  realpathSync,
  type Stats,
  statSync,
} from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, join, resolve, sep } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { PorchlightError } from '../errors/error.js';
import { fileError } from '../errors/system.js';
import type { StatusPreset, TypePreset } from '../formats/agate-meta.js';
import { type PrivateKind, privateByContent, privateByPath } from '../formats/private-file.js';
import { looksLikeText } from '../formats/sniff.js';
import { MetaFiles } from './meta-files.js';
import { contains, futureRealPath, locate, pathFrom, unlessAbsent, versionOf } from './real-path.js';

/** What is at a path, with symbolic links resolved. */
interface RealFile {
  /** As bytes, since a name need not be UTF-8. */
  readonly file: Buffer;
  readonly stats: Stats;
}

/** A file or folder that visitors may have. */
export interface ServedFile extends RealFile {
  /** As it is asked for, unescaped: `/log/a b.gmi`. A folder's ends in a slash. */
  readonly path: string;
  /** What a .meta file says of its type. */
  readonly preset: TypePreset | null;
}

/**
 * Only a `file` or a `folder` is public. `replaced` is what a .meta file answers with a status, `outside` a symbolic
 * link that leaves the root, and `special` a pipe or a device.
 */
type Verdict = 'file' | 'folder' | PrivateKind | 'replaced' | 'outside' | 'special';

/** A `loop` is a symbolic link that leads back to where the walk has been. */
export type FolderEntry = {
  /** From the root, with forward slashes and none at either end. */
  readonly path: string;
  /** As the file system knows it. */
  readonly location: string;
} & (
  | (RealFile & { readonly kind: Verdict | 'loop' })
  | { readonly kind: 'unreadable'; readonly error: PorchlightError }
);

/** Some systems take these for a separator, or for the end of a name. */
const UNUSABLE_CHARACTER = /[\p{Cc}\\]/u;
/** Enough of a picture or an archive to tell what it is. */
export const SAMPLE_BYTES = 16_384;
/** A private key is looked for this far into a text. */
const JUDGED_TEXT_BYTES = 2 ** 20;
export const ENTRIES_AT_A_TIME = 200;

/**
 * A folder that is published, and the one rule for which of its files are public. A path must pass both as it is
 * asked for and as the real file's, so a symbolic link opens nothing that is closed.
 * Look-ups are synchronous, since a trip to the thread pool costs several times as much as the call.
 */
export class PublishedFolder {
  readonly metaFiles: MetaFiles;
  readonly #root: string;
  readonly #withheld: string[];
  readonly #byContent = new LRUCache<string, Verdict>({ max: 20_000 });

  /** `withheld` are files and folders to hide, should they lie within. Throws FILE_ERROR unless the root is a folder. */
  constructor(root: string, withheld: readonly string[] = []) {
    const top = orFileError(root, () => realpathSync.native(root));
    if (!statSync(top).isDirectory()) {
      const message = 'That is a file, where a folder is needed.';
      throw new PorchlightError('FILE_ERROR', message, { nextStep: 'Name the folder that holds it.', location: root });
    }
    this.#root = root.replace(/(?<=.)[/\\]$/, '');
    this.metaFiles = new MetaFiles(root);
    this.#withheld = withheld.map((file) => futureRealPath(resolve(file))).filter((real) => !contains(real, top));
  }

  /** `asked` starts with a slash. A folder is found with or without its last slash, a file only without. */
  find(asked: string): ServedFile | null {
    const path = asked.slice(1).replace(/\/$/, '');
    if (!isUsable(asked) || privateByPath(path)) return null;
    // The root may be a link that is repointed at each deployment.
    const found = unlessAbsent(() => this.#judge(path, realpathSync.native(this.#root)));
    if (found?.kind === 'folder') return { ...found, path: asked.replace(/\/?$/, '/'), preset: null };
    if (found?.kind !== 'file' || asked.endsWith('/')) return null;
    return { ...found, path: asked, preset: this.metaFiles.typeOf(path) };
  }

  /** The status that a .meta file gives to a path. Such a file is not found. */
  statusOf(asked: string): StatusPreset | null {
    const path = asked.slice(1);
    return isUsable(asked) && privateByPath(path) !== 'hidden' ? this.metaFiles.statusOf(path) : null;
  }

  /** The first of these files that a folder holds. */
  fileIn(folder: ServedFile, names: readonly string[]): ServedFile | null {
    for (const name of names) {
      const entry = this.find(folder.path + name);
      if (entry?.stats.isFile()) return entry;
    }
    return null;
  }

  /** Everything but what hidden folders hold, in the same order on every system. Throws FILE_ERROR if the root cannot be listed. */
  async walk(signal?: AbortSignal): Promise<FolderEntry[]> {
    const top = orFileError(this.#root, () => realpathSync.native(this.#root));
    const entries: FolderEntry[] = [];
    const followed = new Set<string>();

    const visit = async (path: string, location: string, ancestors: readonly string[]): Promise<void> => {
      const name = basename(location);
      checkName(name, location);
      const entry = { ...this.#judge(path, top), path, location };
      if (!entry.stats.isDirectory()) return void entries.push(entry);
      const [real, link] = [entry.file.toString(), join(ancestors.at(-1) ?? '', name)];
      const isLoop = entry.kind !== 'hidden' && (ancestors.includes(real) || followed.has(link));
      entries.push(isLoop ? { ...entry, kind: 'loop' } : entry);
      // Each link is entered once, since folders that link to each other would multiply without looping.
      if (real !== link) followed.add(link);
      if (!isLoop && ['folder', 'script', 'leftover'].includes(entry.kind))
        await list(`${path}/`, location, [...ancestors, real]);
    };

    const list = async (folder: string, at: string, ancestors: readonly string[]): Promise<void> => {
      for (const name of (await readdir(at)).sort()) {
        if (entries.length % ENTRIES_AT_A_TIME === 0) await setImmediate();
        if (signal?.aborted) return;
        const [path, location] = [folder + name, at + sep + name];
        await visit(path, location, ancestors).catch((error: unknown) => {
          if (privateByPath(path) !== 'hidden')
            entries.push({ kind: 'unreadable', path, location, error: fileError(error, location) });
        });
      }
    };

    await list('', this.#root, [top]).catch((error: unknown) => Promise.reject(fileError(error, this.#root)));
    signal?.throwIfAborted();
    return entries;
  }

  /** Throws the system's error if there is nothing to read at the path. `root` is a real path. */
  #judge(path: string, root: string): RealFile & { readonly kind: Verdict } {
    const file = realpathSync.native(locate(root, path), 'buffer');
    const found = { file, stats: statSync(file) };
    return { ...found, kind: this.#verdictOn(path, root, found) };
  }

  #verdictOn(path: string, root: string, { file, stats }: RealFile): Verdict {
    const real = file.toString();
    if (privateByPath(path) === 'hidden' || this.#withheld.some((each) => contains(each, real))) return 'hidden';
    if (!stats.isFile() && !stats.isDirectory()) return 'special';
    if (!contains(root, real)) return 'outside';
    const realPath = pathFrom(root, file);
    const byPath = privateByPath(realPath) ?? privateByPath(path);
    if (byPath) return byPath;
    // A status for a folder replaces its front page, and leaves the files in it open.
    if (stats.isDirectory())
      return realPath !== path && realPath !== '' && this.metaFiles.statusOf(`${realPath}/`) ? 'replaced' : 'folder';
    const paths = [...new Set([path, realPath])];
    if (paths.some((each) => this.metaFiles.statusOf(each))) return 'replaced';
    const version = `${paths.join('\0')}\0${versionOf(stats)}`;
    const verdict = this.#byContent.get(version) ?? verdictOnContent(paths, { file, stats });
    this.#byContent.set(version, verdict);
    return verdict;
  }
}

function verdictOnContent(paths: readonly string[], { file, stats }: RealFile): Verdict {
  const sample = readStart(file, Math.min(stats.size, SAMPLE_BYTES));
  const isLongText = stats.size > SAMPLE_BYTES && looksLikeText(sample);
  const start = isLongText ? readStart(file, Math.min(stats.size, JUDGED_TEXT_BYTES)) : sample;
  const isExecutable = (stats.mode & 0o111) !== 0;
  return paths.map((path) => privateByContent(path, start, isExecutable)).find(Boolean) ?? 'file';
}

/** The first bytes of a file. Throws the system's error. */
export function readStart(file: PathLike, length: number): Buffer {
  const descriptor = openSync(file, 'r');
  try {
    const start = Buffer.allocUnsafe(length);
    return start.subarray(0, readSync(descriptor, start));
  } finally {
    closeSync(descriptor);
  }
}

/** The whole lines among a file's first bytes, so that no character is cut in two. Null if the file has gone. */
export function readFirstLines({ file, stats }: RealFile, length: number): Buffer | null {
  const start = unlessAbsent(() => readStart(file, Math.min(stats.size, length)));
  return start && stats.size > length ? start.subarray(0, start.lastIndexOf('\n')) : start;
}

/** Throws FILE_ERROR, with the cause and the remedy. */
export function readEntry({ location }: Pick<FolderEntry, 'location'>): Buffer {
  return orFileError(location, () => readFileSync(location));
}

/** Whether a name was not UTF-8, so that reading it as UTF-8 left replacement characters. */
export function hasLostBytes(name: string): boolean {
  return name.includes('\ufffd');
}

function isUsable(asked: string): boolean {
  return !asked.includes('//') && !UNUSABLE_CHARACTER.test(asked);
}

function checkName(name: string, location: string): void {
  if (UNUSABLE_CHARACTER.test(name)) {
    const message = 'Its name has a backslash or a control character, so many servers refuse it.';
    throw new PorchlightError('FILE_ERROR', message, { nextStep: 'Rename it.', location });
  }
  if (hasLostBytes(name) && !existsSync(location)) {
    const message = 'Its name is not UTF-8, so many servers and clients cannot reach it.';
    throw new PorchlightError('FILE_ERROR', message, { nextStep: 'Rename it in UTF-8.', location });
  }
}

export function orFileError<Result>(location: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw fileError(error, location);
  }
}
