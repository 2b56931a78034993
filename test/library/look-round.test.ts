import { existsSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { parseUrl } from '../../src/formats/url.js';
import { readPageFile } from '../../src/library/self-index/file-text.js';
import { SeenPages } from '../../src/library/site-search/seen-pages.js';
import { searchSite } from '../../src/library/site-search/site-search.js';
import { fakeClock, PACED, testCore } from '../support/core.js';
import { gemtext, hole, plain } from '../support/sites.js';
import { asked, hangUp, INDEX, packed, rules, site } from './support.js';

const many = (count: number, line: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => line(n)).join('\n');

function visitor(env = {}) {
  const clock = fakeClock();
  const core = testCore(env, { clock });
  const ask = (url: string, query: string, options = {}) =>
    searchSite(core, parseUrl(url), query, { audience: 'model', ...options });
  const paths = async (...args: Parameters<typeof ask>) =>
    (await ask(...args)).results.map(({ url }) => url.replace(/^\w+:\/\/[^/]*/, ''));
  return { core, clock, ask, paths };
}

/** More sections than one call can read, with the kitchen last. */
const orchard = (more = {}) =>
  site({
    '/': gemtext(`# Orchard\n=> log/ Log\n${many(15, (n) => `=> row${n}/ Row ${n}`)}\n## Baking\n=> kitchen/ Kitchen`),
    '/log/': gemtext(many(30, (n) => `=> ${n}.gmi 2024-01-01 Pears in week ${n}`)),
    '/kitchen/': gemtext('# Kitchen\n=> soup.gmi Leek soup\n=> base.gmi Pizza dough\nPizza is for Fridays.'),
    '/kitchen/base.gmi': gemtext('# Pizza dough\nKnead the flour with yeast.'),
    '*': ({ target }) => (target.endsWith('.gz') ? '51 No\r\n' : gemtext(`Rain on ${target}`)),
    ...more,
  });

describe('finding', () => {
  it('follows the question to a list, opens the page, and stops there', async () => {
    const [host, { ask, core }, steps] = [await orchard(), visitor(), []];
    const found = await ask(host.url, 'baking pizza dough OR base', { onProgress: (...step) => steps.push(step) });
    expect(host.pages().slice(0, 4)).toEqual([INDEX, '/', '/kitchen/', '/kitchen/base.gmi']);
    expect(steps).toEqual(host.pages().map((_, done) => [done + 1, 12]));
    expect(found).toMatchObject({ searched: 'visit', pages_read: host.pages().length - 1 });
    expect(found.message).toMatch(/Read \d+ pages, and judged \d+ more by their links alone.*porchlight crawl/);
    expect(host.pages().length).toBeLessThan(8);
    expect((await ask(host.url, 'pizza dough')).results[0]).toMatchObject({
      url: `${host.url}/kitchen/base.gmi`,
      snippet: 'Knead the flour with yeast.',
      read: true,
    });
    expect(existsSync(core.settings.places.libraryFile)).toBe(false);
  });

  it('lists links that it did not open, and pages through them with no request', async () => {
    const [host, { ask }] = [await orchard(), visitor()];
    const pages = [await ask(host.url, 'pears')];
    const requests = host.pages().length;
    for (const offset of [10, 20]) pages.push(await ask(host.url, 'pears', { offset }));
    expect(pages.map(({ total, next_offset }) => [total, next_offset])).toEqual([
      [30, 10],
      [30, 20],
      [30, null],
    ]);
    const results = pages.flatMap(({ results }) => results);
    expect(new Set(results.map(({ url }) => url)).size).toBe(30);
    expect(results.find(({ read }) => !read)).toMatchObject({
      title: expect.stringMatching(/^Pears in week/),
      snippet: null,
      published: expect.stringContaining('2024-01-01'),
    });
    expect(host.pages()).toHaveLength(requests);
  });

  it('does not try a failing self-index again for a later page of results', async () => {
    const [host, { ask }] = [await orchard({ [INDEX]: '41 Busy\r\n' }), visitor()];
    await ask(host.url, 'pears');
    const requests = host.pages().length;
    expect((await ask(host.url, 'pears', { offset: 10 })).results).toHaveLength(10);
    expect(host.pages()).toHaveLength(requests);
  });

  it('asks for no page twice in ten minutes, even for questions at once', async () => {
    const [host, { ask, clock }] = [await orchard(), visitor()];
    await Promise.all([ask(host.url, 'pears'), ask(host.url, 'walnuts')]);
    await ask(host.url, 'leek');
    expect(host.pages()).toEqual([...new Set(host.pages())]);
    clock.advance(600_000);
    await ask(host.url, 'leek');
    expect(asked(host).filter((path) => path === '/')).toHaveLength(2);
  });

  it("finds a post by a feed, and a word in a small site's text", async () => {
    const entry =
      '<entry><title>Quince jelly</title><link href="/7.gmi"/><updated>2024-01-01T00:00:00Z</updated></entry>';
    const host = await site({
      '/': gemtext('=> atom.xml Feed\n=> me.gmi Me\n=> gone.gmi Quince cheese'),
      '/atom.xml': `20 application/atom+xml\r\n<feed xmlns="http://www.w3.org/2005/Atom">${entry}</feed>`,
      '/7.gmi': gemtext('Boil them.'),
      '/me.gmi': gemtext('# Me\nI keep bees.'),
    });
    expect(await visitor().paths(host.url, 'quince')).toEqual(['/7.gmi']);
    expect(await visitor().paths(host.url, '"keep bees"')).toEqual(['/me.gmi']);
  });

  it('keeps to a folder, and reads the front page if the folder has no list', async () => {
    const host = await site({
      '/': gemtext('# Figs\n=> log/a.gmi Figs\n=> b.gmi Figs'),
      '/log/a.gmi': gemtext('Ripe.'),
    });
    expect(await visitor().paths(`${host.url}/log/`, 'figs')).toEqual(['/log/a.gmi']);
    expect(asked(host)).toEqual(['/log/', '/', '/log/a.gmi']);
  });

  it('finds a link at the end of a very long list, and one whose label may be a form', async () => {
    const host = await site({
      '/': gemtext(`${many(1600, (n) => `=> ${n}.gmi Week ${n}`)}\n=> fig.gmi Figs\n=> own Write your own fig`),
      '/fig.gmi': gemtext('Ripe.'),
    });
    expect((await visitor().paths(host.url, 'figs')).sort()).toEqual(['/fig.gmi', '/own']);
    expect(asked(host)).not.toContain('/own');
  });

  it.each(['Tagebuch', 'Блог', 'Índice', 'Archivio'])('knows a list that is called %s', async (label) => {
    const host = await site({
      '/': gemtext(`${many(15, (n) => `=> ${n}.gmi Seite${n}`)}\n=> x.gmi ${label}`),
      '/x.gmi': gemtext('=> q.gmi Quitte'),
      '/q.gmi': gemtext('Reif.'),
    });
    expect(await visitor().paths(host.url, 'quitte')).toEqual(['/q.gmi']);
  });

  it.each(['kitchn soup', 'kitchenware soup'])(
    'is led to a list by a word of "%s" that is near its name',
    async (query) => {
      expect(await visitor().paths((await orchard()).url, query)).toContain('/kitchen/soup.gmi');
    },
  );

  it('opens a page for what a later list says beside its link', async () => {
    const host = await site({
      '/': gemtext(`${many(20, (n) => `=> ${n}.gmi 2024-01-01 Week ${n}`)}\n=> log/ Log`),
      '/log/': gemtext('=> /19.gmi That week\nWhen we grafted.'),
      '/19.gmi': gemtext('Grafting takes a sharp knife.'),
    });
    expect((await visitor().paths(host.url, 'grafting knife'))[0]).toBe('/19.gmi');
  });

  it('leaves links that turn out to be pages for those that turn out to be lists', async () => {
    const host = await site({
      '/': gemtext('=> pets.gmi Pets\n=> trees.gmi Trees'),
      '/pets.gmi': gemtext(many(12, (n) => `=> pets/${n}.gmi Pet ${n}`)),
      '/trees.gmi': gemtext(many(4, (n) => `=> trees/${n}.gmi Tree ${n}`)),
      '/trees/3.gmi': gemtext('=> medlar.gmi Medlar'),
      '*': ({ target }) =>
        gemtext(target.startsWith('/trees') ? `=> ${target}-a.txt A\n=> ${target}-b.txt B` : 'Woof.'),
    });
    expect(await visitor().paths(host.url, 'medlar')).toContain('/trees/medlar.gmi');
  });

  it('goes on past a page that is named for the question and lacks one of its words', async () => {
    const host = await site({
      '/': gemtext('=> a.gmi Apple pie\n=> more.gmi More apples'),
      '/a.gmi': gemtext('Bake it.'),
      '/more.gmi': gemtext('=> b.gmi Dutch apple pie'),
      '/b.gmi': gemtext('Add raisins.'),
    });
    expect(await visitor().paths(host.url, 'dutch apple pie', { limit: 2 })).toEqual(['/b.gmi', '/a.gmi']);
  });

  it('opens only the best few of many posts that are named for the question', async () => {
    const [host, { ask }] = [await orchard(), visitor()];
    await ask(`${host.url}/log/`, 'pears');
    expect(asked(host).length).toBeLessThan(7);
  });

  it('stops at a page whose name is one slip from the question', async () => {
    const host = await site({
      '/': gemtext(`${many(20, (n) => `=> ${n}.txt Week ${n}`)}\n=> m.txt Medlar jelly`),
      '/m.txt': plain('Ripe.'),
    });
    expect(await visitor().paths(host.url, 'medler')).toEqual(['/m.txt']);
    expect(asked(host)).toEqual(['/', '/m.txt']);
  });

  it('does not ask for a front page again under another of its names', async () => {
    const [host, { ask }] = [await site({ '/index.gmi': gemtext('# Figs\nAnd pears.') }), visitor()];
    await ask(`${host.url}/index.gmi`, 'figs');
    await ask(host.url, 'pears');
    expect(asked(host)).toEqual(['/index.gmi']);
  });

  it('quotes a passage from deep in one huge page, and says that its end was not read', async () => {
    const filler = (count: number) => many(count, () => 'Rain fell on the rows all day. '.repeat(30));
    const host = await site({ '/': gemtext(`# Diary\n${filler(300)}\nThe medlars are bletted.\n${filler(300)}`) });
    expect(await visitor().ask(host.url, 'medlar')).toMatchObject({
      results: [{ snippet: expect.stringMatching(/all day\. The medlars are bletted\. Rain/) }],
      message: expect.stringContaining('Only the start of 1 page was read'),
    });
  });

  it('learns that a server adds a slash to folders, and that it does not to pages', async () => {
    const host = await site({
      '/': gemtext('=> a A\n=> b B\n=> c C\n=> d D'),
      '/a': '31 /a/\r\n',
      ...Object.fromEntries(['/a/', '/b/', '/c', '/d'].map((path) => [path, gemtext(`Figs in ${path}`)])),
    });
    expect((await visitor().paths(host.url, 'figs')).sort()).toEqual(['/a/', '/b/', '/c', '/d']);
    expect(asked(host)).toEqual(['/', '/a', '/a/', '/b/', '/c/', '/c', '/d']);
  });
});

describe('limits', () => {
  it('counts redirects and the tries for a self-index among its 12 pages', async () => {
    const host = await orchard({ '*': ({ target }) => `30 /~ash/${target.length}${target.slice(5)}\r\n` });
    host.routes['/~ash/log/'] = gemtext(many(30, (n) => `=> ${n}.gmi Fig ${n}`));
    expect(await visitor().ask(`${host.url}/~ash/log/`, 'walnut')).toMatchObject({ searched: 'visit' });
    expect(host.pages().length).toBeLessThanOrEqual(12);
    const plainHost = await orchard();
    await visitor().ask(plainHost.url, 'walnut');
    expect(plainHost.pages()).toHaveLength(12);
  });

  it('answers within 30 s with what it has, and goes on when asked again', async () => {
    const host = await orchard({ '/robots.txt': plain('User-agent: *\nCrawl-delay: 5\n') });
    const { ask, clock } = visitor(PACED);
    const began = clock.now();
    const found = await ask(host.url, 'walnut');
    expect(clock.now() - began).toBeLessThan(30_000);
    expect(found).toMatchObject({ searched: 'visit', message: expect.stringContaining('Time ran out') });
    expect((await ask(host.url, 'walnut')).pages_read).toBeGreaterThan(found.pages_read);
  });

  it('counts the robots.txt of searches on other ports, and still looks round', async () => {
    const others = await Promise.all(Array.from({ length: 10 }, () => site({})));
    const host = await orchard();
    host.routes['/'] += `\n${others.map(({ url }) => `=> ${url}/search Search`).join('\n')}`;
    const found = await visitor().ask(host.url, 'walnut');
    const elsewhere = others.flatMap(({ requests }) => requests);
    expect([host.pages().length, elsewhere.length]).toEqual([8, 4]);
    expect(found.search_links).toHaveLength(4);
  });

  it('does not call a search closed whose robots.txt could not be read', async () => {
    const other = await site({ '/robots.txt': '41 Later\r\n' });
    const found = await visitor().ask((await site({ '/': gemtext(`=> ${other.url}/search`) })).url, 'fig');
    expect(found).toMatchObject({ search_links: [], message: expect.not.stringContaining('closed') });
  });

  it("keeps to its 30 s while it reads the robots.txt of a self-index's users", async () => {
    const { ask, clock } = visitor();
    const host = await site({ [INDEX]: packed(many(10, (user) => `=> ~u${user}/a fig`)) });
    for (let user = 0; user < 10; user++) {
      host.routes[`/~u${user}/robots.txt`] = () => {
        clock.advance(7000);
        return '51 No\r\n';
      };
    }
    const found = await ask(host.url, 'fig');
    expect(found).toMatchObject({ searched: 'self-index', message: expect.stringContaining('left out') });
    expect(host.requests.length).toBeLessThanOrEqual(6);
    expect((await ask(host.url, 'fig')).total).toBeGreaterThan(found.total);
  });

  it('gives other work many turns while it takes in a long list', async () => {
    const core = testCore();
    const scope = parseUrl('gemini://h/');
    const seen = new SeenPages(core, { audience: 'model', given: scope, scope, query: 'fig' }, []);
    const page = readPageFile(scope, 'gemtext', Buffer.from(many(1000, (n) => `=> ${n}.gmi Fig ${n}`)));
    const totals = new Set<number>();
    let isDone = false;
    const adding = seen.add({ page, fetchedAt: 0 }).finally(() => {
      isDone = true;
    });
    for (; !isDone; await setImmediate()) totals.add(seen.index.stats().pages);
    await adding;
    seen.close();
    expect(totals.size).toBeGreaterThan(10);
  });

  it('leaves a site that keeps failing', async () => {
    const host = await site({
      '/': gemtext(many(9, (n) => `=> ${n}.gmi Fig ${n}`)),
      [INDEX]: '51 No\r\n',
      '*': hangUp,
    });
    expect(await visitor().ask(host.url, 'fig')).toMatchObject({
      total: 9,
      message: expect.stringContaining('kept failing'),
    });
    expect(asked(host)).toHaveLength(4);
  });

  it('opens nothing that acts, asks or lies elsewhere, by a link or a redirect', async () => {
    const other = await site({ '*': gemtext('Fig') });
    const targets = [
      '/logout',
      '/post/1/like',
      '/a?fig',
      '/cgi-bin/fig',
      '/search',
      '/~ash/fig.gmi',
      `${other.url}/fig`,
    ];
    const host = await site({
      '/': gemtext(`${targets.map((target, n) => `=> ${target} Fig\n=> ${n}.gmi Fig`).join('\n')}\n=> fig.zip Fig`),
      ...Object.fromEntries(targets.map((target, n) => [`/${n}.gmi`, `30 ${target}\r\n`])),
    });
    const found = await visitor().ask(host.url, 'fig');
    expect([asked(host), other.requests]).toEqual([['/', ...targets.map((_, n) => `/${n}.gmi`)], []]);
    expect(found.results.map(({ url }) => url)).toEqual([`${host.url}/fig.zip`]);
    expect(found.message).toContain("Users' folders were not entered");
  });

  it('says why it could not start', async () => {
    const [moved, empty] = [await site({ '/': '31 gemini://elsewhere/\r\n' }), await site({})];
    expect(await visitor().ask(moved.url, 'fig')).toMatchObject({
      searched: 'nothing',
      message: expect.stringContaining('leads elsewhere'),
    });
    await expect(visitor().ask(empty.url, 'fig')).rejects.toMatchObject({ code: 'PERMANENT_ERROR' });
  });
});

describe('a no', () => {
  it.each(['GPTBot', 'indexer'])('to %s hides the URL and the label, also once they have been read', async (agent) => {
    const [host, { ask, clock }] = [await orchard(), visitor({ GEMINI_ROBOTS_CACHE_TTL_SECONDS: '60' })];
    const answer = async (query: string) => JSON.stringify((await ask(host.url, query)).results);
    expect(await answer('kitchen pizza')).toContain('base.gmi');
    host.routes['/robots.txt'] = rules(agent, '/kitchen/base');
    clock.advance(60_000);
    expect(await answer('kitchen pizza')).toContain('Fridays');
    expect(await answer('kitchen pizza')).not.toMatch(/base|dough|knead/i);
    expect(await ask(host.url, 'dough')).toMatchObject({ total: 0 });
    expect(await ask(host.url, 'yeasy')).toMatchObject({ total: 0, suggestion: null });
  });

  it("holds in a user's own robots.txt, whatever the reader's switches say", async () => {
    const host = await site({
      '/~ash/': gemtext('=> a.gmi Fig\n=> diary.gmi Fig\n=> /b.gmi Fig'),
      '/~ash/robots.txt': rules('ClaudeBot', '/diary'),
      '/~ash/a.gmi': gemtext('Ripe.'),
    });
    expect(await visitor({ GEMINI_RESPECT_ROBOTS_TXT: 'false' }).paths(`${host.url}/~ash/`, 'fig')).toEqual([
      '/~ash/a.gmi',
    ]);
    expect(asked(host)).toEqual(['/~ash/', '/~ash/a.gmi']);
  });

  it('to indexers holds on Gopher', async () => {
    const host = await hole({ '/a.txt': 'Figs ripen late.\r\n' });
    const bar = (path: string) => {
      for (const name of ['robots.txt', '/robots.txt']) host.routes[name] = `User-agent: indexer\nDisallow: ${path}\n`;
    };
    host.routes[''] =
      `iFigs below\t\th\t0\r\n${host.item('0', 'Fig tree', '/a.txt')}${host.item('0', 'Fig diary', '/diary.txt')}.\r\n`;
    bar('/diary');
    const { results } = await visitor().ask(host.url, 'fig');
    expect(results.map(({ snippet }) => snippet)).toContain('Figs ripen late.');
    expect(JSON.stringify([results, host.pages()])).not.toMatch(/diary/i);
    bar('/');
    const requests = host.pages().length;
    expect(await visitor().ask(host.url, 'fig')).toMatchObject({
      searched: 'nothing',
      results: [],
      message: expect.not.stringContaining('self-index'),
    });
    expect(host.pages()).toHaveLength(requests);
  });
});
