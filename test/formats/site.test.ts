import { expect, test } from 'vitest';
import { isFrontPage, otherNamesOf, pageKey, pageNameOf, siteOf } from '../../src/formats/site.js';
import { parseUrl } from '../../src/formats/url.js';

const PAGES = [
  ['gemini://h/', 'gemini://h/index.gmi', 'gemini://h/index.gemini'],
  ['gemini://h/d/', 'gemini://h/d', 'gemini://h/d/index.gmi'],
  ['gemini://h/d/index.html'],
  ['gemini://h/d/index.c'],
  ['gemini://h/d/gophermap'],
  ['gemini://h/d/?x'],
  ['gemini://h/d.gmi'],
  ['gopher://h/', 'gopher://h/1/', 'gopher://h/1/gophermap'],
  ['gopher://h/1/d', 'gopher://h/1/d/', 'gopher://h/1d', 'gopher://h/1/d/index.gph'],
  ['gopher://h/0/d'],
].map((names) => names.map(parseUrl));

test('the names of one page share a key, and no other page has it', () => {
  const keys = PAGES.map((names) => [...new Set(names.map(pageKey))]);
  expect(keys.map(({ length }) => length)).toEqual(PAGES.map(() => 1));
  expect(new Set(keys.flat()).size).toBe(PAGES.length);
});

test('each name of a page leads to the others', () => {
  for (const names of PAGES) {
    for (const name of names) expect([name, ...otherNamesOf(name)]).toEqual(expect.arrayContaining(names));
  }
});

test('a URL at the length limit has no name that is past it', () => {
  expect(otherNamesOf(parseUrl(`gemini://h/${'a'.repeat(1013)}`))).toEqual([]);
});

test.each([
  ['gemini://h/index.gmi', 'gemini://h/', true],
  ['gemini://h/?x', 'gemini://h/', false],
  ['gemini://h/log/', 'gemini://h/', false],
  ['gemini://h/~ash', 'gemini://h/~ash/', true],
  ['gemini://h/users/ash/a.gmi', 'gemini://h/users/ash/', false],
  ['gopher://h/', 'gopher://h/1/', true],
  ['gopher://h/1/~ash/gophermap', 'gopher://h/1/~ash/', true],
  ['gopher://h/0/~ash/', 'gopher://h/1/~ash/', false],
])('%s is on %s', (url, site, isFront) => {
  expect([siteOf(parseUrl(url)).href, isFrontPage(parseUrl(url))]).toEqual([site, isFront]);
});

test('a page is named by its file, or by its folder', () => {
  expect(['/d/caf%C3%A9.gmi', '/d/', '/d/index.gmi', '/d/gophermap', '/'].map(pageNameOf)).toEqual([
    'café.gmi',
    'd',
    'd',
    'd',
    '',
  ]);
});
