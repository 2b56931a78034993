import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { PublishedFolder } from '../../src/crawl/folder.js';
import { parseUrl } from '../../src/formats/url.js';
import { Listings } from '../../src/host/listing.js';
import { OwnIndex } from '../../src/host/own-index.js';
import { OwnRobots } from '../../src/host/own-robots.js';
import { buildIndex, writeIndex } from '../../src/library/self-index/build.js';
import { testCore } from '../support/core.js';
import { folder } from '../support/folders.js';

const walk = (root: string) => new PublishedFolder(root).walk();
const build = async (files, base = 'gemini://h/', options = {}) =>
  buildIndex(await walk(folder(files)), parseUrl(base), options);
const textOf = async (...args: Parameters<typeof build>) => String(gunzipSync((await build(...args)).gzip));
const urlsOf = async (...args: Parameters<typeof build>) => (await textOf(...args)).match(/(?<=^=> )\S+/gm);

it('lists gemtext and text, with an index file as its folder and without the targets of links', async () => {
  const files = { 'index.gmi': '# Trees\n=> secret.gmi Pears\n', 'log/é?.txt': 'One two one', NOTES: 'bare' };
  expect(await textOf(files, 'gemini://h/~ash')).toBe(
    '# bare\n=> gemini://h/~ash/NOTES bare\n# Trees\n=> gemini://h/~ash/ pears trees\n> Pears\n# One two one\n=> gemini://h/~ash/log/%C3%A9%3F.txt one two\n',
  );
});

it('lists a gophermap as its folder, by what it shows', async () => {
  const files = { gophermap: '!Hole\n# private\n0Notes\tn.txt\n', 'a/gophermap': 'Inner', 'b.gmi': 'Gem' };
  expect(await textOf(files, 'gopher://h')).toBe(
    '# Inner\n=> gopher://h/1/a/ inner\n# Gem\n=> gopher://h/0/b.gmi gem\n# Hole\n=> gopher://h/ hole notes\n> Notes\n',
  );
  const asMenus = await urlsOf({ 'index.gmi': 'a', 'b.gmi': 'b' }, 'gopher://h/1/~ash/', { gemtextAsMenus: true });
  expect(asMenus).toEqual(['gopher://h/1/~ash/b.gmi', 'gopher://h/1/~ash/']);
});

it("gives a text file a title and a summary, from a link if need be, but not from a barred page's link", async () => {
  const prose = 'I pruned the medlar today, and then sat under it. '.repeat(9);
  const text = await textOf(
    {
      'a.txt': `Title: Bletting\nDate: 2026-01-02\n=====\n${prose}`,
      'log/1.txt': prose,
      'log/2.txt': prose,
      'log/gophermap': '02026-01-02 Winter work\t1.txt\n',
      'private/gophermap': '0Kept from models\t/log/2.txt\n',
      'robots.txt': 'User-agent: GPTBot\nDisallow: /private',
    },
    'gopher://h',
  );
  expect(text.match(/(?<=^# ).*/gm)?.slice(0, 3)).toEqual([
    'Bletting',
    'Winter work',
    'I pruned the medlar today, and then sat under it.',
  ]);
  expect(text.split('\n')[2]).toBe(`> ${prose.slice(0, 198)}…`);
});

/** The fields of each page that has any, by its path. */
async function fieldsOf(...args: Parameters<typeof build>) {
  const entries = (await textOf(...args)).matchAll(/^=> \w+:\/\/h(\S+).*\n(?:>.*\n)?((?:\* .*\n)+)/gm);
  return Object.fromEntries(
    [...entries].map(([, path, lines]) => [path, lines.trim().replaceAll('* ', '').split('\n')]),
  );
}

const LOG = {
  'log/index.gmi': '# Log\n=> a.gmi 2026-03-01 Pears\n=> /log/b/ 2026-02-01 Plums\n=> /~ash/c.gmi 2026-01-01 Theirs\n',
  'log/a.gmi': '# Pears\nDate: 2020-01-01\n',
  'log/b/index.gmi': '# Plums\n',
  '~ash/c.gmi': '# Figs\n',
};

it("dates a post by its own site's log or feed, else by its name or its text, and marks the logs", async () => {
  const entry = '<entry><title>Sloes</title><link href="/d.gmi"/><updated>2025-05-05T07:00:00Z</updated></entry>';
  const files = {
    ...LOG,
    'atom.xml': `<feed xmlns="http://www.w3.org/2005/Atom"><title>All</title>${entry}</feed>`,
    'sitemap.xml': '<urlset>2026-01-01</urlset>',
    'd.gmi': '# Sloes\n',
    'e.txt': 'Title: Haws\nDate: 2024-04-04\n\nRed.\n',
    '2023-03-03-f.gmi': '# Hips\n',
  };
  expect(await fieldsOf(files)).toEqual({
    '/log/': ['feed: gemtext', 'last-posts: 2026-03-01 2026-02-01 2026-01-01'],
    '/log/a.gmi': ['published: 2026-03-01'],
    '/log/b/': ['published: 2026-02-01'],
    '/atom.xml': ['feed: atom', 'last-posts: 2025-05-05T07:00:00+00:00'],
    '/d.gmi': ['published: 2025-05-05T07:00:00+00:00'],
    '/e.txt': ['published: 2024-04-04'],
    '/2023-03-03-f.gmi': ['published: 2023-03-03'],
  });
  expect(await urlsOf(files)).not.toContain('gemini://h/sitemap.xml');
  expect(await fieldsOf(LOG, 'gopher://h', { gemtextAsMenus: true })).toMatchObject({
    '/1/log/': ['feed: menu', expect.stringContaining('2026-03-01')],
    '/1/log/a.gmi': ['published: 2026-03-01'],
    '/1/log/b/': ['published: 2026-02-01'],
  });
});

it.each([
  ['GPTBot', '/', '2026-03-01'],
  ['GPTBot', '/log/index.gmi', '2020-01-01'],
  ['webproxy', '/log/index.gmi', '2020-01-01'],
  ['indexer', '/log/index.gmi', '2020-01-01'],
])('where %s is barred from %s, dates a post %s', async (agent, path, date) => {
  const fields = await fieldsOf({ ...LOG, 'robots.txt': `User-agent: ${agent}\nDisallow: ${path}` });
  expect(fields['/log/a.gmi']).toEqual([`published: ${date}`]);
});

it("takes a server's listing of dated files for a log, and leaves out its other listings", async () => {
  const names = ['2026-01-01-a.gmi', '2026-02-01-b.gmi', '2026-03-01-c.gmi'];
  const files = Object.fromEntries([...names.map((name) => [`log/${name}`, '# Post']), ['misc/d.gmi', '# Other']]);
  const root = new PublishedFolder(folder(files));
  const site = { folder: root, listings: new Listings(root, new OwnRobots(root), testCore().clock) };
  const index = await new OwnIndex(site.folder, site.listings, new AbortController().signal).for(
    parseUrl('gemini://h/'),
  );
  expect(String(gunzipSync(index)).match(/^=> \S+\/(?= )|^\* (feed|last).*/gm)).toEqual([
    '=> gemini://h/log/',
    '* feed: gemtext',
    '* last-posts: 2026-03-01 2026-02-01 2026-01-01',
  ]);
});

it('leaves out what is hidden, binary, a script, a backup or for machines', async () => {
  const names = [
    '.draft.gmi',
    '.git/HEAD',
    '.well-known/security.txt',
    'a.png',
    'a~',
    'robots.txt',
    'search-index.gmi',
  ];
  const files = {
    ...Object.fromEntries(names.map((name) => [name, 'x'])),
    blob: 'a\0b',
    cgi: '#!/bin/sh\nKEY=1',
    'a.gmi': 'a',
  };
  expect(await urlsOf(files)).toEqual(['gemini://h/a.gmi']);
});

it("lists geomyidae's menus, and maps under other names", async () => {
  const files = { 'a/index.gph': '[0|Notes|n.txt|server|port]', 'more.gophermap': 'More' };
  expect(await urlsOf(files, 'gopher://h')).toEqual(['gopher://h/1/a/', 'gopher://h/1/more.gophermap']);
});

it.skipIf(process.platform === 'win32')('does not follow a link out of the folder, or to a hidden file', async () => {
  const root = folder({ '.secret': 'x' });
  symlinkSync('.secret', join(root, 'notes.txt'));
  symlinkSync(folder({ 'private.txt': 'x' }), join(root, 'out'));
  expect((await buildIndex(await walk(root), parseUrl('gemini://h/'))).pages).toBe(0);
});

it.each([
  ['gemini://h/', 'User-agent: indexer\nDisallow: /diary/'],
  ['gemini://h/', 'User-agent: *\nDisallow: /diary/index.gmi'],
  ['gemini://h/blog/', 'User-agent: indexer\nDisallow: /diary'],
  ['gemini://h/~ash/', 'User-agent: indexer\nDisallow: /~ash/diary'],
  ['gopher://h/', 'User-agent: veronica\nDisallow: /diary/'],
  ['gemini://h/', Buffer.from('\ufeffUser-agent: indexer\r\nDisallow: /diary \r\n', 'utf16le')],
])('at %s obeys %s', async (base, rules) => {
  expect(await build({ 'robots.txt': rules, 'diary/index.gmi': 'x', 'a.txt': 'y' }, base)).toMatchObject({
    pages: 1,
    barred: 1,
  });
});

it("obeys a user's own robots.txt, and no rule that is for an archiver", async () => {
  const files = {
    'robots.txt': 'User-agent: archiver\nDisallow: /',
    '~ash/robots.txt': 'Disallow: /',
    '~ash/a.gmi': '',
    '~elm/a.gmi': '',
  };
  expect(await urlsOf(files)).toEqual(['gemini://h/~elm/a.gmi']);
});

it('gives the same bytes for the same text, however it was saved', async () => {
  const text = '# Café\nCrème “brûlée”\n';
  const windows1252 = Buffer.from('# Caf\xe9\r\nCr\xe8me \x93br\xfbl\xe9e\x94 \r\n', 'latin1');
  const forms = [
    text,
    `\ufeff${text}`,
    text.replaceAll('\n', '\r'),
    Buffer.from(`\ufeff${text}`, 'utf16le'),
    windows1252,
  ];
  const built = await Promise.all(forms.map((form) => build({ 'a.gmi': form })));
  expect(new Set(built.map(({ gzip }) => gzip.toString('hex'))).size).toBe(1);
});

it('writes no unpacked index, and replaces no page', async () => {
  const [root, { gzip }] = [folder({ 'notes.txt': 'mine' }), await build({ 'a.txt': 'a' })];
  await expect(writeIndex(join(root, 'search-index.gmi'), gzip)).rejects.toThrow('only a gzipped');
  await expect(writeIndex(join(root, 'notes.txt'), gzip)).rejects.toMatchObject({ code: 'FILE_ERROR' });
  expect(readFileSync(join(root, 'notes.txt'), 'utf8')).toBe('mine');
});
