import { isUtf8 } from 'node:buffer';
import { createReadStream, openSync, readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { readStart, type ServedFile } from '../crawl/folder.js';
import { unlessAbsent } from '../crawl/real-path.js';
import { decodeText, markedCharset } from '../formats/charset.js';
import { cleanBody, withLineFeeds } from '../formats/clean-text.js';
import { mediaTypeOfContent } from '../formats/file-types.js';
import { parseMediaType } from '../formats/media-type.js';

export interface FileContent {
  readonly mediaType: string;
  /** Only where it is not UTF-8. */
  readonly charset?: string;
  readonly body: Buffer | Readable;
}

const SNIFFED_BYTES = 1024;
const READ_AT_ONCE_BYTES = 65_536;
/** Text up to this size is held whole, so that it can be recoded, framed or turned into a menu. */
const MAX_TEXT_BYTES = 4 * 1024 * 1024;

export function mediaTypeOf({ path, file, preset }: ServedFile): string {
  return (
    preset?.mediaType ??
    mediaTypeOfContent(path, () => unlessAbsent(() => readStart(file, SNIFFED_BYTES)) ?? Buffer.alloc(0))
  );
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
  // Text whose charset the owner has named is sent as it is.
  return isText && !declaredCharset(entry) ? asText(mediaType, body) : { mediaType, body };
}

/** A gophermap or a page, decoded and cleaned, with LF line ends. */
export async function readSource(entry: ServedFile): Promise<string> {
  const { text } = decodeText(await readFile(entry.file), { declared: declaredCharset(entry) });
  return cleanBody(withLineFeeds(text));
}

function declaredCharset({ preset }: ServedFile): string | null {
  return (preset && parseMediaType(preset.parameters)?.charset) ?? null;
}

/** Clients need know only UTF-8, and many trip on a byte order mark. Plain text in a guessed charset keeps its bytes. */
function asText(mediaType: string, saved: Buffer): FileContent & { body: Buffer } {
  if (isUtf8(saved) && !markedCharset(saved)) return { mediaType, body: withoutBareCrs(saved) };
  const { text, charset } = decodeText(saved);
  if (charset === 'windows-1252' && mediaType === 'text/plain')
    return { mediaType, charset, body: withoutBareCrs(saved) };
  return { mediaType, body: withoutBareCrs(Buffer.from(text)) };
}

/** Neither protocol takes a CR alone for a line end. */
function withoutBareCrs(text: Buffer): Buffer {
  return text.includes(0x0a) ? text : Buffer.from(text.toString('latin1').replaceAll('\r', '\n'), 'latin1');
}
