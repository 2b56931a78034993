import { expect, it, vi } from 'vitest';
import { sha256 } from '../../src/formats/digest.js';
import { parseUrl } from '../../src/formats/url.js';
import { upgradeLibrary } from '../../src/library/change.js';
import { crawlInvited, dropNamedSites } from '../../src/library/crawler/crawl.js';
import { forget } from '../../src/library/forget.js';
import { viewFor } from '../../src/library/view.js';
import { product } from '../support/product.js';
import { gemtext, plain } from '../support/sites.js';
import { replyOf } from './archive/support.js';
import { asked, DAY, garden, rules, site, testLibrary } from './support.js';

const namedSites = (core) => viewFor(core, 'person').inventory.namedSites();

const HOUR = DAY / 24;
const WELCOME = plain('User-agent: porchlight\nDisallow:\n');

/** What `work` asks of a site, beside robots.txt and self-indexes. */
async function requests(host, work: () => Promise<unknown>) {
  host.requests.length = 0;
  await work();
  return asked(host).sort();
}

async function settled(kept, ...urls: string[]) {
  await kept.crawl(urls);
  kept.clock.advance(20 * DAY);
  await kept.crawl(urls);
}

it('revisits the sites that were named, each with its own options, until it is dropped or forgotten', async () => {
  const [kept, first, second] = [testLibrary(), await garden(), await garden()];
  await kept.crawl(first.url, { archive: true });
  await kept.crawl(second.url, { maxPages: 2 });
  for (const host of [first, second]) host.routes['/quince.gmi'] = gemtext('# Sloes\n');
  kept.clock.advance(DAY);
  expect(await kept.crawl([])).toMatchObject({ finished: true, read: 6 });
  expect([first, second].map(({ url }) => kept.library.captures.timeline.history(`${url}/quince.gmi`).length)).toEqual([
    2, 1,
  ]);
  expect(namedSites(kept.anew())).toMatchObject([
    { archive: true, max_pages: null },
    { archive: false, max_pages: 2 },
  ]);

  await dropNamedSites(kept.anew(), [parseUrl(first.url)]);
  await expect(dropNamedSites(kept.anew(), [parseUrl(first.url)])).rejects.toThrow(/not on the list/);
  expect([await requests(first, () => kept.crawl([])), kept.copies().length]).toEqual([[], 6]);
  await forget(kept.anew(), parseUrl(second.url));
  expect(namedSites(kept.anew())).toEqual([]);
});

it("does not restart a site's schedule when another URL is added, and asks once where two overlap", async () => {
  const [kept, first, second] = [testLibrary(), await garden(), await garden()];
  await settled(kept, first.url);
  expect(await requests(first, () => kept.crawl([first.url, second.url]))).toEqual(['/']);
  await kept.crawl(`${first.url}/diary.gmi`);
  kept.clock.advance(31 * DAY);
  expect(await requests(first, () => kept.crawl([]))).toEqual(['/', '/diary.gmi', '/quince.gmi']);
});

it('on a schedule reads feeds daily, old pages seldom, and nothing that is not due', async () => {
  const kept = testLibrary();
  const host = await site({
    '/': gemtext('=> log\n'),
    '/log': gemtext('=> a 2024-01-01 A\n=> b 2024-02-01 B\n'),
    '/a': plain('a'),
    '/b': plain('b'),
  });
  await settled(kept, host.url);
  const after = (ms: number) => {
    kept.clock.advance(ms);
    return requests(host, () => kept.crawl([], { isScheduled: true }));
  };
  expect([await after(HOUR), host.requests]).toEqual([[], []]);
  expect(await after(DAY)).toEqual(['/', '/log']);
  expect(await after(10 * DAY)).toEqual(['/', '/a', '/b', '/log']);
});

it('with no URL reads only logs and named pages within a day, and with the URL whatever may have changed', async () => {
  const kept = testLibrary();
  const host = await site({
    '/': gemtext('=> log\n=> busy\n'),
    '/log': gemtext('=> a 2024-01-01 A\n=> b 2024-02-01 B\n'),
    '/a': plain('a'),
    '/b': plain('b'),
    '/busy': '41 Later\r\n',
  });
  const after = (ms: number, urls: string[] = []) => {
    kept.clock.advance(ms);
    return requests(host, () => kept.crawl(urls));
  };
  const all = await after(0, [host.url]);
  expect([await after(HOUR / 6), await after(23 * HOUR)]).toEqual([
    ['/', '/log'],
    ['/', '/log'],
  ]);
  expect(await after(HOUR)).toEqual(['/', '/a', '/b', '/busy']);
  expect(await after(13 * HOUR, [host.url])).toEqual(all);
});

it('keeps versions where they were asked for, in every crawl that comes there, until told to stop', async () => {
  const [kept, host] = [testLibrary(), await site({ '/robots.txt': WELCOME, '/': gemtext('=> log/\n') })];
  const log = `${host.url}/log/`;
  const isKeptBy = async (crawl: () => Promise<unknown>) => {
    kept.clock.advance(DAY);
    const text = `At ${kept.clock.now()}`;
    host.routes['/log/'] = plain(text);
    await crawl();
    const { isVersion, size } = kept.library.captures.latest(log);
    expect([size, kept.found(text)]).toEqual([text.length, ['/log/']]);
    return isVersion;
  };
  expect(await isKeptBy(() => kept.crawl(log, { archive: true }))).toBe(true);
  expect(await isKeptBy(() => kept.crawl(log))).toBe(true);
  expect(await isKeptBy(() => crawlInvited(kept.anew(), parseUrl(host.url)))).toBe(true);
  expect(await isKeptBy(() => kept.crawl(host.url))).toBe(true);
  expect(await isKeptBy(() => kept.crawl([], { isScheduled: true }))).toBe(true);
  expect(await isKeptBy(() => kept.crawl(log, { archive: false }))).toBe(false);
  expect(await isKeptBy(() => kept.crawl(log))).toBe(false);
});

it('names the pages that failed, and says when all links lead to another host name', async () => {
  const { crawl } = testLibrary();
  const host = await garden({ '/diary.gmi': '51\r\n' });
  expect((await crawl(host.url)).failures).toMatchObject([
    { url: `${host.url}/diary.gmi`, linked_from: `${host.url}/`, error: { code: 'PERMANENT_ERROR' } },
  ]);
  const mirror = await site({
    '/': gemtext('=> gemini://real.example/a\n=> gemini://real.example/b\n=> gemini://friend.example/\n'),
  });
  expect((await crawl(mirror.url)).links_elsewhere).toEqual([
    { url: `${mirror.url}/`, site: 'gemini://real.example/' },
  ]);
});

it('takes in the crawls of a version 1 library, with their options and schedules', async () => {
  const [kept, first, second] = [testLibrary(), await garden(), await garden()];
  const hrefs = [`${first.url}/`, `${second.url}/`];
  const { database } = kept.library;
  kept.library.write(() => {
    database.run(
      'INSERT INTO crawls (id, name, is_running) VALUES (1, ?, 0)',
      sha256(JSON.stringify([hrefs.toSorted(), false, true])),
    );
    kept.library.captures.keep(replyOf(`${second.url}/diary.gmi`, gemtext('a')), 0, 'version');
    const insert =
      "INSERT INTO crawl_leads (crawl, origin, url, referrer, via, is_waiting, due_at) VALUES (1, ?, ?, ?, '[]', 0, ?)";
    for (const href of hrefs) database.run(insert, href.slice(0, -1), href, null, 0);
    database.run(insert, second.url, `${second.url}/diary.gmi`, hrefs[1], kept.clock.now() + DAY);
  });
  await upgradeLibrary(kept.anew());
  expect(namedSites(kept.anew())).toMatchObject(hrefs.map((url) => ({ url, archive: true, discover: false })));
  expect(await requests(second, () => kept.crawl([]))).toEqual(['/', '/quince.gmi']);
});

it('crawls for a stranger only where robots.txt says yes by name, and for as long as it does', async () => {
  const [kept, host] = [testLibrary(), await garden({ '/robots.txt': rules('*', '') })];
  host.routes['/'] += '=> /~ash/\n';
  const invite = () => crawlInvited(kept.anew(), parseUrl(`${host.url}/diary.gmi`));
  await expect(invite()).rejects.toMatchObject({ code: 'NOT_INVITED' });
  host.routes['/robots.txt'] = WELCOME;
  expect(await requests(host, invite)).toEqual(['/', '/diary.gmi', '/quince.gmi']);
  expect(namedSites(kept.anew())).toMatchObject([{ url: `${host.url}/`, invited: true }]);
  host.routes['/robots.txt'] = '51\r\n';
  kept.clock.advance(DAY);
  expect([await requests(host, () => kept.crawl([])), namedSites(kept.anew())]).toEqual([[], []]);
});

it('holds an invited site to the quota, over all runs', async () => {
  const kept = testLibrary({ PORCHLIGHT_SUBMIT_SITE_QUOTA: '40' });
  const host = await garden({ '/robots.txt': WELCOME });
  expect(await crawlInvited(kept.anew(), parseUrl(host.url))).toMatchObject({ read: 1, skipped: { over_quota: 2 } });
  expect(await requests(host, () => kept.crawl([]))).toEqual(['/']);
});

it('leaves a site to the process that is crawling it', async () => {
  let held: { socket } | undefined;
  const [user, host] = [product(), await garden()];
  host.routes['/quince.gmi'] = (request) => {
    held = request;
  };
  const first = user.start(['crawl', host.url, '--json']);
  await vi.waitUntil(() => held, { timeout: 30_000 });
  expect(await user.run(['crawl'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('Another process is crawling'),
  });
  held.socket.end(gemtext('# Quince'));
  expect(JSON.parse((await first.ended).stdout)).toMatchObject({ read: 3, waiting: 0 });
});
