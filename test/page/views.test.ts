import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseGeminiHeader } from '../../src/formats/gemini-header.js';
import { parseGemtext } from '../../src/formats/gemtext.js';
import { parseUrl } from '../../src/formats/url.js';
import { linksOf } from '../../src/page/links.js';
import { readPage } from '../../src/page/page.js';
import { present } from '../../src/page/present.js';
import { SEEDED } from '../support/reader.js';

function pageOf(body: string, kind = 'gemini', url = 'gemini://h/d/') {
  const header = kind === 'menu' ? null : parseGeminiHeader(Buffer.from(`20 text/${kind}\r\n`));
  return readPage({ url: parseUrl(header ? url : 'gopher://h/'), header, body: Buffer.from(body), incomplete: null });
}
const DEFAULTS = { view: 'lines', find: null, offset: 0, maxChars: 50_000, maxItems: 1000 };
const show = (page, options = {}) =>
  present(page, { ...DEFAULTS, ...options }, { info: { url: 'u', host: 'h' }, cached: null });

function windowsOf(page, options) {
  const windows = [show(page, options)];
  while (windows.at(-1).next_offset !== null)
    windows.push(show(page, { ...options, offset: windows.at(-1).next_offset }));
  return windows;
}

describe('paging', () => {
  const text = fc.string({ unit: fc.constantFrom('a', ' ', 'é', '🌱', '`', '#'), maxLength: 12 });
  const line = fc.tuple(fc.constantFrom('', '=> ', '# ', '* ', '```'), text).map((parts) => parts.join(''));
  const body = fc.array(line, { minLength: 1 }).map((lines) => `${lines.join('\n')}\n`);

  test('windows of any size abut exactly', () => {
    const property = fc.property(body, fc.integer({ min: 1, max: 40 }), (source, maxChars) => {
      const windows = windowsOf(pageOf(source), { maxChars });
      const joined = windows.map(
        ({ document, partial_line }) =>
          document.lines.map(({ content }) => content).join('\n') + (partial_line ? '' : '\n'),
      );
      expect(joined.join('')).toBe(source);
      expect(windows[0].total_chars).toBe([...source].length);
      const pieces = windowsOf(pageOf(source, 'plain'), { maxChars }).map(({ content }) => content);
      expect(pieces.join('')).toBe(source);
      expect(pieces.every((piece) => piece.isWellFormed() && [...piece].length <= maxChars)).toBe(true);
    });
    fc.assert(property, SEEDED);
  });

  test('whole lines keep their types in every window, inside a preformatted block too', () => {
    const property = fc.property(body, fc.integer({ min: 16, max: 60 }), (source, maxChars) => {
      const page = pageOf(source);
      expect(windowsOf(page, { maxChars }).flatMap(({ document }) => document.lines)).toEqual(
        show(page).document.lines,
      );
      expect(
        windowsOf(page, { maxChars, view: 'text' })
          .map((window) => window.text)
          .join(''),
      ).toBe(show(page, { view: 'text' }).text);
      for (const [view, field] of [
        ['outline', 'outline'],
        ['links', 'links'],
      ]) {
        expect(windowsOf(page, { maxChars, view }).flatMap((window) => window[field])).toEqual(
          show(page, { view })[field],
        );
      }
    });
    fc.assert(property, SEEDED);
  });

  test('past the end is an empty window', () => {
    expect(show(pageOf('a\n'), { offset: 99 })).toMatchObject({
      document: { lines: [] },
      truncated: false,
      next_offset: null,
    });
    expect(show(pageOf('ia\t\th\t1\n', 'menu'), { offset: 99 })).toMatchObject({ items: [], total_items: 1 });
  });

  test.each([
    ['empty lines', '\n'.repeat(500_000), 'gemini'],
    ['tiny links under a long base', '=>a\n'.repeat(200_000), 'gemini'],
    ['empty headings', '#a\n'.repeat(200_000), 'gemini'],
    ['one line', 'a'.repeat(1_000_000), 'gemini'],
    ['one link', `=> ${'é'.repeat(49_000)}`, 'gemini'],
    ['empty lines of text', '\n'.repeat(500_000), 'plain'],
    ['one menu line', 'a'.repeat(1_000_000), 'menu'],
    ['long menu lines', `i${'a'.repeat(900)}\t\th\t1\n`.repeat(1000), 'menu'],
  ])('a page of %s gives a bounded result in every view', (_, source, kind) => {
    const page = pageOf(source, kind, `gemini://h/${'d'.repeat(900)}/`);
    for (const options of [
      {},
      { view: 'text' },
      { view: 'outline' },
      { view: 'links' },
      { find: 'a' },
      { find: 'a a' },
      { section: 'a' },
    ]) {
      expect(JSON.stringify(show(page, options)).length).toBeLessThan(200_000);
    }
  });
});

const POST = '# Log\n=> a.gmi First\n* one\n> said\n```python\n# code\n```\n```A cat\n```\n## More\n';

test('lines say nothing twice, and full is the shape that gopher-mcp gave', () => {
  expect(show(pageOf(POST)).document).toMatchObject({
    lines: expect.not.arrayContaining([expect.objectContaining({ text: expect.anything() })]),
  });
  const [lean, full] = [show(pageOf(POST)).document, show(pageOf(POST), { view: 'full' }).document];
  expect([lean.lines[1].link, lean.links]).toEqual([{ url: 'gemini://h/d/a.gmi' }, undefined]);
  expect([lean.lines[4], lean.lines[7]]).toEqual([
    { type: 'preformat', content: '```python', language: 'python' },
    { type: 'preformat', content: '```A cat', alt_text: 'A cat' },
  ]);
  expect(full.links).toEqual([{ url: 'gemini://h/d/a.gmi', text: 'First' }]);
  expect(full.lines.slice(0, 4).map((line) => line.text ?? line.link.text)).toEqual(['Log', 'First', 'one', 'said']);
});

test('the lean views leave out what says nothing, and keep every warning', () => {
  const more = POST.indexOf('## More');
  expect(show(pageOf(POST), { view: 'outline' })).toEqual({
    kind: 'gemtext',
    outline: [
      { level: 1, text: 'Log', offset: 0, length: POST.length },
      { level: 2, text: 'More', offset: more, length: POST.length - more },
    ],
    next_offset: null,
    total_chars: POST.length,
    request_info: { url: 'u' },
  });
  expect(Object.keys(show(pageOf(POST, 'plain'), { find: 'x' }))).toEqual([
    'kind',
    'matches',
    'next_offset',
    'request_info',
  ]);

  const warnings = { tofu_warning: 'Expired.', client_cert_warning: 'Unencrypted.' };
  const provenance = { info: { url: 'u', host: 'h', ...warnings }, cached: { at: 0, ageMs: 2000 } };
  for (const options of [{ view: 'text' }, { view: 'outline' }, { view: 'links' }, { find: 'a' }]) {
    const result = present(pageOf(POST, 'gemini; charset=koi8-r; lang=ru'), { ...DEFAULTS, ...options }, provenance);
    expect(result).toMatchObject({ charset: 'koi8-r', lang: 'ru', cached: true, cache_age_seconds: 2 });
    expect(result.request_info).toEqual({ url: 'u', ...warnings });
  }
});

describe('section', () => {
  const PLUMS = '## Plums\n🌱 Damsons.\n=> gemini://h/d Stones\n### Drying\nPrunes.\n';
  const FRUIT = `# Plums and figs\n## Pears\nWardens.\n${PLUMS}## 2. Café figs\n=> gemini://h/f Stones\n### Drying\nSun.\n`;
  const asMenu = (text: string) => text.replace(/^.+$/gm, 'i$&\t\th\t1');

  test.each(['gemini', 'plain', 'menu'])(
    'of a %s page has its subsections and no more, in windows of any size',
    (kind) => {
      const page = pageOf(kind === 'menu' ? asMenu(FRUIT) : FRUIT, kind);
      for (const maxChars of [3, 30, 9999]) {
        const windows = windowsOf(page, { view: 'text', section: 'plums', maxChars });
        expect(
          windows
            .map(({ text }) => text)
            .join('')
            .replace(/^ /m, ''),
        ).toBe(PLUMS);
      }
      const { outline } = show(page, { view: 'outline', section: 'plums' });
      expect(outline.map(({ length }) => length)).toEqual(kind === 'menu' ? [5, 2] : [[...PLUMS].length, 19]);
      expect(show(page, { find: 'stones', section: 'plums' }).matches).toHaveLength(1);
    },
  );

  test('is named by its heading or by words of it, and an offset tells two of one name apart', () => {
    const textOf = (options) => show(pageOf(FRUIT), { view: 'text', ...options }).text;
    expect(textOf({ section: 'cafe' })).toMatch(/^## 2. Café figs.*Sun.\n$/s);
    expect(textOf({ section: '## Pears' })).toBe('## Pears\nWardens.\n');
    expect(textOf({ section: 'Drying', offset: FRUIT.indexOf('## 2') })).toBe('### Drying\nSun.\n');
    expect(show(pageOf(FRUIT), { view: 'links', section: 'plums' }).links).toHaveLength(1);
    expect(show(pageOf(FRUIT), { section: 'ears' }).error.next_step).toMatch(/outline/);
  });
});

test('plain text has an outline and links too', () => {
  const page = pageOf(
    'Title\n=====\nSee gopher://h/1/a, or (gemini://h/).\nthe end\n------------------------------\n## Next\n',
    'plain',
  );
  expect(show(page, { view: 'outline' }).outline.map(({ text }) => text)).toEqual(['Title', 'Next']);
  expect(show(page, { view: 'links' }).links.map(({ url }) => url)).toEqual(['gopher://h/1/a', 'gemini://h/']);
});

test('an outline ends at the 50,000th heading', () => {
  const { outline, next_offset } = show(pageOf('#a\n'.repeat(50_010)), { view: 'outline', offset: 3 * 49_999 });
  expect([outline, next_offset]).toEqual([[{ level: 1, text: 'a', offset: 3 * 49_999, length: 3 }], null]);
});

test('every link of a long line of text is listed once, across windows', () => {
  const urls = Array.from({ length: 100 }, (_, n) => `gemini://h/${n % 70}`);
  const windows = windowsOf(pageOf(`🌱 ${urls.join(', é ')}\nend`, 'plain'), { view: 'links', maxChars: 100 });
  expect(windows.length).toBeGreaterThan(10);
  expect(windows.flatMap(({ links }) => links.map(({ url }) => url))).toEqual(urls);
});

test('a window of a menu counts the escapes in its URLs', () => {
  const page = pageOf(`0a\t/${'あ'.repeat(200)}\th\t70\r\n`.repeat(500), 'menu');
  expect(JSON.stringify(show(page)).length).toBeLessThan(70_000);
});

test('a menu as text has links, and no info line can pass for one', () => {
  const page = pageOf('i=> gopher://evil/\t\th\t1\n0About\t/a\th\t70\n7Find\t/s\th\t70\n', 'menu');
  expect(show(page, { view: 'text' }).text).toBe(
    ' => gopher://evil/\n=> gopher://h:70/0/a About\n=> gopher://h:70/7/s Find (search)\n',
  );
  expect(show(page, { find: 'ABOUT' }).matches).toEqual([{ offset: 1, text: 'About', url: 'gopher://h:70/0/a' }]);
});

test('find is literal and blind to case, and its offsets lead to the match', () => {
  const page = pageOf(`🌱\nC++ (ÉTÉ)\n${'🌱 '.repeat(40_000)}c++ (été) at last\n`);
  const { matches } = show(page, { find: 'c++ (Été)' });
  expect(matches.map(({ text }) => text.length < 200)).toEqual([true, true]);
  for (const { offset } of matches)
    expect(show(page, { offset, maxChars: 200, view: 'text' }).text).toMatch(/c\+\+ \(été\)/i);
  const many = windowsOf(pageOf('a hit\nnothing\n'.repeat(120)), { find: 'hit' });
  expect(many.map((window) => window.matches.length)).toEqual([50, 50, 20]);
});

test.each([
  ['the flour\n   in a bowl', 'flour in a bowl', 'the flour in a bowl'],
  ['> the flour  \n> in a bowl', 'flour in', '> the flour > in a bowl'],
  ['the  flour', 'the flour', 'the  flour'],
  ['mar-\nmalade', 'marmalade', 'mar- malade'],
  ['pos-\nsible', 'possible', 'pos- sible'],
  ['well-\nknown', 'well-known', 'well- known'],
  ['今年の果\n物の話', '果物', '今年の果 物の話'],
  ['Crème brûlée', 'creme brulee', 'Crème brûlée'],
  ['creme', 'CRÈME', 'creme'],
  ['cre\u0300me', 'crème', 'cre\u0300me'],
  ['crème', 'cre\u0300me', 'crème'],
  ['Straße in Łódź, poésie', 'strasse in lodz, poesie', 'Straße in Łódź, poésie'],
  ['Strasse', 'straße', 'Strasse'],
  ['ещё', 'ЕЩЕ', 'ещё'],
  ['it’s [a-z]^', "it's [a-z]^", 'it’s [a-z]^'],
])('in %j, find finds %j', (source, find, text) => {
  const menu = `First\n${source}`.replace(/^.+$/gm, 'i$&\t\th\t1');
  for (const [page, offset] of [
    [pageOf(`First\n${source}\n`, 'plain'), 6],
    [pageOf(menu, 'menu'), 1],
  ]) {
    const { matches, words_apart } = show(page, { find });
    expect([matches, words_apart]).toEqual([[{ offset, text }], undefined]);
  }
});

test('find finds any stretch of a line as it is written', () => {
  const line = fc.string({ unit: 'grapheme', minLength: 1 }).map((text) => pageOf(text.replace(/\s/g, ''), 'plain'));
  const property = fc.property(line, fc.string(), (page, ascii) => {
    if (page.text) expect(show(page, { find: page.text }).matches).toHaveLength(1);
    if (ascii) expect(show(pageOf(ascii, 'plain'), { find: ascii }).matches).toHaveLength(1);
  });
  fc.assert(property, { ...SEEDED, numRuns: 40 });
});

test('where a phrase is nowhere, find gives the paragraphs that have all its words', () => {
  const source = 'Pears are ripe.\n\nJelly of\nboiled pears.\n\nJelly will appear.\n\n';
  expect(show(pageOf(source, 'plain'), { find: 'pear jelly' })).toMatchObject({
    words_apart: true,
    matches: [{ offset: 17, text: 'Jelly of boiled pears.' }],
  });
  expect(show(pageOf(source), { find: 'pear jelly' }).matches).toEqual([]);
  expect(show(pageOf(source, 'plain'), { find: 'ripe. jelly' }).matches).toEqual([]);
  expect(show(pageOf(`Jelly ${'and so on '.repeat(99)}pears`), { find: 'pear, jelly' }).matches[0].text).toMatch(
    /^Jelly .{70,80}….{40}pears$/,
  );
  expect(
    windowsOf(pageOf(source.repeat(60), 'plain'), { find: 'pear jelly' }).map(({ matches }) => matches.length),
  ).toEqual([50, 10]);
  expect(show(pageOf(`pear jelly\n${source}`, 'plain'), { find: 'pear jelly', offset: 11 }).matches).toEqual([]);
});

test.each(['pear ', '梨🌱'])('no word of a very long menu line is lost in paging: %s', (word) => {
  const title = Array.from({ length: 1500 }, (_, n) => n + word).join('');
  const page = pageOf(`i${title}\t\th\t1\r\n0${title}\t/a\th\t70\r\n0Last\t/b\th\t70`, 'menu');
  const items = windowsOf(page, { maxChars: 1500 }).flatMap((window) => window.items);
  expect(items.map((item) => item.title).join('')).toBe(`${title}${title}Last`);
  expect(items.flatMap(({ next_url }) => next_url || [])).toEqual(['gopher://h:70/0/a', 'gopher://h:70/0/b']);
  expect(show(page).total_items).toBe(items.length);
  expect(show(page, { find: 'Last' }).matches).toMatchObject([{ offset: items.length - 1 }]);
});

test('paging through the matches in one long line skips none', () => {
  const page = pageOf(`${'x '.repeat(600)}${`quince${' pad'.repeat(60)} `.repeat(120)}\n`);
  expect(windowsOf(page, { find: 'quince' }).map(({ matches }) => matches.length)).toEqual([50, 50, 20]);
});

test('say_hello gathers ways to write from the whole page, and is absent without any', () => {
  const links =
    '=> mailto:a@example.org\n=> mailto:a@example.org Again\n=> misfin://a@example.org\n=> /cgi/gb Sign my Guest Book\n```\n=> mailto:code@example.org\n';
  const page = pageOf(`${'filler\n'.repeat(20_000)}${links}`);
  expect(show(page).say_hello).toEqual(['mailto:a@example.org', 'misfin://a@example.org', 'gemini://h/cgi/gb']);
  expect(show(pageOf('hMail\tURL:mailto:b@example.org\th\t70\n', 'menu')).say_hello).toEqual(['mailto:b@example.org']);
  expect(show(pageOf('I keep no guestbook.\n'))).not.toHaveProperty('say_hello');
});

test('a match on a link has its absolute URL, and no other match has one', () => {
  const { matches } = show(pageOf('Quince\n=> ../q.gmi Quince jelly\n```\n=> q.gmi Quince\n'), { find: 'quince' });
  expect(matches.map(({ url }) => url)).toEqual([undefined, 'gemini://h/q.gmi', undefined]);
});

test('empty lines share one object, and a menu is read as far as 1,048,576 lines', () => {
  expect(new Set(parseGemtext('\n'.repeat(1000))).size).toBe(1);
  const { items, incomplete } = pageOf('\n'.repeat(2 ** 20 + 1), 'menu');
  expect([items.length, items[0] === items.at(-1), incomplete]).toEqual([2 ** 20, true, 'size']);
});

test('a window of a menu is the same wherever reading began, and a mirror keeps its type', () => {
  const page = pageOf(
    '0Café\t/é\th\t70\r\ni\x1b[1mbo\x1b[0mld\t\th\t1\r\n\x07x\ty\n+Mirror\t/m\tg\t70\r\n'.repeat(5),
    'menu',
  );
  const { items } = show(page);
  expect(items.slice(0, 4).map(({ title, next_url }) => [title, next_url])).toEqual([
    ['Café', 'gopher://h:70/0/%C3%A9'],
    ['bold', ''],
    ['x', ''],
    ['Mirror', 'gopher://g:70/0/m'],
  ]);
  for (const offset of [7, 15, 3, 19]) expect(show(page, { offset }).items).toEqual(items.slice(offset));
  expect(show(page, { find: 'BOLD', offset: 6 }).matches.map(({ offset }) => offset)).toEqual([9, 13, 17]);
  expect(show(page, { find: '/m' }).matches).toEqual([]);
});

test('the links of a menu are all its items that lead somewhere, of every type', () => {
  const types = Array.from({ length: 94 }, (_, n) => String.fromCharCode(33 + n));
  const page = pageOf(types.map((type) => `${type}A\t/a\th\t70\r\n${type}B\turl:x:y\r\n`).join(''), 'menu');
  const urls = show(page).items.flatMap(({ next_url }) => next_url || []);
  expect(urls).toHaveLength(2 * 92);
  for (const links of [show(page, { view: 'links' }).links, linksOf(page)])
    expect(links.map(({ url }) => url)).toEqual(urls);
});

test('views that pass over lines still count their code points and their fences', () => {
  const source = '🌱\n```\n# no\n=> no\n```\n🌱\n# Yes\n=> yes\n';
  expect(show(pageOf(source), { view: 'outline' }).outline).toEqual([
    { level: 1, text: 'Yes', offset: 23, length: 13 },
  ]);
  expect(show(pageOf(source), { view: 'links', offset: 3 }).links).toEqual([{ url: 'gemini://h/d/yes' }]);
});

test('one long line of control codes is cleaned as a short one is', () => {
  expect(pageOf('\x1b[32m🌱\x07'.repeat(20_000)).text).toBe('🌱'.repeat(20_000));
});

test.each(['\r\n', '\r'])('a long page with %j for line ends is cleaned as a short one is', (end) => {
  expect(pageOf(`\x1b[32m🌱\x07 a${end}`.repeat(20_000)).text).toBe('🌱 a\n'.repeat(20_000));
});

test.each(['a'.repeat(255), 'aÁ'.repeat(127), 'a '.repeat(127), '字'.repeat(255), "'’".repeat(127)])(
  'a phrase that repeats itself is refused in a long page only (%#)',
  (repeats) => {
    const [find, long] = [`${repeats}b`, pageOf(`# ${repeats.repeat(1000)}`)];
    for (const options of [{ find }, { section: find }])
      expect(show(long, options).error.message).toMatch(/repeats itself/);
    expect(show(long, { find: repeats.slice(0, 8) }).matches).not.toEqual([]);
    expect(show(pageOf(`${repeats}${find}`), { find }).matches).toHaveLength(1);
  },
);

test.each([
  ['wait… what', 'wait... what'],
  ['wait... what', 'wait… what'],
  ['1914–18, non\u2011stop', '1914-18, non-stop'],
  ['ＡＢＣ１２ ｶﾀｶﾅ', 'abc12 カタカナ'],
  ['がっこう 한글'.normalize('NFD'), 'がっこう 한글'],
  ['a quince tree', '"quince"'],
])('%s is found as it would be typed', (written, find) => {
  expect(show(pageOf(`${written}\n`), { find }).matches).toEqual([{ offset: 0, text: written }]);
});

test('a section may be named with its mark, and no space after that', () => {
  expect(show(pageOf('# A\n##Pears\nripe\n'), { section: '##Pears', view: 'text' }).text).toBe('##Pears\nripe\n');
});
