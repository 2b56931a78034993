import { decodeText } from '../../formats/charset.js';
import { cleanBody } from '../../formats/clean-text.js';
import { GOPHERMAP_FILE, mediaTypeOfFile } from '../../formats/file-types.js';
import { parseGophermap } from '../../formats/gophermap.js';
import { type IndexedPage, UNPACKED_INDEX_NAME } from '../../formats/self-index.js';
import { sniffMediaType } from '../../formats/sniff.js';
import type { SiteUrl } from '../../formats/url.js';
import { textOf } from '../search/page-text.js';

export type FileKind = 'gemtext' | 'text' | 'gophermap';

const GEMTEXT = { type: 'text', subtype: 'gemini', charset: null, lang: null };
const FOR_MACHINES = ['robots.txt', 'caps.txt', UNPACKED_INDEX_NAME];

/** What a file's name says that it is; null if it is no page. A name with no extension may be text. */
export function kindOfFile(name: string): FileKind | null {
  if (name === GOPHERMAP_FILE) return 'gophermap';
  if (FOR_MACHINES.includes(name) || name.endsWith('~')) return null;
  const mediaType = name.includes('.') ? mediaTypeOfFile(name) : 'text/plain';
  if (mediaType === 'text/gemini') return 'gemtext';
  return mediaType === 'text/plain' || mediaType === 'text/markdown' ? 'text' : null;
}

/** What a visitor would read. Null for bytes that are not text, and for a script, whose source a server never shows. */
export function readFileText(url: SiteUrl, kind: FileKind, bytes: Buffer): Omit<IndexedPage, 'url'> | null {
  const decoded = decodeText(bytes).text;
  if (decoded.includes('\0') || /^#! ?\//.test(decoded) || sniffMediaType(bytes) === 'application/pdf') return null;
  const text = cleanBody(decoded.replace(/\r\n?/g, '\n').replace(/[\f\v\u2028\u2029]/g, ' '));
  if (kind === 'text') return { title: null, text };
  if (kind === 'gemtext') {
    const { title, lines } = textOf({
      kind,
      url,
      text,
      mediaType: GEMTEXT,
      charset: 'utf-8',
      size: bytes.length,
      incomplete: null,
    });
    return { title, text: [title, ...lines].join('\n') };
  }
  const lines = parseGophermap(text);
  const shown = lines.map((line) => ('text' in line ? line.text : line.kind === 'item' ? line.title : ''));
  return { title: shown[lines.findIndex((line) => line.kind === 'title')] ?? null, text: shown.join('\n') };
}
