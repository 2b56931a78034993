import { expect, test } from 'vitest';
import { parseUrl } from '../../src/formats/url.js';
import { fakeClock, testCore } from '../support/core.js';
import { lacksSecondHost, SECOND_HOST } from '../support/loopback.js';
import { testReader } from '../support/reader.js';
import { capsule, freePort, gemtext, hole, plain } from '../support/sites.js';

const NO = 'User-agent: *\nDisallow: /no\n';
const labelled = (charset, text) => `20 text/plain; charset=${charset}\r\n${text}`;
const targets = (site) => site.requests.map(({ target }) => target);

test.each([
  ['text/plain', plain(NO)],
  ['gemtext', gemtext(NO)],
  ['a binary type', `20 application/octet-stream\r\n${NO}`],
  ['UTF-16', Buffer.concat([Buffer.from(plain('')), Buffer.from(`\ufeff${NO}`, 'utf16le')])],
  ['UTF-16 with only a label', Buffer.concat([Buffer.from(labelled('utf-16', '')), Buffer.from(NO, 'utf16le')])],
  ['UTF-16, although it is ASCII', labelled('utf-16', NO)],
  ['UTF-16BE, although it is ASCII', labelled('utf-16be', NO)],
])('a file served as %s is obeyed before any page is asked for', async (_, robots) => {
  const site = await capsule({ '/robots.txt': robots, '*': plain('ok') });
  const { codeOf } = testReader();
  expect([await codeOf(`${site.url}/no`), await codeOf(`${site.url}/yes`)]).toEqual(['BLOCKED_BY_ROBOTS', 'success']);
  expect(targets(site)).toEqual(['/robots.txt', '/yes']);
});

test.each([
  ['right', Buffer.from([0xe4, 0xee, 0xec])],
  ['wrong', Buffer.from('дом')],
])('a path beyond ASCII is barred where the charset label is %s', async (_, path) => {
  const robots = Buffer.concat([Buffer.from(labelled('windows-1251', 'User-agent: *\nDisallow: /')), path]);
  const site = await capsule({ '/robots.txt': robots, '*': plain('ok') });
  expect(await testReader().codeOf(`${site.url}/${encodeURIComponent('дом')}`)).toBe('BLOCKED_BY_ROBOTS');
});

test.each([
  ['51 Not found\r\n', 'success'],
  ['59\r\n', 'success'],
  ['41 Busy\r\n', 'ROBOTS_UNAVAILABLE'],
  ['junk\r\n', 'ROBOTS_UNAVAILABLE'],
  ['31 /robots.txt\r\n', 'ROBOTS_UNAVAILABLE'],
  ['31 https://example.org/robots.txt\r\n', 'ROBOTS_UNAVAILABLE'],
  ['44 600\r\n', 'SLOW_DOWN'],
  [({ socket }) => void socket.destroy(), 'ROBOTS_UNAVAILABLE'],
  [({ socket }) => void socket.write(plain('User-agent: *\n')), 'ROBOTS_UNAVAILABLE'],
])('robots.txt answering %j gives %s', async (robots, outcome) => {
  const site = await capsule({ '/robots.txt': robots, '*': plain('ok') });
  expect(await testReader({ GEMINI_TIMEOUT_SECONDS: '1.5' }).codeOf(`${site.url}/a`)).toBe(outcome);
  expect(site.pages()).toEqual(outcome === 'success' ? ['/a'] : []);
});

test('a refused connection is not a yes, and a name that does not resolve keeps its own code', async () => {
  const { codeOf } = testReader();
  const port = await freePort();
  expect(await codeOf(`gemini://127.0.0.1:${port}/`)).toBe('ROBOTS_UNAVAILABLE');
  expect(await codeOf(`gopher://127.0.0.1:${port}/`)).toBe('ROBOTS_UNAVAILABLE');
  expect(await codeOf('gemini://nowhere.test/')).toBe('DNS_ERROR');
});

test.skipIf(lacksSecondHost)(
  'redirects are followed, also to another site, but not to a page that it bars',
  async () => {
    const other = await capsule({ '/robots.txt': plain(NO), '*': plain('') }, { host: SECOND_HOST });
    const moved = await capsule({ '/robots.txt': '31 /r\r\n', '/r': `31 ${other.url}/robots.txt\r\n` });
    const sly = await capsule({ '/robots.txt': `31 ${other.url}/no\r\n` });
    const { codeOf } = testReader();
    expect([await codeOf(`${moved.url}/no`), await codeOf(`${sly.url}/a`)]).toEqual([
      'BLOCKED_BY_ROBOTS',
      'ROBOTS_UNAVAILABLE',
    ]);
    expect(other.pages()).toEqual([]);
  },
);

test('a file is trusted for a day and a failure for a minute, and a new no holds for a cached page', async () => {
  const site = await capsule({ '/robots.txt': '41\r\n', '*': plain('ok') });
  const clock = fakeClock();
  const { codeOf } = testReader({ GEMINI_CACHE_TTL_SECONDS: '86400' }, { clock });
  const after = (ms: number, robots: string) => {
    clock.advance(ms);
    site.routes['/robots.txt'] = robots;
    return codeOf(`${site.url}/no`);
  };
  expect(await after(0, '41\r\n')).toBe('ROBOTS_UNAVAILABLE');
  expect(await after(59_000, '51\r\n')).toBe('ROBOTS_UNAVAILABLE');
  expect(await after(2000, '51\r\n')).toBe('success');
  expect(await after(86_000_000, plain(NO))).toBe('success');
  expect(await after(400_000, plain(NO))).toBe('BLOCKED_BY_ROBOTS');
});

test("a user's own file counts, and is not asked for where the site has already said no", async () => {
  const site = await capsule({
    '/robots.txt': plain('Disallow: /~oak'),
    '/users/ash/robots.txt': plain(NO),
    '*': plain('ok'),
  });
  const { codeOf } = testReader();
  expect(await codeOf(`${site.url}/users/ash/no`)).toBe('BLOCKED_BY_ROBOTS');
  expect(await codeOf(`${site.url}/~oak/a`)).toBe('BLOCKED_BY_ROBOTS');
  expect(targets(site)).toEqual(['/robots.txt', '/users/ash/robots.txt']);
});

test('a file that is shown only to an identity binds that identity, and any other is asked for without one', async () => {
  const guarded = (reply) => (request) => (request.identity ? reply : '60 Members only\r\n');
  const closed = await capsule({ '/robots.txt': guarded(plain(NO)), '*': guarded(plain('ok')) });
  const open = await capsule({ '*': guarded(plain('ok')) });
  const { codeOf, core } = testReader();
  expect(await codeOf(`${closed.url}/no`)).toBe('certificate');
  for (const { url } of [closed, open]) await core.identities.createFor(parseUrl(`${url}/`));
  expect([await codeOf(`${closed.url}/no`), await codeOf(`${closed.url}/yes`)]).toEqual([
    'BLOCKED_BY_ROBOTS',
    'success',
  ]);
  expect(await codeOf(`${open.url}/`)).toBe('success');
  expect(open.requests.map(({ identity }) => Boolean(identity))).toEqual([false, true]);
});

test('on Gopher both selectors are tried, and a menu in answer is no rules', async () => {
  const site = await hole({
    'robots.txt': 'iDisallow: /\t\th\t1\r\n.\r\n',
    '/robots.txt': `${NO}.\r\n`,
    '*': 'ok\r\n',
  });
  const { codeOf } = testReader();
  expect([await codeOf(`${site.url}/0/no`), await codeOf(`${site.url}/0/yes`)]).toEqual(['BLOCKED_BY_ROBOTS', 'text']);
  expect(targets(site)).toEqual(['robots.txt', '/robots.txt', '/yes']);
});

test('a hole that says it is busy has not said that there are no rules', async () => {
  const site = await hole({ 'robots.txt': '3Slow down: too many requests\t\terror.host\t1\r\n.\r\n', '*': 'ok' });
  expect(await testReader().codeOf(`${site.url}/0/a`)).toBe('ROBOTS_UNAVAILABLE');
  expect(site.requests).toHaveLength(1);
});

test('the switches that loosen robots.txt reach the live reader and nothing else', async () => {
  const site = await capsule({ '/robots.txt': plain(`${NO}\nUser-agent: GPTBot\nDisallow: /ai\n`), '*': plain('ok') });
  const off = testReader({ GEMINI_RESPECT_ROBOTS_TXT: 'off' });
  const noAi = testReader({ GEMINI_ROBOTS_HONOR_AI_TOKENS: 'no' });
  expect([await off.codeOf(`${site.url}/no`), await noAi.codeOf(`${site.url}/ai`)]).toEqual(['success', 'success']);
  const url = parseUrl(`${site.url}/no`);
  for (const roles of [['search'], ['archive'], ['linter'], ['reader', 'webproxy']]) {
    await expect(off.core.gate.fetch(url, off.core.gate.begin(url, { roles }))).rejects.toMatchObject({
      code: 'BLOCKED_BY_ROBOTS',
    });
  }
});

test('a crawl reads the file again after 500 pages', async () => {
  const site = await hole({ 'robots.txt': NO, '*': 'ok' });
  const { gate } = testCore();
  const url = parseUrl(`${site.url}/0/a`);
  for (let page = 0; page < 501; page++) await gate.fetch(url, gate.begin(url, { roles: ['search'] }));
  expect(targets(site).lastIndexOf('robots.txt')).toBe(501);
});
