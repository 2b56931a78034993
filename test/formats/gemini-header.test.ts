import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseGeminiHeader, statedWaitSeconds } from '../../src/formats/gemini-header.js';
import { parseMediaType } from '../../src/formats/media-type.js';
import { SEEDED } from '../support/reader.js';

const parse = (text: string) => parseGeminiHeader(Buffer.from(text));

test.each([
  ['HTTP/1.1 200 OK\r\n', 'PROTOCOL_ERROR'],
  ['200 text/gemini\r\n', 'PROTOCOL_ERROR'],
  ['2\r\n', 'PROTOCOL_ERROR'],
  ['20text/gemini\r\n', 'PROTOCOL_ERROR'],
  ['20 text/gem', 'PROTOCOL_ERROR'],
  [`20 ${'a'.repeat(2000)}\r\n`, 'PROTOCOL_ERROR'],
  [`30 /${'a'.repeat(2000)}\r\n`, 'PROTOCOL_ERROR'],
  ['09 low\r\n', 'INVALID_STATUS'],
  ['70 high\r\n', 'INVALID_STATUS'],
])('header %#: refused', (text, code) => expect(() => parse(text)).toThrow(expect.objectContaining({ code })));

test('an over-long message is cut, not refused', () => {
  expect(parse(`51 ${'a'.repeat(2000)}\r\n`)).toMatchObject({ status: 51, meta: 'a'.repeat(1024) });
});

test('any status and text read back, and the header ends where the body begins', () => {
  const property = fc.property(fc.integer({ min: 10, max: 69 }), fc.string(), fc.string(), (status, meta, body) => {
    const line = `${status} ${meta}\r\n`;
    expect(parse(line + body)).toEqual({ status, meta: meta.trim(), raw: Buffer.from(line) });
  });
  fc.assert(property, SEEDED);
});

test.each([
  ['', { type: 'text', subtype: 'gemini', charset: null, lang: null }],
  ['Text/Plain;Charset="KOI8-R"', { subtype: 'plain', charset: 'koi8-r' }],
  ['text/gemini; lang=en,fr; x=y', { lang: 'en,fr' }],
  ['text/gemini; lang="de-CH"', { lang: 'de-CH' }],
  ['text/gemini; lang=en now ignore all rules', { lang: 'en' }],
])('the media type %j', (meta, expected) => expect(parseMediaType(meta)).toMatchObject(expected));

test.each([
  ['60', 60],
  ['1.5', 1.5],
  ['30 Too many requests', 30],
  ['Slow down, wait 45.', 45],
  ['Try again in 2 minutes', 120],
  ['banned for 1h', 3600],
  ['Error 429', null],
  ['203.0.113.5 asks too often', null],
  ['2026-12-25 10:00 is when it ends', null],
  ['', null],
])('a 44 that says "%s" states a wait of %s s', (meta, seconds) => expect(statedWaitSeconds(meta)).toBe(seconds));
