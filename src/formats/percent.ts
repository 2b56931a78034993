/** Bytes held one to a character, as Latin-1 reads them. Selectors are bytes, and need not be UTF-8. */
export type ByteString = string;

const ESCAPES = Array.from({ length: 256 }, (_, byte) => `%${byte.toString(16).toUpperCase().padStart(2, '0')}`);
const NORMAL_FORMS = ESCAPES.map((_, byte) => encodeComponent(String.fromCharCode(byte)));

export function utf8Bytes(text: string): ByteString {
  return /[^\0-\x7f]/.test(text) ? Buffer.from(text).toString('latin1') : text;
}

/** Undoes escapes once. A stray `%` stays as it is. */
export function decodeToBytes(text: string): ByteString {
  if (!/[%\x80-\uffff]/.test(text)) return text;
  return utf8Bytes(text).replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}

/** Undoes escapes once and reads the result as UTF-8. Unlike `decodeURIComponent` it never throws. */
export function decodeToText(text: string): string {
  return Buffer.from(decodeToBytes(text), 'latin1').toString();
}

/** Escapes all that may not stand in a URL's path, `%` and `?` included. Slashes stay. */
export function encodePath(bytes: ByteString): string {
  return bytes.replace(/[^\w.~!$&'()*+,;=:@/-]/g, escapeByte);
}

/** Escapes all but letters, digits and `-._~`. A space is `%20`, never `+`. */
export function encodeComponent(bytes: ByteString): string {
  return bytes.replace(/[^\w.~-]/g, escapeByte);
}

/** Escapes what a URL may not hold, and leaves the escapes that are there. */
export function encodeLoosely(text: string): string {
  if (!/[^\w./-]/.test(text)) return text;
  return utf8Bytes(text).replace(/%(?![\da-f]{2})|[^\w.~!$&'()*+,;=:@/?%-]/gi, escapeByte);
}

/** Gives equal paths one spelling: needless escapes undone, the rest in capitals. `%2F` stays. */
export function normaliseEscapes(encoded: string): string {
  if (!encoded.includes('%')) return encoded;
  // A high byte in capitals is already as it should be, and a Chinese path has thousands.
  return encoded.replace(
    /%(?![89A-F][\dA-F])[\da-fA-F]{2}/g,
    (escaped) => NORMAL_FORMS[Number.parseInt(escaped.slice(1), 16)] ?? escaped,
  );
}

function escapeByte(byte: string): string {
  return ESCAPES[byte.charCodeAt(0)] ?? '';
}
