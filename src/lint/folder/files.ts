import { orFileError, readStart, SAMPLE_BYTES } from '../../crawl/folder.js';
import type { TypePreset } from '../../formats/agate-meta.js';
import { mapSyntaxOf, mediaTypeOfContent, mediaTypeOfFile } from '../../formats/file-types.js';
import { isTextual, parseMediaType } from '../../formats/media-type.js';
import type { SiteUrl } from '../../formats/url.js';
import { readPage } from '../../page/page.js';
import { documentOf, isSelfIndex, type LintDocument } from '../document.js';
import type { ReadableEntry } from './tree.js';

const MAX_TEXT_BYTES = 32 * 2 ** 20;
const NO_HEADER = Buffer.alloc(0);

/** `draft` is read in place of the file. Throws FILE_ERROR. */
export function readDocument(
  { location, stats }: ReadableEntry,
  url: SiteUrl,
  { preset, draft }: { preset: TypePreset | null; draft: Buffer | undefined },
): LintDocument {
  const media = parseMediaType(preset?.mediaType ?? mediaTypeOfFile(url.path) ?? 'application/octet-stream');
  const isWanted =
    url.path.endsWith('.gmi') || mapSyntaxOf(url.path) || isSelfIndex(url) || (media && isTextual(media));
  const length = Math.min(stats.size, isWanted ? MAX_TEXT_BYTES : SAMPLE_BYTES);
  const body = draft ?? orFileError(location, () => readStart(location, length));
  return documentOfFile(location, url, { body, isCut: !draft && length < stats.size }, preset);
}

/** A file as the reply that a server would make of it. */
export function documentOfFile(
  location: string,
  url: SiteUrl,
  { body, isCut }: { body: Buffer; isCut: boolean },
  preset?: TypePreset | null,
): LintDocument {
  const mediaType = mapSyntaxOf(url.path)
    ? 'text/plain'
    : (preset?.mediaType ?? mediaTypeOfContent(url.path, () => body));
  const header = { status: 20, meta: mediaType + (preset?.parameters ?? ''), raw: NO_HEADER };
  return documentOf(location, readPage({ url, header, body, incomplete: isCut ? 'size' : null }), body, null);
}
