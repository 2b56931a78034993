import { describe, expect, it } from 'vitest';
import { unframeText } from '../../src/formats/gopher-text.js';
import { exchange } from '../serve/clients.js';
import { hosted, info } from './hosted.js';

describe('a folder over Gopher', () => {
  it('turns gemtext into a menu', async () => {
    const page = [
      '# Log',
      `* ${'word '.repeat(16)}`,
      '```',
      '=> a\tb',
      '```',
      '.',
      '=> ../ Home',
      '=> a%20b.gmi#top Post',
      '=> /cat.png',
      '=> gopher://example.org/0/a%20b Hole',
      '=> gemini://example.org Capsule',
    ];
    const site = await hosted({ 'log/index.gmi': page.join('\r\n'), 'log/a b.gmi': 'Text\n', 'cat.png': '' });
    expect(await site.gopher('/log')).toBe(
      [
        ...['Log', '===', `*${' word'.repeat(13)}`, '  word word word', '=> a    b', '.'].map(info),
        site.item('1', 'Home', '/'),
        site.item('1', 'Post', '/log/a b.gmi'),
        site.item('I', '/cat.png', '/cat.png'),
        '0Hole\t/a b\texample.org\t70\r\n',
        site.item('h', 'Capsule', 'URL:gemini://example.org/'),
        '.\r\n',
      ].join(''),
    );
    expect(await site.gopher('/log/a b.gmi')).toBe(`${info('Text')}.\r\n`);
  });

  it('prefers a gophermap, fills in what it leaves out, and runs nothing', async () => {
    const map =
      '!Title\n# note\n1999 was fun\n0Notes\tnotes.txt\n0Post\tp.gmi\n1Far\t/\texample.org\n=/bin/date\n-p.gmi\n*\n';
    for (const gophermap of [
      map,
      map.replaceAll('\n', ' \n'),
      map.replaceAll('\n', '\r'),
      Buffer.from(`\ufeff${map.replaceAll('\n', '\r\n')}`, 'utf16le'),
    ]) {
      const site = await hosted({ 'd/gophermap': gophermap, 'd/notes.txt': '', 'd/p.gmi': '', 'd/index.gmi': '' });
      expect(await site.gopher('/d/')).toBe(
        [
          info('Title'),
          info('1999 was fun'),
          site.item('0', 'Notes', '/d/notes.txt'),
          site.item('1', 'Post', '/d/p.gmi'),
          '1Far\t/\texample.org\t70\r\n',
          site.item('1', 'index.gmi', '/d/index.gmi'),
          site.item('0', 'notes.txt', '/d/notes.txt'),
          '.\r\n',
        ].join(''),
      );
    }
  });

  it('frames plain text, and nothing else', async () => {
    const text = 'a\n.\n..b\n';
    const site = await hosted({ 'a.txt': text, 'a.bin': text, 'atom.xml': text });
    expect(unframeText(await site.gopher('/a.txt'))).toEqual({ text, terminated: true });
    for (const selector of ['/a.bin', '/atom.xml']) expect(await site.gopher(selector)).toBe(text);
  });

  it('has robots.txt under both selectors', async () => {
    const site = await hosted({ 'robots.txt': 'User-agent: *\n' });
    for (const selector of ['robots.txt', '/robots.txt']) expect(await site.gopher(selector)).toMatch(/^User-agent/);
  });

  it('writes the public name and port in menus', async () => {
    const site = await hosted({ 'a.txt': '' }, { hostnames: ['example.org'], publicGopherPort: 70 });
    expect(await site.gopher('')).toContain('0a.txt\t/a.txt\texample.org\t70\r\n');
    expect(site.server.gopher.url).toBe('gopher://example.org');
  });

  it('takes a bare LF and a Gopher+ string, and refuses an endless line', async () => {
    const { gopherPort } = await hosted({ 'a.txt': 'A' });
    for (const line of ['/a.txt\n', '/a.txt\t+\r\n']) expect(String(await exchange(gopherPort, line))).toMatch(/^A/);
    expect(String(await exchange(gopherPort, 'a'.repeat(50_000)))).toMatch(/^3Bad request/);
  });

  it('points old clients to a URL: link, but never to a script', async () => {
    const site = await hosted({});
    expect(await site.gopher('URL:https://example.org/?a="><b>')).toContain('href="https://example.org/?a=&quot;&gt;');
    expect(await site.gopher('URL:javascript:alert(1)')).toMatch(/^3/);
  });
});
