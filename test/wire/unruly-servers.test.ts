import net from 'node:net';
import { describe, expect, test, vi } from 'vitest';
import { testReader } from '../support/reader.js';
import { capsule, gemtext, hole, listen, plain } from '../support/sites.js';

const IMPATIENT = { GEMINI_TIMEOUT_SECONDS: '1', GOPHER_TIMEOUT_SECONDS: '1', GEMINI_RESPECT_ROBOTS_TXT: 'false' };
const closesAll = (site) => vi.waitFor(() => expect(site.open.size).toBe(0), 5000);

const drip =
  (start: string) =>
  ({ socket }) => {
    socket.write(start);
    const timer = setInterval(() => socket.write('drip\n'), 50);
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

test('silence, a drip and a flood each end in an error or a marked part, and leave no socket open', async () => {
  const gemini = await capsule({
    '/silent': () => undefined,
    '/half-header': ({ socket }) => void socket.write('20 text/'),
    '/drip': drip(plain('')),
    '/flood': flood(plain('')),
    '/binary': flood('20 audio/ogg\r\n'),
    '/endless-header': flood('20 '.padEnd(2000, 'a')),
    '/hang-up': ({ socket }) => void socket.end(),
    '/stays-open': ({ socket }) => void socket.write('51 no\r\n'),
  });
  const gopher = await hole({
    '/silent': () => undefined,
    '/drip': drip(''),
    '/flood': flood(''),
    '/open': ({ socket }) => void socket.write('iHi\t\th\t1\r\n.\r\n'),
  });
  const { fetch } = testReader({
    ...IMPATIENT,
    GEMINI_TIMEOUT_SECONDS: '3',
    GOPHER_TIMEOUT_SECONDS: '3',
    GEMINI_MAX_CONCURRENT_REQUESTS: '0',
    GOPHER_MAX_CONCURRENT_REQUESTS: '0',
  });
  const expected = {
    [`${gemini.url}/silent`]: { error: { code: 'FETCH_ERROR' } },
    [`${gemini.url}/half-header`]: { error: { code: 'FETCH_ERROR' } },
    [`${gemini.url}/drip`]: { kind: 'success', incomplete: 'time' },
    [`${gemini.url}/flood`]: { kind: 'success', incomplete: 'size', size: 1_048_576 },
    [`${gemini.url}/binary`]: { kind: 'binary', incomplete: 'size', mime_type: { subtype: 'ogg' } },
    [`${gemini.url}/endless-header`]: { error: { code: 'PROTOCOL_ERROR' } },
    [`${gemini.url}/hang-up`]: { error: { code: 'FETCH_ERROR' } },
    [`${gemini.url}/stays-open`]: { error: { code: 'PERMANENT_ERROR' } },
    [`${gopher.url}/0/silent`]: { error: { code: 'FETCH_ERROR' } },
    [`${gopher.url}/0/drip`]: { kind: 'text', incomplete: 'time' },
    [`${gopher.url}/;/flood`]: { kind: 'binary', incomplete: 'size' },
    [`${gopher.url}/1/open`]: { kind: 'menu', total_items: 1 },
  };
  const results = await Promise.all(Object.keys(expected).map(async (url) => [url, await fetch(url)]));
  expect(Object.fromEntries(results)).toMatchObject(expected);
  await Promise.all([closesAll(gemini), closesAll(gopher)]);
});

test.each([
  ['speaks no TLS', (socket) => socket.end('HTTP/1.1 400 Bad Request\r\n\r\n'), 'TLS_ERROR'],
  ['hangs up', (socket) => socket.destroy(), 'FETCH_ERROR'],
  ['never shakes hands', () => {}, 'FETCH_ERROR'],
])('a server that %s', async (_, behave, code) => {
  const site = await listen(
    net.createServer((socket) => behave(socket.resume())),
    'gemini',
  );
  expect(await testReader(IMPATIENT).codeOf(site.url)).toBe(code);
  await closesAll(site);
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
  const late =
    (reply: string) =>
    ({ socket }) =>
      void setTimeout(() => socket.end(reply), 1000);
  const site = await capsule({ '/robots.txt': late('51\r\n'), '/': late(plain('ok')) });
  expect(await testReader({ GEMINI_TIMEOUT_SECONDS: '1.9' }).codeOf(site.url)).toBe('FETCH_ERROR');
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
  // The deadline is longer than the test's own, so only the dot can end it.
  expect(await testReader({ GOPHER_TIMEOUT_SECONDS: '300' }).codeOf(site.url + path)).toBe(kind);
});

test('a Gopher video that never ends is a binary, cut at the size cap', async () => {
  const site = await hole({ '/v.mp4': flood('') });
  const { fetch } = testReader({ GOPHER_MAX_RESPONSE_SIZE: '100000' });
  expect(await fetch(`${site.url}/;/v.mp4`)).toMatchObject({ kind: 'binary', bytes: 100_000, incomplete: 'size' });
  await closesAll(site);
});
