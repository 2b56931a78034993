import { decodeText } from '../../formats/charset.js';
import { cleanBody } from '../../formats/clean-text.js';
import { xmlFormatOf } from '../../formats/feed.js';
import { mapSyntaxOf, mediaTypeOfFile } from '../../formats/file-types.js';
import { Menu } from '../../formats/gopher-menu.js';
import { absoluteSelector, type GophermapLine, parseMap } from '../../formats/gophermap.js';
import { decodeToText } from '../../formats/percent.js';
import { sniffMediaType } from '../../formats/sniff.js';
import type { SiteUrl } from '../../formats/url.js';
import type { MenuPage, TextPage } from '../../page/page.js';

export type FileKind = 'gemtext' | 'text' | 'xml' | 'gophermap' | 'gph';

const FOR_MACHINES = /^\.well-known\/|(^|\/)(robots\.txt|caps\.txt|search-index\.gmi)$/;

/** What a file's name says that it is; null if it is no page. A name with no extension may be text. */
export function kindOfFile(path: string): FileKind | null {
  if (FOR_MACHINES.test(path)) return null;
  if (/\.(xml|atom|rss)$/i.test(path)) return 'xml';
  const mediaType = /\.[^/]*$/.test(path) ? mediaTypeOfFile(path) : 'text/plain';
  if (mediaType === 'text/gemini') return 'gemtext';
  return mapSyntaxOf(path) ?? (mediaType === 'text/plain' || mediaType === 'text/markdown' ? 'text' : null);
}

/** A file as a visitor would get it. Null for what is a download and no page: a program, XML that is no feed, or bytes that are not text. */
export function readPageFile(url: SiteUrl, kind: FileKind, bytes: Buffer): TextPage | MenuPage | null {
  const decoded = decodeText(bytes).text;
  if (decoded.includes('\0') || /^#! ?\//.test(decoded) || sniffMediaType(bytes) === 'application/pdf') return null;
  if (kind === 'xml' && !xmlFormatOf(decoded)) return null;
  const text = cleanBody(decoded.replace(/\r\n?/g, '\n').replace(/[\f\v\u2028\u2029]/g, ' '));
  const page = { url, charset: 'utf-8', size: bytes.length, incomplete: null };
  if (kind === 'gophermap' || kind === 'gph') {
    const lines = Array.from(parseMap(text, kind), (line) => asServed(line, url));
    const menu = new Menu(Buffer.from(lines.join('')));
    return { ...page, kind: 'menu', menu, items: menu.items };
  }
  const mediaType = { type: 'text', subtype: kind === 'gemtext' ? 'gemini' : 'plain', charset: null, lang: null };
  return { ...page, kind: kind === 'xml' ? 'text' : kind, text, mediaType };
}

/** The line of the menu that a server would make of it, if any. */
function asServed(line: GophermapLine, menu: SiteUrl): string {
  if ('text' in line) return `i${line.text}\t${line.kind === 'title' ? 'TITLE' : ''}\t\t0\r\n`;
  if (line.kind !== 'item') return '';
  const selector = absoluteSelector(line.selector, decodeToText(menu.path).replace(/[^/]*$/, '') || '/');
  return `${line.type}${line.title}\t${selector}\t${line.host ?? menu.host}\t${line.port ?? menu.port}\r\n`;
}
