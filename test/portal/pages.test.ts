import { describe, expect, it } from 'vitest';
import { parseRobots } from '../../src/formats/robots.js';
import { parseUrl } from '../../src/formats/url.js';
import { refusalOf } from '../../src/gate/consent.js';
import { openPortal, q } from './portal.js';

const SITE = 'gemini://garden.example';
const links = (gemtext: string) =>
  Object.fromEntries([...gemtext.matchAll(/^=> (\S+) (.*)$/gm)].map(([, to, label]) => [label, to]));

describe("the portal's pages", () => {
  it('ask for input in the way of each protocol, and know what they do not have', async () => {
    const { gemini, gopher, web } = await openPortal();
    for (const route of ['search', 'cached', 'history', 'diff', 'backlinks', 'lint', 'submit', 'remove']) {
      expect(await gemini(`/${route}?`)).toMatch(/^10 \w/);
      expect(await gopher(`/${route}`)).toMatch(new RegExp(`^7.*\t/${route}\tlocalhost\t`, 'm'));
      expect((await web(`/${route}?q=+`)).text).toContain(`<form action="/${route}"`);
    }
    for (const path of ['/nothing', '/constructor', '/about/more', '/job/0', `/cached?${q(SITE)}`]) {
      expect(await gemini(path)).toMatch(/^51 /);
      expect(await gopher(path)).toMatch(/^3/);
      expect((await web(path.replace('?', '?q='))).status).toBe(404);
    }
    for (const path of ['/search/0?a', '/cached?https://example.org/', `/cached/soon?${q(SITE)}`, '/lint?a%00']) {
      expect(await gemini(path)).toMatch(/^59 /);
    }
  });

  it('search, page by page, on all three', async () => {
    const { gemini, gopher, web, keep } = await openPortal();
    for (let n = 0; n < 12; n++) keep(`gemini://site${n}.example/`, `# Tree ${n}\nA café and ${n} medlars in C++.\n`);
    const first = await gemini('/search?medlar%20c++');
    expect(first).toMatch(/^12 results$[\s\S]*^> .*\*medlars\*/m);
    const second = await gemini(links(first)['Next page']);
    expect(second.match(/^=> gemini:/gm)).toHaveLength(2);
    expect(links(second)).not.toHaveProperty('Next page');
    expect(await gemini(links(second)['Cached copy'])).toContain('This is a copy from 2026-09-01 12:00 UTC');

    const menu = await gopher('/search\tcafé');
    expect(menu).toMatch(/^hTree \d+\tURL:gemini:\/\/site\d+\.example\/\t/m);
    expect(await gopher(/^1Next page\t([^\t]+)/m.exec(menu)[1])).toContain('12 results, page 2');
    expect(await gopher(/^1Cached copy\t([^\t]+)/m.exec(menu)[1])).toContain('iA café and');
    expect((await web('/search?q=medlar+caf%C3%A9')).text).toContain('<mark>medlars</mark>');
    expect(await gemini('/search?%22')).toContain('Nothing was found');
  });

  it('show pages with some of the words, a suggestion, why nothing was found, and the newest first', async () => {
    const { gemini, web, keep } = await openPortal();
    keep(`${SITE}/2020-01-01-old.gmi`, '# Medlar\nMedlar, medlar and medlar.\n');
    keep(`${SITE}/2026-01-01-new.gmi`, '# Autumn\nA pear, some plums, and one medlar in straw.\n');
    const near = await gemini('/search?medlar%20strow');
    expect(near).toMatch(/No page has "strow"[\s\S]*^0 results with every word$[\s\S]*^Missing: strow$/m);
    expect(await gemini(links(near)['Did you mean “medlar straw”?'])).toMatch(/^1 result with every word$/m);
    expect((await web('/search?q=site:far.example')).text).toContain('far.example is not in the library');
    const best = await gemini('/search?medlar');
    const newest = await gemini(links(best)['Newest first']);
    expect([best, newest].map((page) => /^=> gemini:\S+ (.*)/m.exec(page)[1])).toEqual(['Medlar', 'Autumn']);
    expect(links(newest)['Best first']).toBe('/search?medlar');
  });

  it('lead from a history to each version, its changes, and the same moment elsewhere', async () => {
    const { gemini, web, keep } = await openPortal();
    keep(`${SITE}/a`, 'old A\n=> b B\n=> gemini://far.example/ Far\n', '2026-01-01T00:00:00Z');
    keep(`${SITE}/b`, 'old B\n', '2026-01-01T00:00:05Z');
    keep(`${SITE}/a`, 'new A\n=> b B\n', '2026-02-01T00:00:00Z');
    keep(`${SITE}/b`, 'new B\n', '2026-01-20T00:00:00Z');
    keep(`${SITE}/a`, '', '2026-03-01T00:00:00Z', '51 Gone fishing');
    const history = await gemini('/history?garden.example/a');
    expect(history).toMatch(/2026-03-01 00:00 UTC: Not found[\s\S]*2026-02-01[\s\S]*2026-01-01/);
    expect(await gemini(links(history)['What changed'])).toContain('-old A\n+new A\n => b B\n');

    const oldest = await gemini(links(history)['Read this version']);
    expect(oldest).toContain('old A');
    expect(await gemini(links(oldest).B)).toContain('old B');
    expect(links(oldest)['Far [live]']).toBe('gemini://far.example/');
    expect(oldest).toMatch(/newer copy, from 2026-02-01 00:00 UTC. The page has gone/);
    expect(await gemini(links(oldest)['Newest copy'])).toContain('new A');
    const latest = await gemini('/cached?garden.example/a');
    expect(latest).toMatch(/had left this address by 2026-03-01[\s\S]*new A/);
    expect(await gemini(links(latest).B)).toContain('new B');
    expect((await web('/diff/2026-01-02/2026-02-02?q=garden.example/a')).text).toContain(
      '<del>-old A</del><ins>+new A',
    );
  });

  it('follow a redirect in a history, and compare any two versions within one minute', async () => {
    const { gemini, gopher, keep } = await openPortal();
    keep(`${SITE}/guide`, '', '2026-01-01T09:00:00Z', '31 /guide/');
    for (const n of [1, 2, 3]) keep(`${SITE}/guide/`, `draft ${n}\n`, `2026-01-01T09:00:${n}0Z`);
    const history = await gemini('/history?garden.example/guide');
    expect(history.match(/^2026-01-01 \S+/gm).map((time) => time.slice(11))).toEqual([
      '09:00:30',
      '09:00:20',
      '09:00:10',
      '09:00:00',
    ]);
    expect(await gemini('/diff?garden.example/guide')).toContain('-draft 2\n+draft 3');
    const choices = await gopher(links(history)['Compare with another']);
    const diff = await gopher(/^12026-01-01 09:00:30 UTC[^\t]*\t([^\t]+)/m.exec(choices)[1]);
    expect(diff).toMatch(/From 2026-01-01 09:00:10 UTC to 2026-01-01 09:00:30 UTC[\s\S]*-draft 1[\s\S]*\+draft 3/);
  });

  it('give the last page for one past the end', async () => {
    const { gemini, keep } = await openPortal();
    for (let n = 0; n < 12; n++) keep(`gemini://site${n}.example/`, `# Tree ${n}\nA medlar.\n=> ${SITE}/\n`);
    const last = await gemini('/search/9?medlar');
    expect(last).toMatch(/no page 9[\s\S]*12 results, page 2/);
    expect(links(last)['Previous page']).toBe('/search?medlar');
    for (const path of ['/sites/3', `/backlinks/3?${SITE}`, '/history/3?site1.example']) {
      expect(await gemini(path), path).toMatch(/no page 3[\s\S]*site1\.example/);
    }
  });

  it('keep what was typed in a refusal, and offer the form again', async () => {
    const { web, post } = await openPortal({ exempt: [], limit: { requests: 3, seconds: 600 } });
    const refusals = [
      [await web('/history?q=nowhere.example/a'), 404, 'nowhere.example/a'],
      [await web(`/search?q=${'a'.repeat(3000)}`), 400, 'a'.repeat(3000)],
      [await post('/lint', 'https://example.org/'), 400, 'https://example.org/'],
      [await web('/search?q=medlar'), 200, 'medlar'],
      [await post('/submit', 'example.org/x'), 429, 'example.org/x'],
    ];
    for (const [{ status, text }, expected, typed] of refusals) {
      expect([status, /<input [^>]*value="([^"]*)"/.exec(text)?.[1]]).toEqual([expected, typed]);
    }
  });

  it('keep the name of a download, and show an Atom feed as its posts', async () => {
    const { gemini, gopher, web, keep } = await openPortal();
    keep(
      `${SITE}/files/pr%C3%BCne%20%22a%22.zip`,
      Buffer.from('PK\x03\x04\0\0', 'latin1'),
      undefined,
      '20 application/zip',
    );
    const [, target] = /^=> (\/raw\S+)/m.exec(await gemini(`/cached?${q(`${SITE}/files/prüne "a".zip`)}`));
    expect(target).toMatch(/\/pr%C3%BCne%20%22a%22\.zip\?/);
    expect(await gopher(target)).toBe('PK\x03\x04\0\0');
    expect((await web(target.replace('?', '?q='))).headers['content-disposition']).toBe(
      `attachment; filename="pr_ne _a_.zip"; filename*=UTF-8''pr%C3%BCne%20%22a%22.zip`,
    );
    const entry = '<entry><title>Pears</title><link href="a"/><updated>2026-03-01T00:00:00Z</updated></entry>';
    keep(
      `${SITE}/atom.xml`,
      `<feed xmlns="http://www.w3.org/2005/Atom"><title>Log</title>${entry}</feed>`,
      undefined,
      '20 application/atom+xml',
    );
    expect(await gemini(`/cached?${SITE}/atom.xml`)).toContain(`# Log\n=> ${SITE}/a 2026-03-01 Pears [live]`);
  });

  it("show a hole's menus and text, files, and the start of a huge page", async () => {
    const { gemini, gopher, web, keep } = await openPortal();
    const png = Buffer.from('\x89PNG\r\n\0\0', 'latin1');
    keep('gopher://hole.example/', 'i /\\_/\\\t\tx\t1\r\n0Notes\t/a b?%.txt\thole.example\t70\r\n.\r\n');
    keep('gopher://hole.example/0/a%20b%3F%25.txt', '```\n=> /remove?x Press\n');
    keep(`${SITE}/cat`, png, undefined, '20 image/png');
    keep(`${SITE}/page`, '<script>alert(1)</script>', undefined, '20 text/html');
    keep(`${SITE}/svg`, '<svg onload="alert(1)"/>', undefined, '20 image/svg+xml');
    keep(`${SITE}/long`, `${'line\n'.repeat(10_000)}the end\n`);

    const menu = await gopher('/cached\tgopher://hole.example');
    expect(menu).toContain('i /\\_/\\\t');
    expect(await gopher(/^1Notes\t([^\t]+)/m.exec(menu)[1])).toContain('i=> /remove?x Press\t');
    expect(await gemini(links(await gemini('/cached?gopher://hole.example')).Notes)).toContain('```\n ```\n=> /remove');
    expect((await web(`/raw?q=${SITE}/cat`)).headers).toMatchObject({
      'content-type': 'image/png',
      'content-length': '8',
    });
    expect((await web(`/raw?q=${SITE}/page`)).headers['content-type']).toBe('text/plain; charset=utf-8');
    expect((await web(`/raw?q=${SITE}/svg`)).headers['content-disposition']).toBe('attachment; filename="svg"');
    const long = await gemini(`/cached?${SITE}/long`);
    expect(long).not.toContain('the end');
    expect(await gemini(links(long)['All of it, as text'])).toContain('the end');
  });

  it('show on the web nothing that is barred to webproxy', async () => {
    const { gemini, web, keep, robots } = await openPortal();
    const shy = 'gemini://shy.example';
    keep(`${SITE}/`, '# Open\nA medlar.\n');
    keep(`${SITE}/moved`, '', undefined, `31 ${shy}/`);
    for (const month of [1, 2]) {
      const entries = `=> a.gmi 2026-01-01 One\n=> b.gmi 2026-01-02 Two\n=> c.gmi 2026-01-03 Three`;
      keep(
        `${shy}/`,
        `# Secret\nSecret medlar ${month}\n=> ${SITE}/ Secret\n${entries}\n`,
        `2026-0${month}-01T00:00:00Z`,
      );
    }
    robots(shy, 'User-agent: webproxy\nDisallow: /\n');
    const about = (route: string) => `/${route}?${shy}/`;
    const paths = ['/search?medlar', `/backlinks?${SITE}/`, '/feeds', '/sites', `/cached?${SITE}/moved`];
    for (const path of [...paths, ...['cached', 'raw', 'diff'].map(about)]) {
      expect(await gemini(path), path).toContain('Secret');
      expect((await web(path.replace('?', '?q='))).text, path).not.toContain('Secret');
    }
    expect(await gemini(about('history'))).toContain('2 captures');
    expect((await web(`/history?q=${shy}/`)).status).toBe(403);
    expect(await gemini('/stats')).toMatch(/^Pages +2$/m);
    expect((await web('/stats')).text).toContain('<td>Pages</td><td>1</td>');
  });

  it('keep robots out of results and copies', async () => {
    const { gemini, gopher, web } = await openPortal();
    const { text } = await web('/robots.txt');
    expect(await gemini('/robots.txt')).toBe(`20 text/plain\r\n${text}`);
    for (const selector of ['robots.txt', '/robots.txt'])
      expect(await gopher(selector)).toContain('Disallow: /search\r\n');
    const isBarred = (path: string) =>
      refusalOf([{ folder: '/', groups: parseRobots(text) }], parseUrl(SITE + path), ['search']) !== null;
    expect(['/search?a', '/search/2?a', '/cached/2026-01-01?a', '/diff?a', '/lint?a', '/job/1'].every(isBarred)).toBe(
      true,
    );
    expect(['/', '/about'].some(isBarred)).toBe(false);
    const mayRead = (agent: string) =>
      !parseRobots(text)
        .find(({ agents }) => agents.includes(agent))
        .disallows.some(({ path }) => path === '/latest');
    expect(['*', 'gptbot', 'webproxy'].map(mayRead)).toEqual([true, false, false]);
    expect((await web('/cached?q=a')).headers['x-robots-tag']).toContain('noindex');
    expect((await web('/')).headers['x-robots-tag']).toBeUndefined();
  });

  it('state the periods in force, and the contact', async () => {
    const { gemini } = await openPortal({ contact: 'keeper@example.org' }, { PORCHLIGHT_MISSING_RETENTION_DAYS: '7' });
    expect(await gemini('/about')).toMatch(/after 7 days[\s\S]*after 730 days[\s\S]*=> mailto:keeper@example.org /);
  });

  it('answer on the web only to their own names', async () => {
    const { web } = await openPortal({ hostnames: ['portal.example'] });
    const statusAs = async (Host: string) => (await web('/', { headers: { Host } })).status;
    expect(await Promise.all(['Portal.example', '[::1]:80', 'other.example'].map(statusAs))).toEqual([200, 200, 421]);
    expect(await web('/', { method: 'HEAD' })).toMatchObject({ status: 200, text: '' });
    expect(await web('/search', { method: 'POST' })).toMatchObject({ status: 405, headers: { allow: 'GET, HEAD' } });
  });

  it('never ban a person who opens a whole list in tabs, or waits for jobs', async () => {
    const { gopher, web, keep } = await openPortal({ exempt: [], limit: { requests: 20, seconds: 600 } });
    keep(`${SITE}/`, '# Medlar\n');
    const click = { headers: { 'Sec-Fetch-User': '?1' } };
    for (let n = 0; n < 12; n++) {
      expect(await gopher(`/backlinks?${SITE}`)).toMatch(/^iBacklinks/);
      expect(await gopher(`/cached?${SITE}`)).toMatch(/^iCached copy/);
      expect((await web(`/raw?q=${SITE}`, click)).status).toBe(200);
      expect((await web('/favicon.ico')).status).toBe(200);
      expect((await web('/job/0')).status).toBe(404);
    }
  });

  it('never ban a curious person, and do ban a robot that read the same file', async () => {
    const { gemini, keep } = await openPortal({ exempt: [] });
    keep(`${SITE}/`, '# Medlar\n');
    const copies = Array(5).fill(`/cached?${SITE}`);
    const person = ['/robots.txt', '/search', '/search?medlar', ...copies, '/search', '/search?medlar', ...copies];
    for (const path of person) expect(await gemini(path)).toMatch(/^[12]0 /);
    for (let n = 0; n < 4; n++) await gemini(`/history?${SITE}`);
    expect(await gemini(`/history?${SITE}`)).toBe('44 60\r\n');
  });
});
