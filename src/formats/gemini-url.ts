import { PorchlightError } from '../errors/error.js';
import { removeDotSegments } from './dot-segments.js';
import { type Endpoint, formatAuthority } from './host.js';
import { encodeLoosely, normaliseEscapes } from './percent.js';

export const GEMINI_PORT = 1965;
export const MAX_GEMINI_URL_BYTES = 1024;

export interface GeminiUrl extends Endpoint {
  readonly scheme: 'gemini';
  /** Percent-encoded, starting with a slash, free of dot segments. */
  readonly path: string;
  /** Percent-encoded. Empty is not the same as none: it answers a prompt with nothing. */
  readonly query: string | null;
  /** The canonical spelling, which is also the request line. */
  readonly href: string;
}

/** Builds a URL from a path and query that may be partly escaped or not at all. */
export function geminiUrl({ host, port }: Endpoint, rawPath: string, rawQuery: string | null = null): GeminiUrl {
  const path = removeDotSegments(normaliseEscapes(encodeLoosely(rawPath || '/')));
  const query = rawQuery === null ? null : encodeLoosely(rawQuery);
  const href = `gemini://${formatAuthority({ host, port }, GEMINI_PORT)}${path}${query === null ? '' : `?${query}`}`;
  if (href.length > MAX_GEMINI_URL_BYTES) {
    const message = `The URL is ${href.length} bytes once encoded, and Gemini allows ${MAX_GEMINI_URL_BYTES}.`;
    throw new PorchlightError('INVALID_REQUEST', message, { nextStep: 'Shorten the URL or the input.' });
  }
  return { scheme: 'gemini', host, port, path, query, href };
}

/** Reads what follows the authority, once the fragment is gone. */
export function parseGeminiPath(endpoint: Endpoint, rest: string): GeminiUrl {
  const mark = rest.indexOf('?');
  return mark < 0 ? geminiUrl(endpoint, rest) : geminiUrl(endpoint, rest.slice(0, mark), rest.slice(mark + 1));
}
