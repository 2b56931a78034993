// A library as an earlier version left it.
import { deflateRawSync } from 'node:zlib';
import { expect, test, vi } from 'vitest';
import { changeLibrary, upgradeLibrary } from '../../../src/library/change.js';
import { OpenLibrary } from '../../../src/library/open-library.js';
import { withLibraryRules } from '../../../src/library/rules/watch-rules.js';
import { MIGRATIONS } from '../../../src/library/schema.js';
import { checksumOf } from '../../../src/library/search/crawled-entry.js';
import { termsOf } from '../../../src/library/search/terms.js';
import { viewFor } from '../../../src/library/view.js';
import { readPage, type TextPage } from '../../../src/page/page.js';
import { Reader } from '../../../src/reader/reader.js';
import { Sqlite } from '../../../src/store/sqlite.js';
import { testCore } from '../../support/core.js';
import { setRules } from '../../support/library.js';
import { product } from '../../support/product.js';
import { gemtext } from '../../support/sites.js';
import { isInFiles, rules, site } from '../support.js';
import { FETCHED_AT, replyOf, shelf, urlOf } from './support.js';

function released(pages, env = {}) {
  const core = testCore(env);
  const database = Sqlite.open(core.settings.places.libraryFile, MIGRATIONS.slice(0, 1));
  database.transaction(() => {
    database.run("INSERT INTO search_editions VALUES (1, 'gemini://self/i.gz', ?, 1)", FETCHED_AT);
    for (const [index, page] of pages.entries()) {
      const { title, text = '', words = text, links = {}, bars = 0, edition = null, parent = null, lang = null } = page;
      const [id, url] = [index + 1, urlOf(page.url).href];
      database.run(
        `INSERT INTO search_pages (id, url, origin, edition, parent, type, title, lang, fetched_at, bars, fingerprint)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
        ...[id, url, url.replace(/(?<=\w)\/.*/, ''), edition, parent, parent ? 'image' : 'gemtext'],
        ...[title, lang, FETCHED_AT, bars, id],
      );
      database.run('INSERT INTO search_terms (rowid, body) VALUES (?, ?)', BigInt(id), termsOf(words).join(' '));
      if (text) database.run('INSERT INTO search_texts VALUES (?, ?)', id, deflateRawSync(text.slice(0, 100_000)));
      for (const [target, label] of Object.entries(links)) {
        database.run('INSERT INTO search_links VALUES (?, ?, ?, NULL, 0)', id, urlOf(target).href, label as string);
      }
    }
  });
  database.close();
  const find = (query: string, audience = 'person') =>
    viewFor(core, audience as 'person')
      .index.search(query)
      .results.map(({ url }) => url.replace('gemini://', ''));
  return { core, find };
}

const numbered = (count: number, origin = 'a') =>
  Array.from({ length: count }, (_, n) => ({ url: `${origin}/${n}`, title: `Page ${n}`, text: `fig number${n}` }));

test('every page is found again, by what it was found by and by more, and stays hidden as it was', async () => {
  const { core, find } = released([
    {
      url: 'a/',
      title: 'Orchard',
      text: 'Our log',
      links: { 'a/recipes/p1': '2026-01-02 Supper', 'a/cat.png': 'Tabby' },
    },
    { url: 'a/cat.png', title: 'Tabby', parent: 1, bars: 2 },
    { url: 'a/recipes/p1', title: 'Quince jelly', text: 'Boil the fruits.' },
    { url: 'a/shy', title: 'Diary', text: 'qzxmedlar', bars: 1 },
    { url: 'a/long', title: 'Long', text: `${'lorem '.repeat(17_000)}damson cheeses` },
    { url: 'a/de', title: 'Bericht', text: 'Alte Häuser', lang: 'de' },
    { url: 'self/p', title: 'Plums', words: 'greengages pruning 京東', edition: 1 },
  ]);
  expect(() => find('quince')).toThrow(/still being upgraded/);
  await upgradeLibrary(core);
  const cases = {
    '"boil the fruit"': ['a/recipes/p1'],
    'intitle:quince supper recipe after:2026': ['a/recipes/p1'],
    '"damson cheese"': ['a/long'],
    haus: ['a/de'],
    'plum greengage pruned 京東': ['self/p'],
    東京: [],
    'tabby type:image': ['a/cat.png'],
    qzxmedlar: ['a/shy'],
  };
  for (const [query, urls] of Object.entries(cases)) expect.soft(find(query), query).toEqual(urls);
  expect([find('qzxmedlar', 'model'), find('type:image', 'web')]).toEqual([[], []]);
  const { index } = viewFor(core, 'person');
  expect(index.stats()).toMatchObject({ crawled_pages: 5, self_indexed_pages: 1, images: 1 });
  expect([index.backlinks(urlOf('a/recipes/p1')).total, index.search('greengog').suggestion]).toEqual([1, null]);

  await changeLibrary(core, { create: false }, (library) => ({
    removed: library.write(() => library.search.remove('gemini://a/shy')),
  }));
  expect(isInFiles(core.settings.places.dataDir, 'xmedlar')).toBe(false);
});

test('a fetch obeys a robots.txt without waiting for the upgrade, and the no outlasts it', async () => {
  const host = await site({ '/robots.txt': rules('GPTBot', '/1'), '/0': gemtext('# Hello') });
  const { core, find } = released(numbered(3, host.url));
  const library = core.shared(OpenLibrary).current();
  setRules(library, `${host.url}/robots.txt`, 'User-agent: indexer\nDisallow: /2', FETCHED_AT);
  await new Reader(withLibraryRules(core)).fetch(`${host.url}/0`);
  expect(library.search.upgrade.isPending).toBe(true);
  await upgradeLibrary(core);
  expect([find('fig').length, find('fig', 'model').length]).toEqual([2, 1]);
});

test('two processes can share the upgrade', async () => {
  const { core, find } = released([...numbered(450), { url: 'self/p', title: 'P', words: 'fig', edition: 1 }]);
  const other = testCore({ PORCHLIGHT_DATA_DIR: core.settings.places.dataDir });
  await Promise.all([upgradeLibrary(core), upgradeLibrary(other)]);
  expect([viewFor(core, 'person').index.search('fig').total, find('number449')]).toEqual([451, ['a/449']]);
});

test('an upgrade that is killed loses nothing, and the next command goes on with it', async () => {
  const user = product();
  const { core } = released([...numbered(1500), { url: 'self/p', title: 'P', words: 'fig', edition: 1 }], user.env);
  const { database } = core.shared(OpenLibrary).current();
  const { child, ended, says } = user.start(['forget', 'gemini://elsewhere/', '--yes']);
  await says(/Upgrading the library's search index: \d+% done/);
  await vi.waitUntil(() => !database.get('SELECT 1 FROM search_pages WHERE id = 1'), { timeout: 30_000, interval: 5 });
  child.kill('SIGKILL');
  await ended;
  const { call } = await user.mcp();
  expect(await call('library_search', { query: 'fig' })).toMatchObject({ total: 1501 });
});

test('a page from version 3 keeps its backlinks, and is indexed again when it is next read, unchanged', () => {
  const text = '+++ title = "Bletting" +++\nmedlar';
  const { dataDir, libraryFile } = testCore().settings.places;
  const database = Sqlite.open(libraryFile, MIGRATIONS.slice(0, 3));
  database.exec(`DELETE FROM search_upgrade;
    INSERT INTO search_pages (id, url, origin, site, type, title, title_confidence, fetched_at, hidden_from, fingerprint, checksum)
    VALUES (1, 'gemini://a/d/', 'gemini://a', 1, 'gemtext', 'title = Bletting', 'stated', 1, 0, 1, ${checksumOf(readPage(replyOf('a/d/', text)) as TextPage)}),
      (2, 'gemini://b/', 'gemini://b', 2, 'gemtext', 'B', 'stated', 1, 0, 2, 2);
    INSERT INTO search_anchors VALUES (1, 'gemini://a/d', 2, '', 0, '[]', 0);
    INSERT INTO search_links VALUES (2, 1)`);
  database.close();
  const { put, search, searcher } = shelf({}, { PORCHLIGHT_DATA_DIR: dataDir });
  const seen = () => [search('gemini://a/d/').results[0].title, searcher().backlinks(urlOf('a/d/')).total];
  expect(seen()).toEqual(['title = Bletting', 1]);
  put({ 'a/d/': text });
  expect(seen()).toEqual(['Bletting', 1]);
});
