import { isUtf8 } from 'node:buffer';
import { type GeminiUrl, MAX_GEMINI_URL_BYTES } from '../formats/gemini-url.js';
import { normaliseEscapes } from '../formats/percent.js';
import { schemeOf } from '../formats/resolve-link.js';
import { tryParseUrl } from '../formats/url.js';

export const MAX_REQUEST_BYTES = MAX_GEMINI_URL_BYTES + 2;

export interface Rejection {
  readonly status: 53 | 59;
  readonly meta: string;
}

/** Reads a request line with its line end. Unlike a pasted URL, it gets no benefit of the doubt. */
export function parseGeminiRequest(line: Buffer): GeminiUrl | Rejection {
  if (line.at(-1) !== 0x0a && line.length >= MAX_REQUEST_BYTES) return bad('The URL is longer than 1024 bytes');
  if (line.at(-1) !== 0x0a || line.at(-2) !== 0x0d) return bad('A request ends with CR LF');
  if (!isUtf8(line)) return bad('The request is not UTF-8');
  const text = line.toString('utf8', 0, line.length - 2);
  if (/[\p{Cc} ]/u.test(text)) return bad('Spaces and control characters must be percent-encoded');
  const scheme = schemeOf(text);
  if (scheme === null || !text.startsWith('://', scheme.length)) return bad('The request must be an absolute URL');
  if (scheme !== 'gemini') return { status: 53, meta: 'This server is no proxy for other protocols' };
  if (text.includes('#')) return bad('A request may not hold a fragment');
  const url = tryParseUrl(text);
  if (url?.scheme !== 'gemini') return bad('The URL is not valid, or holds a user name');
  return climbsAboveRoot(text) ? bad('The path leads above the root') : url;
}

function climbsAboveRoot(url: string): boolean {
  const [beforeQuery = ''] = url.split('?', 1);
  let depth = 0;
  for (const segment of normaliseEscapes(beforeQuery).split('/').slice(3)) {
    if (segment !== '.') depth += segment === '..' ? -1 : 1;
    if (depth < 0) return true;
  }
  return false;
}

function bad(meta: string): Rejection {
  return { status: 59, meta };
}
