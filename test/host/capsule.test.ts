import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parseUrl } from '../../src/formats/url.js';
import { exchange } from '../serve/clients.js';
import { testCore } from '../support/core.js';
import { folder } from '../support/folders.js';
import { latin1, makeCertificate } from '../support/sites.js';
import { hosted } from './hosted.js';

const onUnix = process.platform !== 'win32';

describe('a folder over Gemini', () => {
  it('serves index files, and sends a folder to its slash', async () => {
    const site = await hosted({ 'index.gmi': '# Home\n', 'my log/index.gemini': '# Log\n' }, { lang: 'en,fr' });
    for (const path of ['', '/', '/?x', '/index.gmi', '/my%20log/../']) {
      expect(await site.gemini(path)).toBe('20 text/gemini; lang="en,fr"\r\n# Home\n');
    }
    expect(await site.gemini('/my%20log')).toBe('31 /my%20log/\r\n');
    expect(await site.gemini('/my%20log/')).toContain('# Log');
    for (const path of ['/index.gmi/', '//', '/my%20log//', '/nothing'])
      expect(await site.gemini(path)).toMatch(/^51 /);
  });

  it('lists a folder with links that lead to each file', async () => {
    const site = await hosted({ 'd/é 100%#.txt': 'odd', 'd/z/a.gmi': '', 'd/.secret': '', 'd/gophermap': '' });
    const link = '%C3%A9%20100%25%23.txt';
    expect(await site.gemini('/d/')).toBe(
      `20 text/gemini\r\n# Index of /d/\n\n=> ../ Parent folder\n=> z/ z/\n=> ${link} é 100%#.txt\n`,
    );
    expect(await site.gemini(`/d/${link}`)).toBe('20 text/plain\r\nodd');
  });

  it('knows a type by name, else by content', async () => {
    const types = {
      'robots.txt': ['', 'text/plain'],
      'atom.xml': ['', 'application/atom+xml'],
      'A.JPG': ['', 'image/jpeg'],
      notes: ['words', 'text/plain'],
      picture: ['GIF89a', 'image/gif'],
      blob: ['\0\0', 'application/octet-stream'],
    };
    const site = await hosted(Object.fromEntries(Object.entries(types).map(([name, [body]]) => [name, body])));
    for (const [name, [body, type]] of Object.entries(types)) {
      expect(await site.gemini(`/${name}`)).toBe(`20 ${type}\r\n${body}`);
    }
  });

  it('serves text as UTF-8 however it was saved, and labels plain text that is not', async () => {
    const site = await hosted({
      'bom.gmi': '\ufeff# Café\n',
      'wide.gmi': Buffer.from('\ufeff# Café\n', 'utf16le'),
      'old.gmi': latin1('# Caf\xe9\n'),
      'mac.gmi': '# Café\r',
      'art.txt': latin1('\xc9\xcd\xbb'),
    });
    for (const name of ['bom', 'wide', 'old', 'mac']) {
      expect(await site.gemini(`/${name}.gmi`)).toBe('20 text/gemini\r\n# Café\n');
    }
    expect(await site.gemini('/art.txt')).toMatch(/^20 text\/plain; charset=windows-1252\r\n/);
  });

  it('streams a large file whole, and ends every reply with close_notify', async () => {
    const big = randomBytes(600_000);
    const { port, core } = await hosted({ 'big.bin': big, 'index.gmi': '# Home\n' });
    const fetch = (path: string) => {
      const url = parseUrl(`gemini://127.0.0.1:${port}${path}`);
      return core.gate.fetch(url, core.gate.begin(url, { roles: ['archive'] }));
    };
    expect((await fetch('/big.bin')).body.equals(big)).toBe(true);
    for (const path of ['/big.bin', '/']) expect((await fetch(path)).incomplete).toBeNull();
  });

  it('keeps hidden files private, but for /.well-known/', async () => {
    const site = await hosted({
      '.git/config': 'private',
      'a/.env': 'private',
      'a/.well-known/x': 'private',
      '.well-known/.x': 'private',
      '.well-known/security.txt': 'Contact: x',
    });
    const paths = ['/.git/config', '/%2egit/config', '/.git', '/a/.env', '/a%2F.env', '/a%5C.env', '/a/%00'];
    for (const path of [...paths, '/a/.well-known/x', '/.well-known/.x']) {
      expect(await site.gemini(path)).toBe('51 Not found\r\n');
      expect(await site.gopher(decodeURIComponent(path))).toMatch(/^3/);
    }
    expect(await site.gemini('/.well-known/security.txt')).toContain('Contact');
  });

  it.runIf(onUnix)('follows a symbolic link only to what is public anyway', async () => {
    const outer = folder({ 'site/a.gmi': 'open', 'site/.env': 'private', 'site-2/x': 'private' });
    const root = join(outer, 'site');
    const links = {
      'b.gmi': 'a.gmi',
      env: '.env',
      out: '../site-2',
      'index.gmi': '../site-2/x',
      loop: 'loop',
      me: '.',
    };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, name));
    execFileSync('mkfifo', [join(root, 'pipe')]);
    const site = await hosted(root);
    expect(await site.gemini('/b.gmi')).toContain('open');
    for (const path of ['/env', '/out/x', '/out/', '/index.gmi', '/loop', '/pipe']) {
      expect(await site.gemini(path)).toMatch(/^51/);
    }
    expect((await site.gemini('/')).match(/^=> \S+/gm)).toEqual(['=> a.gmi', '=> b.gmi']);
    expect(await site.gopher('/../site-2/x')).toMatch(/^3/);
  });

  it.runIf(onUnix)('follows a root that is repointed', async () => {
    const outer = folder({ 'one/index.gmi': 'one', 'two/index.gmi': 'two' });
    symlinkSync('one', join(outer, 'current'));
    const site = await hosted(join(outer, 'current'));
    rmSync(join(outer, 'current'));
    symlinkSync('two', join(outer, 'current'));
    expect(await site.gemini('/')).toContain('two');
  });

  it('never serves its own key or data folder', async () => {
    const { cert, key } = await makeCertificate();
    const root = folder({ 'cert.pem': cert, 'key.pem': key });
    const given = await hosted(root, { cert: join(root, 'cert.pem'), key: join(root, 'key.pem') });
    expect(await given.gemini('/key.pem')).toMatch(/^51/);
    for (const dataDir of [join(root, 'data'), root]) {
      const own = await hosted(root, {}, testCore({ PORCHLIGHT_DATA_DIR: dataDir }));
      writeFileSync(join(dataDir, 'library.db'), 'private');
      const prefix = dataDir === root ? '' : '/data';
      for (const name of ['server-certificates/localhost.pem', 'library.db']) {
        expect(await own.gemini(`${prefix}/${name}`)).toMatch(/^51/);
      }
    }
  });

  it("answers each malformed or foreign request with the specification's status", async () => {
    const { port } = await hosted({}, { hostnames: ['Bücher.example', 'localhost'], publicGeminiPort: 1965 });
    const origin = `gemini://localhost:${port}`;
    const long = (bytes: number) => `${`${origin}/`.padEnd(bytes, 'a')}\r\n`;
    const cases: [string | Buffer, number][] = [
      [`GEMINI://LOCALHOST:${port}\r\n`, 20],
      ['gemini://xn--bcher-kva.example/\r\n', 20],
      [`gemini://127.0.0.1:${port}/\r\n`, 20],
      [long(1024), 51],
      [long(1025), 59],
      ['a'.repeat(100_000), 59],
      [`gemini://other.example:${port}/\r\n`, 53],
      ['gemini://localhost:443/\r\n', 53],
      [`https://localhost:${port}/\r\n`, 53],
      [`gopher://localhost:${port}/\r\n`, 53],
      ...['', '/', '//localhost/', 'Hello Gemini!', 'gemini://', `\ufeff${origin}/`].map((line) => [`${line}\r\n`, 59]),
      ...['/#top', '/a b', '/\0', '/../../etc', '/a/%2e%2E/..'].map((rest) => [`${origin}${rest}\r\n`, 59]),
      [`gemini://me@localhost:${port}/\r\n`, 59],
      [`${origin}/\n`, 59],
      [latin1(`${origin}/\xff\r\n`), 59],
    ];
    for (const [line, status] of cases) {
      const reply = String(await exchange(port, line, { secure: true }));
      expect(reply.slice(0, 3), JSON.stringify(String(line).slice(0, 60))).toBe(`${status} `);
    }
    expect(String(await exchange(port, `${origin}/\r\n`).catch(() => ''))).not.toMatch(/^\d\d/);
  });
});
