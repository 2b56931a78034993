import { expect, test, vi } from 'vitest';
import { updateIdentity } from '../../src/reader/identity-requests.js';
import { fakeClock } from '../support/core.js';
import { testReader } from '../support/reader.js';
import { capsule, gemtext, plain } from '../support/sites.js';

test('a page is replayed for five minutes, with its age, unless it is refreshed', async () => {
  const site = await capsule({ '/': plain('one') });
  const clock = fakeClock(Date.parse('2030-01-01T00:00:00Z'));
  const { fetch } = testReader({}, { clock });
  expect(await fetch(site.url)).toMatchObject({ cached: false, cached_at: null, cache_age_seconds: null });
  site.routes['/'] = plain('two');
  clock.advance(299_940);
  expect(await fetch(site.url)).toMatchObject({
    content: 'one',
    cached: true,
    cached_at: '2030-01-01T00:00:00+00:00',
    cache_age_seconds: 299.9,
  });
  clock.advance(60);
  expect(await fetch(site.url)).toMatchObject({ content: 'two', cached: false });
  site.routes['/'] = '51\r\n';
  expect((await fetch(site.url, { refresh: true })).kind).toBe('error');
  expect((await fetch(site.url)).kind).toBe('error');
});

test('views, finds, charsets and windows share one download', async () => {
  const site = await capsule({ '/': gemtext('# A\nb\n') });
  const { fetch } = testReader();
  for (const request of [{}, { view: 'outline' }, { find: 'b' }, { offset: 4 }, { charset: 'cp437' }])
    await fetch(site.url, request);
  expect(site.pages()).toEqual(['/']);
});

test.each([
  ['a page with a query', '/?q', {}],
  ['any page with the cache off', '/', { GEMINI_CACHE_ENABLED: 'false' }],
])('%s is asked for each time, yet continues from one download', async (_, path, env) => {
  let count = 0;
  const site = await capsule({ '*': () => plain(String(++count).repeat(4)) });
  const { fetch } = testReader(env);
  const contents = [];
  for (const offset of [0, 2, 0, 2]) contents.push((await fetch(site.url + path, { offset, max_chars: 2 })).content);
  expect(contents).toEqual(['11', '11', '22', '22']);
});

test('an answer that redirects shows the page as it now is, and is not sent again for a later window', async () => {
  const site = await capsule({ '/book': plain('old'), '/sign?hi': '30 /book\r\n' });
  const { fetch } = testReader();
  await fetch(`${site.url}/book`);
  site.routes['/book'] = plain('old, hi');
  const sign = (offset) => fetch(`${site.url}/sign`, { input: 'hi', follow_redirects: true, max_chars: 5, offset });
  expect([(await sign(0)).content, (await sign(5)).content]).toEqual(['old, ', 'hi']);
  expect(site.pages()).toEqual(['/book', '/sign?hi', '/book']);
  await sign(0);
  expect(site.pages()).toHaveLength(5);
});

test('the cache is bounded in bytes and in entries', async () => {
  const site = await capsule({ '*': plain('a'.repeat(500_000)) });
  for (const env of [{ PORCHLIGHT_MAX_CACHE_BYTES: '65536' }, { GEMINI_MAX_CACHE_ENTRIES: '2' }]) {
    const { fetch } = testReader(env);
    const cached = [];
    for (const page of 'abcca') cached.push((await fetch(`${site.url}/${page}`, { max_chars: 1 })).cached);
    expect(cached).toEqual([false, false, false, true, false]);
  }
});

test('equal requests share a connection, which closes only when the last of them is cancelled', async () => {
  const site = await capsule({ '*': () => undefined });
  const { fetch } = testReader();
  const start = (path: string) => {
    const controller = new AbortController();
    return {
      cancel: () => controller.abort(),
      result: fetch(site.url + path, {}, { signal: controller.signal }).catch(() => 'cancelled'),
    };
  };
  const [leaver, stayer, first, second] = ['/a', '/a', '/b', '/b'].map(start);
  await vi.waitFor(() => expect(site.pages().sort()).toEqual(['/a', '/b']), 5000);
  const socketOf = (path: string) => site.requests.find(({ target }) => target === path).socket;
  for (const call of [leaver, first, second]) call.cancel();
  await vi.waitFor(() => expect(socketOf('/b').destroyed).toBe(true), 5000);
  socketOf('/a').end(plain('ok'));
  expect([await leaver.result, (await stayer.result).content]).toEqual(['cancelled', 'ok']);
  expect(site.requests).toHaveLength(3);
});

test('with an identity each request reaches the server, and only views and windows of its reply share it', async () => {
  let count = 0;
  const site = await capsule({
    '/app/': () => gemtext(`# ${count} times\n`),
    '/app/water': () => gemtext(`# Watered ${++count}\n`),
  });
  const { core, fetch } = testReader({ PORCHLIGHT_DEFAULT_VIEW: 'text' });
  await updateIdentity(core, { action: 'create', url: `${site.url}/app/` });
  const [app, water] = [`${site.url}/app/`, `${site.url}/app/water`];
  await fetch(app);
  await fetch(water);
  await fetch(water, { view: 'text' });
  expect((await fetch(water, { view: 'outline' })).outline[0].text).toBe('Watered 2');
  expect((await fetch(app, { offset: 2 })).text).toBe('0 times\n');
  expect((await fetch(app, { view: 'outline' })).outline[0].text).toBe('2 times');
  await Promise.all([fetch(water), fetch(water)]);
  expect(count).toBe(4);
});
