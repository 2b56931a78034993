import { isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';
import type * as Encoding from '@exodus/bytes/encoding.js';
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

/** Old ANSI art is in code page 437 or a close relative, which the Encoding Standard leaves out. */
const DOS_CODE_PAGE = /^(cp|ibm)(437|850|852)$/;
/** Servers say this of any text, so it counts as no declaration. */
const ASCII = /^(us-)?ascii$/;

const load = createRequire(import.meta.url);
let library: typeof Encoding | undefined;

/** The Encoding Standard, loaded at first use. The build puts it in the bundle. */
function standard(): typeof Encoding {
  library ??= load('@exodus/bytes/encoding.js') as typeof Encoding;
  return library;
}

/** The standard's `replacement` encoding does not count, since it turns a whole text into one character. */
export function isKnownCharset(name: string): boolean {
  const encoding = standard().normalizeEncoding(name);
  return encoding ? encoding !== 'replacement' : DOS_CODE_PAGE.test(name.trim().toLowerCase());
}

/** The charset that a byte order mark names, if the bytes start with one. */
export function markedCharset(bytes: Buffer): string | null {
  return standard().getBOMEncoding(bytes);
}

/** Undeclared text is UTF-8, else Windows-1252. */
export function decodeText(bytes: Buffer, hints: CharsetHints = {}): DecodedText {
  const charset = chooseCharset(bytes, hints);
  const text = decodeAs(bytes, charset);
  return { text: hints.cut ? text.replace(/\ufffd$/, '') : text, charset };
}

export function decodeAs(bytes: Buffer, charset: string): string {
  if (DOS_CODE_PAGE.test(charset)) return (load('iconv-lite') as typeof Iconv).decode(bytes, charset);
  return new (standard().TextDecoder)(charset).decode(bytes);
}

export function chooseCharset(bytes: Buffer, { override, declared, cut }: CharsetHints): string {
  const named = override?.trim().toLowerCase() || markedCharset(bytes) || declared || xmlEncoding(bytes);
  if (named && isKnownCharset(named) && !ASCII.test(named)) return named;
  return isUtf8(bytes) || isNearlyUtf8(bytes, cut) ? 'utf-8' : 'windows-1252';
}

/** What an XML declaration names. A template often leaves blank lines or a comment before it. */
function xmlEncoding(bytes: Buffer): string | null {
  const start = bytes.toString('latin1', 0, 1024);
  if (!start.trimStart().startsWith('<')) return null;
  return /<\?xml\s[^<>]*encoding\s*=\s*["']([\w.:-]+)/.exec(start)?.[1]?.toLowerCase() ?? null;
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
