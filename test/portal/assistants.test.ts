// What a model may learn from a portal: as a web visitor, on the routes for assistants, and through its own tools.
import { describe, expect, it } from 'vitest';
import { parseRobots } from '../../src/formats/robots.js';
import { parseUrl } from '../../src/formats/url.js';
import { type Role, refusalOf } from '../../src/gate/consent.js';
import { robotsTxt } from '../../src/portal/robots.js';
import { ROUTES } from '../../src/portal/routes.js';
import { product } from '../support/product.js';
import { capsule, gemtext, plain } from '../support/sites.js';
import { openPortal, q } from './portal.js';

const SITE = 'gemini://orchard.example';
const HOLE = 'gopher://pantry.example';
const NO_AI = 'User-agent: GPTBot\nDisallow: /diary\n';
const BOT = { headers: { 'user-agent': 'Mozilla/5.0 (compatible; ClaudeBot/1.0; +claudebot@anthropic.com)' } };

async function withDiary(options = {}, variables = {}) {
  const portal = await openPortal(options, variables);
  portal.robots(SITE, NO_AI);
  portal.robots(HOLE, 'User-agent: webproxy\nDisallow: /\n');
  portal.keep(`${SITE}/`, '# Orchard\n=> quince.gmi 2026-03-14 Quince\n=> diary.gmi 2026-03-15 Notes\n');
  portal.keep(`${SITE}/quince.gmi`, '# Quince\nBoil it into jelly.\n=> ./ Home\n');
  portal.keep(`${SITE}/diary.gmi`, '# Medlar\nI ate jelly.\n=> quince.gmi\n', '2026-08-01T12:00:00Z');
  portal.keep(`${SITE}/diary.gmi`, '# Medlar\nI pruned, and ate jelly.\n=> quince.gmi\n');
  portal.keep(`${HOLE}/0/jam.txt`, 'Damson jam is no jelly.\n');
  return portal;
}

describe('a web visitor with the name of an AI agent', () => {
  it('gets nothing that is barred to AI or to the web, whoever asked before it', async () => {
    const { web } = await withDiary();
    const ofDiary = ['cached', 'raw', 'diff', 'history', 'api/history'].map((at) => `/${at}?q=${SITE}/diary.gmi`);
    const lists = ['/search?q=jelly', '/api/search?q=jelly', '/latest', '/latest/atom.xml', '/api/latest'];
    for (const path of [...ofDiary, ...lists, `/site?q=${SITE}`, `/api/backlinks?q=${SITE}/quince.gmi`]) {
      const [before, bot, after] = [await web(path), await web(path, BOT), await web(path)];
      const secret = ofDiary.includes(path) ? /pruned|2026-08-01/ : /diary/;
      expect(before.text, path).toMatch(secret);
      expect(after.text, path).toMatch(secret);
      expect(bot.text, path).not.toMatch(secret);
      expect(bot.text, path).not.toContain('jam.txt');
      for (const { headers } of [before, bot]) {
        expect(headers).toMatchObject({ vary: 'User-Agent', 'cache-control': 'private, no-cache' });
      }
    }
    for (const agent of [BOT.headers['user-agent'], 'meta-externalfetcher/1.1', 'DuckAssistBot/1.2']) {
      const { text } = await web('/api/search?q=jelly', { headers: { 'user-agent': agent } });
      expect(JSON.parse(text).total, agent).toBe(1);
    }
    expect(JSON.parse((await web('/api/sites', BOT)).text).sites).toMatchObject([{ pages: 2 }]);
  });

  it('gets a check only while the site is open to AI, and no result of another job', async () => {
    const { web, post, webJob } = await openPortal();
    const page = gemtext('# Home\n=>zqxjkvw broken link\n#bad\n');
    const [open, barred] = [
      await capsule({ '/': page }),
      await capsule({ '/diary': page, '/robots.txt': plain(NO_AI) }),
    ];
    const asBot = async (route: string, url: string) => {
      const forPerson = await webJob(route, url);
      return [forPerson, (await web((await post(`/${route}`, url)).headers.location, BOT)).text];
    };
    const [[, ofOpen], [forPerson, ofBarred]] = await Promise.all([
      asBot('lint', open.url),
      asBot('lint', `${barred.url}/diary`),
    ]);
    expect(ofOpen).toContain('class="finding"');
    expect(forPerson).toContain('class="finding"');
    expect(ofBarred).toContain('bars AI agents');
    expect(ofBarred).not.toContain('class="finding"');

    open.routes['/robots.txt'] = plain('User-agent: GPTBot\nDisallow: /\n');
    expect((await asBot('remove', open.url))[1]).toContain('is not shown to AI agents');
    const later = await asBot('lint', open.url);
    expect(later.map((text) => text.includes('class="finding"'))).toEqual([true, false]);
  });
});

describe("the portal's robots.txt", () => {
  const PATHS = Object.keys(ROUTES).map((name) => `/${name}`);
  const FOR_ASSISTANTS = ['/assistant/search', '/assistant/cached'];
  const openTo = (role: Role) => (text: string, scheme: string) =>
    PATHS.filter((path) => {
      const url = parseUrl(`${scheme}://portal.example${scheme === 'gopher' ? '/7' : ''}${path}`);
      return !refusalOf([{ folder: '/', groups: parseRobots(text) }], url, [role]);
    });

  /** gopher-mcp's reading: the groups with its names replace the one for *, and those for AI agents only add. */
  function openToGopherMcp(text: string, scheme: string) {
    const named = (...names: string[]) =>
      parseRobots(text).filter(({ agents }) => agents.some((a) => names.includes(a)));
    const own = named('gopher-mcp', ...(scheme === 'gemini' ? ['webproxy', 'indexer'] : []));
    const rules = [...(own.length > 0 ? own : named('*')), ...named('gptbot', 'claudebot', 'claude-user')];
    return PATHS.filter((path) => !rules.some(({ disallows }) => disallows.some((rule) => path.startsWith(rule.path))));
  }

  it.each(['gemini', 'gopher'] as const)('admits assistants to their two routes on %s, and nowhere new', (scheme) => {
    const gained = (read) => {
      const [before, after] = [read(robotsTxt(null), scheme), read(robotsTxt(scheme), scheme)];
      expect(after).toEqual(expect.arrayContaining(before));
      return after.filter((path) => !before.includes(path));
    };
    expect(gained(openTo('reader'))).toEqual(FOR_ASSISTANTS);
    expect(gained(openToGopherMcp)).toEqual(FOR_ASSISTANTS);
    expect(gained(openTo('archive'))).toEqual([]);
    if (scheme === 'gopher') expect([...gained(openTo('search')), ...gained(openTo('webproxy'))]).toEqual([]);
  });
});

describe('--assistants', () => {
  it('is off unless it is asked for', async () => {
    const { gemini, gopher } = await withDiary();
    expect(await gemini('/assistant/search?jelly')).toMatch(/^51 /);
    expect(await gopher(`/assistant/cached\t${SITE}/quince.gmi`)).toMatch(/^3/);
    expect(await gemini('/robots.txt')).toBe(`20 text/plain\r\n${robotsTxt(null)}`);
    expect(await gemini('/about')).not.toContain('/assistant/');
  });

  it("asks for input, and shows the model's view on Gemini and Gopher alone", async () => {
    const { gemini, gopher, web } = await withDiary({ assistants: true }, { GOPHER_ALLOWED_PORTS: '70' });
    expect([await gemini('/assistant/search'), await gemini('/assistant/cached')].join()).toMatch(/^10 .*\n,10 /s);
    expect(await gopher('/assistant/search')).toMatch(/^7Search\t\/assistant\/search\t/m);
    expect((await gemini('/assistant/search?jelly')).split('\n')).toEqual([
      '20 text/gemini\r',
      '# Pages with every word: 1',
      expect.stringContaining('credit the live page'),
      `=> ${SITE}/quince.gmi Quince`,
      expect.stringMatching(/^> .*Boil it into jelly/),
      'posted 2026-03-14; crawled 2026-09-01; copy',
      '',
    ]);
    const menu = await gopher('/assistant/search/1-1\tjelly');
    const more = /^1More results\t(\S+)/m.exec(menu)[1];
    expect((menu + (await gopher(more))).match(/quince\.gmi|jam\.txt|diary/g).sort()).toEqual([
      'jam.txt',
      'quince.gmi',
    ]);

    expect(await gemini(`/assistant/cached?${q(`${SITE}/quince.gmi`)}`)).toMatch(
      /=> \S+quince.gmi Live page.*\n=> gemini:\/\/orchard.example\/ Its author.*Boil.*\n=> gemini:\/\/orchard.example\/ Home\n$/s,
    );
    expect(await gopher(`/assistant/cached\t${HOLE}/0/jam.txt`)).toContain('iDamson jam is no jelly.\t');
    expect(await gemini(`/assistant/cached?${q(`${SITE}/diary.gmi`)}`)).toMatch(/^50 /);
    expect(await gemini(`/assistant/cached?${q(`${HOLE}:7070/`)}`)).toMatch(/^51 /);
    expect(await gemini('/assistant/search/1-101?jelly')).toMatch(/^59 /);
    expect((await web('/assistant/search?q=jelly')).status).toBe(404);
    expect((await web('/robots.txt')).text).toBe(robotsTxt(null));
    expect((await web('/about')).text).toMatch(/assistants may search.*User-agent: GPTBot/s);
  });

  it('answers a plain fetch, and the tools of a server that has no library', async () => {
    const { portal } = await withDiary({ assistants: true });
    const { call, fetch, client } = await product({ PORCHLIGHT_PORTAL: portal.gemini.url }).mcp();
    const from = `${portal.gemini.url}/`;
    const plainly = [
      await fetch(`${from}assistant/search`, { input: 'jelly', view: 'text' }),
      await fetch(`${portal.gopher.url}/7/assistant/search`, { search: 'jelly', view: 'text' }),
    ];
    for (const { text } of plainly) expect(text).toContain(`${SITE}/quince.gmi`);
    expect((await fetch(`${from}search`, { input: 'jelly' })).error.code).toBe('BLOCKED_BY_ROBOTS');

    expect(await call('library_search', { query: 'jelly' })).toMatchObject({
      kind: 'search',
      portal: from,
      total: 1,
      results: [{ url: `${SITE}/quince.gmi`, title: 'Quince', cached: true, missing: [] }],
    });
    expect(await call('archive_fetch', { url: `${SITE}/quince.gmi`, view: 'text' })).toMatchObject({
      kind: 'gemtext',
      copy: { portal: from, captured_at: '2026-09-01T12:00:00+00:00' },
      text: expect.stringContaining('Boil it'),
    });
    const codeOf = async (args) => (await call('archive_fetch', args)).error.code;
    expect(await codeOf({ url: `${SITE}/diary.gmi` })).toBe('BLOCKED_BY_ROBOTS');
    expect(await codeOf({ url: `${SITE}/quince.gmi`, at: '2020-01-01' })).toBe('NO_COPY');
    const { tools } = await client.listTools();
    const asking = tools.filter(({ name }) => ['library_search', 'archive_fetch'].includes(name));
    expect(asking.map(({ annotations }) => annotations.openWorldHint)).toEqual([true, true]);
  });
});
