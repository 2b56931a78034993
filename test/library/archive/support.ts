import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { parseGeminiHeader } from '../../../src/formats/gemini-header.js';
import { parseUrl } from '../../../src/formats/url.js';
import { viewFor } from '../../../src/library/view.js';
import { importWarc } from '../../../src/library/warc/import.js';
import { type Env, testCore } from '../../support/core.js';
import { openLibrary, setRules } from '../../support/library.js';

export const SITE = 'gemini://example.org';

/** Noon on a day of January 2024. */
export const day = (number: number) => Date.UTC(2024, 0, number, 12);

export function replyOf(href: string, sent: string | Buffer, incomplete = null) {
  const [url, bytes] = [parseUrl(href), Buffer.from(sent)];
  const header = url.scheme === 'gemini' ? parseGeminiHeader(bytes) : null;
  return { url, header, body: bytes.subarray(header?.raw.length), incomplete };
}

/** A real library, with short ways to fill it and look into it. A URL that starts with a slash is on SITE. */
export function testArchive(env: Env = {}, surroundings = {}) {
  const library = openLibrary(testCore(env, surroundings));
  const href = (url: string) => (url.startsWith('/') ? SITE + url : url);
  const history = (url: string) => library.captures.timeline.history(href(url)).reverse();
  const view = (audience = 'person') => viewFor(library.core, audience as 'person');
  return {
    library,
    view,
    history,
    keep: (url: string, sent: string | Buffer, at: number, as = 'version', incomplete = null) =>
      library.write(() => library.captures.keep(replyOf(href(url), sent, incomplete), at, as as 'version')),
    /** Oldest first: the body or the status, and the first and last day. */
    story: (url: string) =>
      history(url).map((capture) => [
        capture.kind === 'content' ? String(library.captures.replyOf(capture).body) : capture.status,
        new Date(capture.capturedAt).getUTCDate(),
        new Date(capture.lastSeenAt).getUTCDate(),
      ]),
    copy: (url: string, { audience = 'person', ...request } = {}) =>
      view(audience).archive.copyOf(parseUrl(href(url)), request),
    rules: (text: string, readAt = day(1), url = `${SITE}/robots.txt`, folder = '/') =>
      setRules(library, url, text, readAt, { folder }),
    bodies: () => library.database.get<{ count: number }>('SELECT count(*) AS count FROM bodies').count,
    import: (...parts: Buffer[]) => importWarc(library.core, parts),
    export: (gzip = false) => Buffer.concat([...view().exportWarc({ gzip }).chunks]),
  };
}

export const hashOf = (algorithm: string, bytes: string | Buffer) => createHash(algorithm).update(bytes).digest();

export function base32(bytes: Buffer): string {
  const bits = [...bytes].map((byte) => byte.toString(2).padStart(8, '0')).join('');
  return bits.replace(/.{1,5}/g, (five) => 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567'[Number.parseInt(five.padEnd(5, '0'), 2)]);
}

/** A record made without Porchlight's writer. A field that is undefined is left out. */
export function record(fields: object, block: string | Buffer = '', version = '1.1'): Buffer {
  const lines = Object.entries({ 'Content-Length': Buffer.byteLength(block), ...fields })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}: ${value}\r\n`);
  return Buffer.concat(
    [`WARC/${version}\r\n${lines.join('')}\r\n`, block, '\r\n\r\n'].map((part) => Buffer.from(part)),
  );
}

export function response(url: string, at: number, block: string | Buffer, fields = {}): Buffer {
  const usual = {
    'WARC-Type': 'response',
    'WARC-Target-URI': url.startsWith('/') ? SITE + url : url,
    'WARC-Date': new Date(at).toISOString(),
    'Content-Type': 'application/gemini; msgtype=response',
  };
  return record({ ...usual, ...fields }, block);
}

export const members = (records: Buffer[]) => records.map((each) => gzipSync(each));
