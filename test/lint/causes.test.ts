import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { lintFolder } from '../../src/lint/lint-folder.js';
import { folder } from '../support/folders.js';
import { gemtext, latin1 } from '../support/sites.js';
import { home, inFolder, linking, onCapsule, serious } from './linting.js';

const FRUIT = ['pear', 'quince', 'medlar'];
const pages = (name: (fruit: string) => string) => Object.fromEntries(FRUIT.map((fruit) => [name(fruit), home()]));
const rulesOf = ({ findings }) => findings.map(({ rule }) => rule).filter((rule) => !/^(robots|security)/.test(rule));

describe('one cause is one finding', () => {
  test.each([
    ['.md in place of .gmi', (fruit) => `log/old-${fruit}.md`],
    ['.gmi is missing', (fruit) => `log/old-${fruit}`],
    ['/posts in place of /log', (fruit) => `posts/old-${fruit}.gmi`],
    ['upper and lower case', (fruit) => `log/old-${fruit.toUpperCase()}.gmi`],
    ['the marks between words', (fruit) => `log/old_${fruit}.gmi`],
  ])('a mistake in many names: %s', async (cause, link) => {
    const files = { ...pages((fruit) => `log/old-${fruit}.gmi`), 'index.gmi': linking(...FRUIT.map(link), 'gone.gmi') };
    const report = await inFolder(files)();
    expect(rulesOf(report)).toEqual(['broken-link', 'broken-link']);
    expect(report.findings[0]).toMatchObject({
      cause,
      count: 3,
      replacement: 'log/old-pear.gmi',
      also: [{ line: 3, replacement: 'log/old-quince.gmi' }, { line: 4 }],
    });
  });

  test('a missing folder, and a pattern that no file has', async () => {
    const tags = [...'abcdefghij'].map((letter) => `tag_${letter}.gmi`);
    const report = await inFolder({ 'index.gmi': linking('img/a.png', 'img/b/c.png', ...tags) })();
    expect(serious(report).map(({ cause, count }) => [cause, count])).toEqual([
      ['img/', 2],
      ['/tag_*', 10],
    ]);
  });

  test('a missing folder on a live site', async () => {
    const routes = {
      '/': gemtext(linking('/img/a', '/img/b', '/log/2024/c', '/log/x', '/log/y')),
      '/log/2024/c': gemtext(home()),
    };
    expect(serious(await onCapsule(routes)()).map(({ count }) => count)).toEqual([2, 1, 1]);
  });

  test('a fault in a file that many menus include', async () => {
    const files = { head: '0A\t/gone.txt\n- pears\n', 'a/gophermap': '=../head\n', 'b/gophermap': '=../head\n' };
    expect(serious(await inFolder(files)()).map(({ count }) => count)).toEqual([1, 1]);
  });

  test.skipIf(process.platform === 'win32')('a symbolic link that leads nowhere', async () => {
    const root = folder({ 'index.gmi': linking('img/a.png A', 'img/b.png B', 'img') });
    symlinkSync('/nowhere/img', join(root, 'img'));
    expect(serious(await lintFolder(root))).toMatchObject([
      { rule: 'broken-link', cause: join(root, 'img'), count: 3 },
    ]);
  });

  test.runIf(process.platform === 'linux')('a name that is not UTF-8', async () => {
    const root = folder({ 'index.gmi': linking('caf%E9.txt') });
    writeFileSync(latin1(`${root}/caf\xe9.txt`), '');
    expect(serious(await lintFolder(root))).toMatchObject([{ message: expect.stringContaining('not UTF-8') }]);
  });

  test.each([
    ['link-syntax', { 'index.gmi': linking('www.example.org') }],
    ['gophermap', { gophermap: 'hWeb\thttps://h.org/\n' }],
    ['gemtext-markup', { 'index.gmi': '---\ntitle: A\n---\n' }],
  ])('a fault that two rules see is left to %s', async (rule, files) => {
    expect(rulesOf(await inFolder(files)())).toEqual([rule]);
  });
});

describe('the address of a folder', () => {
  const inFull = (base: string) => linking(...[...FRUIT, 'gone'].map((name) => `${base}${name}.gmi`));

  test.each(['gemini://ash.test/', 'gemini://town.test:1966/~ash/'])('is inferred from its links: %s', async (base) => {
    const report = await inFolder({ ...pages((fruit) => `${fruit}.gmi`), 'index.gmi': inFull(base) })();
    expect([report.inferred_base, rulesOf(report)]).toEqual([base, ['broken-link']]);
  });

  test("so is a hole's", async () => {
    const gophermap = [...FRUIT, 'gone'].map((name) => `0A\t/users/ash/${name}.txt\ttown.test\t7070\n`).join('');
    const report = await lintFolder(folder({ ...pages((fruit) => `${fruit}.txt`), gophermap }));
    expect([report.inferred_base, serious(report)]).toMatchObject([
      'gopher://town.test:7070/1/users/ash/',
      [{ line: 4 }],
    ]);
  });

  test("is not taken from a friend's site that has the same common names", async () => {
    const names = ['about.gmi', 'gemlog/', 'gemlog/index.gmi', 'pear.gmi'];
    const links = [...names, ...[...names, 'gemlog/plums.gmi'].map((name) => `gemini://elm.test/${name}`)];
    const files = { 'about.gmi': home(), 'pear.gmi': home(), 'gemlog/index.gmi': home() };
    const report = await inFolder({ ...files, 'index.gmi': linking(...links) })();
    expect([report.inferred_base, serious(report)]).toEqual([undefined, []]);
  });
});
