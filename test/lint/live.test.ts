import { describe, expect, test } from 'vitest';
import { reportAsGemtext } from '../../src/cli/lint/run.js';
import { parseUrl } from '../../src/formats/url.js';
import { checkPage } from '../../src/lint/check-page.js';
import { invitesFullLint } from '../../src/lint/consent.js';
import { summaryInWords } from '../../src/lint/layout.js';
import { lintSite } from '../../src/lint/lint-site.js';
import { testCore } from '../support/core.js';
import { capsule, freePort, gemtext, hole, plain } from '../support/sites.js';
import { forAll, home, linking, menu, onHole, serious } from './linting.js';

const lint = (url: string, options = {}) => lintSite(testCore(), parseUrl(url), options);
const check = (url: string) => checkPage(testCore(), parseUrl(url), { roles: ['reader'] });
const left = ({ not_checked }) => not_checked.map(({ what }) => what);
const INVITED = `${forAll('/')}\nUser-agent: porchlight-lint\nDisallow:\n\nUser-agent: webproxy\nDisallow: /a\n`;

describe('a whole site', () => {
  test('it stays under the URL given, and leaves other sites and actions alone', async () => {
    const other = await capsule({});
    const site = await capsule({
      '/log/': gemtext(linking('a', '/gone', other.url, 'delete?id=1')),
      '/log/a': gemtext(home()),
    });
    const report = await lint(`${site.url}/log/`);
    expect([site.pages(), other.connections]).toEqual([['/log/', '/log/a', '/log/search-index.gmi.gz'], 0]);
    expect(left(report)).toEqual(
      expect.arrayContaining(['Pages outside the URL given', 'Links to other sites', 'Links that look like actions']),
    );
  });

  test('it takes no links from what a catch-all page answers to its own probes', async () => {
    const site = await capsule({ '/': gemtext(home()), '*': gemtext(linking('more/')) });
    await lint(site.url);
    expect(site.pages()).toContain('/.well-known/security.txt');
    expect(site.pages().filter((page) => page.includes('more/'))).toEqual([]);
  });

  test("with external it asks once for another site's page, if that site allows it", async () => {
    const other = await capsule({
      '/robots.txt': plain('User-agent: researcher\nDisallow: /b'),
      '/a': gemtext(linking('/c')),
    });
    const site = await capsule({ '/': gemtext(linking(...['/a', '/b', '/gone'].map((path) => other.url + path))) });
    const report = await lint(site.url, { external: true });
    expect(other.pages()).toEqual(['/a', '/gone']);
    expect(serious(report)).toMatchObject([{ rule: 'broken-link', severity: 'warning', line: 4 }]);
  });

  test('it stops at the page limit, and calls nothing broken that it did not ask for', async () => {
    const site = await capsule({ '/': gemtext(linking('/a', '/b', '/c', '/d')), '/a': gemtext(home()) });
    const report = await lint(site.url, { maxPages: 2 });
    expect([site.pages(), serious(report)]).toEqual([['/', '/a', '/.well-known/security.txt'], []]);
    expect(report.not_checked).toContainEqual(expect.objectContaining({ what: 'Pages past the limit', count: 3 }));
    expect(reportAsGemtext(report).split('\n')[4]).toMatch(/^Only part of the site was checked.*--max-pages/);
  });

  test('it can be worded with no flags', async () => {
    const site = await capsule({ '/log/': gemtext(linking('a', '/b', 'gemini://example.org/')) });
    const reports = [
      await lint(`${site.url}/log/`, { maxPages: 1, withoutFlags: true }),
      await checkPage(testCore(), parseUrl(site.url), { withoutFlags: true }),
    ];
    for (const report of reports) expect(reportAsGemtext(report)).not.toMatch(/--[a-z]|porchlight lint/);
  });

  test.each([
    ['/', 0],
    ['/slow', 1],
  ])('a time limit that comes at %s gives the findings so far', async (path, pages) => {
    const limit = new AbortController();
    const site = await capsule({
      '/robots.txt': plain('User-agent: *\nDisallow /x\n'),
      '/': gemtext(linking('/slow')),
      [path]: () => limit.abort(new DOMException('Time is up', 'TimeoutError')),
    });
    const report = await lint(site.url, { signal: limit.signal });
    expect(report).toMatchObject({ pages, incomplete: expect.stringContaining('stopped before its end') });
    expect(serious(report)).toMatchObject([{ rule: 'robots-syntax' }]);
  });

  test.each([
    ['robots.txt', { '/robots.txt': plain('User-agent: researcher\nDisallow: /\n') }],
    ['pause', { '/': '44 600\r\n' }],
    ['identity', { '/': '60 Members only\r\n' }],
  ])('a run that is refused says so, with the word "%s"', async (word, routes) => {
    const report = await lint((await capsule(routes)).url, {
      ignore: ['robots-missing', 'security-txt', 'exposed-endpoint'],
    });
    expect([summaryInWords(report), report.incomplete]).toEqual([
      'No page was checked.',
      expect.stringContaining(word),
    ]);
  });

  test.each(['Dear diary\n\tIt rained.\nName\tAge\tTown\t7\nEnd', 'it rained\r\n'])(
    'text behind a link of type 1 is one finding: %j',
    async (text) => {
      const report = await onHole({ '': menu('1A\t/a\t@'), '/a': text })();
      expect(serious(report)).toMatchObject([{ rule: 'gopher-item-type', replacement: '0' }]);
    },
  );

  test('nothing more is sent after a long 44', async () => {
    const site = await capsule({ '/': gemtext(linking('/a', '/b')), '/a': '44 600\r\n' });
    const report = await lint(site.url, { ownServer: true });
    expect([site.pages(), serious(report)]).toEqual([['/', '/a'], []]);
    expect(left(report)).toContain('The rest of the site');
  });

  test('an invitation lets the linter in, but not past webproxy where the report goes on the web', async () => {
    const site = await capsule({ '/robots.txt': plain(INVITED), '/': gemtext(linking('/a', '/b')) });
    expect(await invitesFullLint(testCore(), parseUrl(site.url), { roles: ['linter'] })).toBe(true);
    await lint(site.url, { roles: ['linter', 'webproxy'], maxPages: 2 });
    expect(site.pages().slice(0, 2)).toEqual(['/', '/b']);
  });

  test('a site that bars everything gets a report, and no request but for robots.txt', async () => {
    const site = await capsule({ '/robots.txt': plain(forAll('/')) });
    const report = await lint(site.url, { ownServer: true });
    expect([site.pages(), report.robots.map(({ access }) => access)]).toEqual([[], Array(6).fill('nothing')]);
  });

  test('a hole whose menus call it by another name is not taken to have one page', async () => {
    const site = await hole({});
    site.routes[''] = `1Log\t/log\tlocalhost\t${site.port}\r\n.\r\n`;
    const { not_checked } = await lint(site.url);
    expect(not_checked).toContainEqual(expect.objectContaining({ examples: [`gopher://localhost:${site.port}/`] }));
  });

  test('a dead host is an error that says so', async () => {
    await expect(lint(`gemini://127.0.0.1:${await freePort()}/`)).rejects.toThrow('refused the connection');
  });
});

describe('one page', () => {
  test('it reads that page, robots.txt and security.txt', async () => {
    const site = await capsule({ '/robots.txt': gemtext(forAll('/s/')), '/a': gemtext(linking('/s?x', '/gone')) });
    const report = await check(`${site.url}/a`);
    expect(site.requests.map(({ target }) => target)).toEqual(['/robots.txt', '/a', '/.well-known/security.txt']);
    expect(serious(report).map(({ rule }) => rule)).toEqual(['robots-mime-type', 'robots-trailing-slash']);
  });

  test('a page that is barred to AI is not asked for', async () => {
    const site = await capsule({ '/robots.txt': plain('User-agent: ClaudeBot\nDisallow: /\n') });
    expect([left(await check(`${site.url}/a`))[0], site.pages()]).toEqual(['Pages that robots.txt bars', []]);
  });

  const onward = ({ target }) => `30 ${target}x\r\n`;
  test.each([
    ['the page', { '*': onward }],
    ['robots.txt', { '*': onward, '/robots.txt': onward }],
    ["a user's robots.txt", { '*': onward, '/~ash/robots.txt': onward }],
  ])('it makes five requests at most when %s redirects without end', async (_name, routes) => {
    const site = await capsule(routes);
    await check(`${site.url}/~ash/a`).catch((error) => expect(error.code).toBe('INVALID_REDIRECT'));
    expect(site.requests).toHaveLength(5);
  });

  test("so it does in a user's folder on Gopher", async () => {
    const site = await hole({});
    await check(`${site.url}/1/~ash/`);
    expect(site.requests).toHaveLength(5);
  });
});
