import { randomBytes } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { parseUrl } from '../../src/formats/url.js';
import { MemoryIndex } from '../../src/library/site-search/memory-index.js';
import { searchSite } from '../../src/library/site-search/site-search.js';
import { product } from '../support/product.js';
import { gemtext, hole } from '../support/sites.js';
import { garden, INDEX, packed, rules, served, site, testLibrary } from './support.js';

function searcher(env = {}) {
  const library = testLibrary(env);
  const core = library.anew();
  const ask = (url: string, query: string, options = {}) =>
    searchSite(core, parseUrl(url), query, { audience: 'model', ...options });
  const paths = async (...args: Parameters<typeof ask>) =>
    (await ask(...args)).results.map(({ url }) => url.replace(/^\w+:\/\/[^/]*/, '')).sort();
  return { ...library, ask, paths };
}

it('answers from the library where that holds the site, with no request', async () => {
  const { crawl, ask, paths } = searcher();
  const [host, other] = [await garden({ '/robots.txt': rules('GPTBot', '/diary') }), await garden()];
  await crawl([host.url, other.url]);
  const requests = host.pages().length;
  expect(await ask(`${host.url}/quince.gmi`, 'OR jelly')).toMatchObject({ searched: 'library', site: `${host.url}/` });
  expect(await paths(host.url, 'jelly')).toEqual(['/quince.gmi']);
  expect(await paths(host.url, 'jelly', { audience: 'person' })).toEqual(['/diary.gmi', '/quince.gmi']);
  expect(host.pages()).toHaveLength(requests);
});

describe('with a self-index', () => {
  it('downloads it once in ten minutes, and keeps nothing on disk', async () => {
    const { ask, paths, clock, isOnDisk, found } = searcher();
    const host = await site({
      [INDEX]: packed('# Jelly\n=> a quince sugar\n=> log/b quince\n=> c sloe\n=> gemini://h/ quince'),
    });
    const [first, second] = await Promise.all([ask(host.url, 'sugar'), paths(`${host.url}/c`, 'quince')]);
    expect(first).toMatchObject({ searched: 'self-index', total: 1, results: [{ title: 'Jelly', lang: 'en' }] });
    expect(second).toEqual(['/a', '/log/b']);
    expect(await paths(host.url, 'quince -sugar')).toEqual(['/log/b']);
    expect([host.pages(), isOnDisk('sloe'), found('sloe')]).toEqual([[INDEX], false, []]);
    host.routes[INDEX] = packed('=> d sloe');
    clock.advance(600_000);
    expect(await paths(host.url, 'sloe')).toEqual(['/d']);
  });

  it("keeps to a folder, and takes the folder's own index before the site's", async () => {
    const { paths, ask } = searcher();
    const host = await site({
      '/': gemtext('# Home'),
      [INDEX]: packed('=> log/a fig\n=> log-book/a fig\n=> ~ash/old fig'),
      [`/~ash${INDEX}`]: packed('=> new fig\n=> /log/b fig'),
    });
    expect(await paths(`${host.url}/log/`, 'fig')).toEqual(['/log/a']);
    expect(await paths(`${host.url}/~ash/page.gmi`, 'fig')).toEqual(['/~ash/new']);
    expect(await ask(`${host.url}/unlisted/`, 'fig')).toMatchObject({ searched: 'visit', total: 0 });
  });

  it("leaves out what the site's or a user's robots.txt bars, for a person too", async () => {
    const { ask, paths } = searcher();
    const host = await site({
      [INDEX]: packed('=> a fig\n=> diary fig\n=> ~ash/a fig\n=> ~ash/no fig damson\n=> ~elm/a fig\n=> ~oak/a sloe'),
      '/robots.txt': rules('GPTBot', '/diary'),
      '/~ash/robots.txt': rules('ClaudeBot', '/no'),
      '/~elm/robots.txt': '41 Later\r\n',
    });
    expect(JSON.stringify(await ask(host.url, 'damsen'))).not.toContain('damson');
    expect(JSON.stringify(await ask(host.url, 'damson quince'))).not.toContain('/no');
    expect(await paths(host.url, 'fig', { audience: 'person' })).toEqual(['/a', '/~ash/a']);
    expect(await ask(host.url, 'fig')).toMatchObject({ message: expect.stringContaining('left out') });
  });

  it('obeys a new no while the index is still cached', async () => {
    const { paths, clock } = searcher({ GEMINI_ROBOTS_CACHE_TTL_SECONDS: '60' });
    const host = await site({ [INDEX]: packed('=> a fig\n=> b fig') });
    expect(await paths(host.url, 'fig')).toEqual(['/a', '/b']);
    host.routes['/robots.txt'] = rules('GPTBot', '/b');
    clock.advance(60_000);
    expect(await paths(host.url, 'fig')).toEqual(['/a']);
    host.routes['/robots.txt'] = rules('GPTBot', '/');
    clock.advance(60_000);
    await expect(paths(host.url, 'fig')).rejects.toMatchObject({ code: 'BLOCKED_BY_ROBOTS' });
  });

  it("reads the robots.txt of only ten of a shared host's users in one call", async () => {
    const { ask } = searcher();
    const lines = Array.from({ length: 30 }, (_, user) => `=> ~u${user}/a fig`);
    const host = await site({ [INDEX]: packed(lines.join('\n')) });
    const { results, message } = await ask(host.url, 'fig', { limit: 30 });
    expect([results.length, message]).toEqual([10, expect.stringContaining("one user's folder")]);
  });

  it.each([2, 30])('does not tell whether a barred page has a word, among %i users', async (users) => {
    const others = Array.from({ length: users - 1 }, (_, user) => `=> ~u${user}/a fig`);
    const answersWhereItHas = async (words: string) => {
      const host = await site({
        [INDEX]: packed([`=> a fig damson`, ...others, `=> ~ash/diary ${words}`].join('\n')),
        '/~ash/robots.txt': rules('GPTBot', '/'),
      });
      const answers = [];
      for (const [query, offset] of [
        ['damson', 1],
        ['damson', 50],
        ['sloe', 1],
        ['sloes gim', 0],
        ['fig -sloe', 99],
      ]) {
        answers.push(await searcher().ask(host.url, query, { offset, limit: 1 }));
      }
      return JSON.stringify(answers).replaceAll(host.url, '');
    };
    expect(await answersWhereItHas('damson sloe gin')).toEqual(await answersWhereItHas('medlar'));
  });

  it('gives pages with some of the words and a spelling, within the site', async () => {
    const host = await site({ [INDEX]: packed('=> a quince jelly\n> Boil the quinces.\n=> b sloe') });
    const { ask } = searcher();
    expect(await ask(host.url, 'quince jely')).toMatchObject({
      results: [{ url: `${host.url}/a`, snippet: 'Boil the quinces.', missing: ['jely'] }],
      suggestion: 'quince jelly',
    });
  });

  it('lets other work run while it reads a large one, and goes on from where it was stopped', async () => {
    const text = Array.from({ length: 350 }, (_, page) => `=> p${page} fig`).join('\n');
    const url = parseUrl(`gemini://h${INDEX}`);
    const file = { url, folder: '/', lang: null, fetchedAt: 0, chunks: () => [gzipSync(text)] };
    const [index, stop] = [new MemoryIndex(testLibrary().anew(), file, []), new AbortController()];
    setImmediate(() => stop.abort(new Error('Stopped')));
    await expect(index.load(stop.signal)).rejects.toThrow('Stopped');
    expect(index.unjudged.search('fig').total).toBe(0);
    await index.load(undefined);
    expect(index.unjudged.search('fig').total).toBe(350);
    index.release();
  });

  it('takes only the first 50,000 words of a page', async () => {
    const words = Array.from({ length: 50_001 }, (_, number) => number).join(' ');
    const [host, { paths }] = [await site({ [INDEX]: packed(`=> a ${words}`) }), searcher()];
    expect([await paths(host.url, '49999'), await paths(host.url, '50000')]).toEqual([['/a'], []]);
  });

  it('works on Gopher, where a no to indexers counts too', async () => {
    const { paths } = searcher();
    const host = await hole({
      'robots.txt': 'User-agent: veronica\nDisallow: /b\n',
      '/robots.txt': 'User-agent: veronica\nDisallow: /b\n',
    });
    host.routes[INDEX] = gzipSync(`=> ${host.url}/0/log/a fig\n=> ${host.url}/0/b fig\n=> ${host.url}/0/c fig`);
    expect(await paths(host.url, 'fig')).toEqual(['/0/c', '/0/log/a']);
    expect(await paths(`${host.url}/1/log`, 'fig')).toEqual(['/0/log/a']);
  });
});

describe('with neither', () => {
  const front = gemtext(
    '=> /cgi/q Search this capsule\n=> /search\n=> /log/a.gmi 2026-01-02 Search engines\n=> /b.gmi Research\n=> gemini://h/search Search the world',
  );
  const bomb = Buffer.concat(Array(65).fill(gzipSync(Buffer.alloc(2 ** 20, 'a '))));

  it.each([
    ['has no self-index', '51 No\r\n'],
    ['has no self-index', gemtext('=> a fig')],
    ['has no self-index', '31 gemini://h/search-index.gmi.gz\r\n'],
    ['is damaged', served(gzipSync(`=> a fig ${randomBytes(500).toString('hex')}`).subarray(0, 200))],
    ['is damaged', packed('Prose.')],
    ['is too large', served(bomb)],
  ])("says that it %s, and gives the site's own search links", async (why, reply) => {
    const { ask } = searcher();
    const host = await site({ '/': front, [INDEX]: reply });
    await ask(host.url, 'fig');
    expect(await ask(host.url, 'fig')).toMatchObject({
      searched: 'visit',
      results: [],
      message: expect.stringContaining(why),
      search_links: [
        { url: `${host.url}/cgi/q`, text: 'Search this capsule' },
        { url: `${host.url}/search`, text: null },
      ],
    });
    expect(host.pages()).toEqual([INDEX, '/', '/b.gmi', '/log/a.gmi']);
  });

  it('offers no search that robots.txt bars', async () => {
    const some = await site({ '/': front, '/robots.txt': rules('*', '/search?') });
    expect((await searcher().ask(some.url, 'fig')).search_links).toMatchObject([{ url: `${some.url}/cgi/q` }]);
    const none = await site({ '/': gemtext('=> /search'), '/robots.txt': rules('ClaudeBot', '/search') });
    expect(await searcher().ask(none.url, 'fig')).toMatchObject({
      search_links: [],
      message: expect.stringContaining('search is closed'),
    });
  });

  it("gives a hole's search items", async () => {
    const host = await hole({});
    const menu = `7Ask\t/q\t127.0.0.1\t${host.port}\r\n7Veronica\t/v\th\t70\r\n.\r\n`;
    Object.assign(host.routes, { '': menu, '/': menu });
    expect((await searcher().ask(host.url, 'fig')).search_links).toEqual([{ url: `${host.url}/7/q`, text: 'Ask' }]);
  });

  it('does not take a passing failure for a missing index', async () => {
    const [host, { ask }] = [await site({ '*': '41 Later\r\n' }), searcher()];
    await expect(ask(host.url, 'fig')).rejects.toMatchObject({ code: 'TEMPORARY_ERROR' });
    host.routes['/'] = gemtext('# Figs');
    expect(await ask(host.url, 'fig')).toMatchObject({ total: 1, message: expect.stringContaining('not be fetched') });
    host.routes[INDEX] = packed('=> a fig');
    expect(await ask(host.url, 'fig')).toMatchObject({ searched: 'self-index' });
  });
});

it('is a tool, whose list goes on where the budget cut it', async () => {
  const lines = Array.from(
    { length: 12 },
    (_, page) => `# Fig ${page}\n=> p${page} fig\n> ${'Figs ripen late. '.repeat(9)}`,
  );
  const host = await site({ [INDEX]: packed(lines.join('\n')) });
  const { call } = await product({ PORCHLIGHT_MAX_RESULT_CHARS: '1500' }).mcp();
  const first = await call('site_search', { url: host.url, query: 'fig' });
  const next = await call('site_search', { url: host.url, query: 'fig', offset: first.next_offset });
  expect(first).toMatchObject({
    kind: 'site_search',
    searched: 'self-index',
    total: 12,
    next_offset: first.results.length,
  });
  expect(first.results.length).toBeLessThan(10);
  expect(first.results).not.toContainEqual(next.results[0]);
});
