import { isUtf8 } from 'node:buffer';
import { closeSync, createReadStream, openSync, readFileSync, readSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { decodeText } from '../formats/charset.js';
import { cleanBody } from '../formats/clean-text.js';
import { mediaTypeOfFile } from '../formats/file-types.js';
import { sniffMediaType } from '../formats/sniff.js';
import type { ServedFile } from './folder.js';

export interface FileContent {
  readonly mediaType: string;
  /** Only where it is not UTF-8. */
  readonly charset?: string;
  readonly body: Buffer | Readable;
}

const READ_AT_ONCE_BYTES = 65_536;
/** Text up to this size is held whole, so that it can be recoded, framed or turned into a menu. */
const MAX_TEXT_BYTES = 4 * 1024 * 1024;

/** By its name, or failing that by its first bytes. */
export function mediaTypeOf({ path, file }: ServedFile): string {
  const named = mediaTypeOfFile(path);
  if (named) return named;
  const start = firstBytes(file);
  return sniffMediaType(start) ?? (start.includes(0) ? 'application/octet-stream' : 'text/plain');
}

export function isHeldWhole({ stats }: ServedFile): boolean {
  return stats.size <= MAX_TEXT_BYTES;
}

export async function readContent(entry: ServedFile): Promise<FileContent> {
  const { file, stats } = entry;
  const mediaType = mediaTypeOf(entry);
  const isText = mediaType === 'text/gemini' || mediaType === 'text/plain';
  if (stats.size > READ_AT_ONCE_BYTES && !(isText && isHeldWhole(entry))) {
    // Opened here, so that a file that cannot be read is known before a header promises it.
    return { mediaType, body: createReadStream(file, { fd: openSync(file, 'r') }) };
  }
  const body = stats.size > READ_AT_ONCE_BYTES ? await readFile(file) : readFileSync(file);
  return isText ? asText(mediaType, body) : { mediaType, body };
}

/** A gophermap or a page, decoded and cleaned, with LF line ends. */
export async function readSource({ file }: ServedFile): Promise<string> {
  return cleanBody(asText('text/gemini', await readFile(file)).body.toString());
}

/** Clients need know only UTF-8, and many trip on a byte order mark. Plain text in a guessed charset keeps its bytes. */
function asText(mediaType: string, saved: Buffer): FileContent & { body: Buffer } {
  if (isUtf8(saved) && saved[0] !== 0xef) return { mediaType, body: withLineFeeds(saved) };
  const { text, charset } = decodeText(saved);
  if (charset === 'windows-1252' && mediaType === 'text/plain')
    return { mediaType, charset, body: withLineFeeds(saved) };
  return { mediaType, body: withLineFeeds(Buffer.from(text)) };
}

/** Neither protocol takes a CR alone for a line end. */
function withLineFeeds(text: Buffer): Buffer {
  return text.includes(0x0a) ? text : Buffer.from(text.toString('latin1').replaceAll('\r', '\n'), 'latin1');
}

function firstBytes(file: string): Buffer {
  const start = Buffer.alloc(512);
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, 'r');
    return start.subarray(0, readSync(descriptor, start));
  } catch {
    // One unreadable file must not spoil the listing of its folder.
    return start;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
