import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseGemtext } from '../../src/formats/gemtext.js';
import { renderGemtext } from '../../src/portal/render/gemtext.js';
import { renderBlocks } from '../../src/portal/render/html.js';
import { targetOf } from '../../src/portal/render/links.js';
import { renderMenu } from '../../src/portal/render/menu.js';
import { sectionsOf } from '../../src/portal/render/plain-text.js';
import { targets } from '../fuzz/targets/serve.js';

const RUNS = { seed: 7, numRuns: 300 };
const PIECES = [
  '\n',
  '\r',
  '\t',
  '=> /x',
  '```',
  '# ',
  '* ',
  '>',
  '.',
  '<b>',
  '"',
  "'",
  '&',
  '\x1b[2J',
  '\u2028',
  '\u200b',
  'a',
];
const hostile = fc.array(fc.constantFrom(...PIECES), { maxLength: 8 }).map((pieces) => `${pieces.join('')}z`);

/** Every kind of block, with the same words in each of its fields. */
function blocksOf(words: string) {
  const link = { to: { route: 'cached', argument: words }, label: words };
  const url = `gemini://example.org/${words}`;
  const lines = [{ change: 'same', text: words }];
  return [
    ...['text', 'quote', 'aside', 'notice', 'heading'].map((kind) => ({ kind, level: 2, text: words })),
    { kind: 'list', items: [words] },
    { kind: 'preformatted', lines: [words], alt: words },
    { kind: 'link', to: `javascript:${words}`, label: words },
    { kind: 'address', url },
    { kind: 'live-address', url },
    { kind: 'link', to: `https://example.org/${words}`, label: words, leavesArchive: true },
    { kind: 'posts', posts: [{ url, title: words, published: '2026-01-01T12:00:00+00:00', site: link }] },
    { kind: 'actions', links: [link] },
    { kind: 'form', route: { route: 'search', argument: words }, button: 'Go' },
    {
      kind: 'entries',
      entries: [{ url, title: words, excerpt: [{ text: words, isHit: true }], remark: words, facts: [words] }],
    },
    { kind: 'table', head: [words], rows: [[words]] },
    { kind: 'timeline', moments: [{ kind: 'content', when: words, what: words, actions: [link] }] },
    { kind: 'diff', hunks: [{ oldStart: 1, oldLines: 1, newStart: 1, newLines: 1, lines }] },
    { kind: 'copy', blocks: [{ kind: 'text', text: words }], lang: words },
  ];
}

const SHAPES = {
  gemtext: [renderGemtext, (page) => parseGemtext(page).flatMap(({ type }) => (type === 'preformatted' ? [] : type))],
  menus: [
    (blocks) => renderMenu(blocks, { host: 'localhost', port: 70 }),
    (page) =>
      page
        .split('\r\n')
        .flatMap((line) =>
          /^i[^\t\n]*\t\tnull.host\t1$/.test(line) ? [] : `${line[0]}${line.split(/[\t\n]/).length}`,
        ),
  ],
  HTML: [
    (blocks) =>
      renderBlocks(blocks)
        .map(({ source }) => source)
        .join(''),
    (page) => page.replace(/="[^"<>]*"/g, '').match(/<[^>]*>/g),
  ],
};

describe("a stranger's words", () => {
  it.each(Object.entries(SHAPES))('never change the shape of %s', (_, [render, shapeOf]) => {
    const expected = shapeOf(render(blocksOf('z')));
    const keepsShape = (words: string) => {
      const page = render(blocksOf(words));
      expect(shapeOf(page)).toEqual(expected);
      expect(page).not.toMatch(/[\x1b\u2028]|\r(?!\n)|javascript:/);
    };
    fc.assert(fc.property(hostile, keepsShape), RUNS);
  });

  it('are a link only with a harmless scheme', () => {
    const unsafe = [
      'JavaScript:x',
      ' javascript:x',
      'java\tscript:x',
      'data:text/html,x',
      'file:///x',
      '//x',
      '/remove?x',
    ];
    expect(unsafe.map((url) => targetOf(url, 'web'))).toEqual(unsafe.map(() => null));
    expect(targetOf('https://example.org/a b', 'web')).toBe('https://example.org/a%20b');
  });
});

describe('plain text', () => {
  /** A letter for each line: drawn, a rule, the start of some prose, or more of it. */
  const layoutOf = (text: string) =>
    sectionsOf(text.split('\n'))
      .flatMap((section) =>
        section.kind === 'rule'
          ? 'R'
          : section.lines.map((line) => (section.kind === 'drawing' ? 'D' : line.continues ? '+' : 'P')),
      )
      .join('');
  const full = 'The pears came in early this year, and we had nowhere to put';

  it.each([
    ['a wrapped paragraph', `${full}\n${full}\nthem.\nLove, Gran`, 'P++P'],
    [
      'justified lines',
      'The  pears   came in  early this  year, and\nwe had  nowhere to put them  but the  attic.',
      'P+',
    ],
    ['a list', `- ${full}\n  them\n- ${full}\n2. ${full}`, 'P+PP'],
    ['verse', 'Pears in the attic\nplums on the stair', 'PP'],
    ['an underlined heading', `Pears\n${'='.repeat(70)}\n${full}`, 'PRP'],
    ['a table', 'Fruit       Picked\nPear        September\nMedlar\tNovember', 'DDD'],
    ['a frame', `+------+\n| ${full} |\n+------+`, 'DDD'],
    ['a drawing with its caption', `  /\\_/\\\n ( o.o )\nThe cat\n${full}\nthem.`, 'DDDP+'],
    ['prose between two ornaments', `~*~*~\n${`${full}\n`.repeat(4)}~*~*~`, 'DP+++D'],
  ])('knows %s', (_, text, layout) => {
    expect(layoutOf(text)).toBe(layout);
  });
});

describe.each(targets)('the reader of a $name', ({ samples, parse }) => {
  it('takes any corruption of a sample without throwing', () => {
    const splice = fc.tuple(fc.constantFrom(...samples), fc.nat(60), fc.nat(5), fc.uint8Array({ maxLength: 6 }));
    const survives = ([sample, at, length, bytes]) => {
      const whole = Buffer.from(sample);
      expect(() => parse(Buffer.concat([whole.subarray(0, at), bytes, whole.subarray(at + length)]))).not.toThrow();
    };
    fc.assert(fc.property(splice, survives), RUNS);
  });
});
