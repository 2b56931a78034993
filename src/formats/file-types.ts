import mime from 'mime';
import { isTextual, parseMediaType } from './media-type.js';
import { looksLikeText, sniffMediaType } from './sniff.js';

const BY_CUSTOM: readonly (readonly [RegExp, string])[] = [
  [/\.(gmi|gemini|gmni)$/i, 'text/gemini'],
  [/\.gmi\.gz$/i, 'text/gemini+gzip'],
  [/(^|\/)atom\.xml$/i, 'application/atom+xml'],
  [/(^|\/)rss\.xml$/i, 'application/rss+xml'],
  [/(^|\/)(gophermap|readme|license|copying|changelog)$/i, 'text/plain'],
  [/\.(asc|nfo|diff|patch|py|rs|go|ts|lua|sh|pl|scm|org|tex|rst|adoc)$/i, 'text/plain'],
];
/** Types that stand whatever the bytes look like: some are written in ASCII, and the rest mean nothing else. */
const UNMISTAKABLE =
  /^(image\/(png|jpeg|gif|webp|svg\+xml)|audio\/(mpeg|ogg|x-mpegurl)|video\/(mp4|webm))$|\/(pdf|g?zip|octet-stream|postscript|rtf|pgp-.*|x-x509-.*)$|\+gzip$/;

/** The media type that a file's name implies, or null if it implies none. `path` has forward slashes. */
export function mediaTypeOfFile(path: string): string | null {
  const name = path.slice(path.lastIndexOf('/') + 1);
  return BY_CUSTOM.find(([pattern]) => pattern.test(name))?.[1] ?? (name.includes('.') ? mime.getType(name) : null);
}

/** By a file's name and its first bytes. Text is text, though on the web .doc is Word's and .mod is music. */
export function mediaTypeOfContent(path: string, firstBytes: () => Buffer): string {
  const named = mediaTypeOfFile(path);
  const media = named === null ? null : parseMediaType(named);
  if (named && media && (isTextual(media) || UNMISTAKABLE.test(named))) return named;
  const start = firstBytes();
  const sniffed = sniffMediaType(start);
  if (!sniffed && looksLikeText(start) && (start.length > 0 || !named)) return 'text/plain';
  return named ?? sniffed ?? 'application/octet-stream';
}

/** How a file that stands for a Gopher menu is written: for Gophernicus and its like, or for geomyidae. */
export function mapSyntaxOf(path: string): 'gophermap' | 'gph' | null {
  return /(^|[/.])gophermap$/.test(path) ? 'gophermap' : path.endsWith('.gph') ? 'gph' : null;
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

/** Whether a file holds settings that only Molly Brown, or a Gopher server of the UMN kind, obeys. */
export function isForeignSettings(path: string): boolean {
  return /(^|\/)\.(molly|links|names|cap)$/i.test(path);
}
