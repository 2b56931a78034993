// What a page takes from its URL and from the links to it: words, a title, a date and its standing.
import { expect, test } from 'vitest';
import { many, shelf, urlOf } from './support.js';

const sources = ({ backlinks }) => backlinks.map(({ url }) => url.replace('gemini://', ''));

test('the words of a path and of links find a page, for as long as the links last', () => {
  const { put, find, whole } = shelf({
    'a/recipes/falafel.txt': 'Soak the chickpeas.',
    'b/': '# B\n=> //a/recipes/falafel.txt Supper from Cairo',
  });
  expect([find('falafel recipe'), whole('cairo chickpeas')]).toEqual([
    ['a/recipes/falafel.txt'],
    ['a/recipes/falafel.txt'],
  ]);
  expect(find('chickpeas -cairo')).toHaveLength(1);
  put({ 'b/': '# B' });
  expect(find('cairo')).toEqual([]);
});

test("a site's name finds its front page", () => {
  const posts = (site: string, name: string, back = '') =>
    many(30, (n) => [`${site}${n}.gmi`, `# ${name} ${n}\n${name} has news. ${name} is out.\n${back}`]);
  const { find } = shelf({
    ...posts('a/', 'Orchardix', '=> / Orchardix'),
    'a/': '# A system for the patient',
    ...posts('medlar.example/', 'Medlar'),
    'medlar.example/': '# Welcome',
    ...posts('town/~ash/', 'Ash'),
    'town/~ash/': '# Hello',
  });
  const first = ['orchardix', 'medlar', 'medlar.example', 'ash'].map((query) => find(query)[0]);
  expect(first).toEqual(['a/', 'medlar.example/', 'medlar.example/', 'town/~ash/']);
});

test('links count across redirects, a missing slash and duplicates', () => {
  const { redirect, find, whole, searcher } = shelf({
    'a/rival': '# Rival\nquince',
    'a/guide/': '# Guide\nquince',
    'mirror/guide': '# Guide\nquince',
    'slash/': '# S\n=> //a/guide Handbook',
    'moved/': '# M\n=> //a/old Manual',
    'twin/': '# T\n=> //mirror/guide Primer',
  });
  redirect('a/old', 'a/older');
  redirect('a/older', 'a/guide/');
  expect(sources(searcher().backlinks(urlOf('a/guide/')))).toEqual(['moved/', 'slash/', 'twin/']);
  expect(sources(searcher().backlinks(urlOf('a/old')))).toEqual(['moved/', 'slash/', 'twin/']);
  expect(find('quince')).toEqual(['a/guide/', 'a/rival']);
  for (const word of ['handbook', 'manual', 'primer']) expect(whole(`quince ${word}`)).toEqual(['a/guide/']);
  expect(find('gemini://a/old')).toEqual(['a/guide/']);
});

test('a page with no title of its own is called what its site calls it, and not what strangers do', () => {
  const { search } = shelf({
    'a/x1.txt': 'first, soak the chickpeas overnight and then',
    'a/': '# A\n=> x1.txt Falafel at home',
    ...many(3, (n) => [`b/${n}`, `=> //a/x1.txt A rude name\n${n}`]),
  });
  expect(search('chickpeas').results[0].title).toBe('Falafel at home');
});

test('an image that was found dead is no result, whatever links to it later, until it is fetched', () => {
  const { library, index, put, find } = shelf({ 'a/1': '# One\n=> cat.png Tabby' });
  library.write(() => index.remove('gemini://a/cat.png'));
  put({ 'a/2': '# Two\n=> cat.png Tabby' });
  expect(find('type:image')).toEqual([]);
  put({ 'a/cat.png': '\x89PNG' }, 'image/png');
  put({ 'a/2': '# Two\n=> cat.png Tabby' });
  expect(find('type:image')).toEqual(['a/cat.png']);
});

function logs() {
  const books = shelf({
    'a/': '# Orchard\n=> one 2026-03-01 One\n=> two 2025-01-05 Two\n=> soon 2031-01-01 Soon\n=> //b/plain 2026-08-01 Not ours',
    'a/one': '# One\nfig',
    'a/two': '# Two\nfig fig fig',
    'a/soon': '# Soon\nfig',
    'b/2026-05-01-named.gmi': '# Named\nfig',
    'b/stated': '---\ntitle: Stated\ndate: 2026-04-01\n---\nfig',
    'b/fed': '# Fed\nfig',
    'b/plain': '# Plain\nfig',
  });
  const entry = '<entry><title>Fed</title><link href="/fed"/><updated>2026-06-01T08:00:00Z</updated></entry>';
  books.put({ 'b/atom.xml': `<feed xmlns="http://www.w3.org/2005/Atom"><title>B</title>${entry}</feed>` }, 'text/xml');
  return books;
}
const NEWEST_FIRST = ['b/fed', 'b/2026-05-01-named.gmi', 'b/stated', 'a/one', 'a/two'];

test('posts are dated by logs, feeds, names and their own text, but never in the future or by another site', () => {
  const { find, search, searcher, put } = logs();
  expect(find('fig sort:newest').slice(0, 5)).toEqual(NEWEST_FIRST);
  expect(find('fig', { newestFirst: true }).slice(5).sort()).toEqual(['a/soon', 'b/plain']);
  expect(find('fig after:2026-03-01 before:2026-05').sort()).toEqual(['a/one', 'b/stated']);
  expect(search('fig before:2026').results).toMatchObject([{ published: '2025-01-05T12:00:00+00:00' }]);
  expect(searcher().feeds().feeds).toMatchObject([
    { url: 'gemini://a/', last_post: '2026-08-01T12:00:00+00:00' },
    { url: 'gemini://b/atom.xml', last_post: '2026-06-01T08:00:00+00:00' },
  ]);
  put({ 'a/': '# Orchard' });
  expect(find('fig before:2026')).toEqual([]);
});

test('a log is known by its dated entries, and a post with dated comments is none', () => {
  const sections = [1, 2, 3].map((day) => `## 2026-02-0${day} 10:00 UTC\nWords\n`).join('');
  const { searcher } = shelf({
    'a/tinylog.gmi': `# Tiny\n${sections}`,
    'a/post.gmi': `# Post\n${sections}`,
    'a/': `# Front\n${[1, 2, 3].map((day) => `=> 2026-03-0${day}-x.gmi Post ${day}\n`).join('')}`,
  });
  expect(searcher().feeds().feeds).toMatchObject([{ url: 'gemini://a/' }, { url: 'gemini://a/tinylog.gmi' }]);
});

test('the latest posts are of all sites or of one, and no site fills the list', () => {
  const { searcher, put } = logs();
  const latest = (options = {}) =>
    searcher()
      .latest(options)
      .posts.map(({ url }) => url.replace('gemini://', ''));
  expect(latest()).toEqual(NEWEST_FIRST);
  expect(searcher().latest({ site: urlOf('a/one'), limit: 1 })).toEqual({
    posts: [
      {
        url: 'gemini://a/one',
        title: 'One',
        summary: 'fig',
        published: '2026-03-01T12:00:00+00:00',
        site: { url: 'gemini://a/', title: 'Orchard' },
      },
    ],
    per_site: null,
    total: 2,
    next_offset: 1,
  });
  put(many(20, (n) => [`town/~busy/2026-07-${n + 10}.gmi`, `# Day ${n}`]));
  expect(latest().slice(4)).toEqual(['town/~busy/2026-07-25.gmi', ...NEWEST_FIRST]);
  expect(['a/x', 'town/~busy/x', 'town/~idle/', 'c/'].map((url) => searcher().site(urlOf(url)))).toEqual([
    { url: 'gemini://a/', title: 'Orchard', pages: 4 },
    { url: 'gemini://town/~busy/', title: null, pages: 20 },
    null,
    null,
  ]);
});

test('a post that was read before its date gets that date when it is read again, unchanged', () => {
  const pages = {
    'a/': '# Log\n=> soon 2026-10-01 Soon\n=> old 2026-01-01 Old',
    'a/2026-10-02-named.gmi': '# Named\nfig',
    'a/stated': '# Stated\nPosted 2026-10-03\n\nfig',
  };
  const { put, find, searcher } = shelf({ ...pages, 'a/soon': '# Soon\nfig' });
  expect(find('fig after:2026')).toEqual([]);
  put(pages, undefined, Date.UTC(2026, 9, 1));
  expect(find('fig after:2026')).toEqual(['a/soon']);
  expect(searcher().feeds().feeds).toMatchObject([{ last_post: '2026-10-01T12:00:00+00:00' }]);
  put(pages, undefined, Date.UTC(2026, 9, 3));
  expect(find('fig after:2026')).toHaveLength(3);
});

test.each([
  ['a/d/', 'a/d/index.gmi'],
  ['a/d/index.gmi', 'a/d'],
  ['a/d', 'a/d/'],
  ['gopher://h/', 'gopher://h/1/'],
  ['gopher://h/1/d/', 'gopher://h/1d'],
])('a link counts for the page that is held as %s if it names %s', (held, linked) => {
  const [page, link] = [{ [held]: 'ifig\t\t\t\r\n' }, { 'b/': `# B\n=> ${urlOf(linked).href} Handbook` }];
  for (const [first, second] of [
    [page, link],
    [link, page],
  ]) {
    const { put, find, searcher, library } = shelf(first);
    put(second);
    for (const name of [held, linked]) expect(sources(searcher().backlinks(urlOf(name)))).toEqual(['b/']);
    expect([find('handbook -site:b'), find(urlOf(linked).href)]).toEqual([[held], [held]]);
    expect(library.database.all('SELECT url FROM search_pages WHERE linking_sites')).toEqual([
      { url: urlOf(held).href },
    ]);
  }
});

test('a log names and dates a post under any of its names, and a front page names its site under any', () => {
  const { search, searcher } = shelf({
    'a/index.gemini': '# Orchard\n=> p1/index.gmi 2026-03-01 Falafel at home\n=> p2 2026-02-01 Tea',
    'a/p1/': 'first, soak the chickpeas overnight and then',
  });
  expect(search('chickpeas').results).toMatchObject([
    { title: 'Falafel at home', published: '2026-03-01T12:00:00+00:00' },
  ]);
  expect(searcher().sites().sites).toMatchObject([{ title: 'Orchard' }]);
});

test('two names with the same words are listed once, and with other words are two pages', () => {
  const log = '# Log\n=> //c/ Fig\n=> 1 2026-03-01 One\n=> 2 2026-02-01 Two';
  const { searcher, find, put } = shelf({ 'a/d/': log, 'a/d/index.gmi': log, 'b/': '=> //a/d/index.gmi Diary' });
  const lists = () => [find('fig'), searcher().feeds().feeds, searcher().backlinks(urlOf('c/')).backlinks];
  expect(lists().map(({ length }) => length)).toEqual([1, 1, 1]);
  expect(sources(searcher().backlinks(urlOf('a/d/')))).toEqual(['b/']);
  put({ 'a/d/index.gmi': `${log}\nMore` });
  expect(lists().map(({ length }) => length)).toEqual([2, 2, 2]);
  expect(['a/d/', 'a/d/index.gmi'].map((url) => searcher().backlinks(urlOf(url)).total)).toEqual([0, 1]);
});
