import { expect, test } from 'vitest';
import { splitAtHits } from '../../../src/library/search/results.js';
import { many, shelf } from './support.js';

const KITCHEN = {
  'a/recipes/leeks.gmi': '# Braised leeks\nSimmer them in the butter and stock.',
  'a/recipes/brownies.gmi': '# Chocolate brownies\nMelt the chocolate with butter.',
  'b/notes.gmi': '# Notes\nWhat I can do with a computer, and how the WHO works. To be or not to be.',
};
const near = ({ results }) => results.map(({ url, missing }) => `${url.split('/').at(-1)} ${missing}`);
const marked = ({ snippet, hits }) =>
  splitAtHits(snippet, hits)
    .map(({ text, isHit }) => (isHit ? `[${text}]` : text))
    .join('');

test('small words are neither required nor marked, unless they are quoted, a name, or all there is', () => {
  const { find, search } = shelf(KITCHEN);
  expect(search('what’s in the butter of leeks?').results.map(marked)).toEqual([
    'Simmer them in the [butter] and stock.',
    'Melt the chocolate with [butter].',
  ]);
  expect(['"what" butter', 'WHO butter', 'who butter'].map((query) => search(query).total)).toEqual([0, 0, 2]);
  expect(find('who butter')).toHaveLength(2);
  expect(find('to be or not to be')).toEqual(['b/notes.gmi']);
  expect(find('what site:a')).toEqual([]);
});

test('small words still tell apart pages that have the others', () => {
  const { find } = shelf({ 'a/1': '# A\nThe middle man in a row', 'b/1': '# B\nA man in the middle row' });
  expect(find('man in the middle')).toEqual(['b/1', 'a/1']);
});

test('pages with some of the words are in the one list, and say what they lack', () => {
  const { search } = shelf(KITCHEN);
  const found = search('what can I cook with butter and leeks?');
  expect(found).toMatchObject({ total: 0, next_offset: null });
  expect(near(found)).toEqual(['leeks.gmi cook', 'brownies.gmi cook,leeks']);
  expect(search('butter leeks')).toMatchObject({ total: 1, results: [{ missing: [] }, { missing: ['leeks'] }] });
  expect(search('butter leeks', { limit: 1 }).next_offset).toBe(1);
  expect(near(search('butter leeks cook', { offset: 1 }))).toEqual(['brownies.gmi leeks,cook']);
  expect(near(search('leeks walnut OR pecan'))).toEqual(['leeks.gmi walnut OR pecan']);
});

test('the list can be paged to its end, past the pages with every word', () => {
  const { search, searcher } = shelf({
    ...many(27, (n) => [`s${n % 2}/${n}`, `# Pears ${n}\n${'pear '.repeat(n % 5)}`]),
    ...many(3, (n) => [`s0/w${n}`, `# ${n}\nPears and walnuts`]),
  });
  const parts = [0, 10, 20].map((offset) => search('pears walnuts', { offset }));
  expect(parts.map(({ total, next_offset }) => `${total} ${next_offset}`)).toEqual(['3 10', '3 20', '3 null']);
  expect(parts.flatMap(near)).toEqual(near(search('pears walnuts', { limit: 50 })));
  expect(searcher().lengthOf('pears walnuts')).toBe(30);
});

const RAMBLE =
  'I want to read a file, so I make a pipe, as people say. It is a good way to know. It cats a pizza recipe.';
const RAMBLES = many(6, (n) => [`r${n}/p`, `# Shell notes ${n}\n${RAMBLE} ${'More on terminals. '.repeat(40)}`]);

test.each([
  ['I want to read about cats', '# Cats and dogs\nThey sleep.'],
  ['what do people say about cats', '# Monday\nThe cats sleep.'],
  ['what is a good way to make pizza?', '# Pizza\nKnead it.'],
  ['make pizza', '# Pizza\nKnead it.'],
  ['pizza recipe file', '# Pizza recipe\nKnead it.'],
])('the words round a topic do not decide: %s', (query, page) => {
  expect(shelf({ ...RAMBLES, 'a/p': page }).find(query)[0]).toBe('a/p');
});

test('framing words are wanted where they are keywords, or all there is', () => {
  const { search } = shelf({ ...RAMBLES, 'a/p': '# Pizza\nKnead it.' });
  const queries = ['how do I make pizza', 'make pizza', 'what is a good way', 'I want to read about quokkas'];
  expect(queries.map((query) => search(query).total)).toEqual([7, 6, 6, 0]);
  expect(search('I want to read about quokkas').results).toEqual([]);
});

test('keywords put pages with all of them first, though one site has them all', () => {
  const { find } = shelf({
    ...many(5, (n) => [`q${n}/p`, `# Quince ${n}\nquince quince`]),
    ...many(5, (n) => [`m${n}/p`, `# Medlar ${n}\nmedlar medlar`]),
    ...many(5, (n) => [`long/${n}`, `# ${n}\nquince ${'lorem '.repeat(500)} medlar`]),
  });
  for (const query of ['quince medlar', 'quince and medlar']) {
    expect(find(query).slice(0, 5)).toEqual(['long/0', 'long/1', 'long/2', 'long/3', 'long/4']);
  }
});

test.each([
  ['beta 5', 'Orchardix R1/[Beta5]'],
  ['beta5', 'The [beta 5] is out'],
  ['note book', 'My [notebooks]'],
  ['notebooks', 'A [note book]'],
  ['e-mail', 'By [email]'],
  ['email', 'By [e-mail]'],
  ['how to set up', 'My [setup]'],
  ['login', '[Log in] here'],
  ['"note book"', 'My notebook', 0],
  ['raisin', 'Raised in Kent', 0],
  ['along', 'A long way', 0],
  ['1 2', 'All 12', 0],
  ['apple pie', 'Two [apple] [pies]'],
  ['Ties', 'A silk [tie]'],
  ['pie', 'A Raspberry Pi', 0],
])('words match joined, apart or in the plural: %s in %s', (query, text, total = 1) => {
  const found = shelf({ 'a/p': `# Page\n${text.replace(/[[\]]/g, '')}` }).search(query);
  expect([found.total, found.suggestion]).toEqual([total, null]);
  expect(found.results.map(marked)).toEqual(total ? [text] : []);
});

test.each([
  ['"melt the" butter walnuts', ['brownies.gmi walnuts']],
  ['butter walnuts -leeks', ['brownies.gmi walnuts']],
  ['butter computer walnuts site:b', ['notes.gmi butter,walnuts']],
  ['butter walnuts intitle:leeks', ['leeks.gmi walnuts']],
  ['walnuts site:a', []],
])('quotes, exclusions and operators bind every result: %s', (query, expected) => {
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
    // These are words, though no page has them.
    'batter stack': null,
    grengages: 'greengages',
    recieve: 'receive',
    'recieve slips': null,
    alan: null,
    // "chocol" is only a stem.
    chacol: null,
    leeks: null,
    'choclate:pdf': null,
  };
  for (const [query, suggestion] of Object.entries(cases))
    expect.soft(search(query).suggestion, query).toBe(suggestion);
});

test('a word that finds nothing matches its respelling at once, unless it is quoted', () => {
  const { search } = shelf(KITCHEN);
  const found = search('choclate');
  expect(found).toMatchObject({ total: 0, suggestion: 'chocolate', results: [{ missing: ['choclate'] }] });
  expect(marked(found.results[0])).toBe('Melt the [chocolate] with butter.');
  expect(near(search('butter choclate'))).toEqual(['brownies.gmi choclate', 'leeks.gmi choclate']);
  for (const strict of ['"choclate"', 'intitle:choclate']) expect(search(strict).results).toEqual([]);
});

test('a likely slip is preferred to a common word, and so is a word that goes with the others', () => {
  const { search } = shelf({
    ...many(20, (n) => [`a/${n}`, `# ${n}\nA line, and a plant`]),
    'b/1': '# B\nLinux',
    'b/2': '# C\nThe planet Mars',
  });
  const suggestions = ['linx', 'plannt', 'plaent mars'].map((query) => search(query).suggestion);
  expect(suggestions).toEqual(['linux', 'plant', 'planet mars']);
});

test.each([
  ['leeks filetype:pdf', /^"filetype:" is not an operator.* intitle: /],
  ['leeks -Author:"Ann Lee"', /^"Author:" is not an operator/],
  ['leeks sort:oldest', /^"sort:" takes only "newest"/],
  [`leeks${' OR figs'.repeat(50)}`, /^Only the first 40 words/],
  ['Re: leeks at 10:30 "in:situ" std::map https://a.org site:a sort:new', /^$/],
])('what is not understood is named: %s', (query, notice) => {
  expect(shelf(KITCHEN).search(query).notice ?? '').toMatch(notice);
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
  const { put, whole, search } = shelf({ 'en/': '# English\nThe haus band will die hard.' });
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
  for (const [query, urls] of Object.entries(cases)) expect.soft(whole(query).sort(), query).toEqual(urls);
  expect(marked(search('altes haus').results[0])).toBe('Die [alten] [Häuser] von Herrn Müller.');
});
