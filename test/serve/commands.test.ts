import { describe, expect, it } from 'vitest';
import { folder } from '../support/folders.js';
import { product } from '../support/product.js';
import { hole } from '../support/sites.js';
import { gemini, gopher, web } from './clients.js';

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

  it('name the cause and the remedy when they cannot start', async () => {
    const [user, { port }] = [product(), await hole({})];
    const cases = [
      [['host', 'nowhere'], 1, /nowhere.*no such file or folder/],
      [['host', '.', '--gemini-port', 'off', '--gopher-port', port], 1, /another program[\s\S]*--gopher-port/],
      [['portal', '--gemini-port', 'off', '--gopher-port', 0, '--http-port', port], 1, /--http-port/],
      [['host', '.', '--gemini-port', 'off', '--gopher-port', 'off'], 1, /Every port is off/],
      [['host', '.', '--exempt', 'example.org'], 2, /192\.0\.2\.7/],
      [['portal', '--hostname', 'gemini://example.org'], 2, /no scheme or port/],
    ];
    for (const [args, code, advice] of cases) {
      expect(await user.run(args)).toMatchObject({ code, stderr: expect.stringMatching(advice) });
    }
  });
});
