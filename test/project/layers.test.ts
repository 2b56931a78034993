import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, test } from 'vitest';
import { VERSION } from '../../src/settings/version.js';

const ROWS = [
  ['cli', 'index.ts'],
  ['mcp', 'portal', 'host'],
  ['reader', 'lint', 'library', 'visitors'],
  ['crawl', 'serve'],
  ['gate'],
  ['trust'],
  ['wire', 'store'],
  ['page'],
  ['formats'],
  ['settings'],
  ['errors'],
];

const sources = readdirSync('src', { recursive: true })
  .map((file) => file.replaceAll('\\', '/'))
  .filter((file) => file.endsWith('.ts'))
  .map((file) => {
    const text = readFileSync(`src/${file}`, 'utf8');
    const imports = [...text.matchAll(/(?:\bfrom |\bimport\()'([^']+)'/g)].map(([, path]) => path);
    return { file, text, folder: file.split('/')[0], imports };
  });
const rowOf = (folder: string) => ROWS.findIndex((row) => row.includes(folder));

test('imports point to lower rows only', () => {
  const wrong = sources.flatMap(({ file, folder, imports }) =>
    imports
      .filter((path) => path.startsWith('.'))
      .map((path) => posix.join(posix.dirname(file), path).split('/')[0])
      .filter((other) => other !== folder && !(rowOf(folder) >= 0 && rowOf(other) > rowOf(folder)))
      .map((other) => `${file} imports ${other}`),
  );
  expect(wrong).toEqual([]);
});

test('only the gate opens a connection', () => {
  const usesWire = sources.filter(
    ({ folder, text }) => folder !== 'wire' && /\b(connectToAny|systemConnector|openTlsChannel)\b/.test(text),
  );
  expect([...new Set(usesWire.map(({ folder }) => folder))]).toEqual(['gate']);
  // These reach the owner's own server and this computer's own control socket, and never a stranger's.
  expect(
    sources
      .filter(({ folder, text }) => folder !== 'wire' && text.includes('connectToOwnServer'))
      .map(({ file }) => file)
      .sort(),
  ).toEqual(['host/guard/upstream.ts', 'serve/ban-control.ts']);
  const dials =
    /\b(net|tls)\.(connect|createConnection)\(|import \{[^}]*\b(connect|createConnection|request)\b[^}]*\} from 'node:/;
  expect(sources.filter(({ folder, text }) => folder !== 'wire' && dials.test(text)).map(({ file }) => file)).toEqual(
    [],
  );
});

test('the library has one door for reading and one for writing', () => {
  const using = (pattern: RegExp, files = sources) =>
    files.filter(({ text }) => pattern.test(text)).map(({ file }) => file);
  const inside = sources.filter(({ folder }) => folder === 'library');
  const outside = sources.filter(({ folder }) => folder !== 'library');
  const behindDoors =
    /^import (?!type )[^;]*library\/(library|open-library|policy|erase|[\w/-]*(store|search-index|searcher))\.js'/m;
  expect(using(behindDoors, outside)).toEqual([]);
  expect(using(/library\/library\.js/, outside)).toEqual([]);
  expect(using(/\bOpenLibrary\)/)).toEqual(['library/change.ts', 'library/open-library.ts', 'library/view.ts']);
  expect(using(/\bnew Library\(/)).toEqual([
    'library/change.ts',
    'library/open-library.ts',
    'library/site-search/folder-index.ts',
    'library/site-search/memory-index.ts',
    'library/site-search/seen-pages.ts',
  ]);
  expect(using(/^(const|let) \w+.* = new Weak(Map|Set)/m, inside)).toEqual([]);
  expect(using(/\.(transaction|begin)\(\(?(work)?\)/, inside)).toEqual(['library/erase.ts', 'library/library.ts']);
  expect(using(/\berase\.js'/, inside)).toEqual(['library/library.ts', 'library/schema.ts']);
  // The other one applies a folder's own robots.txt while its owner builds an index, with no library.
  expect(using(/import \{[^}]*\brefusalOf\b/, inside)).toEqual([
    'library/policy.ts',
    'library/self-index/folder-rules.ts',
  ]);
});

test.each([
  ['an action link', /\(\?:(up\|down|log\|sign)\)|\bupvote\b|log-\?out/, ['formats/action-link.ts']],
  ['an index file', /index\\\.(?!gmi\\\.gz)(?<!search-index\\\.)|'index\.(gemini|gph)'/, ['formats/site.ts']],
  ["a user's folder", /~\[\^\/\]/, ['formats/site.ts']],
  ['a private key', /PRIVATE( KEY|\|SECRET)/, ['formats/private-file.ts', 'trust/identity-pem.ts']],
  ['a log', /\bparse(Gemtext|Menu)Feed\(/, ['formats/feed-lines.ts', 'page/feed.ts']],
  ["a page's title", /\breadHead\(/, ['page/text/head.ts', 'page/text/page-text.ts']],
])('one place knows what %s looks like', (_, pattern, homes) => {
  expect(
    sources
      .filter(({ text }) => pattern.test(text))
      .map(({ file }) => file)
      .sort(),
  ).toEqual(homes);
});

test('no file imports itself through others, even for a type', () => {
  const graph = new Map(
    sources.map(({ file, imports }) => [
      file,
      imports.map((path) => posix.join(posix.dirname(file), path).replace(/\.js$/, '.ts')),
    ]),
  );
  const cleared = new Set<string>();
  const visit = (file: string, trail: string[]): void => {
    if (cleared.has(file)) return;
    expect(trail).not.toContain(file);
    for (const next of graph.get(file) ?? []) visit(next, [...trail, file]);
    cleared.add(file);
  };
  for (const file of graph.keys()) visit(file, []);
});

test('page/ and formats/ touch neither disk nor network', () => {
  const impure = ({ imports }) => imports.some((path) => /^node:(fs|tls|dns|http|child_process)/.test(path));
  expect(
    sources.filter((source) => ['page', 'formats'].includes(source.folder) && impure(source)).map(({ file }) => file),
  ).toEqual([]);
});

test('the version is that of package.json', () => {
  expect(VERSION).toBe(JSON.parse(readFileSync('package.json', 'utf8')).version);
});
