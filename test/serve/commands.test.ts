import { describe, expect, it } from 'vitest';
import { folder } from '../support/folders.js';
import { product } from '../support/product.js';
import { hole } from '../support/sites.js';
import { gemini, gopher, repeat, web } from './clients.js';

const ANY_PORTS = ['--gemini-port', 0, '--gopher-port', 0];

async function serve(user, args) {
  const server = user.start([...args, ...ANY_PORTS, '--json']);
  return { ...server, ...JSON.parse((await server.says(/^\{.*\}\n/m))[0]) };
}

describe('the server commands', () => {
  it('host a folder that lints clean on both protocols, and that a portal can take in', async () => {
    const user = product();
    const root = folder({
      'index.gmi': '# Home\n=> log/ Log\n=> notes.txt Notes\n',
      'log/a b.gmi': '# Medlar\n=> ../ Home\n',
      'notes.txt': 'Notes\n',
      'robots.txt': 'User-agent: *\nDisallow: /private\n',
    });
    const [host, portal] = await Promise.all([
      serve(user, ['host', root, '--index', '--exempt', '127.0.0.0/8']),
      serve(user, ['portal', '--http-port', 0, '--exempt', '127.0.0.1']),
    ]);
    expect(portal.fingerprint).toBe(host.fingerprint);
    const urls = [`gemini://127.0.0.1:${host.gemini.port}/`, `${host.gopher.url}/`];
    for (const { findings } of await Promise.all(urls.map((url) => user.json(['lint', url, '--own-server'])))) {
      expect(findings.filter(({ severity }) => severity !== 'advice')).toEqual([]);
    }

    expect(await gemini(portal.gemini.port, '/search?medlar')).toContain('Nothing was found');
    await user.run(['submit', `${urls[0]}search-index.gmi.gz`]);
    expect(await gopher(portal.gopher.port, '/search\tmedlar')).toContain(`${urls[0]}log/a%20b.gmi`);
    expect((await web(portal.http.port, '/search?q=medlar')).text).toContain('self-indexed');
    for (const { child, ended } of [host, portal]) {
      child.kill('SIGTERM');
      expect(await ended).toMatchObject({ stderr: '', ...(process.platform !== 'win32' && { code: 0 }) });
    }
  });

  it('guard a server, whose bans the owner counts and lifts, and which outlast a kill', async () => {
    const [user, site] = [product(), await hole({ '': 'Home' })];
    const args = ['guard', '--gopher-upstream', `127.0.0.1:${site.port}`, '--limit', '2/600', '--keep-bans'];
    const first = await serve(user, args);
    expect(first).toMatchObject({ gemini: null, fingerprint: null });
    const replies = await repeat(3, () => gopher(first.gopher.port, ''));
    expect(replies).toEqual(['Home', 'Home', expect.stringContaining('more than 2 requests in 600 seconds')]);
    await first.says(/An address was banned offence=too-fast seconds=60\n/);
    first.child.kill('SIGKILL');
    await first.ended;

    const { port } = (await serve(user, args)).gopher;
    expect(await gopher(port, '')).toMatch(/^3Slow down/);
    expect((await user.run(['bans'])).stdout).toMatch(/^too-fast +1 +0 +\d+ s\n1 server is running/m);
    expect(await user.json(['bans', 'lift', '127.0.0.1'])).toEqual({ servers: 1, lifted: 1 });
    expect(await gopher(port, '')).toBe('Home');
  });

  it('name the cause and the remedy when they cannot start', async () => {
    const [user, { port }] = [product(), await hole({})];
    const cases = [
      [['host', 'nowhere'], 1, /nowhere.*no such file or folder/],
      [['host', '.', '--gemini-port', 'off', '--gopher-port', port], 1, /another program[\s\S]*--gopher-port/],
      [['portal', '--gemini-port', 'off', '--gopher-port', 0, '--http-port', port], 1, /--http-port/],
      [['host', '.', '--gemini-port', 'off', '--gopher-port', 'off'], 1, /Every port is off/],
      [['host', '.', '--exempt', 'example.org'], 2, /192\.0\.2\.7/],
      [['host', '.', '--limit', '20'], 2, /such as 60\/30/],
      [['guard'], 2, /--gemini-upstream, --gopher-upstream or both/],
      [['guard', '--gopher-upstream', '70'], 2, /a host and a port/],
      [['bans', 'lift'], 2, /one address, or give --all/],
      [['portal', '--hostname', 'gemini://example.org'], 2, /no scheme or port/],
    ];
    for (const [args, code, advice] of cases) {
      expect(await user.run(args)).toMatchObject({ code, stderr: expect.stringMatching(advice) });
    }
  });
});
