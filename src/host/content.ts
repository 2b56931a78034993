import { isUtf8 } from 'node:buffer';
import { createReadStream, openSync, readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { type PublishedFolder, readStart, type ServedFile } from '../crawl/folder.js';
import { unlessAbsent } from '../crawl/real-path.js';
import { decodeText, markedCharset } from '../formats/charset.js';
import { cleanBody, withLineFeeds } from '../formats/clean-text.js';
import { itemTypeOfMedia, mapSyntaxOf, mediaTypeOfContent } from '../formats/file-types.js';
import { parseMediaType } from '../formats/media-type.js';
import { encodePath, utf8Bytes } from '../formats/percent.js';
import { INDEX_FILES, MAP_FILES, siteUrlAt } from '../formats/site.js';
import type { SiteUrl } from '../formats/url.js';
import type { PreparedText, SharedReplies } from './shared-replies.js';

export interface FileContent {
  readonly mediaType: string;
  /** Only where it is not UTF-8. */
  readonly charset?: string;
  readonly body: Buffer | Readable;
}

/** The Braille patterns, of which there is one for each byte. */
const STAND_INS = 0x2800;
const STAND_IN = /[\u2880-\u28ff]/;
const SNIFFED_BYTES = 1024;
const READ_AT_ONCE_BYTES = 65_536;
/** Text up to this size is recoded, framed or turned into a menu. Larger text is sent as it is. */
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

export function isLarge({ stats }: ServedFile): boolean {
  return stats.size > READ_AT_ONCE_BYTES;
}

/** On Gopher, gemtext and maps are sent as menus. */
export function itemTypeOf(entry: ServedFile): string {
  if (entry.stats.isDirectory() || mapSyntaxOf(entry.path)) return '1';
  const mediaType = mediaTypeOf(entry);
  return mediaType === 'text/gemini' && isHeldWhole(entry) ? '1' : itemTypeOfMedia(mediaType);
}

/** `origin` is any URL of the site. */
export function urlOfFile(origin: SiteUrl, entry: ServedFile): SiteUrl {
  return siteUrlAt(origin, encodePath(utf8Bytes(entry.path)), origin.scheme === 'gopher' ? itemTypeOf(entry) : '1');
}

/** The file that is served as a folder's own page, on the protocol of `origin`. */
export function indexFileOf(site: PublishedFolder, folder: ServedFile, origin: SiteUrl): ServedFile | null {
  return site.fileIn(folder, origin.scheme === 'gopher' ? [...MAP_FILES, ...INDEX_FILES] : INDEX_FILES);
}

/** No reader gets a copy of their own of a large file: it is streamed from disk, or shared if it had to be changed. */
export async function readContent(entry: ServedFile, shared: SharedReplies): Promise<FileContent> {
  const { file } = entry;
  const mediaType = mediaTypeOf(entry);
  const isText = mediaType === 'text/gemini' || mediaType === 'text/plain';
  // Text whose charset the owner has named is sent as it is.
  const mayChange = isText && isHeldWhole(entry) && !declaredCharset(entry);
  if (!isLarge(entry)) {
    const saved = readFileSync(file);
    return mayChange ? asText(mediaType, saved) : { mediaType, body: saved };
  }
  const prepare = async (): Promise<PreparedText> => {
    const saved = await readFile(file);
    const { body, charset } = asText(mediaType, saved);
    return { body: body === saved ? null : body, charset };
  };
  const { body, charset }: PreparedText = mayChange ? await shared.get(entry, mediaType, prepare) : { body: null };
  // Opened here, so that a file that cannot be read is known before a header promises it.
  return { mediaType, charset, body: body ?? createReadStream(file, { fd: openSync(file, 'r') }) };
}

/** A gophermap or a page, decoded and cleaned, with LF line ends. */
export async function readSource(entry: ServedFile): Promise<string> {
  const { text } = decodeText(await readFile(entry.file), { declared: declaredCharset(entry) });
  return cleanBody(withLineFeeds(text));
}

/**
 * As `readSource`, but a map in an old code page is not decoded, since only its readers know which it is. Each byte
 * above ASCII becomes a stand-in that cleaning leaves alone, and `encodeMapText` turns those back.
 */
export async function readMapSource(entry: ServedFile): Promise<{ text: string; hasStandIns: boolean }> {
  const saved = await readFile(entry.file);
  const decoded = decodeText(saved, { declared: declaredCharset(entry) });
  const hasStandIns = !decoded.charset.startsWith('utf');
  const standIn = (byte: string): string => String.fromCharCode(STAND_INS + byte.charCodeAt(0));
  const text = hasStandIns ? saved.toString('latin1').replace(/[\x80-\xff]/g, standIn) : decoded.text;
  return { text: cleanBody(withLineFeeds(text)), hasStandIns };
}

export function encodeMapText(text: string, hasStandIns: boolean): Buffer {
  if (!hasStandIns) return Buffer.from(text);
  const byteOf = (char: string): string =>
    STAND_IN.test(char) ? String.fromCharCode(char.charCodeAt(0) - STAND_INS) : utf8Bytes(char);
  return Buffer.from(text.replace(/[^\0-\x7f]/gu, byteOf), 'latin1');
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
