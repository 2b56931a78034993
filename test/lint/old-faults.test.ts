import { chmodSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parseUrl } from '../../src/formats/url.js';
import { readBaseline, writeBaseline } from '../../src/lint/baseline.js';
import { fixFolder } from '../../src/lint/fix.js';
import { lintFolder } from '../../src/lint/lint-folder.js';
import { pathMatcher } from '../../src/lint/site-paths.js';
import { folder } from '../support/folders.js';
import { latin1 } from '../support/sites.js';
import { home, linking, serious } from './linting.js';

describe('a baseline', () => {
  test('knows a fault that has moved, in a folder that has moved, and knows no other', async () => {
    const file = join(folder(), 'baseline.json');
    await writeBaseline(file, await lintFolder(folder({ 'index.gmi': linking('a.gmi', 'b.gmi', 'c.gmi') })));
    writeFileSync(file, `\ufeff${readFileSync(file, 'utf8').replaceAll('\n', '\r\n')}`);
    const files = { 'index.gmi': home('Text', '=> b.gmi B', '=> a.gmi', '=> a.gmi'), 'new.gmi': linking('b.gmi') };
    const report = await lintFolder(`${folder(files)}/`, { baseline: await readBaseline(file) });
    expect(serious(report).map(({ evidence, line, count }) => [evidence, line, count])).toEqual([
      ['a.gmi', 5, 1],
      ['b.gmi', 2, 1],
    ]);
    expect(report.baseline).toEqual({ known: 4, gone: 1 });
  });

  test('from 0.2 still hides faults that are now worded or grouped otherwise', async () => {
    const [links, odd] = [['1.0.gmi', '2.0.gmi', '3.0.gmi'], '1.gmi\u00a0Pears'];
    const faults = [
      ...[...links, odd].map((found) => ({
        path: 'index.gmi',
        rule: 'broken-link',
        severity: 'error',
        found,
        count: 1,
      })),
      { path: 'index.gmi', rule: 'link-syntax', severity: 'advice', found: odd, count: 1 },
    ];
    const file = join(folder({ 'old.json': JSON.stringify({ porchlight_baseline: 1, faults }) }), 'old.json');
    const root = folder({ 'index.gmi': linking(...links, odd), '1.gmi': home(), '2.gmi': home(), '3.gmi': home() });
    const { findings } = await lintFolder(root, { baseline: await readBaseline(file) });
    expect(findings.filter(({ rule }) => /link/.test(rule))).toEqual([]);
  });

  test('is never written over another file', async () => {
    const root = folder({ 'index.gmi': home() });
    await expect(writeBaseline(join(root, 'index.gmi'), await lintFolder(root))).rejects.toThrow('not a lint baseline');
    expect(readFileSync(join(root, 'index.gmi'), 'utf8')).toBe(home());
  });
});

test.each([
  ['site', 'old', ['site/old/a.gmi', 'site/log/old/a.gmi'], ['site/older/a.gmi', 'site']],
  ['./site/', 'log/2019-*', ['./site/log/2019-01.gmi'], ['./site/a/log/2019-01.gmi']],
  ['./site', 'site/old/', ['./site/old/a.gmi'], ['./site/a.gmi']],
  ['.', './old/**', ['./old/a/b.gmi'], ['./a/old/b.gmi']],
  ['gemini://h/log/', '/log/old', ['gemini://h/log/old/a'], ['gemini://h/log/a']],
  ['gopher://h/', '/old', ['gopher://h/1/old/a'], ['gopher://h/1/a']],
])('in %s, the path %s is ignored', (target, glob, ignored, kept) => {
  expect([...ignored, ...kept].filter(pathMatcher(target, [glob]))).toEqual(ignored);
});

describe('--fix', () => {
  const others = { 'log/pear.gmi': home(), 'a b.gmi': home(), 'a.txt': 'A', 'café.gmi': home() };
  const before = '# Café\n=>\tLog/Pear.gmi#a  Log/Pear.gmi \n=> a b.gmi B\n=> /log\n=> log\\pear.gmi\n=> café.gmi';
  const after =
    '# Café\n=>\tlog/pear.gmi#a  Log/Pear.gmi \n=> a%20b.gmi B\n=> /log/\n=> log/pear.gmi\n=> caf%C3%A9.gmi café.gmi';

  async function fixed(name: string, content: string | Buffer) {
    const root = folder({ ...others, [name]: content });
    const dry = await fixFolder(root, { dryRun: true });
    expect(readFileSync(join(root, name))).toEqual(Buffer.from(content));
    expect((await fixFolder(root, {})).fixes).toEqual(dry.fixes);
    expect((await fixFolder(root, {})).fixes).toEqual([]);
    return readFileSync(join(root, name));
  }

  test.each([
    ['UTF-8', (text) => Buffer.from(text)],
    ['UTF-8 with a mark and CR LF', (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`)],
    ['mixed line ends', (text) => Buffer.from(text.replace('\n', '\r\n'))],
    ['bare CRs', (text) => Buffer.from(text.replaceAll('\n', '\r'))],
    ['Latin-1', latin1],
    ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
  ])('mends links, and keeps %s', async (_name, save) => {
    expect(await fixed('index.gmi', save(before))).toEqual(save(after));
  });

  test.each([
    [
      'gophermap',
      '0Notes   a.txt\n0A.txt\tA.txt \t+\t+\n0Log\tlog\n',
      '0Notes\ta.txt\n0A.txt\ta.txt\t+\t+\n1Log\tlog\n',
    ],
    ['index.gph', '[1|A.TXT|A.TXT|server|port]\n', '[0|A.TXT|a.txt|server|port]\n'],
    [
      'robots.txt',
      'User-agent: *\nDisallow /log # mine\nDisalow: /a\n',
      'User-agent: *\nDisallow: /log # mine\nDisallow: /a\n',
    ],
  ])('mends %s', async (name, written, mended) => {
    expect(String(await fixed(name, written))).toBe(mended);
  });

  test('rewrites links that name the site in full only if it is given the address', async () => {
    const root = folder({
      ...others,
      'index.gmi': linking(...['log/pear', 'a.txt'].map((path) => `//ash.test/${path}`)),
    });
    expect(await fixFolder(root, {})).toMatchObject({ fixes: [], report: { summary: { errors: 1 } } });
    const { fixes } = await fixFolder(root, { base: parseUrl('gemini://ash.test/') });
    expect(fixes).toMatchObject([{ after: '=> //ash.test/log/pear.gmi' }]);
  });

  test.skipIf(process.platform === 'win32')(
    'leaves guesses, scripts and linked files alone, and keeps modes',
    async () => {
      const root = folder({
        ...others,
        'index.gmi': linking('log/peer.gmi', 'pear.gmi', 'two', 'a.html'),
        'two.gmi': home(),
        'two.txt': '',
        'cgi-bin/a.gmi': linking('/A.txt'),
        'shared.gmi': linking('A.txt'),
        'private.gmi': linking('A.txt'),
      });
      symlinkSync('../shared.gmi', join(root, 'log/shared.gmi'));
      chmodSync(join(root, 'private.gmi'), 0o600);
      expect((await fixFolder(root, {})).fixes.map(({ url }) => url)).toEqual([join(root, 'private.gmi')]);
      expect(statSync(join(root, 'private.gmi')).mode & 0o777).toBe(0o600);
    },
  );
});
