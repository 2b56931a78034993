import { PorchlightError } from '../errors/error.js';
import { type Endpoint, formatAuthority } from './host.js';
import { type ByteString, decodeToBytes, encodeComponent, encodePath } from './percent.js';

export const GOPHER_PORT = 70;

export interface GopherUrl extends Endpoint {
  readonly scheme: 'gopher';
  /** The item type, which says how to read the reply. It is not sent. */
  readonly type: string;
  /** The selector, percent-encoded. It may be empty, and need not start with a slash. */
  readonly path: string;
  /** The search, percent-encoded. */
  readonly query: string | null;
  readonly href: string;
}

export function gopherUrl(
  { host, port }: Endpoint,
  type: string,
  selector: ByteString,
  search: ByteString | null = null,
): GopherUrl {
  if (!/^[!-~]$/.test(type))
    throw new PorchlightError('INVALID_REQUEST', 'The item type is not a printable character.');
  if (/[\0\t\r\n]/.test(selector + (search ?? ''))) {
    throw new PorchlightError('INVALID_REQUEST', 'A selector or search may not hold a tab, a line break or NUL.');
  }
  const path = encodePath(selector);
  const query = search === null ? null : encodeComponent(search);
  const item = `${encodePath(type)}${path}${query === null ? '' : `%09${query}`}`;
  const href = `gopher://${formatAuthority({ host, port }, GOPHER_PORT)}/${item === '1' ? '' : item}`;
  return { scheme: 'gopher', host, port, type, path, query, href };
}

/** Reads what follows the authority. `?` starts a search on type 7 only; a Gopher+ string is dropped. */
export function parseGopherPath(endpoint: Endpoint, rest: string): GopherUrl {
  const item = rest.startsWith('?') ? `1${rest}` : rest.slice(1) || '1';
  const tabbed = item.startsWith('7') && !item.includes('%09') ? item.replace('?', '%09') : item;
  const [typeAndSelector = '', search] = decodeToBytes(tabbed).split('\t');
  const type = typeAndSelector.charAt(0) || '1';
  return gopherUrl(endpoint, type, typeAndSelector.slice(1), type === '7' ? (search ?? null) : search || null);
}

/** What is sent, without its line end. */
export function gopherRequest({ path, query }: GopherUrl): ByteString {
  return decodeToBytes(query === null ? path : `${path}%09${query}`);
}
