import { expect, test } from 'vitest';
import { heldUrlOf } from '../../../src/library/held-url.js';
import { viewFor } from '../../../src/library/view.js';
import { many, shelf, urlOf } from './support.js';

const day = (daysBack: number) => new Date(Date.UTC(2026, 7, 1 - daysBack)).toISOString().slice(0, 10);
const log = (site: string, posts: number, daysBack = 0) =>
  many(posts, (n) => [`${site}${day(daysBack + n)}.gmi`, `# Post ${n} of ${site}`]);

/** Every entry of a list, by following `next_offset`. */
function walk(read: (window: object) => { total: number; next_offset: number | null }, field: string) {
  const entries = [];
  for (let offset: number | null = 0; offset !== null; ) {
    const part = read({ offset, limit: 7 });
    entries.push(...part[field]);
    offset = part.next_offset;
    if (offset === null) expect(entries).toHaveLength(part.total);
  }
  return entries;
}

test('the latest posts fall by date from page to page, with the five newest of every site', () => {
  const quiet = many(220, (n) => [`town/~u${n}/${day(400 + n)}.gmi`, `# Only post ${n}`]);
  const { searcher } = shelf({ ...log('busy/', 40), ...log('town/', 9, 3), ...quiet });
  const posts = walk((window) => searcher().latest({ ...window, limit: 7 }), 'posts');
  const dates = posts.map(({ published }) => published);
  const of = (site: string) => posts.filter((post) => post.site.url === `gemini://${site}`).map(({ url }) => url);
  expect(dates).toEqual(dates.toSorted().reverse());
  expect(of('busy/')).toEqual(Object.keys(log('busy/', 5)).map((url) => urlOf(url).href));
  expect([of('town/').length, posts.length, searcher().latest().per_site]).toEqual([5, 230, 5]);
  expect(searcher().latest({ site: urlOf('town/x') })).toMatchObject({ total: 9, per_site: null });
});

test('a site that alone has posts has all of them listed, and hidden posts take none of its places', () => {
  const { searcher, setRobots } = shelf({ ...log('a/shy/', 6), ...log('a/', 8, 10), ...log('b/', 1), 'c/': '# C' });
  setRobots('a', 'User-agent: GPTBot\nDisallow: /shy\n\nUser-agent: webproxy\nDisallow: /shy');
  setRobots('b', 'User-agent: GPTBot\nDisallow: /');
  expect(searcher('model').latest()).toMatchObject({ total: 8, per_site: null });
  const onWeb = searcher('web').latest();
  expect([onWeb.total, JSON.stringify(onWeb).includes('shy')]).toEqual([6, false]);
});

test('a post is listed once, whatever repeats it', () => {
  const post = '# Quince\nBoil it.';
  const { searcher } = shelf({
    'a/2026-01-01.gmi': post,
    'a/2026-01-01.txt': post,
    'mirror/2026-01-01.gmi': post,
    ...log('b/', 1),
  });
  expect(
    searcher()
      .latest()
      .posts.map(({ summary }) => summary),
  ).toEqual([null, 'Boil it.']);
  expect(searcher().latest({ site: urlOf('a/') }).total).toBe(1);
});

const TOWN = {
  'town/': '# Town square\n=> cat.png Cat',
  'town/news/': '# News\nfig',
  'town/news/index.gmi': '# News\nfig',
  'town/~ash/': '# Zucchini diaries\nfig',
  'town/~ash/shy.gmi': '# Shy\nfig fig',
  'town/users/elm/': '# apple press',
  'town/~oak/a.gmi': '# Acorns',
  'www.town/': '# Mulberry\nfig',
};

test("each user's folder is a site, and sites go by name", () => {
  expect(
    shelf(TOWN)
      .searcher()
      .sites()
      .sites.map(({ url, title, pages }) => [url, title, pages]),
  ).toEqual([
    ['gemini://town/users/elm/', 'apple press', 1],
    ['gemini://www.town/', 'Mulberry', 1],
    ['gemini://town/~oak/', null, 1],
    ['gemini://town/', 'Town square', 2],
    ['gemini://town/~ash/', 'Zucchini diaries', 2],
  ]);
});

test.each([
  ['person', {}, 5],
  ['web', {}, 4],
  ['model', {}, 4],
  ['model', { GEMINI_DENIED_MIME_TYPES: 'text/gemini' }, 0],
])('for a %s, every count is that of its list', (audience, env, siteCount) => {
  const { searcher, setRobots, beginIndex, index, library } = shelf({ ...TOWN, 'gone/': '# Gone' }, env);
  beginIndex('town/~elm/i.gz', { 'town/~elm/unfinished.gmi': 'fig' });
  library.write(() => index.remove('gemini://gone/'));
  setRobots('town', 'User-agent: GPTBot\nDisallow: /~ash/shy\n\nUser-agent: webproxy\nDisallow: /~oak');
  const seen = searcher(audience);
  const sites = walk((window) => seen.sites(window), 'sites');
  for (const { url, title, pages } of sites) {
    expect(seen.site(urlOf(url))).toEqual({ url, title, pages });
    expect(walk((window) => seen.pages(urlOf(url), window), 'pages')).toHaveLength(pages);
  }
  expect(sites).toHaveLength(siteCount);
  expect(seen.stats()).toMatchObject({ sites: siteCount, pages: sites.reduce((sum, { pages }) => sum + pages, 0) });
});

test("a search of a site takes in neither its users' folders nor its subdomains", () => {
  expect(shelf(TOWN).find('fig', { site: urlOf('town/') })).toEqual(['town/news/']);
});

test.each([
  ['hole', 'gopher://hole/'],
  ['hole/0/missing.txt', 'gopher://hole/0/missing.txt'],
  ['hole:7070/~ash/', 'gopher://hole:7070/1/~ash/'],
  ['gemini://hole/', 'gemini://hole/'],
  ['both', 'gemini://both/'],
  ['unknown/a', 'gemini://unknown/a'],
])('%s is taken for %s', (typed, url) => {
  const held = ['gopher://hole/0/a', 'gopher://hole:7070/0/~ash/a', 'gopher://both/0/a', 'both/a'];
  const { library } = shelf(Object.fromEntries(held.map((each) => [each, `Words of ${each}`])));
  expect(heldUrlOf(viewFor(library.core, 'person'), typed).href).toBe(url);
});
