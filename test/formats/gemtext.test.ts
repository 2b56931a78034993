import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseGemtext } from '../../src/formats/gemtext.js';
import { SEEDED } from '../support/reader.js';

test.each([
  ['=>/a', { type: 'link', target: '/a', label: null }],
  ['=> \t/a \t Two  words ', { type: 'link', target: '/a', label: 'Two  words' }],
  ['=>', { type: 'text' }],
  [' => /a', { type: 'text' }],
  ['#Title', { type: 'heading', level: 1, text: 'Title' }],
  ['## Two', { type: 'heading', level: 2, text: 'Two' }],
  ['####x', { type: 'heading', level: 3, text: '#x' }],
  ['* item', { type: 'list', text: 'item' }],
  ['*bold*', { type: 'text' }],
  ['>said', { type: 'quote', text: 'said' }],
  ['``` A cat', { type: 'fence', opens: true, alt: 'A cat' }],
])('%j', (line, expected) => expect(parseGemtext(line)).toMatchObject([{ content: line, ...expected }]));

test('nothing is markup inside a block, and a closing fence has no alt text', () => {
  expect(parseGemtext('```\n=> /a\n# b\n```ignored\n# c')).toMatchObject([
    { opens: true },
    { type: 'preformatted' },
    { type: 'preformatted' },
    { opens: false, alt: '' },
    { type: 'heading' },
  ]);
});

test('any text parses, loses nothing, and reads alike with a BOM and CR LF', () => {
  const line = fc
    .tuple(fc.constantFrom('', '=>', '=> ', '#', '* ', '>', '```'), fc.string())
    .map((parts) => parts.join(''));
  const property = fc.property(fc.array(line), (lines) => {
    const parsed = parseGemtext(lines.map((each) => `${each}\n`).join(''));
    expect(parsed.map(({ content }) => content)).toEqual(lines);
    expect(parseGemtext(`\ufeff${lines.map((each) => `${each}\r\n`).join('')}`)).toEqual(parsed);
  });
  fc.assert(property, SEEDED);
});
