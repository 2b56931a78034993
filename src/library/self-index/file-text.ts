import { decodeText } from '../../formats/charset.js';
import { cleanBody } from '../../formats/clean-text.js';
import { mediaTypeOfFile } from '../../formats/file-types.js';
import { Menu } from '../../formats/gopher-menu.js';
import { absoluteSelector, type GophermapLine, parseGophermap } from '../../formats/gophermap.js';
import { decodeToText } from '../../formats/percent.js';
import { UNPACKED_INDEX_NAME } from '../../formats/self-index.js';
import { GOPHERMAP_FILE } from '../../formats/site.js';
import { sniffMediaType } from '../../formats/sniff.js';
import type { SiteUrl } from '../../formats/url.js';
import type { MenuPage, TextPage } from '../../page/page.js';

export type FileKind = 'gemtext' | 'text' | 'gophermap';

const FOR_MACHINES = ['robots.txt', 'caps.txt', UNPACKED_INDEX_NAME];

/** What a file's name says that it is; null if it is no page. A name with no extension may be text. */
export function kindOfFile(name: string): FileKind | null {
  if (name === GOPHERMAP_FILE) return 'gophermap';
  if (FOR_MACHINES.includes(name) || name.endsWith('~')) return null;
  const mediaType = name.includes('.') ? mediaTypeOfFile(name) : 'text/plain';
  if (mediaType === 'text/gemini') return 'gemtext';
  return mediaType === 'text/plain' || mediaType === 'text/markdown' ? 'text' : null;
}

/** A file as a visitor would get it. Null for bytes that are not text, and for a script, whose source is never shown. */
export function readPageFile(url: SiteUrl, kind: FileKind, bytes: Buffer): TextPage | MenuPage | null {
  const decoded = decodeText(bytes).text;
  if (decoded.includes('\0') || /^#! ?\//.test(decoded) || sniffMediaType(bytes) === 'application/pdf') return null;
  const text = cleanBody(decoded.replace(/\r\n?/g, '\n').replace(/[\f\v\u2028\u2029]/g, ' '));
  const page = { url, charset: 'utf-8', size: bytes.length, incomplete: null };
  if (kind === 'gophermap') {
    const menu = new Menu(
      Buffer.from(
        parseGophermap(text)
          .map((line) => asServed(line, url))
          .join(''),
      ),
    );
    return { ...page, kind: 'menu', menu, items: menu.items };
  }
  const mediaType = { type: 'text', subtype: kind === 'gemtext' ? 'gemini' : 'plain', charset: null, lang: null };
  return { ...page, kind, text, mediaType };
}

/** The line of the menu that a server would make of it, if any. */
function asServed(line: GophermapLine, menu: SiteUrl): string {
  if ('text' in line) return `i${line.text}\t${line.kind === 'title' ? 'TITLE' : ''}\t\t0\r\n`;
  if (line.kind !== 'item') return '';
  const selector = absoluteSelector(line.selector, decodeToText(menu.path) || '/');
  return `${line.type}${line.title}\t${selector}\t${line.host ?? menu.host}\t${line.port ?? menu.port}\r\n`;
}
