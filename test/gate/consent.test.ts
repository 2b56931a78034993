import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseRobots } from '../../src/formats/robots.js';
import { RuleSet, spellingsOf } from '../../src/formats/robots-match.js';
import { userFolderOf } from '../../src/formats/site.js';
import { parseUrl } from '../../src/formats/url.js';
import { crawlDelayOf, ROLES, refusalOf } from '../../src/gate/consent.js';
import { SEEDED } from '../support/reader.js';

const file = (text: string, folder = '/') => ({ folder, groups: parseRobots(text) });
const bars = (text: string, url: string, roles = ['reader'], folder = '/') =>
  refusalOf([file(text, folder)], parseUrl(url.startsWith('/') ? `gemini://h${url}` : url), roles) !== null;

test.each([
  ['*', 'gemini', ROLES],
  ['Porchlight/1.0', 'gemini', ROLES],
  ['gopher-mcp', 'gopher', ['reader']],
  ['Google-Extended', 'gemini', ['reader']],
  ['indexer', 'gemini', ['reader', 'search']],
  ['indexer', 'gopher', ['search']],
  ['veronica', 'gopher', ['search']],
  ['veronica', 'gemini', []],
  ['archiver', 'gemini', ['archive']],
  ['researcher', 'gemini', ['linter']],
  ['porchlight-lint', 'gemini', ['linter']],
  ['webproxy', 'gemini', ['reader', 'webproxy']],
  ['webproxy', 'gopher', ['webproxy']],
  ['tlgs', 'gemini', []],
])('a rule for %s on %s binds %j', (agent, scheme, bound) => {
  expect(ROLES.filter((role) => bars(`User-agent: ${agent}\nDisallow: /`, `${scheme}://h/0/a`, [role]))).toEqual(bound);
});

describe('the stricter reading is taken', () => {
  test.each([
    ['lower-case fields', 'user-agent: *\ndisallow: /a'],
    ['no agent', 'Disallow: /a'],
    ['no colon', 'User-agent *\nDisallow /a'],
    ['a space before the colon', 'User-agent : *\nDisallow : /a'],
    ['misspelt fields', 'Useragent: *\nDissallow: /a'],
    ['a BOM and bare CRs', '\ufeffUser-agent: *\rDisallow: /a\r'],
    ['a blank line in the group', 'User-agent: *\n\nDisallow: /a'],
    ['a comment and indentation', '  User-agent: * # all\n\tDisallow: /a # no'],
    ['several agents on a line', 'User-agent: tlgs, ClaudeBot\nDisallow: /a'],
    ['several agent lines', 'User-agent: GPTBot\nUser-agent: tlgs\nDisallow: /a'],
    ['several paths on a line', 'User-agent: *\nDisallow: /x, /a'],
    ['all on one line', 'User-agent: * Disallow: /x Disallow: /a'],
    ['line ends typed as \\n', 'User-agent: *\\nDisallow: /a\\n'],
    ['no leading slash', 'User-agent: *\nDisallow: a'],
    ['a whole URL', 'User-agent: *\nDisallow: gemini://h/a'],
    ['quotes', 'User-agent: *\nDisallow: "/a"'],
    ['Allow', 'User-agent: *\nAllow: /a\nDisallow: /'],
    ['a welcome that also has rules', 'User-agent: *\nDisallow: /a\n\nUser-agent: porchlight\nDisallow:\nDisallow: /b'],
    ['a welcome beside a no to AI', 'User-agent: GPTBot\nDisallow: /\n\nUser-agent: porchlight\nDisallow:'],
    ['a welcome by Allow', 'User-agent: *\nDisallow: /\n\nUser-agent: porchlight\nAllow: /'],
  ])('%s', (_, text) => expect(bars(text, '/a')).toBe(true));

  test.each([
    ['/search/', '/search?x', false],
    ['/search', '/search?x', true],
    ['/search', '/searching', true],
    ['/A', '/a', false],
    ['/café', '/caf%E9', true],
    ['/café', '/cafe%CC%81', true],
    ['/caf\ufffd', '/caf%E9', true],
    ['/café', '/cafe', false],
    ['/1/private/', 'gopher://h/0/private/a.txt', true],
    ['/0/', 'gopher://h/1/phlog', false],
    ['', '/a', false],
    ['/*?', '/a?b', true],
    ['/*.zip$', '/d/a.zip', true],
    ['/*.zip$', '/d/a.zip.txt', false],
    ['/$', '/', true],
    ['/$', '/a', false],
    ['/a$', '/a$b', true],
    ['/café', '/caf%C3%A9', true],
    ['/caf%c3%a9', '/café', true],
    ['/my files', '/my%20files/a', true],
    ['/private', '/%70rivate', true],
    ['/private', '//private', true],
    ['/private', '/a%2F..%2Fprivate', true],
    ['/', '/robots.txt', false],
    ['/', 'gopher://h/', true],
    ['/diary/', 'gopher://h/1/diary', true],
    ['/diary/', 'gopher://h/1/diaryish', false],
    ['/diary', 'gopher://h/0diary/a', true],
    ['/1/diary', 'gopher://h/1/diary', true],
    ['1/diary', 'gopher://h/1/diary', true],
  ])('Disallow: %s and %s: %s', (rule, url, barred) =>
    expect(bars(`User-agent: *\nDisallow: ${rule}`, url)).toBe(barred),
  );
});

test('a welcome lifts the * group alone', () => {
  const text = 'User-agent: *\nDisallow: /\n\nUser-agent: porchlight\nDisallow:\n\nUser-agent: archiver\nDisallow: /';
  expect(ROLES.filter((role) => bars(text, '/a', [role]))).toEqual(['archive']);
});

test('an owner can invite the linter alone, though not onto the web against a webproxy rule', () => {
  const text =
    'User-agent: *\nDisallow: /\n\nUser-agent: porchlight-lint\nDisallow: /x\n\nUser-agent: webproxy\nDisallow: /w';
  expect(['/a', '/x', '/w'].map((path) => bars(text, path, ['linter']))).toEqual([false, true, false]);
  expect(['/a', '/w'].map((path) => bars(text, path, ['linter', 'webproxy']))).toEqual([false, true]);
  expect(bars(text, '/a', ['reader'])).toBe(true);
});

test("a user's file speaks for that folder alone, with absolute or relative paths", () => {
  const text = 'User-agent: *\nDisallow: /diary\nDisallow: /~ash/notes';
  const urls = ['/~ash/diary/1', '/~ash/notes', '/~ash/open', '/diary', '/~ashley/diary'];
  expect(urls.map((url) => bars(text, url, ['reader'], '/~ash/'))).toEqual([true, true, false, false, false]);
  const folders = ['/~ash', '/%7Eash/a', '/users/elm/a', '/users/elm', '/users/list.gmi', '/users/', '/a/~b/'];
  expect(folders.map((path) => userFolderOf(parseUrl(`gemini://h${path}`)))).toEqual([
    '/~ash/',
    '/~ash/',
    '/users/elm/',
    '/users/elm/',
    null,
    null,
    null,
  ]);
});

test('Crawl-delay is the longest that applies, and a group that has only that shares no rules', () => {
  const text = 'User-agent: *\nCrawl-delay: 2.5\n\nUser-agent: archiver\nCrawl-delay: 9\nDisallow: /';
  expect(['reader', 'archive'].map((role) => crawlDelayOf(file(text), 'gemini', [role]))).toEqual([2.5, 9]);
  expect(bars(text, '/a')).toBe(false);
});

test('wildcards match as a regular expression would', () => {
  const of = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 8 });
  const property = fc.property(of('a', 'b', '*'), fc.constantFrom('', '$'), of('a', 'b'), (rule, end, path) => {
    const expected = new RegExp(`^/${rule.replaceAll('*', '.*')}${end}`).test(`/${path}`);
    expect(bars(`Disallow: /${rule}${end}`, `/${path}`)).toBe(expected);
  });
  fc.assert(property, SEEDED);
});

describe('compiled rules', () => {
  const of = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 7 });
  const many = (count: number, line: (n: number) => string) =>
    Array.from({ length: count }, (_, n) => line(n)).join('');

  test('give the line that trying every rule in turn gives', () => {
    const pattern = of('a', 'b', 'ab', '/', '*', '*', '$', '?', 'é', '%61');
    const rule = fc.tuple(pattern, fc.constantFrom('a', 'b', '$', 'b$', '*b*', 'a, /b'));
    const line = fc.oneof(
      { weight: 4, arbitrary: rule.map((parts) => `Disallow: /${parts.join('')}\n`) },
      { weight: 1, arbitrary: fc.constantFrom('User-agent: *\n', 'User-agent: indexer\n', 'User-agent: tlgs\n') },
    );
    const path = of('a', 'b', 'ab', 'ba', '/', '$', '?', 'é', '%E9');
    const url = fc
      .tuple(fc.constantFrom('gemini://h/', 'gopher://h/0/'), path)
      .map((parts) => parseUrl(parts.join('')));
    const lines = fc.array(line, { maxLength: 30, size: 'max' });
    const property = fc.property(lines, fc.array(url, { minLength: 5 }), (written, urls) => {
      const rules = file(written.join(''));
      const bound = rules.groups.filter(({ agents }) => agents.length === 0 || agents.some((name) => name !== 'tlgs'));
      for (const each of urls) {
        const naive = bound
          .flatMap(({ disallows }) => disallows)
          .find((one) => new RuleSet([one]).firstMatch(spellingsOf(each)));
        expect(refusalOf([rules], each, ['search'])?.line).toBe(naive?.line);
      }
    });
    fc.assert(property, { ...SEEDED, numRuns: 150 });
  });

  test('are read once, whatever the URL, the role or the list that holds their groups', () => {
    const [group] = parseRobots(`User-agent: *\n${many(2000, (n) => `Disallow: /*/x${n}y*\n`)}`);
    let reads = 0;
    const counted = Object.defineProperty({ ...group }, 'disallows', { get: () => ++reads && group.disallows });
    const lineFor = (role, n) =>
      refusalOf([{ folder: '/', groups: [counted] }], parseUrl(`gemini://h/a/x${n}y`), [role])?.line;
    expect(ROLES.map((role, n) => lineFor(role, 1997 + n))).toEqual([1999, 2000, 2001, undefined, undefined]);
    expect(reads).toBe(1);
  });

  test('bar a URL that costs too much to compare with them, and no other', () => {
    const text = many(5000, (n) => `Disallow: /a/*${[...n.toString(2)].join('*')}*z*y\n`);
    const rules = [file(text)];
    const paths = [`a/${'01'.repeat(450)}yz`, `b/${'01'.repeat(450)}yz`, `a/${'01'.repeat(20)}yz`];
    const barred = paths.map((path) => refusalOf(rules, parseUrl(`gemini://h/${path}`), ['search']) !== null);
    expect(barred).toEqual([true, false, false]);
  });

  test.each(['gemini://h', 'gopher://h/0'])(
    'of an honest file of the largest size bar only what they name on %s',
    (site) => {
      const plain = many(16_000, (n) => `Disallow: /~user${n}/tmp/\n`);
      const rules = [file(plain + many(2000, (n) => `Disallow: /*/draft${n}/*.gmi$\n`))];
      const lineFor = (path) => refusalOf(rules, parseUrl(site + path), ['search'])?.line;
      const paths = [
        '/~user15999/tmp/a',
        '/~ash/draft1999/a.gmi',
        '/~user15999/log/2026-01-01-a-long-walk-in-the-hills.gmi',
      ];
      expect(paths.map(lineFor)).toEqual([16_000, 18_000, undefined]);
    },
  );
});
