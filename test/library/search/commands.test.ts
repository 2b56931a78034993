import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { product } from '../../support/product.js';
import { shelf } from './support.js';

function stocked() {
  const user = product();
  const pages = {
    'a/': '# Quince \x1b[31mjelly\nBoil the quince.\n=> diary 2026-01-02 Diary',
    'a/diary': '# Diary\nA medlar and a quince.',
  };
  return { user, ...shelf(pages, { HOME: user.home }) };
}

test('search prints results for a person, and takes -word for part of the query', async () => {
  const { user } = stocked();
  const [first, second, mistyped, dashes] = await Promise.all([
    user.run(['search', 'quince', '--limit', '1']),
    user.json(['search', '-boil', 'quince']),
    user.run(['search', 'quince', '--jsno']),
    user.run(['search', '--', '--medlar']),
  ]);
  expect(first.stdout).toBe(
    '1. Quince jelly\n   gemini://a/\n   Boil the *quince*. 2026-01-02 Diary\n   crawled 2026-09-02\n\n2 results. For more, add --offset 1.\n',
  );
  expect(second).toMatchObject({
    results: [{ url: 'gemini://a/diary', hits: [[15, 21]] }],
    total: 1,
    next_offset: null,
  });
  expect(mistyped).toMatchObject({ code: 2, stderr: expect.stringContaining("unknown option '--jsno'") });
  expect(dashes.stdout).toContain('gemini://a/diary');
});

test('search shows pages with some of the words, a suggestion and why nothing matched, also for one site', async () => {
  const { user } = stocked();
  const [slip, newest, ofSite] = await Promise.all([
    user.run(['search', 'medlar', 'quinec', '--limit', '1']),
    user.json(['search', 'quince', '--newest']),
    user.json(['search', '--site', 'a', 'medlar']),
  ]);
  expect(slip.stdout).toBe(
    `No page has "quinec".\nDid you mean: medlar quince\n
1. Diary\n   gemini://a/diary\n   A *medlar* and a *quince*.\n   Missing: quinec\n   posted 2026-01-02, crawled 2026-09-02\n
0 results with every word. For more, add --offset 1.\n`,
  );
  expect(newest.results[0].url).toBe('gemini://a/diary');
  expect(ofSite).toMatchObject({ searched: 'library', total: 1 });
});

test('backlinks, feeds, sites, stats and latest report on the library', async () => {
  const { user } = stocked();
  const commands = [['backlinks', 'a/diary'], ['feeds'], ['sites'], ['stats'], ['latest']];
  const [backlinks, feeds, sites, stats, latest] = await Promise.all(commands.map((command) => user.run(command)));
  expect(backlinks.stdout).toMatch(/^gemini:\/\/a\/ .* 2026-01-02 Diary$/m);
  expect(feeds.stdout).toMatch(/^gemini:\/\/a\/ +gemtext +2026-01-02/m);
  expect(sites.stdout).toMatch(/^gemini:\/\/a\/ +2 +crawl/m);
  expect(stats.stdout).toMatch(/^Pages +2 \(2 crawled, 0 self-indexed\)$/m);
  expect(latest.stdout).toMatch(/^2026-01-02 .*: Diary\n +gemini:\/\/a\/diary\n\n1 post\.\n$/);
});

test('with no library a search finds nothing, says what to do and makes no file, and the tool says so', async () => {
  const user = product();
  const [ended, stats, { client }] = await Promise.all([user.run(['search', 'fig']), user.json(['stats']), user.mcp()]);
  expect(ended).toMatchObject({
    code: 0,
    stdout: 'The library has no pages.\n',
    stderr: expect.stringContaining('submit'),
  });
  expect([stats.pages, existsSync(stats.file)]).toEqual([0, false]);
  const result = await client.callTool({ name: 'library_search', arguments: { query: 'fig' } });
  expect(result.structuredContent).toMatchObject({ error: { code: 'NO_LIBRARY' } });
});

test('library_search obeys a no that comes while the server runs', async () => {
  const { user, setRobots } = stocked();
  const { call } = await user.mcp();
  expect(await call('library_search', { query: 'quince', limit: 1 })).toMatchObject({ total: 2, next_offset: 1 });
  setRobots('a', 'User-agent: GPTBot\nDisallow: /diary');
  expect(await call('library_search', { query: 'quince' })).toMatchObject({
    kind: 'search',
    results: [{ url: 'gemini://a/', source: 'crawl', cached: false }],
    total: 1,
  });
});
