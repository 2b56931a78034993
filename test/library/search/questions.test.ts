import { expect, test } from 'vitest';
import { splitAtHits } from '../../../src/library/search/results.js';
import { many, shelf } from './support.js';

const KITCHEN = {
  'a/recipes/leeks.gmi': '# Braised leeks\nSimmer them in the butter and stock.',
  'a/recipes/brownies.gmi': '# Chocolate brownies\nMelt the chocolate with butter.',
  'b/notes.gmi': '# Notes\nWhat I can do with a computer, and how the WHO works. To be or not to be.',
};
const near = ({ near_matches }) => near_matches.map(({ url, missing }) => `${url.split('/').at(-1)} ${missing}`);
const marked = ({ snippet, hits }) =>
  splitAtHits(snippet, hits)
    .map(({ text, isHit }) => (isHit ? `[${text}]` : text))
    .join('');

test('small words are neither required nor marked, unless they are quoted, a name, or all there is', () => {
  const { find, search } = shelf(KITCHEN);
  expect(search('what’s in the butter of leeks?').results.map(marked)).toEqual([
    'Simmer them in the [butter] and stock.',
  ]);
  expect(find('"what" butter')).toEqual([]);
  expect(find('WHO butter')).toEqual([]);
  expect(find('who butter')).toHaveLength(2);
  expect(find('to be or not to be')).toEqual(['b/notes.gmi']);
  expect(find('what site:a')).toEqual([]);
});

test('small words still tell apart pages that have the others', () => {
  const { find } = shelf({ 'a/1': '# A\nThe middle man in a row', 'b/1': '# B\nA man in the middle row' });
  expect(find('man in the middle')).toEqual(['b/1', 'a/1']);
});

test('near matches fill the page, best first, and say what they lack', () => {
  const { search } = shelf(KITCHEN);
  const found = search('what can I cook with butter and leeks?');
  expect(found).toMatchObject({ results: [], total: 0, next_offset: null });
  expect(near(found)).toEqual(['leeks.gmi cook', 'brownies.gmi cook,leeks']);
  expect(search('butter leeks')).toMatchObject({ total: 1, near_matches: [{ missing: ['leeks'] }] });
  expect(near(search('butter leeks', { limit: 1 }))).toEqual([]);
  expect(near(search('butter leeks cook', { offset: 1 }))).toEqual(['brownies.gmi leeks,cook']);
  expect(near(search('leeks walnut OR pecan'))).toEqual(['leeks.gmi walnut OR pecan']);
});

test.each([
  ['"melt the" butter walnuts', ['brownies.gmi walnuts']],
  ['butter walnuts -leeks', ['brownies.gmi walnuts']],
  ['butter computer walnuts site:b', ['notes.gmi butter,walnuts']],
  ['butter walnuts intitle:leeks', ['leeks.gmi walnuts']],
  ['walnuts site:a', []],
])('quotes, exclusions and operators bind near matches: %s', (query, expected) => {
  expect(near(shelf(KITCHEN).search(query))).toEqual(expected);
});

test('a word that finds nothing or little is respelt with a word of the library', () => {
  const { search, put, beginIndex } = shelf(KITCHEN);
  put({ ...many(6, (n) => [`c/${n}`, `# ${n}\nWe receive a plan`]), 'd/': '# Slips\nI recieve Alan' });
  beginIndex('e/i.gz', { 'e/1': 'greengages' }).commit();
  const cases = {
    'choclate brownies': 'chocolate brownies',
    'Hcocolate -stok site:a': 'chocolate -stok site:a',
    '"brased leeks"': '"braised leeks"',
    chocolaet: 'chocolate',
    'computr kutter': 'computer butter',
    grengages: 'greengages',
    recieve: 'receive',
    'recieve slips': null,
    alan: null,
    // "chocol" is only a stem.
    chacol: null,
    leeks: null,
  };
  for (const [query, suggestion] of Object.entries(cases))
    expect.soft(search(query).suggestion, query).toBe(suggestion);
});

test.each([
  ['leeks', null],
  ['?!', 'The query has no word or filter to look for.'],
  ['leeks walnuts pecans', 'No page has "walnuts" or "pecans".'],
  ['leeks chocolate', 'No one page matches all of "leeks" and "chocolate".'],
  ['leeks -butter', 'Every page that matches is left out by "butter".'],
  ['leeks site:b type:gemtext', 'Some pages have the words, but none of them matches "site:b".'],
  ['leeks type:image', 'No page matches "type:image".'],
  ['leeks site:example.org', 'The site example.org is not in the library.'],
  ['gemini://a/gone.gmi', 'The library has that site, but no page of it matches "gemini://a/gone.gmi".'],
  ['leeks after:2020', 'No page with a known date matches "after:2020".'],
  ['leeks after:soon', expect.stringContaining('"after:soon" needs a date such as')],
])('an empty result says why: %s', (query, reason) => {
  expect(shelf(KITCHEN).search(query).empty_reason).toEqual(reason);
});

test("words are stemmed in their page's language, and in no other", () => {
  const { put, find, search } = shelf({ 'en/': '# English\nThe haus band will die hard.' });
  put({ 'de/': '# Bericht\nDie alten Häuser von Herrn Müller.' }, 'text/gemini; lang=de');
  put({ 'fr/': '# Récit\nLes pommes mangées.' }, 'text/gemini; lang=fr');
  put({ 'ru/': '# Заметка\nМного красивых книг.' }, 'text/gemini; lang=ru-RU');
  put({ 'plain/': '# Post\nVon Herrn Mueller.' });
  const cases = {
    'altes Haus': ['de/'],
    Häusern: ['de/'],
    haeusern: ['de/'],
    'wo ist das alte Haus?': ['de/'],
    'die hard': ['en/'],
    muller: ['de/'],
    '"herrn mueller"': ['de/', 'plain/'],
    Müller: ['de/', 'plain/'],
    manger: ['fr/'],
    mangees: ['fr/'],
    'красивая книга': ['ru/'],
  };
  for (const [query, urls] of Object.entries(cases)) expect.soft(find(query).sort(), query).toEqual(urls);
  expect(marked(search('altes haus').results[0])).toBe('Die [alten] [Häuser] von Herrn Müller.');
});
