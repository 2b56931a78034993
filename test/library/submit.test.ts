import { randomBytes } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { dayOf } from '../../src/formats/time.js';
import { viewFor } from '../../src/library/view.js';
import { gemtext, hole } from '../support/sites.js';
import { DAY, garden, INDEX, packed, rules, served, site, testLibrary } from './support.js';

it('makes pages searchable after one download, and counts what it drops', async () => {
  const { submit, search } = testLibrary();
  const lines = [
    '# Jelly',
    '=> a QUINCE',
    '=> a again',
    '=> /~elm/b quince',
    '=> https://h/ quince',
    '=> diary quince',
    '=> gemini://[ x',
  ];
  const host = await site({
    [`/~ash${INDEX}`]: packed(lines.join('\n')),
    '/~ash/robots.txt': rules('indexer', '/diary'),
  });
  expect(await submit(`${host.url}/~ash/`)).toMatchObject({
    pages: 1,
    dropped: { outside: 2, duplicate: 1, barred: 1, invalid: 1 },
  });
  expect(search('quince')).toMatchObject([
    { url: `${host.url}/~ash/a`, title: 'Jelly', lang: 'en', source: 'self-index' },
  ]);
  expect(host.pages()).toEqual([`/~ash${INDEX}`]);
});

describe('the index is found', () => {
  const page = gemtext('# A page\n');

  it.each([
    ['/index.gmi', INDEX, [INDEX]],
    ['/blog/index.gmi', `/blog${INDEX}`, [`/blog${INDEX}`]],
    ['/blog', `/blog${INDEX}`, ['/blog', '/blog/', `/blog${INDEX}`]],
    ['/blog/post.gmi', `/blog${INDEX}`, ['/blog/post.gmi', `/blog${INDEX}`]],
    ['/blog/', INDEX, [`/blog${INDEX}`, INDEX]],
    ['/~ash', `/~ash${INDEX}`, [`/~ash${INDEX}`]],
    ['/words', '/words', ['/words']],
    ['/index.gz', '/index.gz', ['/index.gz']],
  ])('from %s at %s', async (given, at, asked) => {
    const host = await site({
      '/blog': '31 /blog/\r\n',
      '/blog/': page,
      '/blog/post.gmi': page,
      [at]: packed('=> a quince'),
    });
    expect(await testLibrary().submit(host.url + given)).toMatchObject({ url: host.url + at, pages: 1 });
    expect(host.pages()).toEqual(asked);
  });

  it('from a Gopher menu', async () => {
    const host = await hole({ '/phlog': 'iA phlog\r\n', [`/phlog${INDEX}`]: gzipSync('=> /0/phlog/a quince') });
    expect(await testLibrary().submit(`${host.url}/1/phlog`)).toMatchObject({ url: `${host.url}/9/phlog${INDEX}` });
  });

  it("never above a user's own folder, nor in place of one that was just withdrawn", async () => {
    const { submit, found } = testLibrary();
    const host = await site({ [INDEX]: packed('=> a medlar'), [`/blog${INDEX}`]: packed('=> a quince') });
    await expect(submit(`${host.url}/~ash/log`)).rejects.toThrow('There is no self-index there.');
    await submit(`${host.url}/blog`);
    delete host.routes[`/blog${INDEX}`];
    await expect(submit(`${host.url}/blog`)).rejects.toThrow('its pages were withdrawn');
    expect([found('quince'), found('medlar')]).toEqual([[], []]);
  });
});

it('dates a post that was listed before its day, although the index has not changed', async () => {
  const { submit, recheck, search, clock } = testLibrary();
  const day = new Date(clock.now() + 5 * DAY).toISOString().slice(0, 10);
  const host = await site({ [INDEX]: packed(`=> ${day}-soon.gmi quince`) });
  await submit(host.url);
  expect((await recheck()).sites[0].self_indexes).toMatchObject([{ state: 'unchanged' }]);
  expect(search('quince')[0].published).toBeNull();
  clock.advance(5 * DAY);
  await recheck();
  expect(search('quince')[0].published).toContain(day);
});

it("takes an index's dates and logs, but none that is in the future or is of another's page", async () => {
  const { submit, recheck, search, clock, anew } = testLibrary();
  const day = (days: number) => new Date(clock.now() + days * DAY).toISOString().slice(0, 10);
  const [past, soon] = [day(-9), day(5)];
  const lines = [
    `=> old quince\n* published: ${past}`,
    `=> soon quince\n* published: ${soon}`,
    `=> /~elm/theirs quince\n* published: ${past}`,
    `=> log/ quince\n* feed: gemtext\n* last-posts: ${soon} ${past}`,
  ];
  const host = await site({
    [`/~ash${INDEX}`]: packed(lines.join('\n')),
    [`/~elm${INDEX}`]: packed('=> theirs quince'),
  });
  await submit(`${host.url}/~elm/`);
  await submit(`${host.url}/~ash/`);
  const listed = () => [
    ...viewFor(anew(), 'person')
      .index.latest()
      .posts.map(({ url, published }) => [url.split('/').at(-1), dayOf(published)]),
    ...viewFor(anew(), 'person')
      .index.feeds()
      .feeds.map(({ format, last_post }) => [format, dayOf(last_post)]),
  ];
  expect(listed()).toEqual([
    ['old', past],
    ['gemtext', past],
  ]);
  expect(search('type:feed')).toMatchObject([{ url: `${host.url}/~ash/log/` }]);
  clock.advance(5 * DAY);
  await recheck();
  expect(listed()).toEqual([
    ['soon', soon],
    ['old', past],
    ['gemtext', soon],
  ]);
});

it('works on Gopher, under any item type, and an error line withdraws', async () => {
  const { submit, found } = testLibrary();
  const host = await hole({});
  host.routes[`/~ash${INDEX}`] = gzipSync(
    `=> ${host.url}/0/~ash/a.txt medlar\n=> ${host.url}/1/~ash medlar menu\n=> ${host.url}/0/b medlar`,
  );
  await submit(`${host.url}/1/~ash/`);
  expect(found('medlar')).toEqual(['/0/~ash/a.txt', '/1/~ash']);
  delete host.routes[`/~ash${INDEX}`];
  await expect(submit(`${host.url}/0/~ash${INDEX}`)).rejects.toMatchObject({ code: 'GOPHER_ERROR' });
  expect(found('medlar')).toEqual([]);
});

it('counts the pages that a new index takes out of search, and those that the web will not show', async () => {
  const { crawl, submit, recheck } = testLibrary();
  const host = await garden({ '/robots.txt': rules('webproxy', '/new') });
  await crawl(host.url);
  host.routes[INDEX] = packed('=> quince.gmi jelly\n=> new1 a\n=> new2 b\n=> other c');
  expect(await submit(host.url)).toMatchObject({ pages: 4, removed: 2, hidden_from_web: 2 });
  const quota = { siteBytes: 1e6, totalBytes: 1e6 };
  expect(await submit(host.url, { quota })).toMatchObject({ pages: 4, removed: 0, hidden_from_web: 2 });
  host.routes[INDEX] = packed('=> new1 a\n=> another d');
  expect(await recheck()).toMatchObject({ removed_from_search: 3 });
});

it('refuses an index that was built for another address, and keeps the last one', async () => {
  const { submit, found } = testLibrary();
  const host = await site({ [INDEX]: packed('=> a quince'), [`/~ash${INDEX}`]: packed('=> b quince') });
  await submit(host.url);
  host.routes[INDEX] = packed('=> gemini://localhost/a quince\n=> gemini://[ x');
  await expect(submit(host.url)).rejects.toMatchObject({
    code: 'INVALID_INDEX',
    nextStep: expect.stringContaining('--base'),
  });
  expect(found('quince')).toEqual(['/a']);
  // A URL in a folder that has its own index is not a wrong address.
  await submit(`${host.url}/~ash/`);
  host.routes[INDEX] = packed('=> /~ash/b quince');
  expect(await submit(host.url)).toMatchObject({ pages: 0, removed: 1 });
});

describe('consent', () => {
  it('is not given by an ordinary page, even through a redirect from the right name', async () => {
    const { submit, found } = testLibrary();
    const host = await garden({
      '/search-index.gmi': '30 /\r\n',
      [INDEX]: gemtext('=> a one'),
      '/echo?x': packed('=> a one'),
    });
    for (const path of ['/quince.gmi', '/search-index.gmi', INDEX, '/echo?x']) {
      await expect(submit(host.url + path)).rejects.toMatchObject({ code: 'INVALID_INDEX' });
    }
    expect(found('one')).toEqual([]);
  });

  it('is not given by a server that answers every path with a page of links', async () => {
    const [{ crawl, submit, found }, host] = [testLibrary(), await garden({ '*': gemtext('=> / Home\n'.repeat(999)) })];
    await crawl(host.url);
    await expect(submit(`${host.url}/search-index.gmi`)).rejects.toThrow(/not gzipped/);
    expect(found('medlar')).toEqual(['/diary.gmi']);
  });

  it('that was taken from an unpacked file lasts until a gzipped one replaces it', async () => {
    const [{ submit, recheck, found }, host] = [testLibrary(), await site({ '/search-index.gmi': packed('=> a one') })];
    await submit(`${host.url}/search-index.gmi`);
    Object.assign(host.routes, { '/search-index.gmi': gemtext('=> a one'), [INDEX]: packed('=> b one') });
    await recheck();
    expect(found('one')).toEqual(['/a']);
    await submit(host.url);
    expect(found('one')).toEqual(['/b']);
  });

  it('is not lent to another folder by a redirect', async () => {
    const { submit, found } = testLibrary();
    const host = await site({
      [INDEX]: '31 /~ash/i.gz\r\n',
      '/~ash/i.gz': packed('=> /a pear\n=> /~elm/b pear\n=> c pear'),
    });
    expect(await submit(host.url + INDEX)).toMatchObject({ url: `${host.url}/~ash/i.gz`, dropped: { outside: 2 } });
    expect(found('pear')).toEqual(['/~ash/c']);
  });

  it("of a site does not overrule a user's robots.txt or own index", async () => {
    const { submit, found } = testLibrary();
    const host = await site({
      [INDEX]: packed('=> a pear\n=> ~ash/a pear\n=> ~elm/a pear\n=> ~oak/a pear\n=> ~oak/b pear\n=> ~yew/a pear'),
      '/~ash/robots.txt': rules('indexer', '/'),
      '/~yew/robots.txt': '41\r\n',
      [`/~oak${INDEX}`]: packed('=> b pear'),
    });
    await submit(host.url);
    await submit(`${host.url}/~oak`);
    expect(found('pear')).toEqual(['/a', '/~elm/a', '/~oak/b']);
    expect((await submit(host.url)).dropped).toMatchObject({ barred: 2, outside: 2 });
    expect(found('pear')).toEqual(['/a', '/~elm/a', '/~oak/b']);
  });

  it('to search is not consent to a model or the web', async () => {
    const { submit, found } = testLibrary();
    const robots = `${rules('GPTBot', '/a')}\nUser-agent: webproxy\nDisallow: /b\n`;
    await submit((await site({ '/robots.txt': robots, [INDEX]: packed('=> a pear\n=> b pear\n=> c pear') })).url);
    expect(['person', 'web', 'model'].map((audience) => found('pear', audience))).toEqual([
      ['/a', '/b', '/c'],
      ['/a', '/c'],
      ['/c'],
    ]);
  });
});

describe('a new index', () => {
  it('replaces the old one of its folder, and what was crawled there, but no copy', async () => {
    const { submit, crawl, found, copies, isOnDisk } = testLibrary();
    const host = await garden({ '/one.gz': packed('=> a jelly xylocarp'), '/two.gz': packed('=> b jelly') });
    await crawl(host.url);
    await submit(`${host.url}/one.gz`);
    await submit(`${host.url}/two.gz`);
    expect([found('jelly'), copies().length, isOnDisk('ylocarp')]).toEqual([['/b'], 3, false]);
  });

  it('from a stranger displaces another only under the usual name', async () => {
    const [{ submit, found }, quota] = [testLibrary(), { siteBytes: 1000, totalBytes: 1000 }];
    const host = await site({ '/one.gz': packed('=> a pear'), [INDEX]: packed('=> b pear') });
    await submit(`${host.url}/one.gz`, { quota });
    await submit(host.url, { quota });
    await expect(submit(`${host.url}/one.gz`, { quota })).rejects.toMatchObject({ code: 'INVALID_INDEX' });
    expect(found('pear')).toEqual(['/b']);
  });

  const whole = gzipSync(Array.from({ length: 1100 }, (_, page) => `=> new${page} pear`).join('\n'));
  it.each([
    ['is cut', served(whole.subarray(0, -4)), 'INVALID_INDEX'],
    ['is damaged', served(Buffer.from(whole).fill(7, 900, 910)), 'INVALID_INDEX'],
    ['has no bytes', served(Buffer.alloc(0)), 'INVALID_INDEX'],
    ['is prose', packed('Back soon.\n'), 'INVALID_INDEX'],
    [
      'turns to binary after many pages',
      served(Buffer.concat([whole, gzipSync(`\n${' '.repeat(600_000)}\0`)])),
      'INVALID_INDEX',
    ],
    ['is too large as sent', packed(randomBytes(60_000)), 'INDEX_TOO_LARGE'],
    ['is too large unpacked', packed('=> a pear\n'.repeat(200_000)), 'INDEX_TOO_LARGE'],
    ['fails for now', '41 Later\r\n', 'TEMPORARY_ERROR'],
    ['asks for an identity', '60\r\n', 'INVALID_INDEX'],
    ['redirects for ever', ({ target }) => `30 ${target}x\r\n`, 'INVALID_REDIRECT'],
  ])('changes nothing if it %s', async (_, reply, code) => {
    const { submit, found, library } = testLibrary({
      PORCHLIGHT_INDEX_MAX_PACKED_SIZE: '50000',
      PORCHLIGHT_INDEX_MAX_UNPACKED_SIZE: '1000000',
    });
    const host = await site({ [INDEX]: packed('=> old pear'), '*': reply });
    await submit(host.url);
    delete host.routes[INDEX];
    await expect(submit(host.url)).rejects.toMatchObject({ code });
    expect([found('pear'), library.database.all('SELECT url FROM search_pages').length]).toEqual([['/old'], 1]);
  });

  it('changes nothing if it is stopped part-way', async () => {
    const { submit, found } = testLibrary();
    const [host, stop] = [await site({ [INDEX]: packed('=> old pear') }), new AbortController()];
    await submit(host.url);
    host.routes[INDEX] = served(whole);
    const onProgress = ({ pages }) => pages === 1050 && stop.abort();
    await expect(submit(host.url, { signal: stop.signal, onProgress })).rejects.toMatchObject({ name: 'AbortError' });
    expect(found('pear')).toEqual(['/old']);
  });
});

it('has a deadline and a size limit of its own', async () => {
  const file = packed(`=> a ${randomBytes(3000).toString('hex')} pear`);
  const slow = ({ socket }) => {
    socket.write(file.subarray(0, 100));
    setTimeout(() => socket.end(file.subarray(100)), 1200);
  };
  const host = await site({ [INDEX]: slow });
  const results = await Promise.allSettled([
    testLibrary({ GEMINI_TIMEOUT_SECONDS: '1', GEMINI_MAX_RESPONSE_SIZE: '1024' }).submit(host.url),
    testLibrary({ PORCHLIGHT_INDEX_TIMEOUT_SECONDS: '0.3' }).submit(host.url),
  ]);
  expect(results).toMatchObject([{ value: { pages: 1 } }, { reason: { code: 'FETCH_ERROR' } }]);
});

it('holds strangers to a quota for each host and in all, at a refresh too', async () => {
  const { submit, recheck } = testLibrary({ PORCHLIGHT_SUBMIT_SITE_QUOTA: '1000' });
  const [quota, file] = [{ siteBytes: 1000, totalBytes: 1500 }, packed('=> a pear'.padEnd(600))];
  const hosts = await Promise.all([1, 2, 3].map((number) => site({ '*': file }, `127.0.0.${number}`)));
  const refused = { code: 'QUOTA_EXCEEDED' };
  await submit(`${hosts[0].url}/a/`, { quota });
  expect(await submit(`${hosts[0].url}/a/`, { quota })).toMatchObject({ pages: 1, unchanged: true });
  await expect(submit(`${hosts[0].url}/b/`, { quota })).rejects.toMatchObject(refused);
  await submit(hosts[1].url, { quota });
  await expect(submit(hosts[2].url, { quota })).rejects.toMatchObject(refused);
  hosts[1].routes['*'] = packed('=> a pear'.padEnd(2000));
  expect((await recheck(hosts[1].url)).sites[0].self_indexes).toMatchObject([{ error: refused }]);
});
