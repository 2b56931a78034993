import { once } from 'node:events';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { ConnectionLimiter } from '../../src/serve/connection-limiter.js';
import { listenGopher } from '../../src/serve/gopher-listener.js';
import { listenHttp } from '../../src/serve/http-listener.js';
import { hosted } from '../host/hosted.js';
import { fakeClock, testCore } from '../support/core.js';
import { lacksSecondHost } from '../support/loopback.js';
import { closed, dial, exchange, gopher, repeat, web } from './clients.js';

const HOME = { 'index.gmi': '# Home\n' };
const guardedSite = (files = {}, options = {}) =>
  hosted({ ...HOME, ...files }, { exempt: [], ...options }, testCore({}, { clock: fakeClock() }));

function limiter(options = {}) {
  const opened = new ConnectionLimiter({ now: fakeClock().now, ...options });
  onTestFinished(() => opened.close());
  return opened;
}

const echo = {
  answer: ({ body }) => ({ status: 200, headers: {}, body }),
  refuse: (_request, status, body, wait) => ({ status, headers: wait ? { 'Retry-After': String(wait) } : {}, body }),
};

describe('surges', () => {
  it('are counted across protocols, bad requests too, and refused in each one', async () => {
    const site = await guardedSite();
    const httpPort = await listenHttp(site.server.limiter, 0, echo);
    await repeat(7, () => site.gemini('/#bad'));
    await repeat(7, () => site.gopher('/'));
    expect((await repeat(6, () => web(httpPort, '/'))).at(-1).status).toBe(200);
    expect(await site.gemini('/')).toBe('44 60\r\n');
    expect(await site.gopher('/')).toBe(
      '3Slow down: more than 20 requests in 20 seconds. Try again in 60 seconds.\t\terror.host\t1\r\n.\r\n',
    );
    expect(await web(httpPort, '/')).toMatchObject({
      status: 429,
      headers: { 'retry-after': '60' },
      text: 'Your address has sent more than 20 requests in 20 seconds. Wait 60 seconds.',
    });
  });

  it.skipIf(lacksSecondHost)('from one address leave another alone', async () => {
    const site = await guardedSite({}, { limit: { requests: 1, seconds: 5 } });
    expect((await repeat(2, () => site.gemini('/'))).at(-1)).toBe('44 60\r\n');
    expect(await site.gemini('/', '127.0.0.2')).toMatch(/^20/);
  });

  it('are counted exactly when the requests come at once', async () => {
    const site = await guardedSite();
    const replies = await Promise.all(Array.from({ length: 28 }, () => site.gemini('/')));
    expect(replies.filter((reply) => reply === '44 60\r\n')).toHaveLength(8);
  });

  it('of machine-only views are caught early', async () => {
    const site = await guardedSite({}, { botPaths: ['/wiki/*/diff', '/raw'] });
    const replies = await repeat(11, (n) => site.gemini(n % 2 ? `/wiki/${n}/diff` : `/%72aw/${n}`));
    expect(replies.map((reply) => reply.slice(0, 2))).toEqual([...Array(10).fill('51'), '44']);
  });

  it.each([
    ['User-agent: *\nDisallow: /private\n', true],
    ['User-agent: indexer\nUser-agent: porchlight\nDisallow: /private\n', false],
    ['User-agent: *\nDisallow: /\nAllow: /private\n', false],
    ['User-agent: *\nDisallow: /\n\nUser-agent: porchlight-lint\nDisallow:\n', false],
    ['User-agent: *\nDisallow: /\n\nUser-agent: friendly-bot\nDisallow:\n', false],
  ])('by one who read %j are a breach: %s', async (robots, isBreach) => {
    const site = await guardedSite({ 'robots.txt': robots });
    await site.gopher('robots.txt');
    const replies = await repeat(11, (n) => site.gopher(`/private/${n}`));
    expect(replies.at(-1).startsWith('3Slow down')).toBe(isBreach);
  });
});

describe('X-Forwarded-For', () => {
  const statusesOf = async (port: number, header: (n: number) => string) =>
    (await repeat(21, (n) => web(port, '/', { headers: { 'X-Forwarded-For': header(n) } }))).map(
      ({ status }) => status,
    );

  it('is ignored from anyone else', async () => {
    const port = await listenHttp(limiter({ trustProxy: ['192.0.2.200'] }), 0, echo);
    expect((await statusesOf(port, (n) => `192.0.2.${n}`)).at(-1)).toBe(429);
  });

  it('counts from a named proxy, as far as proxies wrote it', async () => {
    const port = await listenHttp(limiter({ trustProxy: ['127.0.0.1', '192.0.2.200'] }), 0, echo);
    expect(await statusesOf(port, (n) => `192.0.2.${n}`)).not.toContain(429);
    expect((await statusesOf(port, (n) => `192.0.2.${n}, [2001:db8::${n}]:4711, 192.0.2.200`)).at(-1)).toBe(429);
    expect((await web(port, '/', { headers: { 'X-Forwarded-For': '192.0.2.1:80' } })).status).toBe(200);
  });
});

describe('connections', () => {
  it('are cut if they are slow to ask, however steadily they trickle', async () => {
    const clock = fakeClock();
    const site = await hosted(HOME, {}, testCore({}, { clock }));
    const httpPort = await listenHttp(site.server.limiter, 0, echo);
    const poster = dial(httpPort);
    poster.write('POST / HTTP/1.1\r\nHost: x\r\nContent-Length: 8000\r\n\r\n');
    const trickling = [dial(site.port, { secure: true }), dial(site.gopherPort), poster];
    const sockets = [...trickling, dial(site.port), dial(httpPort)].map((socket) => socket.resume());
    const drip = (ms: number) => {
      clock.advance(ms);
      for (const socket of trickling) socket.write('a');
    };
    expect(await site.gemini('/')).toContain('# Home');
    drip(9999);
    expect(await site.gemini('/')).toContain('# Home');
    expect(sockets.filter((socket) => socket.closed)).toEqual([]);
    drip(1);
    await Promise.all(sockets.map((socket) => socket.closed || closed(socket)));
  });

  it('are not cut for the time that the answer takes', async () => {
    const [clock, waiting] = [fakeClock(), []];
    const answer = () => new Promise<string>((resolve) => waiting.push(resolve));
    const port = await listenGopher(limiter({ now: clock.now }), { port: 0, hostname: 'x' }, { answer });
    const silent = dial(port);
    await once(silent, 'connect');
    const reply = gopher(port, '');
    await vi.waitFor(() => expect(waiting).toHaveLength(1));
    clock.advance(60_000);
    await closed(silent);
    waiting[0]('late');
    expect(await reply).toBe('late');
  });

  it.each([
    ['in all', { maxConnections: 5 }, 5],
    ['for one address', { exempt: [] }, 64],
  ])('are capped %s, and the idlest gives way', async (_, options, cap) => {
    const site = await hosted(HOME, options);
    const idle = await repeat(cap + 3, async () => {
      const socket = dial(site.gopherPort).resume();
      await once(socket, 'connect');
      return socket;
    });
    expect(await site.gemini('/')).toContain('# Home');
    await vi.waitFor(() => expect(idle.map((socket) => socket.closed).lastIndexOf(true)).toBe(3));
  });

  it('are refused when every one is being answered', async () => {
    const waiting = [];
    const answer = () => new Promise<string>((resolve) => waiting.push(resolve));
    const port = await listenGopher(limiter({ maxConnections: 1 }), { port: 0, hostname: 'x' }, { answer });
    const first = gopher(port, '');
    await vi.waitFor(() => expect(waiting).toHaveLength(1));
    await closed(dial(port));
    waiting[0]('served');
    expect(await first).toBe('served');
  });

  it('get their answer after closing their own side', async () => {
    const site = await hosted(HOME);
    const sockets = [
      dial(site.gopherPort).end('\r\n'),
      dial(site.port, { secure: true }).end(`gemini://localhost:${site.port}/\r\n`),
    ];
    for (const socket of sockets) expect(String(Buffer.concat(await socket.toArray()))).toContain('Home');
  });

  it('may not carry an oversized web request, or a second one', async () => {
    const port = await listenHttp(limiter(), 0, echo);
    expect((await web(port, '/', { method: 'POST', body: 'a'.repeat(8192) })).text).toHaveLength(8192);
    for (const headers of [{}, { 'Transfer-Encoding': 'chunked' }]) {
      expect((await web(port, '/', { method: 'POST', headers, body: 'a'.repeat(8193) })).status).toBe(413);
    }
    expect((await web(port, `/${'a'.repeat(20_000)}`)).status).toBe(431);
    const replies = String(await exchange(port, 'GET / HTTP/1.1\r\nHost: x\r\n\r\n'.repeat(3)));
    expect(replies.match(/HTTP\/1.1 200/g)).toHaveLength(1);
  });

  it('survive a fault, which is logged without the request', async () => {
    const lines = [];
    const answer = ({ query }) => Promise.reject(new TypeError(`bad\n    at ${query}`));
    const port = await listenGopher(
      limiter({ log: (...line) => lines.push(line) }),
      { port: 0, hostname: 'x' },
      { answer },
    );
    expect(await gopher(port, '/\tmedlar')).toMatch(/^3The server could not answer/);
    expect(JSON.stringify(lines)).toContain('TypeError');
    expect(JSON.stringify(lines)).not.toMatch(/medlar|127\.0\.0\.1/);
  });
});
