import { describe, expect, it } from 'vitest';
import { parseGemtextFeed, parseMenuFeed } from '../../src/formats/feed-lines.js';
import { parseXmlFeed } from '../../src/formats/feed-xml.js';
import { parseGopherMenu } from '../../src/formats/gopher-menu.js';
import { parseUrl } from '../../src/formats/url.js';
import { firstXmlFault } from '../../src/lint/xml-feed.js';
import { openPortal } from './portal.js';

const PORTAL = parseUrl('gemini://localhost/latest');
const bodyOf = (reply: string) => reply.slice(reply.indexOf('\n') + 1);
const urlsOf = ({ entries }) => entries.map(({ url }) => url);

describe('the latest posts', () => {
  it('can be subscribed to on each protocol, and on the web leave out what is barred there', async () => {
    const { gemini, gopher, web, keep, robots } = await openPortal();
    const posts = [
      'gemini://shy.example/2026-05-01-a.gmi',
      'gemini://open.example/2026-04-01-b.gmi',
      'gopher://hole.example/0/2026-03-01-c.txt',
    ];
    for (const [n, url] of posts.entries()) keep(url, `# <Pears> & plums \uffff${n}\nRipe & <soft>.\n`);
    keep('gemini://open.example/2099-01-01-z.gmi', '# Tomorrow\n');
    robots('gemini://shy.example', 'User-agent: webproxy\nDisallow: /\n');

    const page = parseGemtextFeed(bodyOf(await gemini('/latest')), PORTAL);
    expect([page.title, urlsOf(page)]).toEqual(['Latest posts on Porchlight', posts]);
    expect(urlsOf(parseMenuFeed(parseGopherMenu(Buffer.from(await gopher('/latest')))))).toHaveLength(3);
    for (const atom of [bodyOf(await gemini('/latest/atom.xml')), await gopher('/latest/atom.xml')]) {
      expect(urlsOf(parseXmlFeed(atom, PORTAL))).toEqual(posts);
    }
    const { headers, text } = await web('/latest/atom.xml');
    expect([headers['content-type'], firstXmlFault(text)]).toEqual(['application/atom+xml', null]);
    expect(parseXmlFeed(text, PORTAL).entries.map(({ id }) => id)).toEqual(posts.slice(1));
    expect(text.match(/href="(?!\w+:\/\/).*/g)).toBeNull();
    expect(text).toContain('<summary>Ripe &amp; &lt;soft&gt;.</summary>');
    expect((await web(/<entry>[\s\S]*?<link href="http:\/\/[^/]+([^"]+)"/.exec(text)[1])).text).toContain(
      '&lt;Pears&gt; &amp; plums',
    );
    for (const path of ['/latest', '/api/latest']) expect((await web(path)).text).not.toContain('shy.example');
    expect(JSON.parse((await web('/api/latest?site=open.example')).text).posts).toMatchObject([{ url: posts[1] }]);
  });

  it('keep a quiet site on the first page, in order of date', async () => {
    const { gemini, keep } = await openPortal();
    for (let n = 1; n <= 31; n++)
      keep(`gemini://busy.example/2026-05-${String(n).padStart(2, '0')}.gmi`, `# Day ${n}\n`);
    keep('gemini://quiet.example/2020-01-01.gmi', '# Once\n');
    const page = await gemini('/latest');
    expect(await gemini('/latest/2')).toMatch(/^20 \D*end before this page\D*$/);
    expect(page).toContain('6 posts: up to 5 of the newest from each site');
    expect(page.match(/(?<=^=> \S+ )\d{4}-\S+/gm)).toEqual(
      [31, 30, 29, 28, 27].map((n) => `2026-05-${n}`).concat('2020-01-01'),
    );
  });
});

it('takes a bare address for a hole where only the hole is held', async () => {
  const { gemini, web, keep } = await openPortal();
  keep('gopher://hole.example/0/2026-03-01-c.txt', 'Medlars\n\nLet them blet.\n');
  for (const path of ['/site?hole.example', '/pages?hole.example', '/cached?hole.example/0/2026-03-01-c.txt'])
    expect(await gemini(path)).toMatch(/^20 [\s\S]*Medlars/);
  expect(JSON.parse((await web('/api/latest?site=hole.example')).text).total).toBe(1);
});

describe("a site's page", () => {
  it.each([
    ['gemini://town.example/~ash/', 'gemini://town.example/~ash/', 'gemini://town.example/~elm/'],
    [
      'gopher://town.example:7070/1/users/ash/',
      'gopher://town.example:7070/0/users/ash/',
      'gopher://town.example:7070/0/users/elm/',
    ],
    ['gemini://[2001:db8::1]/', 'gemini://[2001:db8::1]/', 'gopher://[2001:db8::1]/0/'],
  ])('has the posts of %s, and a search within it', async (site, own, other) => {
    const { gemini, gopher, web, keep } = await openPortal();
    keep(`${own}2026-04-01-a.txt`, '# Ours\nA medlar.\n');
    keep(`${other}2026-04-02-b.txt`, '# Theirs\nA medlar too.\n');
    const page = await gemini(`/site?${encodeURIComponent(site)}`);
    const [, prompt] = /^=> (\S+) Search this site$/m.exec(page);
    expect(await gemini(prompt)).toMatch(/^10 /);
    const [, action] = /<form action="([^"]+)"/.exec((await web(`/site?q=${encodeURIComponent(site)}`)).text);
    const answers = [
      page,
      await gemini(`${prompt}?medlar`),
      await gopher(`${prompt}\tmedlar`),
      (await web(`${action}?q=medlar`)).text,
    ];
    for (const answer of answers) expect([answer.includes('-a.txt'), answer.includes('-b.txt')]).toEqual([true, false]);
  });

  it('opens as many pages as it counts, and a search within it keeps the site by its name', async () => {
    const { gemini, web, keep } = await openPortal();
    keep('gemini://town.example/users/7/', '# Orchard\n');
    for (let n = 0; n < 11; n++) keep(`gemini://town.example/users/7/${n}.gmi`, `# Tree ${n}\nA medlar.\n`);
    keep('gemini://town.example/other.gmi', '# Other\nA medlar.\n');
    const follow = (page: string, label: string, query = '') =>
      gemini(new RegExp(`^=> (\\S+) ${label}$`, 'm').exec(page)[1] + query);
    const site = await gemini('/site?town.example/users/7/');
    expect((await follow(site, 'All 12 pages')).match(/^=> gemini:\S+ (Tree|Orchard)/gm)).toHaveLength(12);

    const last = await follow(await follow(site, 'Search this site', '?medlar'), 'Next page');
    const others = [await follow(last, 'Newest first'), await follow(last, 'Search this site again', '?medlar')];
    for (const page of [last, ...others]) {
      expect(page).toMatch(/^# Search Orchard for .*medlar$[\s\S]*^11 results/m);
      expect(page).not.toMatch(/site:|other\.gmi/);
    }
    expect(await follow(last, 'Search all sites')).toContain('12 results');
    const { text } = await web('/search-in/gemini/town.example/users/7/2?q=medlar');
    expect(text).toMatch(/<form action="\/search-in\/gemini\/town.example\/users\/7"[\s\S]*value="medlar"/);
  });
});
