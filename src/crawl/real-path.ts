// From a visitor's path to a file on disk. A name that is not UTF-8 is read as Latin-1, and found by either spelling.
import { isUtf8 } from 'node:buffer';
import { existsSync, realpathSync, type Stats } from 'node:fs';
import { join, parse, sep } from 'node:path';
import { systemCode } from '../errors/system.js';
import { type ByteString, decodeToBytes } from '../formats/percent.js';

const ABSENT = ['ENOENT', 'ENOTDIR', 'ELOOP', 'EACCES', 'EPERM', 'ENAMETOOLONG', 'EINVAL', 'EISDIR'];

/** A percent-encoded path or selector, as a folder's `find` takes it. */
export function decodePath(encoded: string): string {
  return decodeToBytes(encoded).split('/').map(readName).join('/');
}

export function readName(bytes: ByteString): string {
  const name = Buffer.from(bytes, 'latin1');
  return isUtf8(name) ? name.toString() : bytes;
}

/** Takes each name as it is, unless only another spelling is there: decomposed as on a Mac, composed, or in Latin-1. */
export function locate(root: string, path: string): string | Buffer {
  const plain = join(root, path);
  if (!/[^\0-\x7f]/.test(path) || existsSync(plain)) return plain;
  return path.split('/').reduce<Buffer>((parent, name) => {
    const spelt = (text: string, encoding?: BufferEncoding): Buffer =>
      Buffer.concat([parent, Buffer.from(sep + text, encoding)]);
    const spellings = [name, name.normalize('NFD'), name.normalize('NFC')].map((text) => spelt(text));
    // Latin-1 would turn a wider character into any byte, a dot or a slash among them.
    if (!/[^\0-\xff]/.test(name)) spellings.push(spelt(name, 'latin1'));
    return spellings.find((each) => existsSync(each)) ?? spelt(name);
  }, Buffer.from(root));
}

/** The path of a file that is within the root. */
export function pathFrom(root: string, file: Buffer): string {
  return file.toString('latin1', Buffer.byteLength(root)).split(sep).filter(Boolean).map(readName).join('/');
}

/** Where a file is, or will be once it is made. */
export function futureRealPath(file: string): string {
  const { dir, base } = parse(file);
  return unlessAbsent(() => realpathSync.native(file)) ?? (base ? join(futureRealPath(dir), base) : file);
}

export function contains(folder: string, file: string): boolean {
  return file === folder || file.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** Differs once a file has been changed or replaced. */
export function versionOf({ ino, size, mtimeMs, ctimeMs }: Stats): string {
  return `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
}

/** A file that the server may not read is as good as missing. This gives null for one, and throws any other error. */
export function nullIfAbsent(error: unknown): null {
  if (ABSENT.includes(systemCode(error))) return null;
  throw error;
}

export function unlessAbsent<Result>(look: () => Result): Result | null {
  try {
    return look();
  } catch (error) {
    return nullIfAbsent(error);
  }
}
