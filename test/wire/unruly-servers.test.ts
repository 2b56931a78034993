import net from 'node:net';
import { describe, expect, test, vi } from 'vitest';
import { manualClock } from '../support/clock.js';
import { testReader } from '../support/reader.js';
import { capsule, gemtext, hole, listen, plain } from '../support/sites.js';

const NO_ROBOTS = { GEMINI_RESPECT_ROBOTS_TXT: 'false', GOPHER_RESPECT_ROBOTS_TXT: 'false' };
const DEADLINE_MS = 30_000;
const closesAll = (site) => vi.waitFor(() => expect(site.open.size).toBe(0), 5000);

/** A reader whose deadline passes only when the test moves its clock, with the sockets that it opened. */
function stoppedReader(site, env = {}) {
  const [clock, sockets] = [manualClock(), []];
  const connector = () => {
    sockets.push(net.connect({ host: site.host, port: site.port, allowHalfOpen: true }));
    return sockets.at(-1);
  };
  return { ...testReader(env, { clock, connector }), clock, sockets };
}

const drip =
  (start: string) =>
  ({ socket }) => {
    socket.write(start);
    const timer = setInterval(() => socket.write('drip\n'.repeat(200)), 2);
    socket.on('close', () => clearInterval(timer));
  };
const flood =
  (start: string) =>
  ({ socket }) => {
    socket.write(start);
    const more = () => socket.writable && socket.write('0123456789\n'.repeat(5000), more);
    more();
  };
/** Ends the TCP connection beneath TLS, so that no close_notify is sent. */
const beneathTls =
  (site, reply: string, how: 'end' | 'resetAndDestroy') =>
  ({ socket }) =>
    void socket.write(reply, () =>
      setTimeout(() => [...site.open].find((tcp) => tcp.remotePort === socket.remotePort)?.[how](), 30),
    );

describe.each(['TLSv1.2', 'TLSv1.3'])('over %s', (maxVersion) => {
  test('close_notify confirms a body, and without it the body is marked', async () => {
    const site = await capsule({ '/whole': plain('a'.repeat(200_000)) }, { maxVersion });
    site.routes['/bare'] = beneathTls(site, plain('a'), 'end');
    site.routes['/missing'] = beneathTls(site, '51 no\r\n', 'end');
    site.routes['/reset'] = beneathTls(site, plain('a'), 'resetAndDestroy');
    const { fetch } = testReader();
    const whole = await fetch(`${site.url}/whole`);
    expect([whole.size, whole.incomplete, whole.request_info.tls_version]).toEqual([200_000, undefined, maxVersion]);
    expect(await fetch(`${site.url}/bare`)).toMatchObject({ content: 'a', incomplete: 'unconfirmed' });
    expect((await fetch(`${site.url}/missing`)).error).toMatchObject({ code: 'PERMANENT_ERROR', meta: 'no' });
    expect(await fetch(`${site.url}/reset`)).toMatchObject({ content: 'a', incomplete: 'disconnect' });
  });
});

const silence = () => undefined;
const staysOpen =
  (reply: string) =>
  ({ socket }) =>
    void socket.write(reply);
const failure = (code: string) => ({ error: { code } });

describe('a reply ends in an error or a marked part, and leaves no socket open', () => {
  test.each([
    ['a flood', capsule, '/', flood(plain('')), { kind: 'success', incomplete: 'size', size: 1_048_576 }],
    [
      'a flood of sound',
      capsule,
      '/',
      flood('20 audio/ogg\r\n'),
      { kind: 'binary', incomplete: 'size', mime_type: { subtype: 'ogg' } },
    ],
    ['an endless header', capsule, '/', flood('20 '.padEnd(2000, 'a')), failure('PROTOCOL_ERROR')],
    ['a hang-up', capsule, '/', ({ socket }) => void socket.end(), failure('FETCH_ERROR')],
    ['a failure that stays open', capsule, '/', staysOpen('51 no\r\n'), failure('PERMANENT_ERROR')],
    ['a flood on Gopher', hole, '/;/a', flood(''), { kind: 'binary', incomplete: 'size' }],
    ['a menu that stays open', hole, '/1/a', staysOpen('iHi\t\th\t1\r\n.\r\n'), { kind: 'menu', total_items: 1 }],
  ])('at once, after %s', async (_, serve, path, route, expected) => {
    const site = await serve({ '*': route });
    expect(await stoppedReader(site).fetch(site.url + path)).toMatchObject(expected);
    await closesAll(site);
  });

  // The bytes are more than a handshake takes, so some of the body has come.
  test.each([
    ['silence', capsule, silence, 0, failure('FETCH_ERROR')],
    ['half a header', capsule, staysOpen('20 text/'), 0, failure('FETCH_ERROR')],
    ['a drip', capsule, drip(plain('')), 20_000, { kind: 'success', incomplete: 'time' }],
    ['silence on Gopher', hole, silence, 0, failure('FETCH_ERROR')],
    ['a drip on Gopher', hole, drip(''), 20_000, { kind: 'text', incomplete: 'time' }],
  ])('at the deadline, after %s', async (_, serve, route, bytes, expected) => {
    const site = await serve({ '*': route });
    const { fetch, clock, sockets } = stoppedReader(site, NO_ROBOTS);
    const result = fetch(`${site.url}/0/a`);
    await vi.waitUntil(() => site.pages().length === 1 && sockets.at(-1).bytesRead >= bytes, 10_000);
    clock.advance(DEADLINE_MS - 1);
    expect(clock.waiting()).toBe(1);
    clock.advance(1);
    expect(await result).toMatchObject(expected);
    await closesAll(site);
  });
});

test.each([
  ['speaks no TLS', (socket) => socket.end('HTTP/1.1 400 Bad Request\r\n\r\n'), 'TLS_ERROR'],
  ['hangs up', (socket) => socket.destroy(), 'FETCH_ERROR'],
  ['never shakes hands', (socket, clock) => socket.once('data', () => clock.advance(DEADLINE_MS)), 'FETCH_ERROR'],
])('a server that %s', async (_, behave, code) => {
  const site = await listen(
    net.createServer((socket) => behave(socket.resume(), clock)),
    'gemini',
  );
  const { codeOf, clock } = stoppedReader(site, NO_ROBOTS);
  expect(await codeOf(site.url)).toBe(code);
  await closesAll(site);
});

test('on a clock with no timer of its own, the deadline still passes', async () => {
  const site = await hole({ '*': silence });
  const { codeOf } = testReader({ ...NO_ROBOTS, GOPHER_TIMEOUT_SECONDS: '0.05' });
  expect(await codeOf(`${site.url}/0/a`)).toBe('FETCH_ERROR');
});

test('a header that comes a byte at a time is read', async () => {
  const site = await capsule({
    '/': ({ socket }) =>
      void [...gemtext('# Hi\n'), null].forEach(
        (byte, at) => void setTimeout(() => (byte ? socket.write(byte) : socket.end()), at * 2),
      ),
  });
  expect((await testReader().fetch(site.url, { view: 'text' })).text).toBe('# Hi\n');
});

test('a body of exactly the cap is whole, and one cut within a character loses only that character', async () => {
  const site = await capsule({ '/exact': plain('a'.repeat(1024)), '/over': plain(`a${'é'.repeat(512)}`) });
  const { fetch } = testReader({ GEMINI_MAX_RESPONSE_SIZE: '1024' });
  expect((await fetch(`${site.url}/exact`)).incomplete).toBeUndefined();
  expect(await fetch(`${site.url}/over`)).toMatchObject({ incomplete: 'size', content: `a${'é'.repeat(511)}` });
});

test('robots.txt and the page share one deadline', async () => {
  const late = (reply: string) => () => {
    clock.advance(0.6 * DEADLINE_MS);
    return reply;
  };
  const site = await capsule({ '/robots.txt': late('51\r\n'), '/': late(plain('ok')) });
  const { codeOf, clock } = stoppedReader(site);
  expect([await codeOf(site.url), site.pages()]).toEqual(['FETCH_ERROR', ['/']]);
});

test.each([
  ['a menu', '/1/', 'iHello\t\th\t1\r\n', 'menu'],
  ['an error in place of a file', '/0/a', '3Not found\t\th\t1\r\n', 'GOPHER_ERROR'],
])('%s ends at its dot, which comes apart from it, though the server stays connected', async (_, path, reply, kind) => {
  const site = await hole({
    '*': ({ socket }) => {
      socket.write(reply);
      setTimeout(() => socket.write('.\r\n'), 20);
    },
  });
  expect(await stoppedReader(site).codeOf(site.url + path)).toBe(kind);
});

test('a Gopher video that never ends is a binary, cut at the size cap', async () => {
  const site = await hole({ '/v.mp4': flood('') });
  const { fetch } = testReader({ GOPHER_MAX_RESPONSE_SIZE: '100000' });
  expect(await fetch(`${site.url}/;/v.mp4`)).toMatchObject({ kind: 'binary', bytes: 100_000, incomplete: 'size' });
  await closesAll(site);
});
