import { chooseCharset, decodeAs } from './charset.js';
import { cleanLine, eachLine } from './clean-text.js';
import { formatAuthority, normaliseHost, parsePort } from './host.js';
import { type ByteString, encodePath } from './percent.js';

export interface MenuItem {
  /** `i` also stands for a line that is too broken to follow. */
  readonly type: string;
  readonly title: string;
  /** For display. `url` keeps the selector's exact bytes. */
  readonly selector: string;
  readonly host: string;
  readonly port: number;
  /** Where the item leads; empty for info and error lines. */
  readonly url: string;
}

/** As many as a reply of the default size can hold. A parsed line takes some 80 bytes, however short it is. */
const MAX_MENU_LINES = 2 ** 20;
const EMPTY_LINE: MenuItem = { type: 'i', title: '', selector: '', host: '', port: 0, url: '' };

/** The lines of a menu before its closing dot, still as bytes. `hasMore` says that it goes on past `limit`. */
export function menuLines(
  body: Buffer,
  limit = MAX_MENU_LINES,
): { lines: ByteString[]; terminated: boolean; hasMore: boolean } {
  const lines: ByteString[] = [];
  for (const each of eachLine(body.toString('latin1').replace(/^\xef\xbb\xbf/, ''))) {
    const line = each.endsWith('\r') ? each.slice(0, -1) : each;
    if (line === '.' || lines.length === limit) return { lines, terminated: line === '.', hasMore: line !== '.' };
    lines.push(line);
  }
  return { lines, terminated: false, hasMore: false };
}

/** Gives one item for each line. Nothing is hidden: what cannot be followed is shown as info. */
export function parseMenu(lines: readonly ByteString[], charset = 'utf-8'): MenuItem[] {
  const readable = (bytes: ByteString): string =>
    /^[ -~]*$/.test(bytes) ? bytes : cleanLine(decodeAs(Buffer.from(bytes, 'latin1'), charset));
  let mirrored = '1';

  return lines.map((line) => {
    if (line === '') return EMPTY_LINE;
    const [first = '', selector, hostField = '', portField = ''] = line.split('\t', 4);
    if (selector === undefined || !/^[!-~]/.test(first)) return info(readable(first));
    const [type, title] = [first.charAt(0), readable(first.slice(1))];
    const port = parsePort(portField.trim());
    const host = readable(hostField).trim();
    const item = { type, title, selector: readable(selector), host, port: port ?? 0, url: '' };
    if (type === 'i' || type === '3') return item;
    if (type !== '+') mirrored = type;
    const url = externalUrl(item.selector) ?? itemUrl(mirrored, selector, host, port);
    return url ? { ...item, url } : info(title);
  });
}

/** Reads a whole menu, guessing its charset unless one is named. */
export function parseGopherMenu(body: Buffer, charset?: string): MenuItem[] {
  return parseMenu(menuLines(body, Infinity).lines, chooseCharset(body, { override: charset }));
}

/** Where it expects a text file to be asked for, the commonest server sends its errors as bare text. */
const GOPHERNICUS_ERROR =
  /^Error: (File or directory not found!|Access denied!)[^\n]*\n(_+\r\n +Gophered by Gophernicus[^\n]*\n)?$/;

export const MAX_ERROR_BYTES = 4096;

/** A quick look at the first byte: "3", or the E of "Error". */
export function mayBeErrorLine(body: Buffer): boolean {
  return (body[0] === 0x33 || body[0] === 0x45) && body.length <= MAX_ERROR_BYTES;
}

/** The message of a reply that is an error line and leads nowhere, or null for any other reply. */
export function errorLineOf(body: Buffer, charset = 'utf-8'): string | null {
  if (!mayBeErrorLine(body)) return null;
  if (body[0] !== 0x33) return GOPHERNICUS_ERROR.exec(body.toString('latin1'))?.[1] ?? null;
  const { lines } = menuLines(body);
  const items = parseMenu(lines, charset);
  // A table of figures may start with a 3 too, but its fourth field is no port and its other rows are no info lines.
  const wellFormed = /^3[^\t]*(\t[^\t]*){2}\t ?\d+ ?(\t\+)?$|^3\D[^\t]*\t[^\t]*(\t[^\t]*\t?)?$/.test(lines[0] ?? '');
  const restIsRemarks = lines.slice(1).every((line) => /^([i3].*\t|$)/s.test(line));
  return wellFormed && restIsRemarks ? (items[0]?.title.trim() ?? '') : null;
}

/** Writes one line of a menu. No field can break out of its place. */
export function formatMenuLine({ type, title, selector, host, port }: Omit<MenuItem, 'url'>): string {
  return `${type}${cleanLine(title)}\t${cleanLine(selector)}\t${cleanLine(host)}\t${port}\r\n`;
}

function info(title: string): MenuItem {
  return { ...EMPTY_LINE, title };
}

function externalUrl(selector: string): string | null {
  return /^\/?URL:\s*(\S.*)/i.exec(selector)?.[1]?.trim().replaceAll(' ', '%20') ?? null;
}

function itemUrl(type: string, selector: ByteString, hostName: string, port: number | null): string | null {
  const host = port && normaliseHost(hostName);
  return host ? `gopher://${formatAuthority({ host, port })}/${encodePath(type + selector)}` : null;
}
