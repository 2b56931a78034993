import { expect, test, vi } from 'vitest';
import { isUnder } from '../../src/formats/scope.js';
import { parseUrl } from '../../src/formats/url.js';
import { fakeClock, testCore } from '../support/core.js';
import { lacksSecondHost, SECOND_HOST } from '../support/loopback.js';
import { capsule, freePort, gemtext, hole, plain } from '../support/sites.js';
import { walked } from './walking.js';

const linking = (...targets: string[]) => gemtext(targets.map((target) => `=> ${target}\n`).join(''));
const letters = [...'abcdefghij'].map((letter) => `/${letter}`);

test.each([
  ['gemini://h/log/', 'gemini://h/log/a', true],
  ['gemini://h/log', 'gemini://h/log/a', true],
  ['gemini://h/log/', 'gemini://h/log', true],
  ['gemini://h/log', 'gemini://h/login', false],
  ['gemini://h/log/index.gmi', 'gemini://h/log/a', true],
  ['gemini://h/log/a.gmi', 'gemini://h/log/b.gmi', false],
  ['gemini://h/log/', 'gemini://h/log/..%2Fdiary', false],
  ['gemini://h/', 'gemini://h:1966/', false],
  ['gopher://h/1/log', 'gopher://h/0/log/a.txt', true],
  ['gopher://h/', 'gopher://h/0a.txt', true],
  ['gopher://h/1/log', 'gopher://h/1/log/../diary', false],
])('under %s, %s: %s', (root, url, expected) => {
  expect(isUnder(parseUrl(root), parseUrl(url))).toBe(expected);
});

test('each page in scope is asked for once, and a barred one never', async () => {
  const site = await capsule({
    '/robots.txt': plain('User-agent: indexer\nDisallow: /log/secret\n'),
    '/log/': linking('a', 'a#end', './', '../', 'secret', 'gone', 'https://example.org/'),
    '/log/a': linking('/log/'),
  });
  const { kinds } = await walked(`${site.url}/log/`);
  expect(site.pages()).toEqual(['/log/', '/log/a', '/log/gone']);
  expect(kinds['/log/secret']).toBe('barred');
});

test("a page's links are dropped past 50,000, or once its own URL, repeated in each, comes to 2 MB", async () => {
  const site = await capsule({ '*': gemtext(Array.from({ length: 51_000 }, (_, n) => `=> ${n}\n`).join('')) });
  const countAt = async (url: string) => (await walked(url, { follows: () => false })).outcomes[0].targets.length;
  expect([await countAt(`${site.url}/`), await countAt(`${`${site.url}/`.padEnd(999, 'a')}/`)]).toEqual([50_000, 2000]);
});

test('no prompt is answered and no search is made', async () => {
  const site = await capsule({ '/': linking('/ask', '/ask?yes'), '/ask': '10 Sure?\r\n' });
  const burrow = await hole({});
  burrow.routes[''] = `${burrow.item('7', 'Search', '/s')}${burrow.item('8', 'Telnet', '/t')}.\r\n`;
  const { kinds } = await walked([site.url, burrow.url]);
  expect([site.pages(), burrow.pages(), kinds['/s'], kinds['/t']]).toEqual([
    ['/', '/ask'],
    [''],
    'needs_input',
    'needs_input',
  ]);
});

test('no link that acts is asked for, however it is come by, unless it was named', async () => {
  const site = await capsule({
    '/': linking('/post/12/like', '/out', '/things-i-like.gmi'),
    '/out': '30 /logout\r\n',
    '*': plain('Done'),
  });
  const { kinds } = await walked([site.url, `${site.url}/delete/5`]);
  expect(site.pages()).toEqual(['/', '/delete/5', '/out', '/things-i-like.gmi']);
  expect([kinds['/post/12/like'], kinds['/logout']]).toEqual(['action', 'action']);
});

test('a probe for a trap follows no link that acts', async () => {
  const site = await capsule({
    '*': ({ target }) => {
      const number = Number(target.slice('/post/'.length));
      return linking(`/post/${number}/like`, ...(number < 30 ? [`/post/${number + 1}`] : []));
    },
  });
  await walked(`${site.url}/post/1`, { follows: () => true });
  const wasAsked = (pattern: RegExp) => site.pages().some((target) => pattern.test(target));
  expect([wasAsked(/\d{7}$/), wasAsked(/like/)]).toEqual([true, false]);
});

test('a robots.txt that redirects to an action is not followed there', async () => {
  const site = await capsule({ '/robots.txt': '30 /logout\r\n' });
  expect([(await walked(site.url)).setAside[0].error.code, site.pages()]).toEqual(['ROBOTS_UNAVAILABLE', []]);
});

test('five redirects in a row are followed, and no more', async () => {
  const site = await capsule({ '*': ({ target }) => `30 ${target}x\r\n` });
  const { traps } = await walked(`${site.url}/`, { follows: () => true });
  expect([site.pages().length, traps.map(({ shape }) => shape)]).toEqual([6, ['redirects']]);
});

test('a redirect loop is named', async () => {
  const site = await capsule({
    '/': linking('/a', '/self'),
    '/a': '30 /b\r\n',
    '/b': '30 /a\r\n',
    '/self': '30 /self\r\n',
  });
  const { traps } = await walked(site.url);
  expect(traps.map(({ url }) => url).sort()).toEqual([`${site.url}/a`, `${site.url}/self`]);
});

test('a host gets no more than its budget, and the rest stays waiting', async () => {
  const site = await capsule({ '*': linking(...letters) });
  const { setAside, frontier } = await walked(site.url, { pagesPerHost: 4 });
  expect([site.pages().length, setAside, frontier.size]).toEqual([4, [{ site: site.url, error: null }], 7]);
});

test('a long 44 sets its site aside after one request', async () => {
  const busy = await capsule({ '/': linking(...letters), '*': '44 3600\r\n' });
  const { setAside, frontier } = await walked(busy.url);
  expect([busy.pages(), setAside[0].error.code, frontier.size]).toEqual([['/', '/a'], 'SLOW_DOWN', 10]);
});

test('a short 44 is waited out, and the page asked for again', async () => {
  const replies = ['44 5\r\n', gemtext('Here')];
  const site = await capsule({ '/': () => replies.shift() });
  const clock = fakeClock();
  const began = clock.now();
  const { outcomes } = await walked(site.url, {}, testCore({}, { clock }));
  expect([outcomes.map(({ page }) => page.kind), clock.now() - began >= 5000]).toEqual([['gemtext'], true]);
});

test('a dead site is set aside, and so is one that stops answering', async () => {
  const dying = await capsule({ '/': linking(...letters), '*': ({ socket }) => void socket.destroy() });
  const { setAside } = await walked([`gemini://127.0.0.1:${await freePort()}/`, dying.url]);
  expect(setAside.map(({ error }) => error.code).sort()).toEqual(['FETCH_ERROR', 'ROBOTS_UNAVAILABLE']);
  expect(dying.pages()).toHaveLength(6);
});

test("one user's unreadable robots.txt does not stop the site", async () => {
  const site = await capsule({ '/': linking('/~ash/', '/b'), '/~ash/robots.txt': '41 Later\r\n' });
  const { kinds, setAside } = await walked(site.url);
  expect([kinds['/~ash/'], kinds['/b'], setAside]).toEqual(['failed', 'answered', []]);
});

test('sites take turns within the bound on sockets', async () => {
  const order = [];
  const sites = await Promise.all([0, 1, 2].map(() => hole({})));
  for (const [index, site] of sites.entries())
    site.routes['*'] = () => order.push(index) && `${site.item('1', 'A', '/a')}.\r\n`;
  await walked(
    sites.map(({ url }) => url),
    { maxSockets: 1 },
  );
  expect(order).toEqual([0, 1, 2, 0, 1, 2]);
});

test.skipIf(lacksSecondHost)('many sites at one address do not keep the others waiting', async () => {
  const [crowded, other] = [await hole({ '': () => {} }), await hole({ '': 'iHere\r\n' }, { host: SECOND_HOST })];
  const stop = new AbortController();
  const resolver = async (host: string) => [host === 'other.test' ? SECOND_HOST : '127.0.0.1'];
  const starts = [...letters.map((_, n) => `gopher://u${n}.test:${crowded.port}`), `gopher://other.test:${other.port}`];
  const options = { maxSockets: 6, signal: stop.signal, commit: () => stop.abort(new Error('served')) };
  await expect(walked(starts, options, testCore({}, { resolver }))).rejects.toThrow('served');
  expect([other.pages(), crowded.pages().length <= 4]).toEqual([[''], true]);
});

test('an abort closes the socket and leaves the URL waiting', async () => {
  const stop = new AbortController();
  const site = await capsule({ '/': () => void stop.abort(new Error('stopped')) });
  const commit = vi.fn();
  await expect(walked(site.url, { signal: stop.signal, commit })).rejects.toThrow('stopped');
  await vi.waitFor(() => expect(site.open.size).toBe(0));
  expect(commit).not.toHaveBeenCalled();
});
