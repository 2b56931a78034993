// The portal behind a real HTTPS proxy, with the configuration that the docs give.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import https from 'node:https';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { folder } from '../support/folders.js';
import { findProgram, skipsWithout } from '../support/programs.js';
import { freePort, makeCertificate } from '../support/sites.js';
import { openPortal, q } from './portal.js';

const NGINX = findProgram('nginx');
const DIARY = 'gemini://orchard.example/diary.gmi';

async function startNginx(portalPort: number) {
  const [home, port, { cert, key }] = [folder(), await freePort(), await makeCertificate()];
  const server = /```nginx\n(.*?)```/s
    .exec(readFileSync('docs/running-a-portal.md', 'utf8'))[1]
    .replace(/ *listen \[::\].*\n/, '')
    .replace('listen 443', `listen 127.0.0.1:${port}`)
    .replaceAll('/etc/ssl/', `${home}/`)
    .replace(':8080', `:${portalPort}`);
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path ${name};`);
  // An operator may have a cache and a log for all their sites. Neither may keep anything of this one.
  const shared =
    'access_log access.log; proxy_cache_path cache keys_zone=all:1m; proxy_cache all; proxy_cache_valid any 1h;';
  const files = {
    'example.org.crt': cert,
    'example.org.key': key,
    'nginx.conf': `daemon off; master_process off; pid nginx.pid; events {} http { ${temporary.join(' ')} ${shared} ${server} }`,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(home, name), text);
  const nginx = spawn(NGINX, ['-p', home, '-c', 'nginx.conf', '-e', 'stderr'], {
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  const ended = once(nginx, 'exit');
  onTestFinished(async () => {
    nginx.kill();
    await ended;
  });

  const origin = `https://example.org:${port}`;
  async function ask(path: string, { headers = {}, body = undefined, from = '127.0.0.2' } = {}) {
    const request = https.request({
      ...{ host: '127.0.0.1', port, path, localAddress: from, agent: false, rejectUnauthorized: false },
      method: body ? 'POST' : 'GET',
      headers: { host: `example.org:${port}`, ...headers },
    });
    const [response] = await once(request.end(body), 'response');
    return { status: response.statusCode, headers: response.headers, text: (await response.toArray()).join('') };
  }
  await vi.waitFor(() => ask('/health'), 10_000);
  return { ask, origin, accessLog: () => readFileSync(join(home, 'access.log'), 'utf8') };
}

test.skipIf(skipsWithout('nginx', NGINX !== undefined))(
  'the portal works behind nginx as the docs set it up',
  async () => {
    const options = { hostnames: ['example.org'], trustProxy: ['127.0.0.1'], exempt: [], review: true };
    const { portal, keep, robots } = await openPortal(options);
    robots('gemini://orchard.example', 'User-agent: GPTBot\nDisallow: /diary\n');
    keep(DIARY, '# Diary\nI pruned the medlar.\n');
    const { ask, origin, accessLog } = await startNginx(portal.http.port);

    const copy = `/cached?q=${q(DIARY)}`;
    expect((await ask(copy)).text).toContain('pruned');
    expect((await ask(copy, { headers: { 'user-agent': 'GPTBot/1.2' } })).status).toBe(403);
    expect((await ask(copy)).text).toContain('pruned');
    expect((await ask('/latest/atom.xml')).text).toContain(`<id>${origin}/latest/atom.xml</id>`);
    expect((await ask(`/search?q=${q('梨'.repeat(1000))}`)).status).toBe(200);

    // An older browser names the form's origin, with its port, and sends no Sec-Fetch-Site. The job only waits for review.
    const body = `q=${q('gemini://localhost/')}`;
    const started = await ask('/submit', { body, headers: { origin } });
    expect((await ask(started.headers.location)).text).toContain('Submission: waiting');
    expect((await ask('/submit', { body, headers: { origin: 'https://other.example' } })).status).toBe(403);

    // One visitor's flood bans that visitor alone, whoever they claim to be.
    const flood = [];
    for (let n = 0; n < 25; n++) {
      flood.push((await ask('/tips?n', { from: '127.0.0.3', headers: { 'x-forwarded-for': `127.0.1.${n}` } })).status);
    }
    expect([flood[0], flood.at(-1), (await ask('/tips')).status]).toEqual([200, 429, 200]);
    expect(accessLog()).toBe('');
  },
);
