import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { newsResult } from '../../src/page/results/following.js';
import { addFollows, listFollows, removeFollows } from '../../src/reader/following/follow-list.js';
import { FollowedSites } from '../../src/reader/following/followed-sites.js';
import { newsOfSites } from '../../src/reader/following/named-sites.js';
import { Reader } from '../../src/reader/reader.js';
import { withFollows } from '../../src/store/state/follow-store.js';
import { fakeClock, testCore } from '../support/core.js';
import { folder } from '../support/folders.js';
import { capsule, gemtext, hole, makeCertificate, plain } from '../support/sites.js';

const HOUR = 3_600_000;
const certificate = await makeCertificate();
const siteOf = (routes) => capsule(routes, { certificate });
const log = (...days: number[]) =>
  gemtext(`# Log\n${days.map((day) => `=> ${day}.gmi 2026-03-${String(day).padStart(2, '0')} Day ${day}\n`).join('')}`);
const titles = ({ entries }) => entries.map(({ title }) => title);
const statuses = ({ sites }) => sites.map(({ status, error }) => error?.code ?? status);

/** One person. `another()` is a second process on the same state. */
function person(env = {}, HOME = folder(), clock = fakeClock()) {
  const core = testCore({ HOME, ...env }, { clock });
  const reader = new Reader(core);
  const followed = new FollowedSites(reader);
  const { signal } = new AbortController();
  const news = async (request = {}, call = {}) =>
    newsResult.parse(await followed.news(request, { signal, timeUp: signal, ...call }));
  return {
    core,
    clock,
    news,
    later: (hours = 1) => {
      clock.advance(hours * HOUR);
      return news();
    },
    of: async (urls, request = {}) =>
      newsResult.parse(await newsOfSites(reader, urls, request, { signal, timeUp: signal })),
    follow: (...urls) => addFollows(core, urls),
    list: async () => (await listFollows(core)).sites,
    another: () => person(env, HOME, clock),
  };
}

/** Follows a site, and has seen its first posts. */
async function following(routes, path = '/log/', env = {}) {
  const [site, me] = [await siteOf(routes), person(env)];
  await me.follow(site.url + path);
  return { site, me, first: await me.news() };
}

test('digests that an earlier release stored still match, and the posts that it missed are no news', async () => {
  const page = (more = '') =>
    gemtext(`${more}=> a Pears\n2020-03-03\n\n=> b Quince (updated 2020-01-01)\n2020-03-02\n\n=> c Figs\n2020-03-01\n`);
  const { site, me } = await following({ '/log/': page() });
  const digest = (...parts) => createHash('sha256').update(parts.join('\n')).digest('hex').slice(0, 12);
  const stored = ['a', 'b', 'c'].map((link) => digest('link', link));
  await withFollows(me.core.state.sql, (store) => store.saveSeen(`${site.url}/log/`, stored));
  site.routes['/log/'] = page('=> d Plums\n2020-03-04\n\n');
  expect(titles(await me.later())).toEqual(['Plums']);
  expect(titles(await me.later())).toEqual([]);
});

describe('finding the log', () => {
  test('both protocols from their front pages, newest first, with nothing stored', async () => {
    const site = await siteOf({
      '/': gemtext('=> about.gmi Me\n=> log My gemlog\n'),
      '/log': '31 /log/\r\n',
      '/log/': log(1, 9),
    });
    const burrow = await hole({});
    burrow.routes[''] = burrow.item('7', 'Phlog', '/s') + burrow.item('1', 'Phlog', '/p');
    burrow.routes['/p'] = burrow.item('0', '2026-03-05 Plums', '/p/a');
    const me = person();
    const news = await me.of([site.url, burrow.url, 'https://example.org/?secret']);
    expect(news.entries.map(({ title, updated, site }) => [title, updated, site])).toEqual([
      ['Day 9', '2026-03-09', `${site.url}/`],
      ['Plums', '2026-03-05', `${burrow.url}/`],
      ['Day 1', '2026-03-01', `${site.url}/`],
    ]);
    expect([statuses(news), burrow.pages(), await me.list()]).toEqual([
      ['INVALID_REQUEST', 'new', 'new'],
      ['', '/p'],
      [],
    ]);
    expect(JSON.stringify(news)).not.toContain('secret');
  });

  test('three more requests at most, and none to a search, an action or a neighbour', async () => {
    const never = [
      'blog?pears',
      'blog/delete',
      'gemlog/new',
      's Search the gemlog',
      '/~bob/gemlog/',
      '//elsewhere/gemlog/',
    ];
    const links = [...never, 'blog', 'phlog', 'posts', 'journal'].map((link) => `=> ${link}\n`).join('');
    const site = await siteOf({ '/~ash/': gemtext(links), '/~ash/blog': '30 /~ash/blog?x\r\n' });
    expect(statuses(await person().of([`${site.url}/~ash/`]))).toEqual(['not_a_feed']);
    expect(site.pages()).toEqual(['/~ash/', '/~ash/blog', '/~ash/phlog', '/~ash/posts']);
  });

  test('"nothing new", "not a feed" and "its log is barred" are three answers', async () => {
    const site = await siteOf({
      '/robots.txt': plain('User-agent: GPTBot\nDisallow: /diary\n'),
      '/log/': log(1),
      '/page': gemtext('Hello'),
      '/shy': gemtext('=> diary/\n'),
    });
    const news = await person().of(
      ['/log/', '/page', '/shy'].map((path) => site.url + path),
      { since: '7d' },
    );
    expect(statuses(news)).toEqual(['BLOCKED_BY_ROBOTS', 'not_a_feed', 'nothing_new']);
  });

  test('the latest post on a front page is not taken for the log, which is then remembered', async () => {
    const routes = { '/': gemtext('=> log/9.gmi 2026-03-09 Day 9\n=> log/ Gemlog\n'), '/log/': log(1, 2, 3, 9) };
    const { site, me, first } = await following(routes, '/');
    expect([titles(first), first.sites[0].feed]).toEqual([['Day 9', 'Day 3', 'Day 2'], `${site.url}/log/`]);
    await me.another().later();
    expect(site.pages()).toEqual(['/', '/log/', '/log/']);
  });

  test('a log with a page for each year is followed into the next', async () => {
    const { site, me } = await following({ '/log/': gemtext('=> 2026/\n'), '/log/2026/': log(1) });
    const next = new Date().getUTCFullYear() + 2;
    site.routes['/log/'] += `=> ${next}/\n`;
    site.routes['/log/2026/'] = log(1, 2);
    site.routes[`/log/${next}/`] = gemtext(`=> a ${next}-01-01 New year\n`);
    expect(titles(await me.later())).toEqual(['New year', 'Day 2']);
  });

  test('a log that was down at first is found later, and one that moves is found again', async () => {
    const { site, me, first } = await following({ '/': gemtext('=> log/\n'), '/log/': '41 Busy\r\n' }, '/');
    site.routes['/log/'] = log(1, 2, 3, 4);
    expect([statuses(first), titles(await me.later())]).toEqual([['TEMPORARY_ERROR'], ['Day 4', 'Day 3', 'Day 2']]);
    Object.assign(site.routes, { '/': gemtext('=> posts/\n'), '/log/': '51\r\n', '/posts/': log(1, 2, 3, 4, 5) });
    expect(titles(await me.later())).toEqual(['Day 5']);
  });
});

describe('what is unseen', () => {
  test('a post with an old date, or none, is new once; a mended one is not', async () => {
    const { site, me } = await following({ '/log/': log(5, 6) });
    site.routes['/log/'] =
      `${log(1, 5, 6).replace('Day 5', 'Fifth').replace('03-06', '03-07')}=> x.gmi Undated\n=> /me Me\n`;
    expect(titles(await me.later())).toEqual(['Day 1', 'Undated']);
    expect(statuses(await me.another().later())).toEqual(['nothing_new']);
  });

  test('posts that share a link and even a text are told apart, and an edited entry is known by its id', async () => {
    const entry = (title, day) => `<entry><id>1</id><title>${title}</title><updated>2026-03-0${day}</updated></entry>`;
    const { site, me } = await following({
      '/log/': gemtext('## 2026-03-01 10:00\nRain.\n'),
      '/a': plain(`<feed>${entry('A', 1)}</feed>`),
    });
    await me.follow(`${site.url}/a`);
    await me.news();
    site.routes['/log/'] += '## 2026-03-02 10:00\nRain.\n';
    site.routes['/a'] = plain(`<feed>${entry('A, again', 2)}</feed>`);
    expect((await me.later()).entries).toMatchObject([{ title: 'Rain.', updated: '2026-03-02T10:00:00+00:00' }]);
  });

  test('a page with no feed is watched for links and for change', async () => {
    const { site, me, first } = await following({ '/': gemtext('# Me\n=> a A\n=> notes/\n') }, '/');
    expect([first.entries, statuses(first)]).toEqual([[], ['not_a_feed']]);
    site.routes['/'] += '=> b B\n';
    expect((await me.later()).entries).toMatchObject([{ title: 'B', change: 'new_link' }]);
    site.routes['/'] += 'More words.\n';
    expect((await me.later()).entries).toMatchObject([{ title: 'Me', change: 'page_changed' }]);
    expect((await me.later()).entries).toEqual([]);
  });

  test('only what was returned is marked, and the rest needs no new request', async () => {
    const { site, me } = await following({ '/log/': log(1) });
    site.routes['/log/'] = log(1, 2, 3, 4, 5);
    expect(titles(await me.news({ refresh: true, peek: true, limit: 1 }))).toEqual(['Day 5']);
    expect(titles(await me.news({ peek: true, offset: 3 }))).toEqual(['Day 2']);
    const cut = await me.news({}, { fit: (_, make) => make(1) });
    expect(titles(cut)).toEqual(['Day 5']);
    expect(titles(await me.news({ offset: cut.next_offset, limit: 2 }))).toEqual(['Day 4', 'Day 3']);
    expect([statuses(await me.another().news({ peek: true })), site.pages().length]).toEqual([['waiting'], 2]);
    expect(titles(await me.another().news())).toEqual(['Day 2']);
    expect(titles(await me.news())).toEqual([]);
  });

  test('a new no holds for posts that are in hand', async () => {
    const { site, me } = await following({ '/log/': log(1) }, '/log/', { GEMINI_ROBOTS_CACHE_TTL_SECONDS: '0' });
    site.routes['/log/'] = log(1, 2);
    await me.news({ refresh: true, peek: true });
    site.routes['/robots.txt'] = plain('User-agent: *\nDisallow: /\n');
    const news = await me.news();
    expect([news.entries, statuses(news)]).toEqual([[], ['BLOCKED_BY_ROBOTS']]);
  });

  test('two checks at once give each post once, even one that two followed pages lead to', async () => {
    const { site, me } = await following({ '/': gemtext('=> log/\n'), '/log/': log(1) });
    await me.follow(site.url);
    await me.news();
    site.routes['/log/'] = log(1, 2, 3);
    const both = await Promise.all([me, me.another()].map((each) => each.news({ refresh: true, limit: 1 })));
    expect(both.flatMap(titles).sort()).toEqual(['Day 2', 'Day 3']);
  });

  test('a call that is cancelled, or runs out of time, loses nothing', async () => {
    const stop = new AbortController();
    const site = await siteOf({ '/log/': () => void stop.abort(new Error('stop')) });
    const me = person();
    await me.follow(`${site.url}/log/`);
    await expect(me.news({}, { signal: stop.signal, timeUp: stop.signal })).rejects.toThrow('stop');
    expect(await me.news({}, { timeUp: stop.signal })).toMatchObject({ sites_left: 1, sites: [{ status: 'left' }] });
    site.routes['/log/'] = log(1);
    expect(titles(await me.news())).toEqual(['Day 1']);
  });

  test('no title, text or query reaches the disk, and an unfollowed site leaves it', async () => {
    const { site, me } = await following({ '/log/': gemtext('=> quince.gmi 2026-03-01 Medlars\n') });
    const home = dirname(me.core.settings.places.stateFile);
    const disk = () =>
      readdirSync(home)
        .map((name) => readFileSync(join(home, name), 'latin1'))
        .join('');
    expect(statuses(await me.follow(`${site.url}/s?secret`, `${site.url}/log`))).toEqual([
      'NOT_FOLLOWABLE',
      'already_followed',
    ]);
    expect([/Medlars|quince|secret/.test(disk()), disk().includes('/log/')]).toEqual([false, true]);
    await removeFollows(me.core, [`${site.url}/log`]);
    expect(disk()).not.toContain('/log/');
  });
});

describe('a polite visitor', () => {
  test('asks once an hour, and a dead site less and less often', async () => {
    const { site, me } = await following({ '/log/': log(1) });
    expect(await me.another().later(0.9)).toMatchObject({ sites: [], sites_not_due: 1 });
    site.routes['/log/'] = '41 Away\r\n';
    const asked = [];
    for (let hour = 1; hour <= 16; hour++) if (statuses(await me.later())[0] === 'TEMPORARY_ERROR') asked.push(hour);
    expect([asked, site.pages().length]).toEqual([[1, 2, 4, 8, 16], 6]);
    site.routes['/log/'] = log(1, 2);
    expect([titles(await me.news({ refresh: true })), (await me.list())[0].failures]).toEqual([['Day 2'], undefined]);
  });

  test('asks 50 sites in a call, and the rest in the next', async () => {
    const burrow = await hole({ '*': 'iHello\t\th\t1\r\n' });
    const me = person();
    const urls = Array.from({ length: 53 }, (_, n) => `${burrow.url}/1/${n}`);
    await me.follow(...urls);
    for (const request of [{}, { refresh: true }]) {
      expect(await me.news(request)).toMatchObject({ sites: { length: 50 }, sites_left: 3 });
      expect(await me.news()).toMatchObject({ sites: { length: 3 }, sites_left: 0 });
    }
    expect((await me.of(urls)).sites_left).toBe(3);
  });

  test('of many sites, only those with something to tell are named', async () => {
    const burrow = await hole({ '/0': '3Gone\t\th\t1\r\n' });
    burrow.routes['*'] = burrow.item('0', '2026-03-01 Plums', '/a');
    const me = person();
    await me.follow(...Array.from({ length: 12 }, (_, n) => `${burrow.url}/1/${n}`));
    expect(await me.news()).toMatchObject({ sites: [{ status: 'failed' }], sites_read: 11 });
  });

  test('remembers a permanent redirect, and not a temporary one', async () => {
    const { site, me } = await following({ '/log/': log(1) });
    const moved = await siteOf({ '/new/': log(1, 2) });
    site.routes['/log/'] = `30 ${moved.url}/new/\r\n`;
    expect([titles(await me.later()), (await me.list())[0].url]).toEqual([['Day 2'], `${site.url}/log/`]);
    site.routes['/log/'] = `31 ${moved.url}/new/\r\n`;
    expect((await me.later()).sites).toEqual([
      { url: `${moved.url}/new/`, status: 'nothing_new', moved_from: `${site.url}/log/` },
    ]);
    await me.later();
    expect(site.pages()).toHaveLength(3);
  });

  test('is not sent to another site at which the person has an identity', async () => {
    const club = await siteOf({ '*': log(1) });
    const site = await siteOf({ '/': `31 ${club.url}/leave\r\n` });
    const me = person();
    const { cert, key, fingerprint } = certificate;
    const identity = { cert, key, fingerprint, name: null, notBefore: 0, notAfter: Date.now() + HOUR };
    await me.core.state.importOnce('test', () => ({
      pins: [],
      identities: [[{ host: club.host, port: club.port, path: '/' }, identity]],
    }));
    expect([statuses(await me.of([site.url])), club.requests]).toEqual([['INVALID_REDIRECT'], []]);
  });

  test.each(['/log/', '/'])('a 52 ends the following of %s, and says so', async (path) => {
    const { site, me } = await following({ '/': gemtext('=> log/\n'), '/log/': log(1) }, path);
    site.routes['/log/'] = '52 Gone\r\n';
    expect((await me.later()).sites).toMatchObject([{ status: 'gone', error: { status: 52 } }]);
    expect(await me.list()).toEqual([]);
  });
});

describe('until', () => {
  const titlesOf = async (news) => titles(await news);

  test('ends the list of a named site, with the whole of its day', async () => {
    const site = await siteOf({ '/log/': log(1, 2, 3, 4) });
    const news = person().of([`${site.url}/log/`], { since: '2026-03-02', until: '2026-03-03' });
    expect(await titlesOf(news)).toEqual(['Day 3', 'Day 2']);
  });

  test('leaves later posts unseen, at the first check too, and for another process', async () => {
    const [site, me] = [await siteOf({ '/log/': log(1, 2, 3, 4, 5, 6, 7, 8, 9) }), person()];
    await me.follow(`${site.url}/log/`);
    expect(await titlesOf(me.news({ until: '2026-03-04' }))).toEqual(['Day 4', 'Day 3', 'Day 2']);
    expect(await titlesOf(me.news({ until: '2026-03-06' }))).toEqual(['Day 6', 'Day 5']);
    expect(await titlesOf(me.another().news())).toEqual(['Day 9', 'Day 8', 'Day 7']);
    expect(await titlesOf(me.later())).toEqual([]);
  });

  test.each([
    ['only lists its years', ''],
    ['has the latest posts too', [1, 2, 3, 4, 5, 6].map((day) => `=> ${day}.gmi 2026-03-0${day} New\n`).join('')],
  ])('reads the page of an earlier year, where the log %s', async (_, latest) => {
    const years = [2025, 2024, 2023, 2022, 2021, 2020];
    const site = await siteOf({
      '/log/': gemtext(latest + years.map((year) => `=> ${year}/ ${year}\n`).join('')),
      ...Object.fromEntries(years.map((year) => [`/log/${year}/`, gemtext(`=> a.gmi ${year}-05-01 In ${year}\n`)])),
    });
    expect(await titlesOf(person().of([`${site.url}/log/`], { since: '2021', until: '2021' }))).toEqual(['In 2021']);
    expect(site.pages()).toEqual(['/log/', '/log/2021/']);
  });
});

test('a check that a proxy setting ruled out does not make the site wait', async () => {
  const [site, home] = [await siteOf({ '/log/': log(1) }), folder()];
  const proxied = person({ ALL_PROXY: 'socks5://127.0.0.1:1' }, home);
  await proxied.follow(`${site.url}/log/`);
  expect(statuses(await proxied.news())).toEqual(['BLOCKED']);
  expect(titles(await person({}, home).news())).toEqual(['Day 1']);
});
