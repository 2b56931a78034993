import { isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';
import type Iconv from 'iconv-lite';

export interface DecodedText {
  /** Without a byte order mark, and not yet cleaned. */
  readonly text: string;
  readonly charset: string;
}

export interface CharsetHints {
  /** The reader's choice, which beats all else. */
  readonly override?: string | null;
  /** What the server said. A name that nobody knows is passed over. */
  readonly declared?: string | null;
  /** The bytes were cut short, perhaps within a character. */
  readonly cut?: boolean;
}

type Decoder = (bytes: Buffer) => string;

const LATIN_1 = /^(iso[-_]?8859[-_]?1|latin-?1|l1)$/;
const ASCII = /^(us-)?ascii$/;
const NOT_CHARSETS = /^(base64|hex|binary)$/;

let iconv: typeof Iconv | undefined;

export function isKnownCharset(name: string): boolean {
  return decoderFor(name.trim().toLowerCase()) !== null;
}

/** Undeclared text is UTF-8, else Windows-1252. */
export function decodeText(bytes: Buffer, hints: CharsetHints = {}): DecodedText {
  const charset = chooseCharset(bytes, hints);
  const text = decodeAs(bytes, charset).replace(/^\ufeff/, '');
  return { text: hints.cut ? text.replace(/\ufffd$/, '') : text, charset };
}

export function decodeAs(bytes: Buffer, charset: string): string {
  return decoderFor(charset)?.(bytes) ?? bytes.toString();
}

export function chooseCharset(bytes: Buffer, { override, declared, cut }: CharsetHints): string {
  if (override) return override.trim().toLowerCase();
  const marked = charsetOfMark(bytes);
  if (marked) return marked;
  const named = declared ?? xmlEncoding(bytes);
  if (named && decoderFor(named) && !ASCII.test(named)) return named;
  return isUtf8(bytes) || isNearlyUtf8(bytes, cut) ? 'utf-8' : 'windows-1252';
}

/** What an XML declaration names. A template often leaves blank lines or a comment before it. */
function xmlEncoding(bytes: Buffer): string | null {
  const start = bytes.toString('latin1', 0, 1024);
  if (!start.trimStart().startsWith('<')) return null;
  return /<\?xml\s[^<>]*encoding\s*=\s*["']([\w.:-]+)/.exec(start)?.[1]?.toLowerCase() ?? null;
}

function charsetOfMark(bytes: Buffer): string | null {
  if (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf) return 'utf-8';
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  return bytes[0] === 0xfe && bytes[1] === 0xff ? 'utf-16be' : null;
}

/** One bad byte should not turn a page of good UTF-8 into mojibake. */
function isNearlyUtf8(bytes: Buffer, cut = false): boolean {
  const text = bytes.toString();
  let [sound, damaged] = [0, 0];
  for (let at = 0; at < text.length - (cut ? 1 : 0); at++) {
    const unit = text.charCodeAt(at);
    if (unit === 0xfffd) damaged++;
    else if (unit > 0x7f) sound++;
  }
  return damaged * 4 <= sound;
}

function decoderFor(charset: string): Decoder | null {
  if (charset === 'utf-8' || charset === 'utf8') return (bytes) => bytes.toString();
  if (NOT_CHARSETS.test(charset)) return null;
  // Most sessions meet nothing but UTF-8, so the tables are loaded on first need.
  iconv ??= createRequire(import.meta.url)('iconv-lite') as typeof Iconv;
  const { decode, encodingExists } = iconv;
  // Text that claims Latin-1 is in practice its superset, with curly quotes in place of control codes.
  const name = LATIN_1.test(charset) ? 'windows-1252' : charset;
  if (encodingExists(name)) return (bytes) => decode(bytes, name);
  try {
    const decoder = new TextDecoder(charset);
    return (bytes) => decoder.decode(bytes);
  } catch {
    return null;
  }
}
