import { createCipheriv } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { canonicalDigest } from '../../../src/formats/warc-digest.js';
import { readWarc } from '../../../src/formats/warc-reader.js';
import { warcRecord } from '../../../src/formats/warc-writer.js';
import { base32, hashOf, members, record } from './support.js';

/** The same bytes each time, which do not compress. */
const noise = (size: number) =>
  createCipheriv('aes-128-ctr', Buffer.alloc(16), Buffer.alloc(16)).update(Buffer.alloc(size));
const sound = (block: string | Buffer) => warcRecord({ 'WARC-Type': 'resource' }, Buffer.from(block));
const [A, B, C] = ['apple', 'bramble', 'cherry'].map(sound);

/** Each block as text, or the fault in its place. */
async function read(parts: (Buffer | string)[], { chunk = 65_536, limit = 2 ** 23 } = {}) {
  const file = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const chunks = Array.from({ length: Math.ceil(file.length / chunk) }, (_, at) =>
    file.subarray(at * chunk, (at + 1) * chunk),
  );
  const found = [];
  for await (const entry of readWarc(chunks, limit)) found.push(entry.fault ?? entry.block.toString('latin1'));
  return found;
}

function flipped(bytes: Buffer, at: number): Buffer {
  const copy = Buffer.from(bytes);
  copy[at < 0 ? bytes.length + at : at] ^= 0x55;
  return copy;
}

const PACKINGS = {
  plain: (records: Buffer[]) => records,
  'a member to a record': members,
  'one member': (records: Buffer[]) => [gzipSync(Buffer.concat(records))],
};

describe.each(Object.entries(PACKINGS))('%s', (_, pack) => {
  it('reads back any blocks, however the bytes arrive', async () => {
    const blocks = fc.array(fc.oneof(fc.uint8Array(), fc.constantFrom(A, gzipSync(A), Buffer.from('\r\n\r\n'))));
    const property = fc.asyncProperty(blocks, fc.integer({ min: 1, max: 300 }), async (given, chunk) => {
      const buffers = given.map((block) => Buffer.from(block));
      expect(await read(pack(buffers.map(sound)), { chunk })).toEqual(buffers.map((block) => block.toString('latin1')));
    });
    await fc.assert(property, { seed: 6, numRuns: 60 });
  });

  it('never gives a block that was not written, wherever a file is cut or corrupted', async () => {
    const file = Buffer.concat(pack([A, B, C]));
    for (let at = 0; at < file.length; at += 3) {
      for (const entry of [...(await read([file.subarray(0, at)])), ...(await read([flipped(file, at)]))]) {
        expect(entry).toMatch(/^(apple|bramble|cherry|bad_\w+|cut_off)$/);
      }
    }
  });

  it('keeps what came before a cut', async () => {
    const file = Buffer.concat(pack([A, B, sound(noise(3000))]));
    expect(await read([file.subarray(0, -1000)])).toEqual(['apple', 'bramble', 'cut_off']);
  });

  it('reads large records, and steps over those past the limit', async () => {
    const records = [A, sound(noise(700_000)), sound(Buffer.alloc(5_000_000)), C];
    expect((await read(pack(records))).map(({ length }) => length)).toEqual([5, 700_000, 5_000_000, 6]);
    expect(await read(pack(records), { limit: 1000 })).toEqual(['apple', 'too_large', 'too_large', 'cherry']);
  });

  it.each([
    ['a length that is too long', record({ 'Content-Length': 40 }, 'x'), 'bad_length'],
    ['a length that is too short', record({ 'Content-Length': 2 }, 'xxxxx'), 'bad_length'],
    ['a length past the end', record({ 'Content-Length': 99_999_999 }, 'x'), 'bad_length'],
    ['an absurd length', record({ 'Content-Length': '9'.repeat(30) }, 'x'), 'bad_length'],
    ['no length', record({ 'Content-Length': undefined, 'WARC-Type': 'response' }, 'x'), 'bad_header'],
    ['half a header', B.subarray(0, 25), 'bad_header'],
    ['other bytes', Buffer.from('not a record\n'), 'bad_header'],
    ['a changed block', flipped(B, -6), 'bad_digest'],
  ])('goes on after %s', async (_name, damaged, fault) => {
    expect(await read(pack([A, damaged, C]))).toEqual(['apple', fault, 'cherry']);
  });
});

describe('a damaged gzip member', () => {
  const [first, middle, last] = members([A, record({}, 'no digest of its own'), C]);

  it('costs its own record alone, whichever byte is hit', async () => {
    // The time, the system and the length say nothing that the checksum does not.
    for (const at of [0, 1, 2, ...Array.from({ length: middle.length - 15 }, (_, index) => index + 10), -8]) {
      expect(await read([first, flipped(middle, at), last])).toEqual(['apple', 'bad_gzip', 'cherry']);
    }
  });

  it('may be the first, a large one, or one that was cut and then appended to', async () => {
    const large = gzipSync(record({}, noise(900_000)));
    expect(await read([flipped(first, 0), last])).toEqual(['bad_gzip', 'cherry']);
    expect(await read([first, flipped(large, 450_000), last])).toEqual(['apple', 'bad_gzip', 'cherry']);
    expect(await read([first, large.subarray(0, 700_000), last])).toEqual(['apple', 'bad_gzip', 'cherry']);
  });
});

it('takes a gzip header with a name, padding, a byte-order mark, bare line feeds and folded fields', async () => {
  const packed = gzipSync(A);
  const named = Buffer.concat([packed.subarray(0, 10), Buffer.from('a.warc\0'), packed.subarray(10)]).fill(8, 3, 4);
  expect(await read([named, Buffer.alloc(500)])).toEqual(['apple']);
  expect(await read(['\ufeffWARC/1.0\ncontent-length:\n  2\n\nhi\n\n\n', C])).toEqual(['hi', 'cherry']);
});

it('reads digests in hex, Base32 and Base64', () => {
  const [sha1, sha256] = [hashOf('sha1', 'x'), hashOf('sha256', 'x')];
  expect(canonicalDigest(`sha1:${base32(sha1)}`)).toBe(`sha1:${sha1.toString('hex')}`);
  for (const written of [sha256.toString('hex').toUpperCase(), `${base32(sha256)}====`, sha256.toString('base64')]) {
    expect(canonicalDigest(`SHA-256:${written}`)).toBe(`sha256:${sha256.toString('hex')}`);
  }
  expect(['blake3:0123456789abcdef', 'sha1:abc', undefined].map(canonicalDigest)).toEqual([null, null, null]);
});
