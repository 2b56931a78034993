import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeText, isKnownCharset } from '../../src/formats/charset.js';
import { cleanBody, cleanLine } from '../../src/formats/clean-text.js';
import { SEEDED } from '../support/reader.js';
import { latin1 } from '../support/sites.js';

test.each([
  ['caf\xc3\xa9', {}, 'café', 'utf-8'],
  ['\x93caf\xe9\x94', {}, '“café”', 'windows-1252'],
  ['\xef\xbb\xbfa', {}, 'a', 'utf-8'],
  ['\xff\xfea\0\xe9\0', {}, 'aé', 'utf-16le'],
  ['\x93a', { declared: 'iso-8859-1' }, '“a', 'iso-8859-1'],
  ['\x93\xfd', { declared: 'iso-8859-9' }, '“ı', 'iso-8859-9'],
  ['\x93\xa1', { declared: 'tis-620' }, '“ก', 'tis-620'],
  ['+ADw-b+AD4-', { declared: 'utf-7' }, '+ADw-b+AD4-', 'utf-8'],
  ['Disallow: /', { declared: 'iso-2022-kr' }, 'Disallow: /', 'utf-8'],
  ['\xfe\xff\0a', { declared: 'koi8-r' }, 'a', 'utf-16be'],
  ['\xc3\xa9', { declared: 'us-ascii' }, 'é', 'utf-8'],
  ['\xc3\xa9', { declared: 'klingon' }, 'é', 'utf-8'],
  ['\xc9\xcd\xbb', { override: 'CP437', declared: 'utf-8' }, '╔═╗', 'cp437'],
  ['\xcd\xc9\xd2', { declared: 'koi8-r' }, 'мир', 'koi8-r'],
  ['\x93\xfa\x96\x7b', { override: 'Shift_JIS' }, '日本', 'shift_jis'],
  ['\x1b$BF|K\\\x1b(B', { declared: 'iso-2022-jp' }, '日本', 'iso-2022-jp'],
  ['\xc3\xa9\xe2\x82', { cut: true }, 'é', 'utf-8'],
  [`${'\xc3\xa9'.repeat(5)}\xff.`, {}, 'ééééé\ufffd.', 'utf-8'],
])('%j with %j is %j', (bytes, hints, text, charset) =>
  expect(decodeText(latin1(bytes), hints)).toEqual({ text, charset }),
);

test('only real charsets are known', () => {
  expect(['base64', 'hex', 'constructor', '__proto__', 'nope', ''].filter(isKnownCharset)).toEqual([]);
});

test('cleaning drops controls and direction marks, and keeps what writing needs', () => {
  expect(cleanBody('a\x1b[2J\x07\x9b\u202e\u{e0041}\r\n\tb 👩‍🌾')).toBe('a\n\tb 👩‍🌾');
  expect(cleanBody('\x1b[1;38;5;208mquince\x1b[m \x1b[?25l[ok] \x1b[ \x1b\x1b[0m[2J')).toBe('quince [ok] [ [2J');
  expect(cleanLine('a\r\nb\tc\u2028')).toBe('a b c');
});

test('no bytes decode to a control character that survives cleaning', () => {
  const property = fc.property(fc.uint8Array(), fc.constantFrom(null, 'cp437', 'utf-16le'), (bytes, override) => {
    expect(cleanBody(decodeText(Buffer.from(bytes), { override }).text)).not.toMatch(
      /[\0-\x08\x0b-\x1f\x7f-\x9f]|\p{Cs}/u,
    );
  });
  fc.assert(property, SEEDED);
});
