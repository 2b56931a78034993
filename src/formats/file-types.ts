import mime from 'mime';
import { isTextual, parseMediaType } from './media-type.js';

/** What a folder is served as, in order of preference. */
export const INDEX_FILES: readonly string[] = ['index.gmi', 'index.gemini'];
export const GOPHERMAP_FILE = 'gophermap';

const BY_CUSTOM: readonly (readonly [RegExp, string])[] = [
  [/\.(gmi|gemini|gmni)$/i, 'text/gemini'],
  [/\.gmi\.gz$/i, 'text/gemini+gzip'],
  [/(^|\/)atom\.xml$/i, 'application/atom+xml'],
  [/(^|\/)rss\.xml$/i, 'application/rss+xml'],
  [/(^|\/)(gophermap|readme|license|copying|changelog)$|\.(asc|nfo|diff|patch|py|rs|go|ts|lua)$/i, 'text/plain'],
];

/** The media type that a file's name implies, or null if it implies none. `path` has forward slashes. */
export function mediaTypeOfFile(path: string): string | null {
  const name = path.slice(path.lastIndexOf('/') + 1);
  return BY_CUSTOM.find(([pattern]) => pattern.test(name))?.[1] ?? (name.includes('.') ? mime.getType(name) : null);
}

/** The Gopher item type under which a file of this media type is listed. */
export function itemTypeOfMedia(essence: string): string {
  const media = parseMediaType(essence);
  if (essence === 'text/html') return 'h';
  if (essence === 'image/gif') return 'g';
  if (essence === 'application/pdf') return 'd';
  if (media && isTextual(media)) return '0';
  return { image: 'I', audio: 's', video: ';' }[media?.type ?? ''] ?? '9';
}
