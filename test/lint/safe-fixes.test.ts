import { chmodSync, promises, readdirSync, readFileSync, statSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { parseGemtextLine } from '../../src/formats/gemtext.js';
import { parseGophermap } from '../../src/formats/gophermap.js';
import { placesOf } from '../../src/lint/findings.js';
import { fixFolder } from '../../src/lint/fix.js';
import { lintFolder } from '../../src/lint/lint-folder.js';
import { folder } from '../support/folders.js';
import { home, linking, PNG, serious } from './linting.js';

const FILES = {
  'pear.gmi': home(),
  'café.gmi': home(),
  'cv.txt': 'Work\n',
  'a.png': PNG,
  'games/a.txt': 'A\n',
  '1password/a.txt': 'A\n',
};

async function fixed(name: string, text: string, files: object = FILES) {
  const root = folder({ ...files, [name]: text });
  const { report } = await fixFolder(root, {});
  return { text: readFileSync(join(root, name), 'utf8'), report, at: join(root, name) };
}

describe('--fix leaves alone', () => {
  test.each([
    '1996-2004   cv.txt',
    '1st draft   cv.txt',
    '0day   cv.txt',
    '1Password   1password/',
    '3Dmodels   games',
    'see URL:https://example.org/',
    'here URL:https://example.org/',
    'see /games example.org 70',
    'Images   a.png',
    'IPhone   a.png',
    'games\tgames/',
    'Icons\tgames/',
    '1996\tcv.txt',
    '1. Work\tcv.txt',
    '0Gone\tgone.txt ',
  ])('the line %j of a gophermap', async (line) => {
    expect((await fixed('gophermap', `${line}\n`)).text).toBe(`${line}\n`);
  });

  test.each([
    ['pear.gmi', '=> pear.md Quelltext'],
    ['pear.gmi', '=> pear/ Pictures'],
    ['index.gmi', '=> pear.md Markdown source'],
    ['index.gmi', '=> pear.html On the web'],
    ['index.gmi', '=> pear.md Código fuente\n=> pear.md Quelltext\n=> pear.md 源码\n=> pear.html Read in a browser'],
    ['index.gmi', '=> pear.gmi Birnen\n=> pear.md Quelltext'],
    ['index.gmi', '=> pear.txt Pears'],
    ['pear.gmi', '=> pear.md.gmi Markdown source'],
    ['index.gmi', '=> cv.html.txt Work'],
    ['index.gmi', '=> games\u00a02024.gmi Last year'],
    ['index.gmi', '=> gone.gmi\u00a0Pears'],
    ['index.gmi', '=> pear.gmi#a\u3000Pears'],
    ['index.gmi', '=> goné.gmi Gone'],
    ['index.gmi', '=> games\\gone.txt Gone'],
  ])('in %s, %j', async (name, lines) => {
    expect((await fixed(name, home(lines))).text).toBe(home(lines));
  });
});

test.each([
  ['=> pear.gmi\u00a0Pears and plums', '=> pear.gmi Pears and plums'],
  ['=> games/\u3000梨', '=> games/ 梨'],
  ['=> pear.md Pears', '=> pear.gmi Pears'],
  ['=> café.gmi', '=> caf%C3%A9.gmi café.gmi'],
  ['=> /https://example.org/a A', '=> https://example.org/a A'],
])('--fix mends %j', async (line, mended) => {
  expect((await fixed('index.gmi', home(line))).text).toBe(home(mended));
});

test('--fix gives back the tabs that an editor took from a whole map', async () => {
  const { text, report } = await fixed('gophermap', 'IPears   a.png\n0Work cv.txt\nIplums  a.png\n');
  expect(text).toBe('IPears\ta.png\n0Work\tcv.txt\nIplums  a.png\n');
  expect(serious(report)).toMatchObject([{ line: 3, replacement: 'Iplums⇥a.png' }]);
});

test("--fix overwrites another user's file, since a new one would have another owner", async () => {
  const root = folder({ ...FILES, 'index.gmi': home('=> pear.html Pears') });
  const file = join(root, 'index.gmi');
  const { ino, uid } = statSync(file);
  const user = vi.spyOn(process, 'geteuid').mockReturnValue(uid + 1);
  onTestFinished(() => user.mockRestore());
  await fixFolder(root, {});
  expect([readFileSync(file, 'utf8'), statSync(file).ino]).toEqual([home('=> pear.gmi Pears'), ino]);
});

test('a file that is not open to all is mended in place, so that its access control list stays', async () => {
  const root = folder({ ...FILES, 'index.gmi': home('=> pear.html Pears') });
  const file = join(root, 'index.gmi');
  chmodSync(file, 0o640);
  const { ino, mode } = statSync(file);
  await fixFolder(root, {});
  expect([readFileSync(file, 'utf8'), statSync(file)]).toMatchObject([home('=> pear.gmi Pears'), { ino, mode }]);
  expect(readdirSync(root).filter((name) => name.endsWith('.bak'))).toEqual([]);
});

test.each([
  ['the copy', [1], /disk is full/],
  ['the new text', [2], /disk is full/],
  ['the new text, and for the old text again', [2, 3], /partly written/],
])('a mend in place loses nothing if the disk has no room for %s', async (_, failing, message) => {
  const text = home('=> pear.html Pears');
  const root = folder({ ...FILES, 'index.gmi': text });
  chmodSync(join(root, 'index.gmi'), 0o640);
  const { writeFile } = promises;
  const spy = vi.spyOn(promises, 'writeFile').mockImplementation(async (path, bytes, options) => {
    if (!failing.includes(spy.mock.calls.length)) return writeFile(path, bytes, options);
    await writeFile(path, 'torn', options);
    throw Object.assign(new Error(), { code: 'ENOSPC' });
  });
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
  await expect(fixFolder(root, {})).rejects.toThrow(message);
  const copies = readdirSync(root).filter((name) => name.endsWith('.bak'));
  expect(copies).toHaveLength(failing.length - 1);
  expect(readFileSync(join(root, copies[0] ?? 'index.gmi'), 'utf8')).toBe(text);
});

test('text that only looks like an item is not reported', async () => {
  const gophermap = 'see URL:https://example.org/\n1996-2004   cv.txt\n0My CV\tcv.txt\n';
  expect(serious(await lintFolder(folder({ gophermap, 'cv.txt': 'Work\n' })))).toEqual([]);
});

describe('a pattern that explains many broken links is one finding', () => {
  const numbers = [7, 8, 9, 10, 11, 276];
  const site = (file: string, ...links: string[]) => ({
    ...Object.fromEntries(numbers.map((n) => [file.replace('N', `${n}`), home()])),
    'index.gmi': linking(...links.flatMap((link) => numbers.map((n) => link.replace('N', `${n}`)))),
  });

  test.each([
    ['*.0.gmi in place of *.gmi', site('N.gmi', 'N.0.gmi', 'N.gmi'), '7.gmi', 6],
    ['post-*.gmi in place of *.gmi', site('N.gmi', 'post-N.gmi'), '7.gmi', 6],
    // Translations that are not written yet, and drafts that are not meant to be linked.
    ['*.de.gmi in place of *.gmi', site('N.gmi', 'N.de.gmi', 'N.gmi'), '7.gmi', 0],
    ['*.gmi in place of draft-*.gmi', site('draft-N.gmi', 'N.gmi'), 'draft-7.gmi', 0],
    ['p*.gmi in place of page*.gmi', site('pageN.gmi', 'pN.gmi'), 'page7.gmi', 0],
  ])('%s', async (cause, files, replacement, mended) => {
    const root = folder(files);
    expect(serious(await lintFolder(root))).toMatchObject([{ cause, count: 6, replacement }]);
    const { fixes, report } = await fixFolder(root, {});
    expect([fixes.length, report.summary.errors]).toEqual([mended, mended ? 0 : 1]);
  });

  test("but last year's posts do not explain this year's", async () => {
    const findings = serious(await lintFolder(folder(site('2023-N.gmi', '2024-N.gmi'))));
    expect(findings.filter(({ replacement }) => replacement)).toEqual([]);
  });
});

describe('a fix changes no visible word, and leaves each link that it touches working', () => {
  const joined = (...parts: string[][]) =>
    fc.tuple(...parts.map((choices) => fc.constantFrom(...choices))).map((chosen) => chosen.join(''));
  const targets = [
    'pear.gmi',
    'Pear.gmi',
    'pear.md',
    'pear',
    'café.gmi',
    'CAFÉ.gmi',
    'cv.txt',
    'CV.txt',
    'a.png',
  ].concat(['games', 'Games/', 'games\\a.txt', 'games\\b.txt', 'goné.gmi', '/', 'URL:https://example.org/']);
  const gaps = [' ', '   ', '\t', '\u00a0', '\u3000'];
  const labels = ['Pears', 'Markdown source', '梨と梅', 'pear.gmi and/or cv.txt'];
  const prose = ['1996-2004', '1st post', '10 things', '3D', '0day', 'see', 'here is', 'games', 'Icons', 'docs', '9am'];
  const titles = ['0Notes', '1Notes', '9Notes', 'hNotes', 'INotes'];

  /** Each run is a file of many lines, since a folder costs more than a line. */
  const holds = (name: string, line: fc.Arbitrary<string>, check: (before: string, after: string) => void) =>
    fc.assert(
      fc.asyncProperty(fc.array(line, { minLength: 15, maxLength: 30 }), async (lines) => {
        const { text, report, at } = await fixed(name, `${lines.join('\n')}\n`);
        const after = text.split('\n').slice(0, -1);
        const faulty = report.findings.filter(({ severity }) => severity === 'error').flatMap(placesOf);
        expect(after).toHaveLength(lines.length);
        for (const [index, before] of lines.entries()) {
          if (after[index] === before) continue;
          check(before, after[index]);
          expect(faulty.filter(({ url, line }) => url === at && line === index + 1)).toEqual([]);
        }
      }),
      { seed: 1965, numRuns: 15 },
    );

  test('in gemtext', async () => {
    let changed = 0;
    await holds('index.gmi', joined(['=> ', '=>', '', '* ', ' => '], targets, gaps, labels), (before, after) => {
      changed++;
      expect(before).toMatch(/^=>/);
      expect(parseGemtextLine(after, false)).toMatchObject({ label: before.replace(/^=>\s*\S+\s+/, '') });
      if (/pear\.md/.test(before)) expect(before).not.toContain('Markdown');
    });
    expect(changed).toBeGreaterThan(20);
  });

  test('in a gophermap', async () => {
    let changed = 0;
    await holds('gophermap', joined([...prose, ...titles, ...titles], gaps, targets, ['', ' ']), (before, after) => {
      changed++;
      // Prose with a tab in it is an item already, whose first letter is not shown but must not be lost.
      const start = prose.find((words) => before.startsWith(words));
      if (start) expect([before, after].map((line) => line.split('\t')[0])).toEqual([start, start]);
      else expect(parseGophermap(after)).toMatchObject([{ kind: 'item', title: 'Notes' }]);
    });
    expect(changed).toBeGreaterThan(10);
  });
});
