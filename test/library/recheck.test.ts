import { describe, expect, it } from 'vitest';
import { parseUrl } from '../../src/formats/url.js';
import { setRules } from '../support/library.js';
import { lacksSecondHost } from '../support/loopback.js';
import { gemtext, hole, makeCertificate, plain } from '../support/sites.js';
import { DAY, garden, hangUp, INDEX, packed, rules, site, testLibrary } from './support.js';

const ALL = ['/', '/diary.gmi', '/quince.gmi'];

async function crawled(env = {}) {
  const [kept, host] = [testLibrary(env), await garden()];
  await kept.crawl(host.url, { archive: true });
  const after = (days: number, options = {}) => {
    kept.clock.advance(days * DAY);
    return kept.recheck([], options);
  };
  return { ...kept, host, after, held: () => [kept.found('medlar').length, kept.copies().includes('/diary.gmi')] };
}

describe('a later no', () => {
  it.each([
    ['indexer', [0, true]],
    ['archiver', [1, false]],
    ['*', [0, false]],
    ['researcher', [1, true]],
  ])('to %s leaves %j in search and as a copy', async (agent, left) => {
    const { host, recheck, held } = await crawled();
    host.routes['/robots.txt'] = rules(agent, '/diary');
    await recheck(host.url);
    expect(held()).toEqual(left);
  });

  it('to AI hides a page from a model alone, until it is lifted', async () => {
    const { host, recheck, found } = await crawled();
    host.routes['/robots.txt'] = rules('ClaudeBot', '/diary');
    await recheck();
    expect([found('medlar', 'model'), found('medlar', 'web')]).toEqual([[], ['/diary.gmi']]);
    host.routes['/robots.txt'] = rules('*', '');
    await recheck();
    expect(found('medlar', 'model')).toEqual(['/diary.gmi']);
  });

  it("in a user's folder acts there alone, on Gopher too", async () => {
    const [{ crawl, recheck, copies }, host] = [testLibrary(), await hole({ '/~ash/a': 'one', '/~elm/a': 'two' })];
    host.routes[''] = host.item('0', 'Ash', '/~ash/a') + host.item('0', 'Elm', '/~elm/a');
    await crawl(host.url);
    host.routes['/~ash/robots.txt'] = 'User-agent: *\nDisallow: /\n';
    await recheck(`${host.url}/1/~ash/`);
    expect(copies()).toEqual(['/', '/0/~elm/a']);
  });

  it('is not lifted by an older reading, nor by a file from a WARC', async () => {
    const { library, clock, host } = await crawled();
    clock.advance(3 * DAY);
    const keep = (text: string, daysAgo: number, imported = false) =>
      setRules(library, `${host.url}/robots.txt`, text, clock.now() - daysAgo * DAY, { imported });
    expect(keep('Disallow: /diary', 1)).toEqual({ fromSearch: 1, fromArchive: 1 });
    keep('Disallow:', 2);
    keep('Disallow:', 0, true);
    expect(library.policy.mayKeep(parseUrl(`${host.url}/diary.gmi`), 'archive')).toBe(false);
  });
});

describe('retention', () => {
  it('deletes at once after a 52, from the disk too', async () => {
    const { host, recheck, held, isOnDisk } = await crawled();
    host.routes['/diary.gmi'] = '52 Gone\r\n';
    await recheck(`${host.url}/diary.gmi`);
    expect([held(), isOnDisk('edlar')]).toEqual([[0, false], false]);
  });

  it('takes a missing page out of search at once, and deletes its copies after 30 days', async () => {
    const { host, after, held, library } = await crawled();
    delete host.routes['/diary.gmi'];
    await after(100);
    await after(29);
    expect(held()).toEqual([0, true]);
    expect(library.captures.timeline.history(`${host.url}/diary.gmi`).map(({ status }) => status)).toEqual([51, 20]);
    await after(1, { pagesPerSite: 0 });
    expect(held()).toEqual([0, false]);
  });

  it.each([gemtext('Back'), '41 Later\r\n'])(
    'keeps the copies of a missing page that then answers %j',
    async (reply) => {
      const { host, after, copies } = await crawled();
      delete host.routes['/diary.gmi'];
      await after(0);
      host.routes['/diary.gmi'] = reply;
      await after(40);
      expect(copies()).toEqual(ALL);
    },
  );

  it('takes an unreachable site out of search after 30 days, and deletes its copies after two years', async () => {
    const { host, after, held } = await crawled();
    host.stop();
    const states = [];
    for (const days of [100, 29, 1, 699, 1]) {
      await after(days);
      states.push(held());
    }
    expect(states).toEqual([
      [1, true],
      [1, true],
      [0, true],
      [0, true],
      [0, false],
    ]);
  });

  it('starts that count again whenever the site answers', async () => {
    const { host, after, held } = await crawled();
    for (const robots of [hangUp, '41\r\n', hangUp, '51\r\n', hangUp]) {
      host.routes['/robots.txt'] = robots;
      await after(20);
    }
    expect(held()).toEqual([1, true]);
  });

  it('deletes nothing while robots.txt cannot be read, however long', async () => {
    const { host, after, held } = await crawled({ PORCHLIGHT_UNREACHABLE_SEARCH_DAYS: '0' });
    host.routes['/robots.txt'] = '42\r\n';
    expect((await after(1000)).sites).toMatchObject([{ state: 'unknown', error: { code: 'ROBOTS_UNAVAILABLE' } }]);
    host.useCertificate(await makeCertificate());
    expect((await after(1000)).sites).toMatchObject([{ state: 'unknown', error: { code: 'CERTIFICATE_CHANGED' } }]);
    expect(held()).toEqual([1, true]);
  });

  it('asks for a few pages a day, and for all in the end', async () => {
    const { host, after } = await crawled({ PORCHLIGHT_RECHECK_PAGES: '1' });
    host.requests.length = 0;
    for (const _ of ALL) await after(1);
    expect(host.pages().sort()).toEqual(ALL);
  });
});

describe('the report', () => {
  it('counts pages that are newly hidden, in a dry run too, and what is kept', async () => {
    const { host, recheck } = await crawled();
    host.routes['/robots.txt'] = plain(
      'User-agent: GPTBot\nDisallow: /quince\n\nUser-agent: webproxy\nDisallow: /diary\n',
    );
    const kept = { pages: 3, in_search: 3, in_archive: 3, on_web: 2, for_assistants: 1 };
    const hidden = { hidden_from_web: 1, hidden_from_assistants: 2, sites: [{ kept }] };
    expect(await recheck(host.url, { dryRun: true })).toMatchObject(hidden);
    expect(await recheck(host.url)).toMatchObject(hidden);
    expect(await recheck(host.url)).toMatchObject({ ...hidden, hidden_from_web: 0, hidden_from_assistants: 0 });
  });

  it.each([
    [gemtext('Here'), 'present', [1, true]],
    ['51\r\n', 'missing', [0, true]],
    ['52\r\n', 'gone', [0, false]],
    ['44 1\r\n', 'unknown', [1, true]],
    [hangUp, 'unknown', [1, true]],
  ])('says of a given page that answers %j that it is %s, and asks for no other', async (reply, state, left) => {
    const { host, recheck, held } = await crawled();
    host.routes['/diary.gmi'] = reply;
    host.requests.length = 0;
    const { sites } = await recheck(`${host.url}/diary.gmi`, { within: [parseUrl(host.url)], pagesPerSite: 0 });
    expect([sites[0].given_pages[0].state, held(), [...new Set(host.pages())]]).toEqual([state, left, ['/diary.gmi']]);
  });

  it('looks beneath a given URL that is gone, and asks for no URL that it does not hold', async () => {
    const { host, recheck } = await crawled();
    for (const path of ALL) host.routes[path] = '52\r\n';
    host.requests.length = 0;
    await recheck(`${host.url}/guestbook?spam`, { pagesPerSite: 0 });
    expect(host.pages()).toEqual([]);
    const [site] = (await recheck(host.url, { pagesPerSite: 0 })).sites;
    expect([site.absent_pages.length, site.removed_from_archive, site.kept.pages]).toEqual([3, 3, 0]);
  });

  it('counts what a shrunken self-index has dropped', async () => {
    const [{ submit, recheck }, host] = [testLibrary(), await site({ [INDEX]: packed('=> a pear\n=> b pear') })];
    await submit(host.url);
    host.routes[INDEX] = packed('=> a pear');
    expect(await recheck(host.url)).toMatchObject({ removed_from_search: 1, sites: [{ kept: { pages: 1 } }] });
  });
});

describe('a self-index', () => {
  async function submitted() {
    const [kept, host] = [testLibrary(), await site({ [INDEX]: packed('=> a pear\n=> b pear') })];
    await kept.submit(host.url);
    return { ...kept, host };
  }

  it.each([
    ['is the same', {}, 'unchanged', ['/a', '/b']],
    ['has changed', { [INDEX]: packed('=> c pear') }, 'updated', ['/c']],
    ['is empty', { [INDEX]: packed('') }, 'updated', []],
    ['has moved', { [INDEX]: '31 /new/i.gz\r\n', '/new/i.gz': packed('=> c pear\n=> /a pear') }, 'updated', ['/new/c']],
    ['is missing', { [INDEX]: '51\r\n' }, 'withdrawn', []],
    ['is gone', { [INDEX]: '52\r\n' }, 'withdrawn', []],
    ['fails', { [INDEX]: '40\r\n' }, 'failed', ['/a', '/b']],
    ['is an error page', { [INDEX]: plain('Oops') }, 'failed', ['/a', '/b']],
    ['is barred', { '/robots.txt': rules('indexer', INDEX) }, undefined, []],
  ])('that %s', async (_, routes, state, left) => {
    const { host, recheck, found } = await submitted();
    Object.assign(host.routes, routes);
    const { sites } = await recheck();
    expect([sites[0].self_indexes[0]?.state, found('pear')]).toEqual([state, left]);
    expect(host.pages().filter((target) => !target.endsWith('.gz'))).toEqual([]);
  });

  it('brings its pages back when a no is lifted, or the site returns', async () => {
    const { host, recheck, found, clock } = await submitted();
    const counts = [];
    for (const robots of [rules('indexer', '/a'), '51\r\n', hangUp, hangUp, '51\r\n']) {
      host.routes['/robots.txt'] = robots;
      clock.advance(31 * DAY);
      await recheck();
      counts.push(found('pear').length);
    }
    expect(counts).toEqual([1, 2, 2, 0, 2]);
  });
});

it.skipIf(lacksSecondHost)('counts in a dry run what the real one then removes, and changes nothing', async () => {
  const { host, recheck, submit, library } = await crawled({ PORCHLIGHT_UNREACHABLE_SEARCH_DAYS: '0' });
  const [indexed, dead] = [
    await site({ [INDEX]: packed('=> a x') }, '127.0.0.2'),
    await site({ [INDEX]: packed('=> a x') }, '127.0.0.3'),
  ];
  for (const { url } of [indexed, dead]) await submit(url);
  Object.assign(host.routes, { '/robots.txt': rules('archiver', '/quince'), '/diary.gmi': '52\r\n' });
  delete indexed.routes[INDEX];
  dead.stop();
  const tables = library.database.all<{ name: string }>(
    "SELECT name FROM sqlite_schema WHERE sql LIKE 'CREATE TABLE%'",
  );
  const everything = () => JSON.stringify(tables.map(({ name }) => library.database.all(`SELECT * FROM "${name}"`)));
  const before = everything();
  const counts = { removed_from_search: 3, removed_from_archive: 2 };
  expect(await recheck([], { dryRun: true })).toMatchObject(counts);
  expect(everything()).toBe(before);
  expect(await recheck()).toMatchObject(counts);
});

it('asks for a held link that acts only if it is given, and still lets its copies expire', async () => {
  const [kept, host] = [testLibrary(), await site({ '/post/12/like': plain('Liked') })];
  const url = `${host.url}/post/12/like`;
  await kept.crawl(url, { archive: true });
  host.requests.length = 0;
  expect([(await kept.recheck()).sites[0].actions_skipped, host.pages()]).toEqual([1, []]);
  delete host.routes['/post/12/like'];
  await kept.recheck(url);
  kept.clock.advance(31 * DAY);
  await kept.recheck();
  expect([host.pages(), kept.copies()]).toEqual([['/post/12/like'], []]);
});

it('asks nothing of a site that the library never met', async () => {
  const host = await garden();
  expect([(await testLibrary().recheck(host.url)).sites[0].state, host.connections]).toEqual(['not_held', 0]);
});
