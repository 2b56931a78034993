import net from 'node:net';
import { describe, expect, test, vi } from 'vitest';
import { parseUrl } from '../../src/formats/url.js';
import { manualClock } from '../support/clock.js';
import { fakeClock, PACED } from '../support/core.js';
import { folder } from '../support/folders.js';
import { testReader } from '../support/reader.js';
import { capsule, hole, plain } from '../support/sites.js';

const START = Date.now();

/** A reader on a clock that skips its waits, with the times at which it connected. Every name leads to `site`. */
function paced(site, env = {}, { clock = fakeClock(START), address = '127.0.0.1' } = {}) {
  const times: number[] = [];
  const connector = () => {
    times.push(clock.now() - START);
    return net.connect({ host: '127.0.0.1', port: site.port, allowHalfOpen: true });
  };
  const reader = testReader({ ...PACED, ...env }, { clock, connector, resolver: async () => [address] });
  const crawl = (url) =>
    reader.core.gate.fetch(parseUrl(url), reader.core.gate.begin(parseUrl(url), { roles: ['search'] }));
  return { ...reader, clock, times, crawl };
}
const mostIn = (times: number[], ms: number) =>
  Math.max(...times.map((from) => times.filter((at) => at >= from && at <= from + ms).length));
const tenths = (times: number[]) => times.map((ms) => Math.round(ms / 100) / 10);

test('the first page follows robots.txt at once, and the next then waits longer', async () => {
  const site = await hole({ '*': 'ok' });
  const { fetch, times } = paced(site);
  for (const page of 'abc') await fetch(`${site.url}/0/${page}`);
  expect(tenths(times)).toEqual([0, 0, 0, 3.3, 4.4]);
});

test('no mix of pages and robots.txt files passes 20 in 20 s or 60 in 60 s', async () => {
  const site = await hole({ '*': 'ok' });
  const { codeOf, times } = paced(site);
  for (let n = 0; n < 90; n++)
    expect(await codeOf(`gopher://h${n % 17 === 0 ? n : 0}.test/0/${n % 5 ? '' : `~u${n}/`}${n}`)).toBe('text');
  expect(mostIn(times, 20_500)).toBeLessThanOrEqual(20);
  expect(mostIn(times, 60_000)).toBeLessThanOrEqual(60);
});

test('a crawl adds a quarter, and goes faster than the default toward loopback only', async () => {
  const site = await hole({ 'robots.txt': 'Disallow: /x', '*': 'ok' });
  const off = { GOPHER_REQUESTS_PER_MINUTE: '0' };
  const [far, near] = [paced(site, off, { address: '93.184.215.14' }), paced(site, off)];
  for (const page of 'abc') await Promise.all([far, near].map(({ crawl }) => crawl(`gopher://h.test/0/${page}`)));
  expect([far.times, near.times]).toEqual([
    [0, 0, 2500, 3750],
    [0, 0, 0, 0],
  ]);
});

test('a late request keeps its turn, and the next ones make up the time in part of their margin', async () => {
  const site = await hole({ 'robots.txt': 'Disallow: /x', '*': 'ok' });
  const { crawl, clock, times } = paced(site);
  for (const [page, lateMs] of [0, 0, 1550, 0, 0, 0, 0, 5000, 0].entries()) {
    clock.advance(lateMs);
    await crawl(`gopher://h.test/0/${page}`);
  }
  expect(times.slice(2)).toEqual([2500, 4050, 5175, 6300, 7500, 8750, 13_750, 15_000]);
});

test('Crawl-delay is obeyed when it is slower, even with pacing off', async () => {
  const site = await capsule({ '/robots.txt': plain('User-agent: *\nCrawl-delay: 10\n'), '*': plain('ok') });
  const { fetch, times } = paced(site, { GEMINI_REQUESTS_PER_MINUTE: '0' });
  for (const page of 'abc') await fetch(`${site.url}/${page}`);
  expect(tenths(times)).toEqual([0, 0, 11, 22]);
});

test('Crawl-delay holds between requests that were both kept waiting by something else', async () => {
  const held = [];
  const site = await hole({
    'robots.txt': 'User-agent: *\nCrawl-delay: 2\n',
    '/slow': ({ socket }) => void held.push(socket),
    '*': 'ok',
  });
  const { codeOf, clock, times } = paced(site, {
    GOPHER_REQUESTS_PER_MINUTE: '0',
    GOPHER_MAX_CONCURRENT_REQUESTS: '1',
  });
  const slow = codeOf(`${site.url}/0/slow`);
  await vi.waitFor(() => expect(held).toHaveLength(1), 10_000);
  const all = Promise.all([slow, codeOf(`${site.url}/0/a`), codeOf(`${site.url}/0/b`)]);
  await vi.waitUntil(() => clock.now() >= START + 4400, 10_000);
  clock.advance(START + 10_000 - clock.now());
  held[0].end('ok');
  expect(await all).toEqual(['text', 'text', 'text']);
  expect(times.at(-2)).toBe(10_000);
  expect(times.at(-1)).toBeGreaterThanOrEqual(12_000);
});

test('a mistyped Crawl-delay binds only until it is corrected', async () => {
  const site = await capsule({ '/robots.txt': plain('User-agent: *\nCrawl-delay: 1e300\n'), '*': plain('ok') });
  const env = { HOME: folder() };
  const before = paced(site, env);
  expect([await before.codeOf(`${site.url}/a`), await before.codeOf(`${site.url}/b`)]).toEqual([
    'success',
    'SLOW_DOWN',
  ]);
  site.routes['/robots.txt'] = plain('User-agent: *\nCrawl-delay: 10\n');
  const after = paced(site, env);
  expect(await after.codeOf(`${site.url}/b`)).toBe('success');
  expect(tenths(after.times).at(-1)).toBe(11);
});

test('a turn that leaves no time for the request is refused', async () => {
  const site = await capsule({ '/robots.txt': plain('User-agent: *\nCrawl-delay: 27\n'), '*': plain('ok') });
  const { codeOf } = paced(site);
  expect([await codeOf(`${site.url}/a`), await codeOf(`${site.url}/b`)]).toEqual(['success', 'SLOW_DOWN']);
});

test('a request that never gets a place in flight is SLOW_DOWN, and is not sent', async () => {
  const site = await hole({ '/slow': () => {}, '*': 'ok' });
  const clock = manualClock();
  const { core } = testReader({ GOPHER_MAX_CONCURRENT_REQUESTS: '1' }, { clock });
  const controller = new AbortController();
  const ask = (path, options) => {
    const url = parseUrl(`${site.url}/0${path}`);
    return core.gate.fetch(url, core.gate.begin(url, { roles: ['reader'], ...options }));
  };
  const slow = ask('/slow', { signal: controller.signal }).catch(() => {});
  await vi.waitFor(() => expect(site.pages()).toHaveLength(1), 10_000);
  const next = ask('/next', { timeoutSeconds: 5 });
  await vi.waitUntil(() => clock.waiting() === 2, 10_000);
  clock.advance(5000);
  await expect(next).rejects.toMatchObject({ code: 'SLOW_DOWN' });
  expect(site.pages()).toHaveLength(1);
  controller.abort();
  await slow;
});

test('a wait longer than the deadline is refused at once, and books nothing', async () => {
  const site = await capsule({ '*': plain('ok') });
  const { fetch, clock, times } = paced(site, { GEMINI_REQUESTS_PER_MINUTE: '1' });
  await fetch(`${site.url}/a`);
  for (const page of 'bcd')
    expect((await fetch(`${site.url}/${page}`)).error).toMatchObject({ code: 'SLOW_DOWN', retry_after_seconds: 132 });
  expect(clock.now()).toBe(START);
  clock.advance(132_000);
  await fetch(`${site.url}/e`);
  expect(tenths(times)).toEqual([0, 0, 132]);
});

test('calls that are cancelled while they wait give their slots back, in any order', async () => {
  const site = await capsule({ '*': plain('ok') });
  const clock = fakeClock(START);
  const { fetch, times } = paced(site, {}, { clock });
  await fetch(`${site.url}/a`);
  const { sleep } = clock;
  let waiting = 0;
  clock.sleep = (_, signal) =>
    new Promise((_resolve, reject) => {
      waiting++;
      signal.addEventListener('abort', () => reject(signal.reason));
    });
  const controllers = [1, 2, 3].map(() => new AbortController());
  const calls = controllers.map(({ signal }, n) => fetch(`${site.url}/${n}`, {}, { signal }));
  await vi.waitFor(() => expect(waiting).toBe(3));
  for (const [n, controller] of controllers.entries()) {
    controller.abort();
    await expect(calls[n]).rejects.toThrow(/abort/);
    await new Promise(setImmediate);
  }
  clock.sleep = sleep;
  await fetch(`${site.url}/c`);
  expect(tenths(times)).toEqual([0, 0, 2.2]);
});

test.each([
  ['in one process', '0', 1],
  ['across processes', '6000', 3],
])('no more than five requests are in flight %s', async (_, rate, processes) => {
  const held = [];
  const site = await hole({ '*': ({ socket }) => void held.push(socket) });
  const env = { HOME: folder(), GOPHER_REQUESTS_PER_MINUTE: rate, GOPHER_TIMEOUT_SECONDS: '300' };
  const clock = manualClock(START);
  const readers = Array.from({ length: processes }, () => paced(site, env, { clock }));
  const codes = [];
  for (let n = 0; n < 9; n++) readers[n % processes].codeOf(`${site.url}/0/${n}`).then((code) => codes.push(code));
  const runUntil = (isDone: () => boolean) =>
    vi.waitUntil(() => isDone() || clock.endSleep(), { timeout: 20_000, interval: 1 });
  await runUntil(() => held.length === 5);
  // Each of the other four gets several more chances to leave.
  for (let round = 0; round < 5; round++) {
    await vi.waitUntil(() => clock.waiting() === 9, { timeout: 10_000, interval: 1 });
    clock.advance(1000);
  }
  const robotsRequests = site.requests.length - site.pages().length;
  expect(readers.flatMap(({ times }) => times)).toHaveLength(robotsRequests + 5);
  site.routes['*'] = 'ok';
  for (const socket of held) socket.end('ok');
  await runUntil(() => codes.length === 9);
  expect(codes).toEqual(Array(9).fill('text'));
});

describe('a 44', () => {
  const OFF = { GEMINI_REQUESTS_PER_MINUTE: '0' };

  test('holds every name on the address for its stated time, in later processes too, until a person clears it', async () => {
    const site = await capsule({ '/a': '44 86400\r\n', '*': plain('ok') });
    const env = { ...OFF, HOME: folder() };
    const { error } = await paced(site, env).fetch('gemini://one.test/a');
    expect(error).toMatchObject({ code: 'TEMPORARY_ERROR', status: 44, retry_after_seconds: 86_400 });

    const later = paced(site, env);
    for (const url of ['gemini://one.test/b', 'gemini://two.test/', 'gopher://one.test/'])
      expect(await later.codeOf(url)).toBe('SLOW_DOWN');
    expect(later.times).toEqual([]);
    expect(await later.core.state.pacing.clearHolds('one.test')).toBe(1);
    expect(await later.codeOf('gemini://two.test/')).toBe('success');
  });

  test('with no number doubles its wait each time, and a success resets that', async () => {
    const site = await capsule({ '/busy': '44 Slow down\r\n', '/ok': plain('ok') });
    const { fetch, times } = paced(site, OFF);
    const waits = [];
    for (const path of ['busy', 'busy', 'busy', 'ok', 'busy'])
      waits.push((await fetch(`${site.url}/${path}`)).error?.retry_after_seconds);
    expect(waits).toEqual([2, 4, 8, undefined, 2]);
    expect(tenths(times)).toEqual([0, 0, 2, 6, 14, 14]);
  });

  test('stops the requests that were already waiting behind it', async () => {
    const site = await capsule({ '*': '44 600\r\n' });
    const clock = manualClock();
    const { reader, core } = testReader(PACED, { clock });
    const batch = reader.fetchMany([1, 2, 3].map((n) => `${site.url}/${n}`));
    await vi.waitFor(async () => expect(await core.state.pacing.activeHolds()).not.toEqual([]), 10_000);
    clock.advance(5000);
    const results = await batch;
    expect(results.map(({ error }) => error.code).sort()).toEqual(['SLOW_DOWN', 'SLOW_DOWN', 'TEMPORARY_ERROR']);
    expect(site.pages()).toHaveLength(1);
  });
});

test('with an unusable data folder Gopher is still paced, with one warning, and Gemini says what is wrong', async () => {
  const [site, gemini] = [await hole({ '*': 'ok' }), await capsule({ '*': plain('ok') })];
  const [clock, warnings] = [fakeClock(START), []];
  const env = { ...PACED, PORCHLIGHT_DATA_DIR: `${folder({ file: '' })}/file/data` };
  const { codeOf, fetch } = testReader(env, {
    clock,
    log: (level, message) => level === 'WARNING' && warnings.push(message),
  });
  expect([await codeOf(`${site.url}/0/a`), await codeOf(`${site.url}/0/b`)]).toEqual(['text', 'text']);
  expect(clock.now()).toBeGreaterThan(START + 3000);
  expect(warnings).toEqual([expect.stringContaining('PORCHLIGHT_DATA_DIR')]);
  const result = await fetch(`${gemini.url}/`);
  expect(result.error).toMatchObject({
    code: 'CERTIFICATE_STORE_UNAVAILABLE',
    next_step: expect.stringContaining('writable'),
  });
  expect(JSON.stringify(result)).not.toContain('/file/');
  expect(gemini.requests).toEqual([]);
});
