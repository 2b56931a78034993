import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { gopherRequest, gopherUrl } from '../../src/formats/gopher-url.js';
import { resolveLink } from '../../src/formats/resolve-link.js';
import { parseUrl, withDefaultScheme, withQuery } from '../../src/formats/url.js';
import { SEEDED } from '../support/reader.js';

describe('a URL as a person pastes it', () => {
  test.each([
    ['  gemini://example.org/a \n', 'gemini://example.org/a'],
    ['<gemini://example.org/a>', 'gemini://example.org/a'],
    ['\ufeffgemini://example.org/a\u200b', 'gemini://example.org/a'],
    ['GEMINI://Example.ORG./Page', 'gemini://example.org/Page'],
    ['gemini://h', 'gemini://h/'],
    ['gemini://h?q', 'gemini://h/?q'],
    ['gemini://h:1965/', 'gemini://h/'],
    ['gemini://h:/', 'gemini://h/'],
    ['gemini://h/settings', 'gemini://h/settings'],
    ['gemini://h/a b/café#top', 'gemini://h/a%20b/caf%C3%A9'],
    ['gemini://h/100%/x', 'gemini://h/100%25/x'],
    ['gemini://h/%7eash/a%2fb', 'gemini://h/~ash/a%2Fb'],
    ['gemini://h/a/./b/../%2e%2E/c', 'gemini://h/c'],
    ['gemini://h/a\\b', 'gemini://h/a%5Cb'],
    ['gemini://h/in?', 'gemini://h/in?'],
    ['gemini://Bücher.example/', 'gemini://xn--bcher-kva.example/'],
    ['gemini://[2001:DB8:0::1]:1965/', 'gemini://[2001:db8::1]/'],
    ['gemini://0x7f.1/', 'gemini://127.0.0.1/'],
    ['gopher://h', 'gopher://h/'],
    ['gopher://h:70/1', 'gopher://h/'],
    ['gopher://h/1/../b', 'gopher://h/1/../b'],
    ['gopher://h/0/a b.txt', 'gopher://h/0/a%20b.txt'],
  ])('%j is %s', (pasted, href) => expect(parseUrl(pasted).href).toBe(href));

  test.each([
    '',
    'example.org',
    'https://example.org/',
    'gemini:/a',
    'gemini:///a',
    'gemini://user@h/',
    'gemini://h:0/',
    'gemini://h:65536/',
    'gemini://h:port/',
    'gemini://a b/',
    'gemini://a..b/',
    'gemini://[::1/',
    'gemini://h/a\r\nb',
    `gemini://h/${'é'.repeat(200)}`,
    'gopher://h/0/a%0D%0Ab',
    'gopher://h/0/a%00',
    'gopher://h/7/s%09a%0Ab',
    `gopher://h/0${'a'.repeat(8192)}`,
  ])('%j is refused', (text) => {
    expect(() => parseUrl(text)).toThrow(expect.objectContaining({ code: 'INVALID_REQUEST' }));
  });

  test('a Gemini request may be 1024 bytes and no more', () => {
    const of = (length: number) => 'gemini://h/'.padEnd(length, 'a');
    expect(parseUrl(of(1024)).href).toHaveLength(1024);
    expect(() => parseUrl(of(1025))).toThrow(/1025 bytes/);
  });

  test.each([
    ['example.org', 'gemini://example.org'],
    ['example.org:1966/a', 'gemini://example.org:1966/a'],
    ['//example.org/', 'gemini://example.org/'],
    ['gopher://example.org', 'gopher://example.org'],
    ['mailto:a@example.org', 'mailto:a@example.org'],
  ])('typed with no scheme, %s is %s', (typed, url) => expect(withDefaultScheme(typed)).toBe(url));
});

test.each([
  ['gopher://h/', ''],
  ['gopher://h/1a', 'a'],
  ['gopher://h/11/a', '1/a'],
  ['gopher://h/0/a%20b', '/a b'],
  ['gopher://h/0/a%2520b', '/a%20b'],
  ['gopher://h/1/cgi?x=1', '/cgi?x=1'],
  ['gopher://h/1/s%09word', '/s\tword'],
  ['gopher://h/7/s?a%20b', '/s\ta b'],
  ['gopher://h/7/s%3Fx=1%09why?', '/s?x=1\twhy?'],
  ['gopher://h/1/a%09%09+', '/a'],
  ['gopher://h/0/caf%E9', '/caf\xe9'],
])('%s sends %j', (url, sent) => expect(gopherRequest(parseUrl(url))).toBe(sent));

test('an answer replaces the query, with a space as %20', () => {
  expect(withQuery(parseUrl('gemini://h/in?old'), 'a b+é\n#').href).toBe('gemini://h/in?a%20b%2B%C3%A9%0A%23');
  expect(withQuery(parseUrl('gemini://h/in?old'), '').href).toBe('gemini://h/in?');
});

test.each([
  ['/a/x/y', '../b', 'gemini://h/a/b'],
  ['/a.gmi', 'b.gmi', 'gemini://h/b.gmi'],
  ['/d', 'b.gmi', 'gemini://h/b.gmi'],
  ['/d/', './post/', 'gemini://h/d/post/'],
  ['/d/e', '..', 'gemini://h/'],
  ['/d/e', '../../../g', 'gemini://h/g'],
  ['/d/e?secret', '?y', 'gemini://h/d/e?y'],
  ['/d/e?secret', '#top', 'gemini://h/d/e#top'],
  ['/', '//H:1965', 'gemini://h/'],
  ['/', 'café?é', 'gemini://h/caf%C3%A9?%C3%A9'],
  ['/', 'mailto:a@example.org', 'mailto:a@example.org'],
  ['/', 'https://Example.org/A', 'https://Example.org/A'],
  ['/', 'gemini://[broken', 'gemini://[broken'],
])('on %s, the link %s is %s', (path, link, url) => expect(resolveLink(parseUrl(`gemini://h${path}`), link)).toBe(url));

describe('round trips', () => {
  const printable = fc.string({ unit: 'grapheme', maxLength: 20 });
  const segments = fc.array(fc.oneof(printable, fc.constantFrom('.', '..', '%2e', '%2F', '%', '%25', '?')), {
    maxLength: 4,
  });

  test('a canonical URL reads back as itself', () => {
    const property = fc.property(
      fc.constantFrom('gemini://h/', 'gopher://h/1', 'gopher://h/7'),
      segments,
      (start, parts) => {
        const url = parseUrl(start + parts.join('/'));
        expect(url.href).toMatch(/^[!-~]+$/);
        expect(parseUrl(url.href)).toEqual(url);
      },
    );
    fc.assert(property, SEEDED);
  });

  test('any bytes survive as a selector and a search', () => {
    const bytes = fc.uint8Array({ maxLength: 30 }).map((array) =>
      Buffer.from(array)
        .toString('latin1')
        .replace(/[\0\t\r\n]/g, ''),
    );
    const property = fc.property(bytes, bytes, (selector, search) => {
      const { href } = gopherUrl({ host: 'h', port: 70 }, '7', selector, search);
      expect(gopherRequest(parseUrl(href))).toBe(`${selector}\t${search}`);
    });
    fc.assert(property, SEEDED);
  });

  test('relative links resolve as the WHATWG parser resolves them', () => {
    const path = fc
      .array(fc.constantFrom('a', 'b.gmi', '.', '..', 'c;d'), { minLength: 1, maxLength: 5 })
      .map((parts) => parts.join('/'));
    const property = fc.property(path, fc.constantFrom('', '/'), path, (from, lead, link) => {
      const base = parseUrl(`gemini://h/${from}`);
      const expected = new URL(lead + link, base.href.replace('gemini', 'http')).href.replace('http', 'gemini');
      expect(resolveLink(base, lead + link)).toBe(expected);
    });
    fc.assert(property, SEEDED);
  });
});
