import { statSync } from 'node:fs';
import { orFileError, readStart, SAMPLE_BYTES } from '../../crawl/folder.js';
import type { TypePreset } from '../../formats/agate-meta.js';
import { mapSyntaxOf, mediaTypeOfContent, mediaTypeOfFile } from '../../formats/file-types.js';
import { isTextual, parseMediaType } from '../../formats/media-type.js';
import type { SiteUrl } from '../../formats/url.js';
import { readPage } from '../../page/page.js';
import { documentOf, isSelfIndex, type LintDocument } from '../document.js';

const MAX_TEXT_BYTES = 32 * 2 ** 20;
const NO_HEADER = Buffer.alloc(0);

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
  if (draft) return documentOfFile(location, url, { body: draft, isCut: false }, preset);
  const { size } = orFileError(location, () => statSync(location));
  const body = orFileError(location, () =>
    readStart(location, Math.min(size, isWanted ? MAX_TEXT_BYTES : SAMPLE_BYTES)),
  );
  return documentOfFile(location, url, { body, isCut: body.length < size }, preset);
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

function isText(essence: string | null): boolean {
  const mediaType = essence === null ? null : parseMediaType(essence);
  return mediaType !== null && isTextual(mediaType);
}
