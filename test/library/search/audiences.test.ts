import { expect, test } from 'vitest';
import { many, shelf, urlOf } from './support.js';

const SITE = {
  'a/': '# Front\n=> /private/ The way in\n=> /private/cat.png Tabby\n=> /dog.png Spaniel\n=> gemini://c/owl.png Owl',
  'a/private/': '# Secret log\n=> gemini://b/ 2026-01-02 A friend\n=> /dog.png Rex',
  'b/': '# B\n=> gemini://a/private/ Their log',
  'b/more': '# More\n=> / Home',
};

test.each([
  ['GPTBot', 'model', 'web'],
  ['webproxy', 'web', 'person'],
] as const)('what is barred to %s reaches no %s by any road', (agent, audience, other) => {
  for (const isKnownFirst of [true, false]) {
    const { put, setRobots, find, searcher } = shelf(isKnownFirst ? {} : SITE);
    setRobots('a', `User-agent: ${agent}\nDisallow: /private/`);
    put(SITE);
    const seenBy = (audience) => ({
      pages: find('secret', { audience }),
      images: searcher(audience)
        .search('type:image rex OR tabby')
        .results.map(({ title }) => title),
      from: searcher(audience)
        .backlinks(urlOf('b/'))
        .backlinks.map(({ text }) => text),
      to: searcher(audience).backlinks(urlOf('a/private/')).total,
      feeds: searcher(audience).feeds().total,
      sites: searcher(audience)
        .sites()
        .sites.map(({ pages }) => pages),
      stats: searcher(audience).stats(),
    });
    const everything = { pages: ['a/private/'], from: ['2026-01-02 A friend', 'Home'], to: 2, feeds: 1, sites: [2, 2] };
    expect(seenBy(other)).toMatchObject({ ...everything, stats: { pages: 4, images: 2, feeds: 1 } });
    expect(seenBy(other).images.sort()).toEqual(['Rex', 'Tabby']);
    expect(seenBy(audience)).toMatchObject({ pages: [], images: [], from: ['Home'], to: 0, feeds: 0, sites: [1, 2] });
    expect(seenBy(audience).stats).toMatchObject({ pages: 3, images: 1, feeds: 0 });
    expect(find('spaniel type:image', { audience })).toEqual(['a/dog.png']);

    setRobots('a', 'User-agent: *\nDisallow:');
    expect(seenBy(audience)).toEqual(seenBy(other));
  }
});

const SHY = {
  'open/x1.txt': 'first, soak the chickpeas overnight and then',
  'open/ref': '# Ref\nbarley',
  'open/shy/': '# Log\n=> ../x1.txt 2026-01-02 Secret supper\nmarmalade',
  'shy/2026-02-03.gmi': '# Diary\n=> //open/ref Hushed name\ngooseberry',
};

test.each([
  ['robots.txt', {}],
  ["the operator's allowed hosts", { GEMINI_ALLOWED_HOSTS: 'open' }],
])('what %s keeps from a model gives it no word, title, date, spelling or reason', (by, env) => {
  const { setRobots, search, searcher } = shelf(SHY, env);
  setRobots('open', 'User-agent: GPTBot\nDisallow: /shy/');
  if (by === 'robots.txt') setRobots('shy', 'User-agent: GPTBot\nDisallow: /');
  const queries = ['chickpeas', 'barley hushed', 'supper', 'marmalde', 'goosebery', 'barley gooseberry', 'site:shy'];
  const answers = (books, audience) => [
    ...queries.map((query) => books.search(query, { audience })),
    books.searcher(audience).latest(),
    books.searcher(audience).site(urlOf('shy/')),
  ];
  const without = shelf({ 'open/x1.txt': SHY['open/x1.txt'], 'open/ref': SHY['open/ref'] }, env);
  expect(answers({ search, searcher }, 'model')).toEqual(answers(without, 'model'));
  expect(answers({ search, searcher }, 'person')).toMatchObject([
    { results: [{ title: 'Secret supper' }] },
    { total: 1 },
    { total: 2 },
    { suggestion: 'marmalade' },
    { suggestion: 'gooseberry' },
    { empty_reason: expect.stringContaining('No one page') },
    { total: 1 },
    { total: 1 },
    { pages: 1 },
  ]);
});

test('a site that bars a model altogether is not listed for it', () => {
  const { setRobots, searcher } = shelf(SITE);
  setRobots('a', 'User-agent: ClaudeBot\nDisallow: /');
  expect(searcher('model').sites()).toMatchObject({
    sites: [{ url: 'gemini://b/', title: 'B' }],
    total: 1,
  });
});

test("what is barred to indexers is not stored, and neither is another site's image", () => {
  const { setRobots, put, find, searcher } = shelf();
  setRobots('a', 'User-agent: indexer\nDisallow: /private/');
  expect(put(SITE)).toBe(3);
  expect(find('type:image')).toEqual(['a/dog.png']);
  expect(searcher().backlinks(urlOf('a/private/')).total).toBe(0);
});

test('barred pages leave no holes, though they are the best and the most', () => {
  const { setRobots, search } = shelf({
    ...many(1200, (n) => [`shy/${n}`, `# Quince jelly ${n}`]),
    ...many(25, (n) => [`open${n}/`, `# Page ${n}\nquince and jelly`]),
  });
  setRobots('shy', 'User-agent: GPTBot\nDisallow: /');
  for (const query of ['quince', 'quince jelly']) {
    const pages = [0, 10, 20].map((offset) => search(query, { audience: 'model', offset }));
    expect(pages.map(({ results, total, next_offset }) => [results.length, total, next_offset])).toEqual([
      [10, 25, 10],
      [10, 25, 20],
      [5, 25, null],
    ]);
    expect(JSON.stringify(pages)).not.toContain('shy');
  }
});

test('a duplicate that is barred is neither shown nor counted', () => {
  const { setRobots, search } = shelf({ 'shy/': '# Fig', 'open/': '# Fig' });
  setRobots('shy', 'User-agent: GPTBot\nDisallow: /');
  expect(search('fig', { audience: 'model' }).results).toMatchObject([{ url: 'gemini://open/', duplicates: 0 }]);
});

test('a no that comes while a self-index is being read holds for it', () => {
  const { beginIndex, setRobots, find } = shelf();
  const staged = beginIndex('a/i.gz', { 'a/1': 'fig', 'a/2': 'fig', 'a/3': 'fig' });
  setRobots('a', 'User-agent: indexer\nDisallow: /1\n\nUser-agent: GPTBot\nDisallow: /2');
  expect(staged.commit()).toBe(2);
  expect(find('fig', { audience: 'model' })).toEqual(['a/3']);
});
