import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parseUrl } from '../../src/formats/url.js';
import { lintFolder } from '../../src/lint/lint-folder.js';
import { lintSite } from '../../src/lint/lint-site.js';
import { feedOf } from '../../src/page/feed.js';
import { readPage } from '../../src/page/page.js';
import { testCore } from '../support/core.js';
import { folder } from '../support/folders.js';
import { hosted } from './hosted.js';

const LOG = {
  'index.gmi': '# Ash\n=> log/ Gemlog\n',
  'log/2020-01-05-a.gmi': '# Pears & <quinces>\nWardens keep well.\n',
  'log/2020-02-09-b.gmi': '# 2020-02-09 Plums\nDamsons.\n',
  'log/medlars.gmi': '# Medlars\nPublished: 2020-01-20\n\nLet them blet.\n',
  'log/2019-12-01-cider/index.gmi': '# Cider\n',
  'log/2019-11-02-first-frost.txt': '',
  'log/about.gmi': '# About\n',
};
const TITLES = ['Plums', 'Medlars', 'Pears & <quinces>', 'Cider', 'First frost'];

describe('a folder of dated posts', () => {
  it('is listed newest first, with titles, in the form that clients subscribe to', async () => {
    const site = await hosted(LOG);
    expect(await site.gemini('/log/')).toBe(`20 text/gemini\r\n# Ash: log

=> 2020-02-09-b.gmi 2020-02-09 Plums
=> medlars.gmi 2020-01-20 Medlars
=> 2020-01-05-a.gmi 2020-01-05 Pears & <quinces>
=> 2019-12-01-cider/ 2019-12-01 Cider
=> 2019-11-02-first-frost.txt 2019-11-02 First frost

## Other files

=> about.gmi about.gmi

=> atom.xml Atom feed
=> ../ Parent folder
`);
    const menu = await site.gopher('/log');
    expect(menu).toContain(site.item('1', '2020-02-09 Plums', '/log/2020-02-09-b.gmi'));
    expect(menu).toContain(site.item('0', 'Atom feed', '/log/atom.xml'));
    writeFileSync(join(site.root, 'log/2020-02-09-b.gmi'), '# Greengages\n');
    expect(await site.gemini('/log/')).toContain('2020-02-09 Greengages');
  });

  it('dates a post by its front matter before its name, as search does', async () => {
    const site = await hosted({ ...LOG, 'log/2020-01-05-a.gmi': '---\ntitle: Pears\ndate: 2020-03-03\n---\n' });
    expect(await site.gemini('/log/')).toContain('=> 2020-01-05-a.gmi 2020-03-03 Pears');
  });

  it('has a feed on each protocol, with links on that protocol', async () => {
    const site = await hosted({ ...LOG, 'log/2099-01-01-later.gmi': '# Later\n' });
    const [header, onGemini] = (await site.gemini('/log/atom.xml')).split('\r\n');
    const entriesIn = (xml: string) =>
      feedOf(readPage({ url: parseUrl('gopher://h/0/a'), header: null, body: Buffer.from(xml), incomplete: null }))
        .entries;
    expect(header).toBe('20 application/atom+xml');
    expect(entriesIn(onGemini).map(({ title }) => title)).toEqual(TITLES);
    expect(entriesIn(onGemini)[0].url).toBe(`gemini://localhost:${site.port}/log/2020-02-09-b.gmi`);
    expect(entriesIn(await site.gopher('/log/atom.xml')).at(-1).url).toBe(
      `gopher://localhost:${site.gopherPort}/0/log/2019-11-02-first-frost.txt`,
    );
  });

  it('passes the linter, live and as a folder', async () => {
    const files = { ...LOG, 'index.gmi': '# Ash\n=> log/ Gemlog\n=> log/atom.xml Feed\n' };
    const { server } = await hosted(files, { hostnames: ['127.0.0.1'] });
    const live = [server.gemini, server.gopher].map(({ url }) => lintSite(testCore(), parseUrl(`${url}/`), {}));
    for (const { findings, pages } of await Promise.all([...live, lintFolder(folder(files))])) {
      expect(findings.filter(({ severity, rule }) => severity !== 'advice' || rule === 'feed-invalid')).toEqual([]);
      expect(pages).toBeGreaterThan(6);
    }
  });

  it("gives way to the owner's feed, index and .meta", async () => {
    const posts = (name: string) => ({ [`${name}/2020-01-05-a.gmi`]: '# Pears\n' });
    const site = await hosted({
      ...Object.assign({}, ...['own', 'indexed', 'closed', 'mapped'].map(posts)),
      'own/atom.xml': 'Mine',
      'indexed/index.gmi': '# Log\n',
      'closed/.meta': 'index.gmi: 60 Members',
      'mapped/gophermap': 'Hello\n',
    });
    expect(await site.gemini('/own/atom.xml')).toMatch(/\r\nMine$/);
    expect((await site.gemini('/own/')).match(/atom\.xml/g)).toHaveLength(1);
    for (const name of ['indexed', 'closed']) expect(await site.gemini(`/${name}/atom.xml`)).toMatch(/^51/);
    for (const name of ['indexed', 'closed', 'mapped']) expect(await site.gopher(`/${name}/atom.xml`)).toMatch(/^3/);
  });

  it('shows nothing that is withheld, and no word of a post that is barred to its readers', async () => {
    const site = await hosted({
      ...LOG,
      'robots.txt':
        'User-agent: archiver\nDisallow: /\n\nUser-agent: GPTBot\nUser-agent: indexer\nDisallow: /log/2020-03\n',
      'log/2020-03-01-c.gmi': '# Secret\nSecret.\n',
      'log/.2020-04-01-secret.gmi': '# Secret\n',
      'log/2020-04-02-secret.gmi~': '# Secret\n',
      'log/2020-04-03-secret.gmi': '# Secret\n',
      'log/.meta': '2020-04-03-*: 52 Gone',
      'log/2020-04-04-d/gophermap': '!Secret\n',
      'log/2020-04-04-d/.meta': 'index.gmi: 60 Members',
    });
    for (const path of ['/log/', '/log/atom.xml']) {
      const replies = (await site.gemini(path)) + (await site.gopher(path));
      expect(replies).not.toMatch(/secret/i);
      expect(replies).toMatch(/2020-03-01-c\.gmi.*Plums/s);
    }
  });

  it('does not name every post after the site', async () => {
    const names = ['2020-01-01-ripe-pears', '2020-01-02-sour-plums', '2020-01-03-soft-medlars'];
    const site = await hosted(Object.fromEntries(names.map((name) => [`${name}.gmi`, '# The orchard\n'])));
    expect(await site.gemini('/')).toContain('2020-01-02 Sour plums');
  });
});

it.each([
  ['few dated pages', { 'd/2020-01-05-a.gmi': '', 'd/b.gmi': '', 'd/c.gmi': '' }],
  ['dated pictures', { 'd/2020-01-05.png': '', 'd/2020-01-06.png': '' }],
  ['manuals with dates', { 'd/a.txt': 'Pruning\n2020-01-05\n', 'd/b.txt': 'Grafting\n2020-01-06\n' }],
])('a folder of %s is only listed', async (_name, files) => {
  const site = await hosted(files);
  expect(await site.gemini('/d/')).toContain('# Index of /d/');
  expect(await site.gemini('/d/atom.xml')).toMatch(/^51/);
});
