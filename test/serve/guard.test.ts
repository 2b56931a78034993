import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';
import { join } from 'node:path';
import tls from 'node:tls';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { sha256 } from '../../src/formats/digest.js';
import { startGuard } from '../../src/host/guard/guard.js';
import { fakeClock, testCore } from '../support/core.js';
import { folder } from '../support/folders.js';
import { capsule, gemtext, hole, listen, makeCertificate } from '../support/sites.js';
import { closed, dial, exchange, gemini, gopher, repeat } from './clients.js';

const HOME = gemtext('# Home\n');
const ONE_REQUEST = { limit: { requests: 1, seconds: 10 } };

/** The guard in front of a scripted capsule or hole. */
async function guarding(site, options = {}) {
  const scheme = site.url.split(':')[0];
  const [clock, logged] = [fakeClock(), []];
  const core = testCore({}, { clock, log: (_, message) => logged.push(message) });
  const upstream = { [`${scheme}Upstream`]: { host: site.host, port: site.port } };
  const server = await startGuard(core, { geminiPort: 0, gopherPort: 0, ...upstream, ...options });
  onTestFinished(server.close);
  const { port } = server[scheme];
  return { port, clock, logged, ask: (path: string) => (scheme === 'gemini' ? gemini : gopher)(port, path) };
}

const certificateOf = ({ certificate: { cert, key } }) => ({ cert: join(folder({ both: cert + key }), 'both') });

function visit(port: number, options = {}) {
  const socket = tls.connect({ host: '127.0.0.1', port, rejectUnauthorized: false, ...options });
  onTestFinished(() => void socket.destroy());
  socket.write('gemini://localhost/\r\n');
  return socket;
}

describe('the guard on Gemini', () => {
  it("passes the server's certificate out and the visitor's identity in", async () => {
    const [site, { cert, key, fingerprint }] = [await capsule({ '/': HOME }), await makeCertificate()];
    const { port } = await guarding(site);
    for (const maxVersion of ['TLSv1.2', 'TLSv1.3']) {
      const socket = visit(port, { cert, key, maxVersion });
      await once(socket, 'secureConnect');
      expect(sha256(socket.getPeerCertificate().raw)).toBe(site.certificate.fingerprint);
      expect((await socket.toArray()).join('')).toBe(HOME);
    }
    expect(site.identitiesSeen).toEqual([fingerprint, fingerprint]);
  });

  it('answers a ban itself, but never shows its certificate to another virtual host', async () => {
    const site = await capsule({ '/': HOME });
    const { port, clock, ask } = await guarding(site, {
      ...ONE_REQUEST,
      ...certificateOf(site),
      hostnames: ['ash.example'],
    });
    expect(await repeat(2, () => ask('/'))).toEqual([HOME, '44 60\r\n']);
    for (const servername of ['LocalHost', 'ash.example']) {
      expect((await visit(port, { servername }).toArray()).join('')).toBe('44 60\r\n');
    }
    await expect(once(visit(port, { servername: 'elm.example' }), 'secureConnect')).rejects.toThrow();
    expect(site.connections).toBe(1);
    clock.advance(60_000);
    expect(await ask('/')).toBe(HOME);
  });

  it('closes a banned connection if it has no certificate', async () => {
    const { port, ask } = await guarding(await capsule({ '/': HOME }), ONE_REQUEST);
    expect(await ask('/')).toBe(HOME);
    await expect(once(visit(port), 'secureConnect')).rejects.toThrow();
  });

  it('cuts a handshake that never ends, and leaves a quiet stream open', async () => {
    const site = await capsule({ '/': ({ socket }) => void socket.write(HOME) });
    const { port, clock } = await guarding(site);
    const [silent, halfway, stream] = [dial(port), dial(port), visit(port)];
    halfway.write(Buffer.from([0x16, 3, 1]));
    await once(stream, 'readable');
    clock.advance(3_600_000);
    await Promise.all([silent, halfway].map(closed));
    site.requests[0].socket.end('More');
    expect((await stream.toArray()).join('')).toBe(`${HOME}More`);
    expect(site.connections).toBe(2);
  });

  it('lets a quiet connection give way at the cap', async () => {
    const { port, clock, ask } = await guarding(
      await capsule({ '/': ({ socket }) => void socket.write(HOME), '/a': HOME }),
      { maxConnections: 1 },
    );
    await once(
      visit(port).on('error', () => {}),
      'data',
    );
    await expect(once(visit(port), 'secureConnect')).rejects.toThrow();
    clock.advance(10_000);
    expect(await ask('/a')).toBe(HOME);
  });

  it('answers 41 for a server that accepts a connection and drops it', async () => {
    const site = await listen(
      net.createServer((socket) => socket.once('data', () => socket.end())),
      'gemini',
    );
    const { ask } = await guarding(site, certificateOf({ certificate: await makeCertificate() }));
    expect(await ask('/')).toMatch(/^41 /);
  });

  it('answers a visitor who has closed their own side', async () => {
    const { port } = await guarding(await capsule({ '/': HOME }));
    expect((await visit(port).end().toArray()).join('')).toBe(HOME);
  });

  it('says so, once, if the server takes no PROXY line', async () => {
    const { port, logged } = await guarding(await capsule({ '/': HOME }), { proxyProtocol: ['gemini'] });
    await repeat(2, () => expect(once(visit(port), 'secureConnect')).rejects.toThrow());
    expect(logged).toEqual([expect.stringContaining('--proxy-protocol gopher')]);
  });
});

describe('the guard on Gopher', () => {
  const echo = () =>
    listen(
      net.createServer({ allowHalfOpen: true }, (socket) => socket.pipe(socket)),
      'gopher',
    );
  const send = async (port: number, bytes: Buffer | string) => Buffer.concat(await dial(port).end(bytes).toArray());

  it('passes a request on byte for byte, with what follows it', async () => {
    const request = Buffer.concat([Buffer.from('/caf\xe9\t+\t1\n', 'latin1'), randomBytes(300_000)]);
    expect((await send((await guarding(await echo())).port, request)).equals(request)).toBe(true);
  });

  it('begins with a PROXY line if asked to, and takes none from a visitor', async () => {
    const site = await echo();
    const { port, ask } = await guarding(site, { proxyProtocol: ['gopher'], publicGopherPort: 70 });
    expect(String(await send(port, '/a\r\n'))).toMatch(/^PROXY TCP4 127\.0\.0\.1 127\.0\.0\.1 \d+ 70\r\n\/a\r\n$/);
    for (const line of ['PROXY TCP4 192.0.2.1 192.0.2.2 1 70', 'a'.repeat(5000)])
      expect(await ask(line)).toMatch(/^3Bad request/);
    expect(site.connections).toBe(1);
  });

  it('passes TLS through, and counts it as a request', async () => {
    const site = await capsule({ '/': HOME });
    const { port } = await guarding({ ...site, url: 'gopher:' }, ONE_REQUEST);
    expect((await visit(port).toArray()).join('')).toBe(HOME);
    await expect(once(visit(port), 'secureConnect')).rejects.toThrow();
    expect([await gopher(port, '/'), site.connections]).toEqual([expect.stringMatching(/^3Slow down/), 1]);
  });

  it('bans for machine-only views', async () => {
    const site = await hole({ '*': 'Page' });
    const { ask } = await guarding(site, { botPaths: ['/raw'] });
    expect((await repeat(11, (n) => ask(`/raw/${n}`))).at(-1)).toMatch(/^3Slow down: .*only machines/);
    expect(site.requests).toHaveLength(10);
  });

  it.each([
    ['stands', '/robots.txt', true],
    ['was removed', 'robots.txt', false],
  ])('holds a reader to a robots.txt that %s', async (_, missing, isBanned) => {
    const site = await hole({ 'robots.txt': 'User-agent: *\r\nDisallow: /private\r\n.\r\n', '*': 'Page' });
    const { ask } = await guarding(site);
    await ask('robots.txt');
    delete site.routes[missing];
    await ask(missing);
    expect((await repeat(11, (n) => ask(`/private/${n}`))).at(-1).includes('robots.txt bars')).toBe(isBanned);
  });

  it('streams a long reply at the pace of its reader, and drops it when they leave', async () => {
    const [chunk, chunks] = [randomBytes(2 ** 20), 64];
    let sent = 0;
    const stream = async (socket) => {
      for (sent = 0; sent < chunks; sent++) await new Promise((resolve) => socket.write(chunk, resolve));
      socket.end();
    };
    const site = await hole({ '/long': ({ socket }) => void stream(socket), '/a': 'Short' });
    const { port, ask } = await guarding(site, { exempt: ['127.0.0.1'] });
    const reader = dial(port);
    reader.write('/long\r\n');
    await repeat(100, () => ask('/a'));
    expect(sent).toBeLessThan(chunks / 2);
    let received = 0;
    for await (const part of reader) received += part.length;
    expect(received).toBe(chunks * chunk.length);

    const leaver = dial(port);
    leaver.write('/long\r\n');
    await once(leaver, 'readable');
    leaver.destroy();
    await vi.waitFor(() => expect(site.open.size).toBe(0), 10_000);
  });

  it('lets no broken reply pass for whole', async () => {
    const site = await hole({
      '/early': ({ socket }) => void socket.resetAndDestroy(),
      '/late': ({ socket }) => void socket.write('Half'),
      '/empty': '',
    });
    const { port, ask } = await guarding(site);
    expect(await ask('/early')).toMatch(/^3The server is temporarily unavailable/);
    expect(await exchange(port, '/empty\r\n')).toHaveLength(0);
    const reader = dial(port);
    reader.write('/late\r\n');
    await once(reader, 'data');
    site.requests.at(-1).socket.resetAndDestroy();
    await expect(once(reader, 'end')).rejects.toMatchObject({ code: 'ECONNRESET' });
  });
});

describe('the guard', () => {
  it.each([
    ['Gemini', capsule, /^41 /],
    ['Gopher', hole, /^3The server is temporarily unavailable/],
  ])('gives a temporary failure on %s while the server is down', async (_, serve, failure) => {
    const site = await serve({ '/': HOME });
    const { ask, logged } = await guarding(site, site.certificate && certificateOf(site));
    site.stop();
    for (const reply of await repeat(2, () => ask('/'))) expect(reply).toMatch(failure);
    await once(site.server.listen(site.port, site.host), 'listening');
    expect(await ask('/')).toBe(HOME);
    expect(logged).toEqual(['The server behind the guard cannot be reached', 'The server behind the guard is back']);
  });

  it('will not stand in front of itself', async () => {
    const site = await hole({});
    await expect(guarding(site, { gopherPort: site.port })).rejects.toThrow(/The guard itself would listen/);
  });
});
