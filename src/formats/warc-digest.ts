import { createHash } from 'node:crypto';

const HASH_BYTES: Readonly<Record<string, number>> = { md5: 16, sha1: 20, sha256: 32, sha512: 64 };
const BASE32 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567';

/** A digest as `algorithm:hex`, whether it was written in hex, Base32 or Base64. Null if it cannot be read. */
export function canonicalDigest(written: string | undefined): string | null {
  const [, name = '', value = ''] = /^([a-z\d-]{3,8}):([\w+/-]{16,128})={0,6}$/i.exec(written ?? '') ?? [];
  const algorithm = name.toLowerCase().replace('-', '');
  const size = HASH_BYTES[algorithm];
  if (!size) return null;
  const isBase32 = value.length === Math.ceil((size * 8) / 5);
  const bytes = isBase32 ? fromBase32(value) : Buffer.from(value, value.length === size * 2 ? 'hex' : 'base64');
  return bytes.length === size ? `${algorithm}:${bytes.toString('hex')}` : null;
}

/** `digest` is in canonical form. */
export function matchesDigest(bytes: Buffer, digest: string): boolean {
  const [algorithm = '', hex] = digest.split(':');
  return createHash(algorithm).update(bytes).digest('hex') === hex;
}

function fromBase32(text: string): Buffer {
  const bytes: number[] = [];
  let [held, bits] = [0, 0];
  for (const character of text.toUpperCase()) {
    held = ((held << 5) | (BASE32.indexOf(character) & 31)) & 0xfff;
    bits += 5;
    if (bits < 8) continue;
    bits -= 8;
    bytes.push((held >> bits) & 0xff);
  }
  return Buffer.from(bytes);
}
