import { closeSync, openSync, readSync } from 'node:fs';
import { fileError } from '../../errors/system.js';
import { GOPHERMAP_FILE, mediaTypeOfFile } from '../../formats/file-types.js';
import { geminiUrl } from '../../formats/gemini-url.js';
import { itemKind, itemTypeName } from '../../formats/gopher-types.js';
import { GOPHER_PORT } from '../../formats/gopher-url.js';
import { absoluteSelector, type GophermapLine, parseGophermap } from '../../formats/gophermap.js';
import { isTextual, parseMediaType } from '../../formats/media-type.js';
import { decodeToText, encodePath, utf8Bytes } from '../../formats/percent.js';
import { resolveLink } from '../../formats/resolve-link.js';
import { sniffMediaType } from '../../formats/sniff.js';
import { type SiteUrl, tryParseUrl } from '../../formats/url.js';
import { readPage } from '../../page/page.js';
import { documentOf, isSelfIndex, type LintDocument, type LintLink, textOf } from '../document.js';

const MAX_TEXT_BYTES = 32 * 2 ** 20;
/** Enough of a picture or an archive to tell what it is. */
const SAMPLE_BYTES = 16_384;
const NO_HEADER = Buffer.alloc(0);
const scratch = Buffer.allocUnsafe(65_536);

interface Start {
  readonly body: Buffer;
  readonly isCut: boolean;
}

/** Throws FILE_ERROR. */
export function readDocument(location: string, url: SiteUrl): LintDocument {
  const isWanted = url.path.endsWith('.gmi') || isSelfIndex(url) || isText(mediaTypeOfFile(url.path));
  return documentOfFile(location, url, readStart(location, isWanted ? MAX_TEXT_BYTES : SAMPLE_BYTES));
}

/** A file as the reply that a server would make of it. */
export function documentOfFile(location: string, url: SiteUrl, { body, isCut }: Start): LintDocument {
  const meta =
    mediaTypeOfFile(url.path) ?? sniffMediaType(body) ?? (body.includes(0) ? 'application/octet-stream' : 'text/plain');
  const header = { status: 20, meta, raw: NO_HEADER };
  const page = readPage({ url, header, body, incomplete: isCut ? 'size' : null });
  const document = documentOf(location, page, body, null);
  if (!url.path.endsWith(`/${GOPHERMAP_FILE}`) || isProgram(body)) return document;
  const gophermap = parseGophermap(textOf(document));
  return { ...document, gophermap, links: gophermap.flatMap((line) => linkOf(line, location, url) ?? []) };
}

export function isProgram(body: Buffer): boolean {
  return /^(#! ?\/|\x7fELF)/.test(body.toString('latin1', 0, 4));
}

export function readStart(location: string, limit: number): Start {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(location, 'r');
    const chunks: Buffer[] = [];
    let size = 0;
    for (let got = scratch.length; got === scratch.length && size <= limit; size += got) {
      got = readSync(descriptor, scratch);
      chunks.push(Buffer.from(scratch.subarray(0, got)));
    }
    const [only] = chunks;
    return { body: only && chunks.length === 1 ? only : Buffer.concat(chunks), isCut: size > limit };
  } catch (error) {
    throw fileError(error, location);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

function isText(essence: string | null): boolean {
  const mediaType = essence === null ? null : parseMediaType(essence);
  return mediaType !== null && isTextual(mediaType);
}

/** An item of the folder's own is given the URL that its file has on Gemini, so that one look-up serves both. */
function linkOf(item: GophermapLine, at: string, map: SiteUrl): LintLink | null {
  if (item.kind !== 'item' || !itemTypeName(item.type) || item.type === '3' || itemKind(item.type) === 'interactive')
    return null;
  const { type, title, selector, host, port, line } = item;
  const link = { at, line, reference: selector, label: title, type };
  if (/^\/?URL:/i.test(selector)) return { ...link, href: selector.replace(/^\/?URL:/i, '').trim() };
  if (host && host.toLowerCase() !== map.host) {
    const href = `gopher://${host}:${port ?? GOPHER_PORT}/${encodePath(utf8Bytes(type + selector))}`;
    return { ...link, href: tryParseUrl(href)?.href ?? href };
  }
  const folder = decodeToText(map.path.slice(0, -GOPHERMAP_FILE.length));
  const [path = '', ...query] = absoluteSelector(selector.trimEnd(), host ? '/' : folder).split('?');
  const reference =
    encodePath(utf8Bytes(path)).replace(/^\/+/, '/') + (query.length > 0 || type === '7' ? `?${query.join('?')}` : '');
  return { ...link, href: resolveLink(geminiUrl(map, '/'), reference) };
}
