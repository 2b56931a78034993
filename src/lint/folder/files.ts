import { closeSync, openSync, readSync } from 'node:fs';
import { fileError } from '../../errors/system.js';
import type { TypePreset } from '../../formats/agate-meta.js';
import { mapSyntaxOf, mediaTypeOfContent, mediaTypeOfFile } from '../../formats/file-types.js';
import { isTextual, parseMediaType } from '../../formats/media-type.js';
import type { SiteUrl } from '../../formats/url.js';
import { readPage } from '../../page/page.js';
import { documentOf, isSelfIndex, type LintDocument } from '../document.js';

const MAX_TEXT_BYTES = 32 * 2 ** 20;
/** Enough of a picture or an archive to tell what it is. */
const SAMPLE_BYTES = 16_384;
const NO_HEADER = Buffer.alloc(0);
const scratch = Buffer.allocUnsafe(65_536);

interface Start {
  readonly body: Buffer;
  readonly isCut: boolean;
}

/** `draft` is read in place of the file. Throws FILE_ERROR. */
export function readDocument(
  location: string,
  url: SiteUrl,
  { preset, draft }: { preset: TypePreset | null; draft: Buffer | undefined },
): LintDocument {
  const isWanted =
    url.path.endsWith('.gmi') ||
    mapSyntaxOf(url.path) ||
    isSelfIndex(url) ||
    isText(preset?.mediaType ?? mediaTypeOfFile(url.path));
  const start = draft ? { body: draft, isCut: false } : readStart(location, isWanted ? MAX_TEXT_BYTES : SAMPLE_BYTES);
  return documentOfFile(location, url, start, preset);
}

/** A file as the reply that a server would make of it. */
export function documentOfFile(
  location: string,
  url: SiteUrl,
  { body, isCut }: Start,
  preset?: TypePreset | null,
): LintDocument {
  const mediaType = mapSyntaxOf(url.path)
    ? 'text/plain'
    : (preset?.mediaType ?? mediaTypeOfContent(url.path, () => body));
  const header = { status: 20, meta: mediaType + (preset?.parameters ?? ''), raw: NO_HEADER };
  return documentOf(location, readPage({ url, header, body, incomplete: isCut ? 'size' : null }), body, null);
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
