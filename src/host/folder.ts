import { realpathSync, type Stats, statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { fileError, systemCode } from '../errors/system.js';

/** A file or folder that may be served. */
export interface ServedFile {
  /** As it is asked for, unescaped: `/log/a b.gmi`. A folder's ends in a slash. */
  readonly path: string;
  /** Where it is on disk, with symbolic links resolved. */
  readonly file: string;
  readonly stats: Stats;
}

const ABSENT = ['ENOENT', 'ENOTDIR', 'ELOOP', 'EACCES', 'EPERM', 'ENAMETOOLONG', 'EINVAL', 'EISDIR'];
const ENTRIES_AT_A_TIME = 200;

/**
 * The public part of a folder: no hidden file but for /.well-known/, and nothing outside, by a symbolic link either.
 * Look-ups are synchronous, since a trip to the thread pool costs several times as much as the call.
 */
export class PublicFolder {
  readonly root: string;
  readonly #withheld: string[] = [];

  constructor(root: string) {
    this.root = path.resolve(root);
  }

  /** Throws unless the folder is there and can be read. */
  async check(): Promise<void> {
    await readdir(this.root).catch((error) => Promise.reject(fileError(error, this.root)));
  }

  /** Keeps a file or folder private, such as the server's key, should it lie within this one. */
  withhold(file: string): void {
    const real = futureRealPath(path.resolve(file));
    if (!contains(real, realpathSync.native(this.root))) this.#withheld.push(real);
  }

  /** `asked` starts with a slash. A folder is found with or without its last slash, a file only without. */
  find(asked: string): ServedFile | null {
    const names = asked.replace(/\/$/, '').split('/').slice(1);
    if (!isPublic(names)) return null;
    return unlessAbsent(() => {
      // The root may be a link that is repointed at each deployment.
      const root = realpathSync.native(this.root);
      const file = realpathSync.native(path.join(root, ...names));
      if (!contains(root, file) || this.#withheld.some((secret) => contains(secret, file))) return null;
      if (!isPublic(file.slice(root.length).split(path.sep).filter(Boolean))) return null;
      const stats = statSync(file);
      if (stats.isDirectory()) return { path: asked.replace(/\/?$/, '/'), file, stats };
      return stats.isFile() && !asked.endsWith('/') ? { path: asked, file, stats } : null;
    });
  }

  /** The first of these files that a folder holds. */
  fileIn(folder: ServedFile, names: readonly string[]): ServedFile | null {
    for (const name of names) {
      const entry = this.find(folder.path + name);
      if (entry?.stats.isFile()) return entry;
    }
    return null;
  }

  /** Folders first, then by name. A link back to a folder on the way here is left out: it would be a crawler trap. */
  async list(folder: ServedFile): Promise<ServedFile[]> {
    const steps = [...folder.path.matchAll(/\//g)].map(({ index }) => folder.path.slice(0, index + 1));
    const visited = steps.map((step) => this.find(step)?.file);
    const names = (await readdir(folder.file)).filter((name) => !name.startsWith('.')).sort();
    const entries: ServedFile[] = [];
    for (const [index, name] of names.entries()) {
      if (index % ENTRIES_AT_A_TIME === ENTRIES_AT_A_TIME - 1) await setImmediate();
      const entry = this.find(folder.path + name);
      if (entry && !visited.includes(entry.file)) entries.push(entry);
    }
    return entries.sort((a, b) => Number(b.stats.isDirectory()) - Number(a.stats.isDirectory()));
  }
}

/** A file that the server may not read is as good as missing. */
export function isAbsence(error: unknown): boolean {
  return ABSENT.includes(systemCode(error));
}

function unlessAbsent<Result>(look: () => Result): Result | null {
  try {
    return look();
  } catch (error) {
    if (isAbsence(error)) return null;
    throw error;
  }
}

/** Where a file is, or will be once it is made. */
function futureRealPath(file: string): string {
  const { dir, base } = path.parse(file);
  return unlessAbsent(() => realpathSync.native(file)) ?? (base ? path.join(futureRealPath(dir), base) : file);
}

function isPublic(names: readonly string[]): boolean {
  return names.every(
    (name, depth) => /^[^.\p{Cc}\\][^\p{Cc}\\]*$/u.test(name) || (depth === 0 && name === '.well-known'),
  );
}

function contains(folder: string, file: string): boolean {
  return file === folder || file.startsWith(folder.endsWith(path.sep) ? folder : folder + path.sep);
}
