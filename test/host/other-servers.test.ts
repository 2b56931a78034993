import { chmodSync, mkdirSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { PublishedFolder } from '../../src/crawl/folder.js';
import { exchange } from '../serve/clients.js';
import { testCore } from '../support/core.js';
import { folder } from '../support/folders.js';
import { latin1 } from '../support/sites.js';
import { hosted, info } from './hosted.js';

const onUnix = process.platform !== 'win32';
const SCRIPT = '#!/bin/sh\nWORD=hunter2\n';

function withExecutables(files, ...executables: string[]) {
  const root = folder(files);
  for (const name of executables) chmodSync(join(root, name), 0o755);
  return root;
}

async function warningsOf(root: string) {
  const lines: string[] = [];
  const log = (level, message, fields) => level === 'WARNING' && lines.push(`${message} ${fields.files}`);
  const { settings, clock } = testCore();
  await hosted(root, { geminiPort: false }, { settings, clock, log });
  return lines;
}

describe.runIf(onUnix)('scripts', () => {
  const scripts = {
    'cgi-bin/guest': SCRIPT,
    'cgi-bin/settings.txt': 'hunter2',
    '~ash/CGI-BIN/a.py': 'hunter2',
    'cgi/a.py': SCRIPT,
    'a/index.dcgi': 'hunter2',
    'a.cgi.bak': 'hunter2',
    'b/gophermap': SCRIPT,
    'c/gophermap': 'echo "$hunter2"\n',
    'd/index.gmi': `\ufeff${SCRIPT}`,
    'mole.txt': SCRIPT,
    'a.php': '<?php $word = "hunter2";',
  };

  it('are not served, listed, included or indexed, under any name', async () => {
    const files = { ...scripts, gophermap: '=cgi-bin/guest\n=mole.txt\n=alias.txt\n*\n', 'page.txt': 'quinces' };
    const root = withExecutables(files, 'c/gophermap', 'mole.txt', 'a.php');
    symlinkSync('cgi-bin/settings.txt', join(root, 'alias.txt'));
    symlinkSync('cgi-bin', join(root, 'tools'));
    const site = await hosted(root, { index: true });
    for (const path of [...Object.keys(scripts), 'alias.txt', 'tools/settings.txt', 'cgi-bin/']) {
      expect(await site.gemini(`/${path}`), path).toBe('51 Not found\r\n');
      expect(await site.gopher(path), path).toMatch(/^3/);
    }
    for (const path of ['/', '/a/', '/b/', '/c/', '/d/'])
      expect((await site.gemini(path)) + (await site.gopher(path))).not.toMatch(/hunter2|cgi-bin|dcgi|mole/);
    const index = String(gunzipSync(await exchange(site.gopherPort, '/search-index.gmi.gz\r\n')));
    expect([index.includes('quinces'), index.includes('hunter2')]).toEqual([true, false]);
    const published = (await new PublishedFolder(root).walk()).filter(({ kind }) => kind === 'file');
    expect(published.map(({ path }) => path)).toEqual(['gophermap', 'page.txt']);
  });

  it('are told from downloads, and from pages that were copied as executable', async () => {
    const files = { 'backup.sh': SCRIPT, 'cgi/index.gmi': '# On CGI\n', gophermap: 'Hello\n', 'a.md': 'echo "a"\n' };
    const site = await hosted(withExecutables(files, 'cgi/index.gmi', 'gophermap', 'a.md'));
    expect(await site.gemini('/backup.sh')).toBe(`20 text/plain\r\n${SCRIPT}`);
    expect(await site.gemini('/cgi/')).toContain('On CGI');
    expect(await site.gemini('/a.md')).toContain('echo');
    expect(await site.gopher('')).toBe(`${info('Hello')}.\r\n`);
  });

  it('are named at start-up, with all else that is left out', async () => {
    const root = folder({
      'index.cgi': '',
      gophermap: 'Hi\n=/usr/bin/uptime\n',
      '.meta': '# A\na.gmi 52\n',
      'log/.molly': '',
    });
    symlinkSync('nowhere', join(root, 'dangling'));
    symlinkSync(folder(), join(root, 'out'));
    expect((await warningsOf(root)).map((line) => line.split(' ').at(-1))).toEqual([
      ...['index.cgi', 'index.cgi', 'gophermap:2', 'out', 'dangling', '.meta:2', 'log/.molly'],
    ]);
    expect(await warningsOf(folder({ 'index.gmi': '', '.git/HEAD': '' }))).toEqual([]);
  });
});

describe('maps', () => {
  it('fills in + for the host and the port', async () => {
    const site = await hosted({ gophermap: '1Log\tlog\t+\t+\n0Notes\tn.txt \t+\t+\n1Far\t/\th.org\t+\n' });
    expect(await site.gopher('')).toBe(
      `${site.item('1', 'Log', '/log')}${site.item('0', 'Notes', '/n.txt')}1Far\t/\th.org\t70\r\n.\r\n`,
    );
  });

  it("includes files of the folder alone, with selectors that start from the menu's folder", async () => {
    const top = folder({
      secret: 'Outside\n',
      'hole/secret': 'Not meant\n',
      'hole/.hidden': 'Hidden\n',
      'hole/parts/head': 'Banner\r\n0A\ta.txt\r\n=../parts/head\r\n=/parts/foot\r\n*\r\n',
      'hole/parts/foot': 'Foot',
      'hole/log/gophermap': '=../parts/head\n=../../secret\n=../.hidden\n=../parts\n=gophermap\nEnd\n',
    });
    const site = await hosted(join(top, 'hole'));
    expect(await site.gopher('/log')).toBe(
      `${info('Banner')}${site.item('0', 'A', '/log/a.txt')}${info('Foot')}${info('End')}.\r\n`,
    );
  });

  it("serves geomyidae's menus, and maps under other names", async () => {
    const gph = ['# Art', 't[1|x]', '[0|A \\| B|a.txt|server|port]', '[8|Play|guest|server|23]', '[1|Far||h.org|70]'];
    const site = await hosted({ 'd/index.gph': gph.join('\n'), 'more.gophermap': '0A\ta.txt\n' });
    const menu = `${info('# Art')}${info('[1|x]')}${site.item('0', 'A | B', '/d/a.txt')}8Play\tguest\tlocalhost\t23\r\n1Far\t\th.org\t70\r\n.\r\n`;
    for (const selector of ['/d', '/d/index.gph']) expect(await site.gopher(selector)).toBe(menu);
    expect(await site.gopher('')).toContain(site.item('1', 'more.gophermap', '/more.gophermap'));
    expect(await site.gopher('/more.gophermap')).toBe(`${site.item('0', 'A', '/a.txt')}.\r\n`);
  });
});

describe("Agate's .meta", () => {
  const meta = [
    '# Moves',
    'old.gmi: 31 /index.gmi',
    'gone.gmi:52 Gone for good',
    'attic/**: 52',
    'log: 31 /log/',
    'blog: 31 /log/',
    'log/*: text/gemini;lang=de',
    'log/plain:',
    'latin.gmi: ;charset=iso-8859-1',
  ];
  const files = {
    'index.gmi': '# Home\n',
    'gone.gmi': 'withdrawn',
    'latin.gmi': latin1('caf\xe9'),
    'log/a': '# A\n',
    'log/b': 'B',
    'log/plain': 'P',
    'log/.meta': 'b: text/x-b\n',
  };

  it.each([
    ['as UTF-8', meta.join('\n')],
    ['by Notepad', Buffer.from(`\ufeff${meta.join(' \r\n')}`, 'utf16le')],
  ])('gives redirects, statuses, types and languages, saved %s', async (_how, saved) => {
    const site = await hosted({ ...files, '.meta': saved }, { lang: 'en' });
    const headers = {
      '/': '20 text/gemini; lang=en',
      '/old.gmi': '31 /index.gmi',
      '/gone.gmi': '52 Gone for good',
      '/attic/a/b.gmi': '52 ',
      '/blog/': '31 /log/',
      '/log/': '20 text/gemini; lang=en',
      '/log/a': '20 text/gemini;lang=de',
      '/log/b': '20 text/x-b',
      '/log/plain': '20 text/plain',
      '/log/none': '51 Not found',
      '/latin.gmi': '20 text/gemini;charset=iso-8859-1',
      '/.meta': '51 Not found',
    };
    for (const [path, header] of Object.entries(headers))
      expect((await site.gemini(path)).split('\r\n')[0], path).toBe(header);
  });

  it.runIf(onUnix)('closes its folder if it cannot be read', async () => {
    const root = folder({ 'a.gmi': '# A\n', 'diary/b.gmi': '# B\n', 'diary/.meta': 'b.gmi: 51 No\n' });
    // Permissions do not stop root, but no process can read so large a file. It takes no room on the disk.
    truncateSync(join(root, 'diary/.meta'), 2 ** 32);
    const site = await hosted(root);
    const statuses = ['/a.gmi', '/diary/', '/diary/b.gmi'].map(async (path) => (await site.gemini(path)).slice(0, 2));
    expect(await Promise.all(statuses)).toEqual(['20', '40', '40']);
  });

  it('holds on Gopher and in the index, and changes at once', async () => {
    const site = await hosted({ ...files, '.meta': meta.join('\n') });
    expect(await site.gopher('/old.gmi')).toBe(`${site.item('1', 'Moved to /index.gmi', '/index.gmi')}.\r\n`);
    expect(await site.gopher('/gone.gmi')).toMatch(/^3Gone for good\t/);
    expect(await site.gopher('/latin.gmi')).toBe(`${info('café')}.\r\n`);
    expect((await new PublishedFolder(site.root).walk()).find(({ path }) => path === 'gone.gmi').kind).toBe('replaced');
    writeFileSync(join(site.root, '.meta'), 'index.gmi: 41 Back soon');
    expect([await site.gemini('/'), await site.gemini('/gone.gmi')]).toEqual([
      '41 Back soon\r\n',
      '20 text/gemini\r\nwithdrawn',
    ]);
  });
});

it('serves text as text, whatever its extension means on the web', async () => {
  const names = ['notes.org', 'READ.DOC', 'a.mod', 'a.tex', 'TURNKEY.PGM', 'a.1'];
  const others = { 'b.doc': '\xd0\xcf\0\0', 'a.svg': '<svg/>' };
  const site = await hosted({ ...Object.fromEntries(names.map((name) => [name, 'Words\x1a'])), ...others });
  const menu = await site.gopher('');
  for (const name of names) {
    expect(await site.gemini(`/${name}`)).toMatch(/^20 text\/plain\r\n/);
    expect(menu).toContain(site.item('0', name, `/${name}`));
  }
  expect(await site.gemini('/b.doc')).toMatch(/^20 application\/msword/);
  expect(await site.gemini('/a.svg')).toMatch(/^20 image\/svg/);
});

it.runIf(process.platform === 'linux')('lists and serves a name that is not UTF-8, by either spelling', async () => {
  const root = folder({ '.env': 'private' });
  mkdirSync(join(root, 'é'));
  writeFileSync(Buffer.concat([Buffer.from(`${root}/é/`), latin1('caf\xe9.txt')]), 'Coffee');
  const site = await hosted(root);
  expect(await site.gemini('/%C3%A9/')).toContain('=> caf%C3%A9.txt café.txt');
  for (const name of ['caf%C3%A9.txt', 'caf%E9.txt'])
    expect(await site.gemini(`/%C3%A9/${name}`)).toBe('20 text/plain\r\nCoffee');
  expect(await site.gopher('/é/café.txt')).toMatch(/^Coffee/);
  expect(await site.gopher('/é/\u012e\u012e/\u012eenv')).toMatch(/^3/);
});

it('serves a name that a Mac has decomposed, and closes it under either spelling', async () => {
  const site = await hosted({
    'e\u0301te\u0301/cafe\u0301.gmi': '# Coffee\n',
    'thé.gmi': '# Tea\n',
    'prive\u0301.gmi': '# Private\n',
    '.meta': 'privé.gmi: 60 Members',
  });
  expect(await site.gemini('/%C3%A9t%C3%A9/caf%C3%A9.gmi')).toContain('# Coffee');
  expect(await site.gopher('/été/café.gmi')).toContain('Coffee');
  expect(await site.gemini('/the%CC%81.gmi')).toContain('# Tea');
  for (const path of ['/priv%C3%A9.gmi', '/prive%CC%81.gmi']) expect(await site.gemini(path)).toBe('60 Members\r\n');
});

it('sends a map in an old code page byte for byte, beside parts in UTF-8', async () => {
  const art = '\xc9\xcd\xbb \x81\x85\x90\xa0\xad\xff';
  const site = await hosted({
    'é/gophermap': Buffer.from(`${art}\n0M\x81sli\ta.txt\n=t\xeate\n`, 'latin1'),
    'é/tête': 'Café ⣿\n',
  });
  const expected = [
    Buffer.from(`${info(art)}0M\x81sli`, 'latin1'),
    Buffer.from(`\t/é/a.txt\tlocalhost\t${site.gopherPort}\r\n${info('Café ⣿')}.\r\n`),
  ];
  expect((await exchange(site.gopherPort, '/é/\r\n')).toString('latin1')).toBe(
    Buffer.concat(expected).toString('latin1'),
  );
});
