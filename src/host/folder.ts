import { isUtf8 } from 'node:buffer';
import { existsSync, realpathSync, type Stats, statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { MetaFiles } from '../crawl/meta-files.js';
import { isScript, isScriptPath } from '../crawl/scripts.js';
import { fileError, systemCode } from '../errors/system.js';
import type { StatusPreset, TypePreset } from '../formats/agate-meta.js';
import { decodeToBytes } from '../formats/percent.js';

/** A file or folder that may be served. */
export interface ServedFile {
  /** As it is asked for, unescaped: `/log/a b.gmi`. A folder's ends in a slash. */
  readonly path: string;
  /** Where it is on disk, with symbolic links resolved. As bytes, since a name need not be UTF-8. */
  readonly file: Buffer;
  readonly stats: Stats;
  /** What a .meta file says of its type. */
  readonly preset: TypePreset | null;
}

const ABSENT = ['ENOENT', 'ENOTDIR', 'ELOOP', 'EACCES', 'EPERM', 'ENAMETOOLONG', 'EINVAL', 'EISDIR'];
const ENTRIES_AT_A_TIME = 200;

/**
 * The public part of a folder: no script, no hidden file but for /.well-known/, and nothing outside, by a symbolic
 * link either. A name that is not UTF-8 is read as Latin-1, and is found under either spelling.
 * Look-ups are synchronous, since a trip to the thread pool costs several times as much as the call.
 */
export class PublicFolder {
  readonly root: string;
  readonly #metaFiles: MetaFiles;
  readonly #withheld: string[] = [];

  constructor(root: string) {
    this.root = path.resolve(root);
    this.#metaFiles = new MetaFiles(this.root, { followsChanges: true });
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
    const names = namesIn(asked);
    if (!isPublic(names) || isScriptPath(asked)) return null;
    return unlessAbsent(() => {
      // The root may be a link that is repointed at each deployment.
      const root = realpathSync.native(this.root);
      const file = realpathSync.native(locate(root, names), 'buffer');
      const real = file.toString();
      if (!contains(root, real) || this.#withheld.some((secret) => contains(secret, real))) return null;
      const realNames = real.slice(root.length).split(path.sep).filter(Boolean);
      const realPath = `/${realNames.join('/')}`;
      if (!isPublic(realNames) || isScriptPath(realPath)) return null;
      const stats = statSync(file);
      if (stats.isDirectory()) return { path: asked.replace(/\/?$/, '/'), file, stats, preset: null };
      if (!stats.isFile() || asked.endsWith('/')) return null;
      if ([...new Set([asked, realPath])].some((name) => isScript(name, file, () => stats.mode))) return null;
      const preset = this.#metaFiles.presetFor(asked.slice(1));
      return preset && 'status' in preset ? null : { path: asked, file, stats, preset };
    });
  }

  /** The status that a .meta file gives to a path. Such a file is not found. */
  presetStatus(asked: string): StatusPreset | null {
    return isPublic(namesIn(asked)) ? this.#metaFiles.statusOf(asked.slice(1)) : null;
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
    const all = (await readdir(folder.file, 'buffer')).map(readName);
    const names = [...new Set(all)].filter((name) => !name.startsWith('.')).sort();
    const entries: ServedFile[] = [];
    for (const [index, name] of names.entries()) {
      if (index % ENTRIES_AT_A_TIME === ENTRIES_AT_A_TIME - 1) await setImmediate();
      const entry = this.find(folder.path + name);
      if (entry && !visited.some((file) => file?.equals(entry.file))) entries.push(entry);
    }
    return entries.sort((a, b) => Number(b.stats.isDirectory()) - Number(a.stats.isDirectory()));
  }
}

/** A percent-encoded path or selector, as `find` takes it. */
export function readPath(encoded: string): string {
  const names = decodeToBytes(encoded).split('/');
  return names.map((name) => readName(Buffer.from(name, 'latin1'))).join('/');
}

function readName(name: Buffer): string {
  return name.toString(isUtf8(name) ? 'utf8' : 'latin1');
}

function namesIn(asked: string): string[] {
  return asked.replace(/\/$/, '').split('/').slice(1);
}

/** Takes each name as UTF-8, unless only its Latin-1 spelling is there. */
function locate(root: string, names: readonly string[]): string | Buffer {
  const plain = path.join(root, ...names);
  if (!/[\xa0-\xff]/.test(plain) || existsSync(plain)) return plain;
  return names.reduce<Buffer>((parent, name) => {
    const spelt = (encoding: BufferEncoding): Buffer => Buffer.concat([parent, Buffer.from(path.sep + name, encoding)]);
    // Latin-1 would turn a wider character into any byte, a dot or a slash among them.
    return /[^\0-\xff]/.test(name) || existsSync(spelt('utf8')) ? spelt('utf8') : spelt('latin1');
  }, Buffer.from(root));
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
