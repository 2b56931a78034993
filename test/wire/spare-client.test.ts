import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { parseUrl } from '../../src/formats/url.js';
import { testReader } from '../support/reader.js';
import { capsule, makeCertificate, plain } from '../support/sites.js';

/** A reader that rests after each page, so that the next one finds a ClientHello made for it. */
function restingReader(site) {
  const { core, reader, fetch } = testReader(
    { GEMINI_RESPECT_ROBOTS_TXT: 'false' },
    { resolver: async () => ['127.0.0.1'] },
  );
  const read = async (url: string) => {
    const result = await fetch(url, { refresh: true });
    await vi.waitFor(() => expect(site.open.size).toBe(0), { interval: 5 });
    await sleep(20);
    return result;
  };
  return { core, reader, read };
}

describe.each(['TLSv1.2', 'TLSv1.3'])('with a ClientHello made ahead, over %s', (maxVersion) => {
  test('each request has a connection, a hello and a host name of its own, and no other connection is made', async () => {
    const site = await capsule({ '*': ({ socket }) => plain(socket.servername) }, { maxVersion });
    const randoms = new Set();
    site.server.on('keylog', (line) => randoms.add(String(line).split(' ')[1]));
    const { reader, read } = restingReader(site);
    const at = (host: string, path = '') => `gemini://${host}:${site.port}/${path}`;

    const inTurn = ['a.test', 'a.test', 'b.test', 'a.test', 'b.test', 'b.test'];
    for (const host of inTurn) expect((await read(at(host))).content).toBe(host);
    const atOnce = ['a.test', 'b.test', 'b.test', 'b.test'];
    const results = await reader.fetchMany(atOnce.map((host, index) => at(host, String(index))));

    expect(results.map(({ content }) => content)).toEqual(atOnce);
    expect([site.connections, randoms.size]).toEqual([10, 10]);
  });

  test('an identity goes to its own pages and to no others', async () => {
    const site = await capsule({ '*': ({ identity }) => plain(identity ?? 'nobody') }, { maxVersion });
    const { core, read } = restingReader(site);
    const { fingerprint } = await core.identities.createFor(parseUrl(`${site.url}/mine/`));
    const seen = [];
    for (const path of ['/', '/mine/', '/', '/mine/']) seen.push((await read(site.url + path)).content);
    expect(seen).toEqual(['nobody', fingerprint, 'nobody', fingerprint]);
  });

  test('a changed certificate still stops the request', async () => {
    const site = await capsule({ '*': plain('a') }, { maxVersion });
    const { read } = restingReader(site);
    await read(`${site.url}/before`);
    site.useCertificate(await makeCertificate());
    expect((await read(`${site.url}/after`)).error.code).toBe('CERTIFICATE_CHANGED');
    expect(site.pages()).toEqual(['/before']);
  });
});
