import { PorchlightError } from '../errors/error.js';
import { GEMINI_PORT, type GeminiUrl, geminiUrl, parseGeminiPath } from './gemini-url.js';
import { GOPHER_PORT, type GopherUrl, gopherUrl, parseGopherPath } from './gopher-url.js';
import { formatAuthority, parseAuthority } from './host.js';
import { decodeToBytes, encodeComponent, utf8Bytes } from './percent.js';

export type SiteUrl = GeminiUrl | GopherUrl;
export type Scheme = SiteUrl['scheme'];

export const DEFAULT_PORTS: Readonly<Record<Scheme, number>> = { gemini: GEMINI_PORT, gopher: GOPHER_PORT };
export const MAX_URL_LENGTH = 8192;

/** Reads a gemini:// or gopher:// URL as a person would paste it, into its one canonical form. */
export function parseUrl(pasted: string): SiteUrl {
  if (pasted.length > MAX_URL_LENGTH) throw invalid(`The URL is longer than ${MAX_URL_LENGTH} characters.`);
  const text = unwrap(pasted);
  if (/\p{Cc}/u.test(text)) throw invalid('The URL holds a control character.');
  const [, name, authority = '', rest = ''] = /^(gemini|gopher):\/\/([^/?#]*)([^#]*)/i.exec(text) ?? [];
  if (/^gophers:\/\//i.test(text)) throw gopherOverTls(text);
  if (!name) throw invalid('The URL must start with gemini:// or gopher://.');
  const scheme = name.toLowerCase() as Scheme;
  const endpoint = parseAuthority(authority, DEFAULT_PORTS[scheme]);
  return scheme === 'gemini' ? parseGeminiPath(endpoint, rest) : parseGopherPath(endpoint, rest);
}

/** As `parseUrl`, but null for what is not a valid Gemini or Gopher URL. */
export function tryParseUrl(text: string): SiteUrl | null {
  try {
    return /^\s*<?(gemini|gopher):/i.test(text) ? parseUrl(text) : null;
  } catch {
    return null;
  }
}

/** For what a person types: a host name with no scheme is taken as Gemini. */
export function withDefaultScheme(typed: string): string {
  const text = unwrap(typed);
  const hasScheme = /^[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|$))/i.test(text);
  return hasScheme ? text : `gemini://${text.replace(/^\/\//, '')}`;
}

/** Scheme, host and port: what one robots.txt speaks for. It has no trailing slash. */
export function originOf(url: SiteUrl): string {
  return `${url.scheme}://${formatAuthority(url, DEFAULT_PORTS[url.scheme])}`;
}

/** The URL with `text` as its whole query or search, or with none. */
export function withQuery(url: SiteUrl, text: string | null): SiteUrl {
  const bytes = text === null ? null : utf8Bytes(text);
  if (url.scheme === 'gopher') return gopherUrl(url, url.type, decodeToBytes(url.path), bytes);
  return geminiUrl(url, url.path, bytes === null ? null : encodeComponent(bytes));
}

/** Drops what comes along with a URL copied from mail or chat: space, invisible marks and angle brackets. */
function unwrap(pasted: string): string {
  const text = pasted.replace(/[\u200b\u200e\u200f\ufeff]/g, '').trim();
  return text.startsWith('<') && text.endsWith('>') ? text.slice(1, -1).trim() : text;
}

function gopherOverTls(text: string): PorchlightError {
  // Only a short and plain URL is repeated. It may come from a stranger's link, or hold a search.
  const rest = /^gophers(:\/\/[\w.:/~[\]-]{1,100})$/i.exec(text)?.[1];
  const plain = rest ? `gopher${rest}` : 'the same URL with gopher:// in place of gophers://';
  const nextStep = `Most such holes also answer without encryption, on port 70. Try ${plain}`;
  return new PorchlightError('INVALID_REQUEST', 'Porchlight does not speak Gopher over TLS.', { nextStep });
}

function invalid(message: string): PorchlightError {
  return new PorchlightError('INVALID_REQUEST', message);
}
