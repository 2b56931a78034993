import { domainToASCII } from 'node:url';
import { PorchlightError } from '../errors/error.js';

export interface Endpoint {
  /** Lower case and punycode, with no brackets and no trailing dot: one form for DNS, SNI, pins and pacing. */
  readonly host: string;
  readonly port: number;
}

const HOST_NAME = /^[\w-]{1,63}(\.[\w-]{1,63})*$/;
const MAX_NAME_LENGTH = 253;

/** Most links on a page name the same host as the one before. */
let lastParsed: { readonly authority: string; readonly defaultPort: number; readonly endpoint: Endpoint } | undefined;

/** The one spelling of a host name or IP address, or null if the text is neither. */
export function normaliseHost(text: string): string | null {
  if (text.length > 4 * MAX_NAME_LENGTH || /[\s/\\?#@]/.test(text)) return null;
  if (text.includes(':')) {
    const literal = text.startsWith('[') ? text : `[${text}]`;
    return /^\[[\da-f:.]+\]$/i.test(literal) ? domainToASCII(literal).slice(1, -1) || null : null;
  }
  const name = domainToASCII(text).replace(/\.$/, '');
  return name.length <= MAX_NAME_LENGTH && HOST_NAME.test(name) ? name : null;
}

export function parsePort(text: string): number | null {
  const port = /^\d{1,5}$/.test(text) ? Number(text) : 0;
  return port >= 1 && port <= 65_535 ? port : null;
}

/** Reads `host`, `host:port` or `[address]:port`. */
export function parseAuthority(authority: string, defaultPort: number): Endpoint {
  if (lastParsed?.authority !== authority || lastParsed.defaultPort !== defaultPort)
    lastParsed = { authority, defaultPort, endpoint: readAuthority(authority, defaultPort) };
  return lastParsed.endpoint;
}

function readAuthority(authority: string, defaultPort: number): Endpoint {
  if (authority.includes('@')) throw new PorchlightError('INVALID_REQUEST', 'A URL may not hold a user name.');
  const [, name = '', digits] = /^(\[[^\]]*\]|[^:]*)(?::(.*))?$/s.exec(authority) ?? [];
  const host = normaliseHost(name);
  if (!host) throw new PorchlightError('INVALID_REQUEST', 'The host name is missing or not valid.');
  const port = digits ? parsePort(digits) : defaultPort;
  if (!port) throw new PorchlightError('INVALID_REQUEST', 'The port must be a number from 1 to 65535.');
  return { host, port };
}

/** Writes the port unless it is `defaultPort`. */
export function formatAuthority({ host, port }: Endpoint, defaultPort?: number): string {
  return `${host.includes(':') ? `[${host}]` : host}${port === defaultPort ? '' : `:${port}`}`;
}
