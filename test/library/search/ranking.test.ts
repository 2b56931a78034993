import { expect, test } from 'vitest';
import { seededRandom } from '../../../bench/support/random.js';
import { BestPages } from '../../../src/library/search/best-pages.js';
import { MatchStore } from '../../../src/library/search/match-store.js';
import { Matcher } from '../../../src/library/search/matcher.js';
import { parseQuery } from '../../../src/library/search/query.js';
import { splitAtHits } from '../../../src/library/search/results.js';
import { scoringOf } from '../../../src/library/search/scorer.js';
import { Visibility } from '../../../src/library/visibility.js';
import { FETCHED_AT, many, replyOf, shelf } from './support.js';

const filler = (words: number) => 'lorem '.repeat(words);

test('a title outranks a heading, which outranks a mention', () => {
  const { find } = shelf({
    'a/text': `# One\nquince ${filler(300)}`,
    'b/heading': `# Two\n## Quince\n${filler(300)}`,
    'c/title': `# Quince\n${filler(300)}`,
  });
  expect(find('quince')).toEqual(['c/title', 'b/heading', 'a/text']);
});

test('short pages, rare words and words in the order typed all count', () => {
  const { find } = shelf({
    ...many(20, (n) => [`x${n}/`, `pear ${n}`]),
    'a/long': `# A\nsloe ${filler(900)}`,
    'b/short': `# B\nsloe ${filler(90)}`,
    'c/common': '# C\npear pear pear fig',
    'd/rare': '# D\nfig fig fig pear',
    'g/one': '# G\ncat',
    'h/many': '# H\ncats',
    'e/apart': '# E\nyork is new',
    'f/together': '# F\nnew york is',
  });
  expect(['cat', 'cats'].map((word) => find(word)[0])).toEqual(['g/one', 'h/many']);
  expect(find('sloe')).toEqual(['b/short', 'a/long']);
  expect(find('new york')).toEqual(['f/together', 'e/apart']);
  expect(find('pear OR fig').slice(0, 2)).toEqual(['d/rare', 'c/common']);
});

test('links from other sites raise a page for as long as they last, and never past a title', () => {
  const { library, find, put, index } = shelf({ 'a/': '# A\nquince', 'b/': '# B\nquince', 'c/': '# Quince\nc' });
  put(many(20, (n) => [`b/${n}`, `=> / Home ${n}`]));
  expect(find('quince')).toEqual(['c/', 'a/', 'b/']);
  put(many(20, (n) => [`fans/~fan${n}/`, `=> gemini://b/ Link ${n}`]));
  expect(find('quince')).toEqual(['c/', 'b/', 'a/']);
  library.write(() => index.removeUnder('gemini://fans/'));
  expect(find('quince')).toEqual(['c/', 'a/', 'b/']);
});

const REVIEWS = many(3, (n) => [`fan${n}/p`, `# Orchardix, tried\nOrchardix is fine, part ${n}.`]);

test.each([
  ["its banner's alt text", '```Orchardix in ASCII art\n/\\/\\\n```\n# Welcome', 'Post', 'orchardix'],
  ['its prose', `# Welcome\nHello, this is the home of Orchardix.\n${filler(200)}`, 'Post', 'orchardix'],
  ['its prose, in lower case', '# Hi\nwelcome to orchardix, my place', 'Post', 'orchardix'],
  ["other pages' titles", '# Welcome', 'Orchardix news', 'orchardix'],
  ["other pages' titles, in plain words", '# Welcome', 'The Quiet Orchard - post', 'quiet orchard'],
])("a site's name finds its front page by %s", (_, front, title, query) => {
  const { find } = shelf({ ...REVIEWS, 'a/': front, ...many(5, (n) => [`a/${n}`, `# ${title} ${n}\nRain.`]) });
  expect(find(query)[0]).toBe('a/');
  expect(find(`${query} -site:a`)).not.toContain('a/');
});

test('what a site is about is not its name, and neither is a link or a late word on its front page', () => {
  const { find } = shelf({
    'a/': `# Kitchen\n=> /x Quince\n${filler(50)} Medlar`,
    ...many(5, (n) => [`a/${n}`, `# Pears ${n}`]),
    'b/p': '# Quince and medlar',
  });
  expect(find('pears')).not.toContain('a/');
  expect([find('quince')[0], find('medlar')[0]]).toEqual(['b/p', 'b/p']);
});

test('hidden pages do not make a word less rare', () => {
  const open = { 'a/p': '# A\nquince', 'b/p': '# B\nmedlar', 'c/p': '# C\nmedlar' };
  const { find, setRobots } = shelf({ ...open, ...many(9, (n) => [`shy/${n}`, `# ${n}\nquince`]) });
  setRobots('shy', 'User-agent: GPTBot\nDisallow: /');
  expect(find('quince medlar', { audience: 'model' })).toEqual(['a/p', 'b/p', 'c/p']);
});

test('duplicates fold into one result, across protocols and however many there are', () => {
  const { search } = shelf({
    ...many(1100, (n) => [`mirror${n}/`, '# Quince\nQuince jelly.']),
    'gopher://h/0/q': 'QUINCE\r\n\r\nquince jelly\r\n.\r\n',
    'other/': `# Other\nquince ${filler(50)}`,
  });
  expect(search('quince')).toMatchObject({
    results: [{ url: 'gemini://mirror0/', duplicates: 1100 }, { url: 'gemini://other/' }],
    total: 2,
    next_offset: null,
  });
});

test('self-indexed pages fold only when they share many words', () => {
  const { beginIndex, search } = shelf();
  const long = Array.from({ length: 30 }, (_, n) => `w${n}`).join(' ');
  beginIndex('a/i.gz', { 'a/1': 'fig', 'a/2': 'fig', 'a/3': long, 'a/4': long }).commit();
  expect([search('fig').total, search('w1').total]).toEqual([2, 1]);
});

test('no site fills the page, even when it has every one of the best pages', () => {
  const { find } = shelf({
    ...many(400, (n) => [`big/${n}`, `# Quince jelly ${n}`]),
    ...many(7, (n) => [`town/~user${n}/`, `# Page ${n}\njelly ${filler(500)} quince`]),
  });
  for (const query of ['quince', 'quince jelly']) {
    expect(find(query).map((url) => url.split('/')[0])).toEqual([...Array(3).fill('big'), ...Array(7).fill('town')]);
  }
  expect(find('quince site:big')).toHaveLength(10);
});

test('among thousands of matches the best come first, and pages neither repeat nor skip a result', () => {
  const { find, search, put } = shelf(
    many(2400, (n) => [`s${n % 50}/${n}`, `# ${n}\n${'pear '.repeat(1 + (n % 3))}x ${'fig '.repeat(1 + (n % 4))}`]),
  );
  put({ 'late/': '# Fig and pear' });
  for (const query of ['pear', 'pear fig', 'pear OR fig']) {
    const all = find(query, { limit: 2000 });
    expect([all[0], new Set(all).size]).toEqual(['late/', 1000]);
    for (const offset of [0, 7, 95, 500])
      expect(find(query, { offset, limit: 7 })).toEqual(all.slice(offset, offset + 7));
    const last = search(query, { offset: 990 });
    expect(last).toMatchObject({ next_offset: null, total: 2401, total_is_estimate: false });
  }
});

test('nor do they where a site has a mirror', () => {
  const { find } = shelf(many(120, (n) => [`${n % 2 ? 'mirror' : 'home'}/${n >> 1}`, `# ${n >> 1}\npear`]));
  const pages = [0, 10, 20, 30, 40, 50].flatMap((offset) => find('pear', { offset }));
  expect(pages).toEqual(find('pear', { limit: 100 }));
});

test('a newer page with linking sites comes first among thousands in which the word does not stand out', () => {
  const { find, put } = shelf(many(2100, (n) => [`s${n % 50}/${n}`, `# ${n}\nfig`]));
  put({ 'late/p': '# Late\nfig', ...many(15, (n) => [`fan${n}/`, `# ${n}\n=> //late/p`]) });
  expect(find('fig')[0]).toBe('late/p');
});

/** Sums in another order differ in their last bits. */
const rounded = (pages) => pages.map(({ id, score }) => ({ id, score: Number(score.toFixed(6)) }));

/** Every page's score, with nothing skipped. */
function exhaustively({ signals, pairs }) {
  const sums = new Map<number, number>();
  const all = { wants: () => true, add: (id: number, gain: number) => sums.set(id, (sums.get(id) ?? 0) + gain) };
  for (const signal of signals) signal.addTo(all, 0, signal.ids.length);
  const byPairs = (id: number) => pairs.reduce((sum, pair) => sum + (pair.isIn(id) ? pair.gain : 0), 0);
  const pages = rounded(Array.from(sums, ([id, sum]) => ({ id, score: sum + byPairs(id) })));
  return pages.sort((a, b) => b.score - a.score || a.id - b.id);
}

test('skipping blocks gives what scoring every page would, and most pages are skipped', () => {
  const random = seededRandom(14);
  const draw = (count: number) => Math.floor(count * random() ** 3);
  const text = (words: number) => Array.from({ length: words }, () => (draw(9) > 5 ? 'the' : `w${draw(60)}`)).join(' ');
  const { library, find, put } = shelf({ 'first/': '# First' });
  for (let batch = 0; batch < 30; batch++) {
    const page = () => `# ${text(2)}\n${text(3 + draw(40))}\n=> //s1/${draw(900)} ${text(1)}`;
    put(many(30, (n) => [`s${draw(9)}/${batch * 30 + n}`, page()]));
    // As deleted pages would, this spreads the ids over many blocks, with some batches across an edge.
    library.write(() => library.database.run("UPDATE sqlite_sequence SET seq = seq + 991 WHERE name = 'search_pages'"));
  }
  const store = new MatchStore(library.database, new Visibility(library, 'person'));
  const scoringFor = (query: string) => scoringOf(new Matcher(store, parseQuery(query)));
  const drawn = Array.from({ length: 60 }, (_, n) => text(1 + (n % 6)));
  for (const query of [...drawn, text(40), 'w3 OR w20', '"w0 w0" w2', 'type:gemtext']) {
    const scoring = scoringFor(query);
    const among = random() < 0.3 ? store.listOf(`w${draw(60)}`).ids : null;
    const isListed = (id: number) => among?.includes(id) ?? true;
    const best = new BestPages(scoring, among, isListed);
    const expected = exhaustively(scoring).filter(({ id }) => isListed(id));
    expect(rounded([...best.take(3), ...best.take(12), ...best.take(40)]), query).toEqual(expected.slice(0, 55));
  }

  const rows = exhaustively(scoringFor('w7')).map(({ id }) =>
    library.database.get('SELECT url, site FROM search_pages WHERE id = ?', id),
  );
  const fair = rows.filter((row) => rows.filter(({ site }) => site === row.site).indexOf(row) < 3);
  expect(find('w7')).toEqual(fair.slice(0, 10).map(({ url }) => url.replace('gemini://', '')));

  let scored = 0;
  const { signals, pairs } = scoringFor('w0 w50');
  const counting = signals.map((signal) => ({
    ...signal,
    addTo(block, from: number, to: number) {
      const add = (id: number, gain: number) => {
        scored++;
        block.add(id, gain);
      };
      signal.addTo({ wants: (id: number) => block.wants(id), add }, from, to);
    },
  }));
  new BestPages({ signals: counting, pairs }, null, () => true).take(3);
  expect(scored).toBeLessThan(store.listOf('w0').ids.length / 2);
});

test('a result says where it came from, when, and whether there is a copy', () => {
  const { search, library, setRobots } = shelf({ 'a/1': '# Fig one', 'a/2': '# Fig two' });
  library.write(() => library.captures.keep(replyOf('a/1', '# Fig one'), FETCHED_AT, 'copy'));
  expect(search('fig').results).toMatchObject([
    { title: 'Fig one', source: 'crawl', date: '2026-09-02T00:00:00+00:00', cached: true },
    { cached: false },
  ]);
  setRobots('a', 'User-agent: archiver\nDisallow: /');
  expect(search('fig').results.map(({ cached }) => cached)).toEqual([false, false]);
});

test.each([
  ['pruning', 'Today I\npruned\tit.', 'Today I [pruned] it.'],
  ['cafe', '😀 Café au lait', '😀 [Café] au lait'],
  ['"the fig"', 'The pear and the fig', 'The pear and [the fig]'],
  ['東京', '京都と東京と東北', '京都と[東京]と東北'],
  ['happiness c++', 'Happy with C++', '[Happy] with [C++]'],
  ['intitle:title -fig', '* Only\n=> /x the start', 'Only the start'],
  ['fig', 'Figs\n====\n /\\_/\\ \n----- A fig... or two! -----\n└──┘', '[Figs] A [fig]... or two!'],
  ['fig pear', `fig ${filler(99)}\nA fig, a pear.`, 'A [fig], a [pear].'],
  ['fig', `${filler(99)}fig ${filler(99)}`, `…${filler(9)}[fig] ${filler(22)}lorem…`],
])('the snippet for %s', (query, text, expected) => {
  const [{ snippet, hits }] = shelf({ 'a/': `# Title\n${text}` }).search(query).results;
  const marked = splitAtHits(snippet, hits).map(({ text, isHit }) => (isHit ? `[${text}]` : text));
  expect(marked.join('')).toBe(expected);
});
