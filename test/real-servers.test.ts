// Against servers that other people wrote: Debian's molly-brown and gophernicus.

import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import net from 'node:net';
import { join } from 'node:path';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startGuard } from '../src/host/guard/guard.js';
import { openPortal } from './portal/portal.js';
import { gopher, repeat } from './serve/clients.js';
import { testCore } from './support/core.js';
import { folder } from './support/folders.js';
import { lacksSecondHost } from './support/loopback.js';
import { BIN, connect, product } from './support/product.js';
import { findProgram, skipsWithout } from './support/programs.js';
import { listen, makeCertificate } from './support/sites.js';

const [molly, gophernicus, ip] = ['molly-brown', 'gophernicus', 'ip'].map(findProgram);
const isRoot = process.getuid?.() === 0;
const UNSHARE = isRoot ? ['--net'] : ['--net', '--map-root-user'];
const canIsolate = Boolean(ip) && spawnSync('unshare', [...UNSHARE, 'true']).status === 0;

/** Both servers refuse what the world cannot read. */
function publicFolder(files) {
  const root = folder(files);
  for (const name of ['.', ...readdirSync(root, { recursive: true })])
    chmodSync(join(root, name), name.includes('cgi') || !name.includes('.', 1) ? 0o755 : 0o644);
  return root;
}

test.skipIf(skipsWithout('molly-brown', Boolean(molly)) || !canIsolate)('Molly Brown, behind the guard', async () => {
  const { cert, key, fingerprint } = await makeCertificate();
  const root = publicFolder({
    'index.gmi': '# Home\n=> log Log\n',
    'log/index.gmi': '# Log\n=> a%20b.gmi 2026-03-01 Sown\n',
    'log/a b.gmi': '# Sown\n',
    'robots.txt': 'User-agent: *\nDisallow: /private\n',
    'big.txt': '0123456789\n'.repeat(50_000),
    'cgi-bin/who':
      '#!/bin/sh\nif [ -n "$TLS_CLIENT_HASH" ]; then printf "20 text/plain\\r\\n%s" "$TLS_CLIENT_HASH"; else printf "60 Who?\\r\\n"; fi\n',
  });
  const home = folder({ 'cert.pem': cert, 'key.pem': key });
  chmodSync(join(home, 'key.pem'), 0o600);
  const settings = {
    Hostname: 'localhost',
    Port: 1966,
    DocBase: root,
    CertPath: join(home, 'cert.pem'),
    KeyPath: join(home, 'key.pem'),
    AccessLog: join(home, 'access'),
    ErrorLog: join(home, 'errors'),
    CGIPaths: [join(root, 'cgi-bin')],
  };
  const config = join(
    folder({
      config: Object.entries(settings)
        .map(([name, value]) => `${name} = ${JSON.stringify(value)}\n`)
        .join(''),
    }),
    'config',
  );

  // It binds every interface, so it gets a network of its own that has only loopback, and the reader joins it there.
  const server = spawn('unshare', [
    ...UNSHARE,
    'sh',
    '-c',
    '"$0" link set lo up && echo up && exec "$1" -c "$2"',
    ip,
    molly,
    config,
  ]);
  onTestFinished(() => void server.kill('SIGKILL'));
  await once(server.stdout, 'data');
  const enter = ['--target', String(server.pid), '--net', ...(isRoot ? [] : ['--user', '--preserve-credentials'])];
  const env = product({ GEMINI_ROBOTS_FAILURE_BACKOFF_SECONDS: '0' }).env;
  const inNetwork = [...enter, process.execPath, BIN];
  const { fetch, call } = await connect(
    new StdioClientTransport({ command: 'nsenter', args: inNetwork, env, stderr: 'ignore' }),
  );
  const url = 'gemini://localhost';
  const pem = ['--cert', settings.CertPath, '--key', settings.KeyPath];
  const guarding = ['guard', '--gemini-upstream', '127.0.0.1:1966', '--limit', '30/600', ...pem];
  const guard = spawn('nsenter', [...inNetwork, ...guarding], { env });
  onTestFinished(() => void guard.kill('SIGKILL'));
  await once(guard.stdout, 'data');

  await vi.waitFor(
    async () =>
      expect(await fetch(url)).toMatchObject({
        kind: 'gemtext',
        request_info: { cert_fingerprint: `sha256:${fingerprint}` },
      }),
    10_000,
  );
  expect(await fetch(`${url}/log`)).toMatchObject({ kind: 'redirect', new_url: `${url}/log/` });
  const [entry] = (await call('feed_fetch', { url: `${url}/log` })).entries;
  expect((await fetch(entry.url, { view: 'text' })).text).toBe('# Sown\n');
  const big = await fetch(`${url}/big.txt`);
  expect([big.size, big.incomplete]).toEqual([550_000, undefined]);
  expect([(await fetch(`${url}/missing`)).error.status, (await fetch(`${url}/private`)).error.code]).toEqual([
    51,
    'BLOCKED_BY_ROBOTS',
  ]);
  expect((await fetch(`${url}/cgi-bin/who`)).kind).toBe('certificate');
  const identity = await call('gemini_client_cert_update', { action: 'create', url: `${url}/cgi-bin/` });
  expect((await fetch(`${url}/cgi-bin/who`)).content.toLowerCase()).toContain(identity.fingerprint);

  const flood = await repeat(30, (n) => fetch(`${url}/missing-${n}`));
  expect(flood.map(({ error }) => error.status)).toContain(44);
  expect(readFileSync(settings.AccessLog, 'utf8').trimEnd().split('\n').length).toBeLessThanOrEqual(30);
});
if (molly && !canIsolate)
  process.stderr.write('Skipped: the Molly Brown test, as this user cannot make a network namespace.\n');

const lacksGophernicus = skipsWithout('gophernicus', Boolean(gophernicus));

async function gophernicusOn(root: string) {
  chmodSync(join(root, 'gophermap'), 0o644);
  // It expects inetd, which hands it each connection as its standard input and output.
  const inetd = net.createServer({ pauseOnConnect: true }, (socket) => {
    const flags = ['-h', '127.0.0.1', '-p', String(site.port), '-r', root, '-nr', '-nv', '-ns', '-nm'];
    spawn(gophernicus, flags, { stdio: [socket, socket, 'ignore'] }).on('exit', () => socket.destroy());
  });
  const site = await listen(inetd, 'gopher');
  return site;
}

test.skipIf(lacksGophernicus)('Gophernicus', async () => {
  const root = publicFolder({
    gophermap: 'Welcome\n0About\tabout me.txt\n1Files\tfiles\nhWeb\tURL:https://example.org/\n',
    'about me.txt': 'Café\n.hidden dot\n',
    'files/dot.gif': Buffer.from('GIF89a\0\0'),
    'robots.txt': 'User-agent: *\nDisallow: /private/\n',
  });
  const site = await gophernicusOn(root);
  const { fetch } = await product().mcp();

  const { items } = await fetch(site.url);
  const linkTo = (title: string) => items.find((item) => item.title.startsWith(title)).next_url;
  expect([linkTo('Welcome'), linkTo('Web')]).toEqual(['', 'https://example.org/']);
  expect((await fetch(linkTo('About'))).text).toBe('Café\n.hidden dot\n');
  const image = (await fetch(linkTo('Files'))).items.find(({ type }) => type === 'g');
  expect(await fetch(image.next_url)).toMatchObject({ kind: 'binary', mime_type: 'image/gif', bytes: 8 });
  for (const type of '019') expect((await fetch(`${site.url}/${type}/missing`)).error?.code, type).toBe('GOPHER_ERROR');
  expect((await fetch(`${site.url}/1/private`)).error.code).toBe('BLOCKED_BY_ROBOTS');
});

test.skipIf(lacksGophernicus)("Gophernicus, and its owner's way into a portal and out", async () => {
  const invitation = 'User-agent: porchlight\nDisallow:\n\n';
  const root = publicFolder({ gophermap: '0Jelly\ta.txt\n', 'a.txt': 'Quince\n', 'robots.txt': invitation });
  const [site, { job, gemini }] = [await gophernicusOn(root), await openPortal()];
  expect(await job('submit', site.url)).toContain('2 pages can now be found');
  const no = 'User-agent: *\nDisallow: /\n';
  writeFileSync(join(root, 'robots.txt'), invitation + no);
  expect(await job('remove', site.url)).toMatch(/Line 1 of \S+ keeps the site in/);
  writeFileSync(join(root, 'robots.txt'), no);
  expect(await job('remove', site.url)).toContain('The library now holds nothing of that site');
  expect(await gemini('/search?quince')).not.toContain(site.url);
});

test.skipIf(lacksGophernicus || lacksSecondHost)('Gophernicus, behind the guard', async () => {
  const site = await gophernicusOn(
    publicFolder({
      gophermap: '1Files\tfiles\n',
      'robots.txt': 'User-agent: *\nDisallow: /private/\n',
      'cgi-bin/who': '#!/bin/sh\necho "$REMOTE_ADDR asked for $SEARCHREQUEST"\n',
    }),
  );
  const ports = { geminiPort: false, gopherPort: 0, gopherUpstream: { host: site.host, port: site.port } };
  const guard = await startGuard(testCore(), { ...ports, proxyProtocol: ['gopher'] });
  onTestFinished(guard.close);
  const ask = (selector: string, from = '127.0.0.2') => gopher(guard.gopher.port, selector, from);

  expect(await ask('')).toContain(`1Files\t/files\t127.0.0.1\t${guard.gopher.port}\r\n`);
  expect(await ask('/cgi-bin/who\tquince')).toBe('127.0.0.2 asked for quince\n');
  expect(await ask('PROXY TCP4 192.0.2.1 127.0.0.1 1 70\r\n/cgi-bin/who')).toMatch(/^3Bad request/);
  await ask('robots.txt');
  expect((await repeat(11, (n) => ask(`/private/${n}`))).at(-1)).toMatch(/^3Slow down: .*robots\.txt bars/);
  expect(await ask('', '127.0.0.1')).toContain('1Files');
});
