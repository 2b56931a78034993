import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { removeFollows } from '../../src/reader/following/follow-list.js';
import { WARNINGS } from '../../src/reader/following/round.js';
import { withFollows } from '../../src/store/state/follow-store.js';
import { folder } from '../support/folders.js';
import { HOUR, person, statuses, titles } from '../support/follower.js';
import { capsule, gemtext, hole, makeCertificate, plain } from '../support/sites.js';

const certificate = await makeCertificate({ notBefore: 0 });
const siteOf = (routes) => capsule(routes, { certificate });
const log = (...days: number[]) =>
  gemtext(`# Log\n${days.map((day) => `=> ${day}.gmi 2026-03-${String(day).padStart(2, '0')} Day ${day}\n`).join('')}`);
const posts = (name: string, ...days: number[]) => log(...days).replaceAll('Day', name);
const WEEK = 7 * 24;

/** Follows a site, and has seen its first posts. */
async function following(routes, path = '/log/', env = {}) {
  const [site, me] = [await siteOf(routes), person(env)];
  await me.follow(site.url + path);
  return { site, me, first: await me.news() };
}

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

  test('eight pages at most, and none that is a search, an action or a neighbour', async () => {
    const never = [
      'blog?pears',
      'blog/delete',
      'gemlog/new',
      's Search the gemlog',
      '/~bob/gemlog/',
      '//elsewhere/gemlog/',
    ];
    const links = [...never, ...'abcdefgh', 'blog', 'phlog'].map((link) => `=> ${link}\n`).join('');
    const site = await siteOf({ '/~ash/': gemtext(links), '/~ash/blog': '30 /~ash/blog?x\r\n' });
    expect(statuses(await person().of([`${site.url}/~ash/`]))).toEqual(['not_a_feed']);
    expect(site.pages()).toEqual(['', 'blog', 'phlog', ...'abcde'].map((name) => `/~ash/${name}`));
  });

  test('"nothing new", "not a feed" and "its log is barred" are three answers', async () => {
    const site = await siteOf({
      '/robots.txt': plain('User-agent: GPTBot\nDisallow: /diary\n'),
      '/log/': log(1),
      '/page': gemtext('Hello'),
      '/shy.gmi': gemtext('=> diary/\n'),
    });
    const news = await person().of(
      ['/log/', '/page', '/shy.gmi'].map((path) => site.url + path),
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
    site.routes['/log/'] += '=> 2027/\n';
    site.routes['/log/2026/'] = log(1, 2);
    site.routes['/log/2027/'] = gemtext('=> a 2027-01-01 New year\n');
    expect(titles(await me.news({ refresh: true }))).toEqual(['New year', 'Day 2']);
  });

  test('it costs one request, until the next year may have begun somewhere', async () => {
    const routes = { '/': gemtext('=> log/\n'), '/log/': gemtext('=> 2026/\n'), '/log/2026/': log(1) };
    const { site, me } = await following(routes, '/');
    const laterAt = async (time: string) => {
      const asked = site.pages().length;
      return [titles(await me.later((Date.parse(time) - me.clock.now()) / HOUR)), site.pages().slice(asked)];
    };
    site.routes['/log/2026/'] = log(1, 2);
    expect(await laterAt('2026-06-02')).toEqual([['Day 2'], ['/log/2026/']]);
    expect(await laterAt('2026-06-03')).toEqual([[], ['/log/2026/']]);
    await laterAt('2026-12-30');
    site.routes['/log/'] += '=> 2027/\n';
    site.routes['/log/2027/'] = gemtext('=> a 2027-01-01 New year\n');
    expect(await laterAt('2026-12-31T11:00Z')).toEqual([['New year'], ['/log/', '/log/2027/', '/log/2026/']]);
  });

  test('its list of years is read when the page of the year goes, and each week', async () => {
    const { site, me } = await following({ '/log/': gemtext('=> 2026/\n'), '/log/2026/': log(1) });
    site.routes = { '/log/': gemtext('=> 2026.gmi\n'), '/log/2026.gmi': log(1, 2) };
    expect(titles(await me.later())).toEqual(['Day 2']);
    site.routes['/log/'] += '=> odd.gmi 2026-05-05 On the list itself\n';
    expect(titles(await me.later(WEEK))).toEqual(['On the list itself']);
  });

  test('a front page that lists years still leads to another log that has moved', async () => {
    const routes = { '/': gemtext('=> 2026/\n=> diary/\n'), '/2026/': log(1), '/diary/': posts('Night', 1) };
    const { site, me } = await following(routes, '/');
    site.routes = { '/': gemtext('=> 2026/\n=> orto/\n'), '/2026/': log(1), '/orto/': posts('Night', 1, 2) };
    expect(titles(await me.later())).toEqual(['Night 2']);
  });

  test.each([
    ['dated', (month, name) => `=> ${name}.gmi 2026-${month}-01 ${name}\n`],
    ['undated', (_, name) => `=> ${name}.gmi ${name}\n`],
  ])('a log of %s posts in a folder for each month loses none', async (_, line) => {
    const month = (number, ...names) => gemtext(`=> ../ Up\n${names.map((name) => line(number, name)).join('')}`);
    const year = gemtext('=> 01/ January\n=> 04/ April\n=> 05/ May\n');
    const months = {
      '/2026/01/': month('01', 'Old'),
      '/2026/04/': month('04', 'Kale'),
      '/2026/05/': month('05', 'Fig'),
    };
    const { site, me, first } = await following({ '/': gemtext('=> 2026/\n'), '/2026/': year, ...months }, '/');
    expect(titles(first)).toEqual(['Fig', 'Kale', 'Old']);
    expect(statuses(await me.later())).toEqual(['nothing_new']);

    site.routes['/2026/'] += '=> 06/ June\n';
    Object.assign(site.routes, { '/2026/05/': month('05', 'Fig', 'Pear'), '/2026/06/': month('06', 'Plum') });
    await me.news({ refresh: true, peek: true });
    expect(titles(await me.another().later()).sort()).toEqual(['Pear', 'Plum']);
    expect(statuses(await me.later(WEEK))).toEqual(['nothing_new']);
    site.routes['/2026/05/'] = month('05', 'Fig', 'Pear', 'Late');
    expect(titles(await me.later(WEEK))).toEqual(['Late']);
  });

  test("in a hole too, the undated files in a month's menu are posts", async () => {
    const burrow = await hole({});
    burrow.routes[''] = burrow.item('1', '2026', '/2026');
    burrow.routes['/2026'] = burrow.item('1', 'May', '/2026/05');
    burrow.routes['/2026/05'] = burrow.item('1', 'Up', '/2026') + burrow.item('0', 'Figs', '/2026/05/figs.txt');
    expect(titles(await person().of([burrow.url]))).toEqual(['Figs']);
  });

  test('a period with more months than are read says so', async () => {
    const year = gemtext([1, 2, 3, 4, 5, 6, 7].map((month) => `=> 0${month}/\n`).join(''));
    const month = ({ target }) => gemtext(`=> a.gmi 2025-${target.slice(-3, -1)}-09 Pears\n`);
    const site = await siteOf({ '/': gemtext('=> 2025/\n'), '/2025/': year, '*': month });
    const news = await person().of([site.url], { since: '2025' });
    expect([news.entries.length, news.sites[0].warning]).toEqual([6, expect.stringContaining('months')]);
  });

  test('one whose last year is long past has nothing new, and is still a log', async () => {
    const site = await siteOf({ '/log/': gemtext('=> 2020/\n'), '/log/2020/': gemtext('=> a 2020-01-01 Old\n') });
    expect(statuses(await person().of([`${site.url}/log/`], { since: '7d' }))).toEqual(['nothing_new']);
  });

  test('a log that was down at first is found later, and one that moves is found again', async () => {
    const { site, me, first } = await following({ '/': gemtext('=> log/\n'), '/log/': '41 Busy\r\n' }, '/');
    site.routes['/log/'] = log(1, 2, 3, 4);
    expect([statuses(first), titles(await me.later())]).toEqual([['TEMPORARY_ERROR'], ['Day 4', 'Day 3', 'Day 2']]);
    Object.assign(site.routes, { '/': gemtext('=> posts/\n'), '/log/': '51\r\n', '/posts/': log(1, 2, 3, 4, 5) });
    expect(titles(await me.later())).toEqual(['Day 5']);
  });
});

describe('the older pages of a log', () => {
  const post = (date, title = date) => `=> ${title}.gmi ${date} ${title}\n`;
  const list = (paths) => gemtext(paths.map((path) => `=> ${path}\n`).join(''));
  const archive = (years: number[]) => ({
    '/log/': list(years.map((year) => `${year}/`)),
    ...Object.fromEntries(years.map((year) => [`/log/${year}/`, gemtext(post(`${year}-03-01`))])),
  });
  const TWELVE_YEARS = Array.from({ length: 12 }, (_, n) => 2015 + n);

  test('take turns, in searches of eight pages, so that a post which is added to any is found', async () => {
    const { site, me } = await following(archive(TWELVE_YEARS));
    expect(site.pages()).toHaveLength(8);
    await me.later(WEEK);
    for (const year of [2015, 2020, 2024]) site.routes[`/log/${year}/`] += post(`${year}-01-01`, `Late${year}`);
    const found: string[] = [];
    for (let week = 0; week < 3; week++) {
      const asked = site.pages().length;
      found.push(...titles(await me.later(WEEK)));
      // The log and its present year are no part of the search.
      expect(site.pages().length - asked).toBeLessThanOrEqual(2 + 8);
    }
    expect(found.sort()).toEqual(['Late2015', 'Late2020', 'Late2024']);
  });

  test('one that is read for the first time gives no old post, and says so until that is delivered', async () => {
    const { me } = await following(archive(TWELVE_YEARS));
    me.clock.advance(WEEK * HOUR);
    await me.news({ peek: true });
    const news = await me.another().news();
    expect([titles(news), news.sites[0]]).toMatchObject([[], { status: 'incomplete', warning: WARNINGS.readLate }]);
    expect([statuses(await me.later()), statuses(await me.later(WEEK))]).toEqual([['nothing_new'], ['nothing_new']]);
  });

  test('a year that joins the list is read at once, however old it is', async () => {
    const { site, me } = await following(archive([2025, 2026]));
    Object.assign(site.routes, archive([2019, 2025, 2026]));
    expect(titles(await me.news({ refresh: true }))).toEqual(['2019-03-01']);
  });

  test.each(['2026/06/', '2026/6/', '2026/06-june/', '2026/june.gmi', '2026-06.gmi'])(
    'a month at %s costs one request while it lasts',
    async (path) => {
      const { site, me, first } = await following({
        '/log/': list([path]),
        [`/log/${path}`]: gemtext(post('2026-06-01')),
      });
      await me.later(48);
      site.routes[`/log/${path}`] += post('2026-06-03');
      const asked = site.pages().length;
      expect([titles(first), titles(await me.later()), site.pages().slice(asked)]).toEqual([
        ['2026-06-01'],
        ['2026-06-03'],
        [`/log/${path}`],
      ]);
    },
  );

  test.each([
    ["a server's listing", (name) => `=> ${name} ${name}      2 KiB   Mar  3 2026\n`],
    ['a list of years', (name) => `=> ${name}\n`],
  ])("%s may have posts of its own, and a year's files need no date", async (_, line) => {
    const routes = { '/gemlog/': gemtext(line('2026/') + line('pears.gmi')), '/gemlog/2026/': list(['figs.gmi']) };
    const { site, me } = await following(routes, '/gemlog/');
    site.routes['/gemlog/'] += line('plums.gmi');
    site.routes['/gemlog/2026/'] += '=> kale.gmi Kale\n';
    const urls = (await me.later(WEEK)).entries.map(({ url }) => url.slice(site.url.length));
    expect(urls.sort()).toEqual(['/gemlog/2026/kale.gmi', '/gemlog/plums.gmi']);
  });

  test('a post on both the log and its year is still known after a move and an edit', async () => {
    const pages = (folder, title) => ({
      '/': list([folder.slice(1)]),
      [folder]: gemtext(`=> 2026/a.gmi 2026-03-01 ${title}\n=> 2026/\n`),
      [`${folder}2026/`]: gemtext(`=> a.gmi 2026-03-01 ${title}\n`),
    });
    const { site, me } = await following(pages('/log/', 'Pears'), '/');
    site.routes = pages('/posts/', 'Pears, mended');
    expect(titles(await me.later())).toEqual([]);
  });
});

describe('several logs', () => {
  test.each(['=> ./post Posts', '=> post Блог', '=> post Eventi', '=> post Orto (2026-03-02)'])('%s', async (link) => {
    const site = await siteOf({ '/': gemtext(`=> me.gmi\n${link}\n`), '/post': '31 /post/\r\n', '/post/': log(1, 2) });
    expect(titles(await person().of([site.url]))).toEqual(expect.arrayContaining(['Day 2', 'Day 1']));
  });

  test('a feed that a menu lists as HTML', async () => {
    const burrow = await hole({ '/a.xml': '<feed><entry><title>Plums</title></entry></feed>' });
    burrow.routes[''] = burrow.item('h', 'Abonnieren', '/a.xml');
    expect(titles(await person().of([burrow.url]))).toEqual(['Plums']);
  });

  test('each is followed and named, at one request, and a feed that repeats one is not', async () => {
    const atom = '<feed><entry><title>Day 1</title><link href="https://web.test/1"/></entry></feed>';
    const routes = { '/a/': log(1), '/b/': posts('Night', 1), '/atom.xml': plain(atom) };
    const { site, me } = await following({ '/': gemtext('=> a/\n=> b/\n=> atom.xml\n'), ...routes }, '/');
    Object.assign(site.routes, { '/a/': log(1, 2), '/b/': posts('Night', 1, 2) });
    const asked = site.pages().length;
    expect([titles(await me.later()), site.pages().slice(asked)]).toEqual([
      ['Day 2', 'Night 2'],
      ['/a/', '/b/'],
    ]);
    expect((await me.list())[0].logs).toEqual([`${site.url}/a/`, `${site.url}/b/`]);
  });

  test('a fifth is told of, and its posts come with the weekly search', async () => {
    const logs = Object.fromEntries([...'abcde'].map((name, n) => [`/${name}/`, posts(name, 9 - n)]));
    const front = gemtext(
      Object.keys(logs)
        .map((path) => `=> ${path}\n`)
        .join(''),
    );
    const { site, me, first } = await following({ '/': front, ...logs }, '/');
    expect(first.sites[0]).toMatchObject({ logs: { length: 4 }, warning: expect.stringContaining('more logs') });
    site.routes['/e/'] = posts('e', 5, 20);
    expect(titles(await me.later(WEEK))).toEqual(['e 20']);
    expect((await me.list())[0].logs[0]).toBe(`${site.url}/e/`);
  });

  test('later searches try other pages. An old log that they find gives only what is new', async () => {
    const front = gemtext([...'abcdefghi', 'log'].map((name) => `=> ${name}/\n`).join(''));
    const { site, me } = await following(
      { '/': front, '/log/': log(1), '/i/': posts('Old', 1, 2), '*': gemtext('Hi') },
      '/',
    );
    site.routes['/i/'] += `=> x ${new Date(me.clock.now()).toISOString().slice(0, 10)} Fresh\n`;
    expect(titles(await me.later(WEEK))).toEqual(['Fresh']);
  });

  test.each([
    ['dead links', (n) => `dead-${n}/`, '51 Not found\r\n'],
    ['pages that are named as logs', (n) => `blog-${n}/`, gemtext('Hi')],
  ])('many %s do not keep the search from a log', async (_, name, answer) => {
    const names = [...Array.from({ length: 10 }, (_, n) => name(n)), 'orto.gmi'];
    const front = gemtext(names.map((each) => `=> ${each}\n`).join(''));
    const { site, me } = await following({ '/': front, '/orto.gmi': log(1, 2, 3), '*': answer }, '/');
    for (let week = 0; week < 2; week++) await me.later(WEEK);
    expect((await me.list())[0].logs ?? [(await me.list())[0].feed]).toContain(`${site.url}/orto.gmi`);
  });

  test("a neighbour's log is not taken, with or without a tilde", async () => {
    const front = gemtext('=> /bob/gemlog/ A good gemlog\n=> blog\n=> orto/\n');
    const routes = { '/ash/': front, '/ash/blog': '31 /bob/gemlog/\r\n', '/ash/orto/': log(1) };
    const site = await siteOf({ ...routes, '/bob/gemlog/': posts('Bob', 5, 6) });
    expect(titles(await person().of([`${site.url}/ash/`]))).toEqual(['Day 1']);
  });

  test("nor is a neighbour's page for a year", async () => {
    const site = await siteOf({ '/ash/': gemtext('=> /bob/2026/ Bob this year\n'), '/bob/2026/': posts('Bob', 5, 6) });
    expect([titles(await person().of([`${site.url}/ash/`])), site.pages()]).toEqual([[], ['/ash/']]);
  });

  test('a post with "blog" in its title is no log', async () => {
    const page = gemtext('# Why\n=> /log/1.gmi Earlier\n');
    const front = gemtext('=> log/\n=> why-i-have-a-blog.gmi Why I have a blog\n');
    const { me } = await following({ '/': front, '/log/': log(1), '*': page }, '/');
    expect((await me.list())[0].logs).toBeUndefined();
  });

  test('one that fails is told of, and hides no post of the others', async () => {
    const routes = { '/': gemtext('=> a/\n=> b/\n'), '/a/': log(1), '/b/': posts('Night', 1) };
    const { site, me } = await following(routes, '/');
    Object.assign(site.routes, { '/a/': '41 Busy\r\n', '/b/': posts('Night', 1, 2) });
    expect(await me.later()).toMatchObject({
      entries: [{ title: 'Night 2' }],
      sites: [{ error: { status: 41 }, failed_page: `${site.url}/a/` }],
    });
  });

  test('feed_fetch finds them from a front page too', async () => {
    const site = await siteOf({ '/': gemtext('# Ash\n=> a/\n=> b/\n'), '/a/': log(2), '/b/': posts('Night', 1) });
    const feed = await person().reader.feed(site.url);
    expect([feed.title, titles(feed), feed.logs]).toEqual([
      'Ash',
      ['Day 2', 'Night 1'],
      [`${site.url}/a/`, `${site.url}/b/`],
    ]);
  });
});

describe('no post is lost', () => {
  test('when its delivery fails, and no other call gives it meanwhile', async () => {
    const { site, me } = await following({ '/log/': log(1) });
    site.routes['/log/'] = log(1, 2);
    const { news, finish } = await me.begin({ refresh: true });
    expect([titles(news), titles(await me.another().news())]).toEqual([['Day 2'], []]);
    await finish(false);
    expect([titles(await me.another().news()), titles(await me.news())]).toEqual([['Day 2'], []]);
  });

  test('when its delivery never ends', async () => {
    const { site, me } = await following({ '/log/': log(1) });
    site.routes['/log/'] = log(1, 2);
    await me.begin({ refresh: true });
    expect(titles(await me.later(0.1))).toEqual(['Day 2']);
  });

  test('when the client drops it: all gives a period again, undated posts too', async () => {
    const { site, me } = await following({ '/log/': `${log(1, 2, 3, 4, 5)}=> old.gmi Old\n` });
    site.routes['/log/'] += '=> new.gmi Undated\n';
    await me.later();
    const again = me.another();
    expect(titles(await again.news({ all: true, since: '2026-03-04' }))).toEqual(['Day 5', 'Day 4', 'Undated']);
    expect(titles(await again.news({ all: true, offset: 3, limit: 2 }))).toEqual(['Day 2', 'Day 1']);
  });

  test("when a peek comes between last year's final post and its delivery", async () => {
    const year = (n, ...days) => gemtext(days.map((day) => `=> ${day}.gmi ${n}-12-${day} ${n} ${day}\n`).join(''));
    const { site, me } = await following({ '/log/': gemtext('=> 2023/\n'), '/log/2023/': year(2023, 10) });
    Object.assign(site.routes, { '/log/2023/': year(2023, 10, 31), '/log/2024/': year(2024, 11) });
    site.routes['/log/'] += '=> 2024/\n';
    await me.news({ refresh: true, peek: true });
    expect(titles(await me.another().later())).toEqual(['2024 11', '2023 31']);
  });

  test('when the log moves and starts afresh', async () => {
    const { site, me } = await following({ '/': gemtext('=> log/\n'), '/log/': log(1) }, '/');
    site.routes = { '/': gemtext('=> posts/\n'), '/posts/': log(2, 3, 4, 5, 6) };
    expect(titles(await me.later())).toHaveLength(5);
  });

  test('when the log moves to an address that is down, though another log is well', async () => {
    const { site, me } = await following({ '/': gemtext('=> a/\n=> b/\n'), '/a/': log(1), '/b/': posts('B', 1) }, '/');
    site.routes = { '/': gemtext('=> c/\n=> b/\n'), '/c/': '41 Busy\r\n', '/b/': posts('B', 1) };
    expect([(await me.later()).sites[0].status, (await me.later()).sites[0].status]).toEqual(['failed', 'failed']);
    site.routes['/c/'] = `${log(1)}=> late.gmi 2020-01-01 Backdated\n`;
    const news = await me.later(WEEK);
    expect([titles(news), news.sites[0].warning]).toEqual([['Backdated'], undefined]);
  });

  describe.each([
    ['undated', (n, title) => `=> ${n}.gmi ${title}\n`],
    ['dated', (n, title) => `=> ${n}.gmi 2026-03-0${n} ${title}\n`],
  ])('when a log of %s posts moves, and gains a file name that another log has', (_, line) => {
    const listOf = (...names) => gemtext(names.map((name, n) => line(n + 1, name)).join(''));
    const journal = listOf('Rain', 'Snow', 'Hail', 'Fog');

    test.each([
      ['well', journal],
      ['down', '41 Busy\r\n'],
    ])('and that log is %s', async (_, answer) => {
      const front = (folder) => gemtext(`=> ${folder}\n=> journal/\n`);
      const before = { '/': front('gemlog/'), '/gemlog/': listOf('Figs', 'Kale', 'Yams'), '/journal/': journal };
      const { site, me } = await following(before, '/');
      const moved = listOf('Figs', 'Kale, mended', 'Yams', 'Pears');
      site.routes = { '/': front('posts/'), '/posts/': moved, '/journal/': answer };
      const { entries } = await me.later();
      site.routes['/journal/'] = journal;
      // A site with no dates also tells of the new link on its front page.
      const given = [...entries, ...(await me.later()).entries].filter(({ url }) => url.endsWith('.gmi'));
      expect(given.map(({ title }) => title)).toEqual(['Pears']);
    });
  });

  test('without a word, when two logs move and one lists none of the posts that it had', async () => {
    const { site, me } = await following({ '/': gemtext('=> a/\n=> b/\n'), '/a/': log(1), '/b/': posts('B', 2) }, '/');
    site.routes = { '/': gemtext('=> c/\n=> d/\n'), '/c/': log(1), '/d/': posts('B', 8, 9) };
    expect((await me.later()).sites[0].warning).toBe(WARNINGS.gap);
  });

  test('without a word: a gap is told until that has been delivered', async () => {
    const { site, me } = await following({ '/log/': log(1, 2) });
    site.routes['/log/'] = log(5, 6);
    await me.news({ refresh: true, peek: true });
    expect((await me.news()).sites[0].warning).toContain('may be missing');
    expect(statuses(await me.later())).toEqual(['nothing_new']);
  });

  test.each([
    ['twtxt', '', (n, date) => `${date}\tPost ${n} ${'pears '.repeat(400)}\n`],
    [
      'Atom',
      '<feed>',
      (n, date) => `<entry><title>Post ${n} ${'pears '.repeat(400)}</title><updated>${date}</updated></entry>`,
    ],
  ])('at the end of a long %s feed, which then costs one request', async (_, head, line) => {
    const feed = (length) =>
      plain(head + Array.from({ length }, (_, n) => line(n, new Date(1.6e12 + n * 1e8).toISOString())).join(''));
    const { site, me } = await following({ '/f': feed(900) }, '/f');
    site.routes['/f'] = feed(901);
    expect([titles(await me.later()), site.pages().length]).toEqual([[expect.stringMatching(/^Post 900 /)], 3]);
    expect((await me.reader.feed(`${site.url}/f`)).total_entries).toBe(901);
  });

  test('past the cap without a word', async () => {
    const long = log(1) + 'Pears.\n'.repeat(300);
    const { me } = await following({ '/log/': long }, '/log/', { GEMINI_MAX_RESPONSE_SIZE: '1024' });
    expect((await me.later()).sites).toMatchObject([{ status: 'incomplete', warning: expect.stringContaining('cut') }]);
  });

  test("on an aggregator, where a site's line rises with a later date", async () => {
    const page = (a, b) => gemtext(`=> gemini://a.test/ 2026-03-0${a} Ash\n=> gemini://b.test/ 2026-03-0${b} Bob\n`);
    const { site, me } = await following({ '/log/': page(5, 3) });
    site.routes['/log/'] = page(4, 7);
    await me.news({ refresh: true, peek: true });
    expect([titles(await me.another().later()), titles(await me.later())]).toEqual([['Bob'], []]);
  });

  test.each([
    ['another title', 'a.test/ 2026-03-05 Ash: Pears', 'a.test/ 2026-03-05 Ash: Figs'],
    ['a link to its tinylog', 'a.test/tinylog.gmi 2026-03-05 Pears', 'a.test/tinylog.gmi 2026-03-05 Figs'],
    ['a link to its folder', 'a.test/orto/ 2026-03-05 Pears', 'a.test/orto/ 2026-03-05 Figs'],
    ['another link', 'a.test/pears.gmi 2026-03-05 Ash', 'a.test/figs.gmi 2026-03-05 Ash'],
    ['a later time', 'a.test/ 2026-03-06 09:00 Ash', 'a.test/ 2026-03-06 18:00 Ash'],
  ])("on an aggregator, where a site's second post of a day has %s", async (_, first, second) => {
    const page = (line) => gemtext(`=> gemini://${line}\n=> gemini://b.test/ 2026-03-06 Bob\n`);
    const { site, me } = await following({ '/log/': page(first) });
    site.routes['/log/'] = page(second);
    expect([titles(await me.later()).length, titles(await me.later())]).toEqual([1, []]);
  });

  test("on an aggregator of sites on the web, though not in one site's own feed", async () => {
    const page = (host, day) =>
      gemtext(`=> https://${host}/a 2026-03-0${day} Ash\n=> https://b.test/b 2026-03-05 Bob\n`);
    const { site, me } = await following({ '/log/': page('a.test', 4), '/own.gmi': page('b.test', 4) });
    await me.follow(`${site.url}/own.gmi`);
    await me.news();
    Object.assign(site.routes, { '/log/': page('a.test', 7), '/own.gmi': page('b.test', 8) });
    expect((await me.later()).entries).toMatchObject([{ url: 'https://a.test/a' }]);
  });

  test("when a feed's ids are places in its list", async () => {
    const entry = (name, place) => `<entry><id>${place}</id><title>${name}</title><link href="/${name}"/></entry>`;
    const feed = (...names) => plain(`<feed>${names.map(entry).join('')}</feed>`);
    const { site, me } = await following({ '/log/': feed('Pears') });
    site.routes['/log/'] = feed('Figs', 'Pears');
    expect(titles(await me.later())).toEqual(['Figs']);
  });

  test('when it is added to a file that the log has listed further up', async () => {
    const { site, me } = await following({ '/log/': log(1, 2) });
    site.routes['/log/'] += '=> 2.gmi 2026-03-09 More pears\n';
    expect(titles(await me.later())).toEqual(['More pears']);
  });

  test("but an aggregator's mended title for one post is no news", async () => {
    const page = (title) => gemtext(`=> gemini://a.test/p.gmi 2026-03-06 ${title}\n=> gemini://b.test/ 2026-03-05 B\n`);
    const { site, me } = await following({ '/log/': page('Paers') });
    site.routes['/log/'] = page('Pears');
    expect(statuses(await me.later())).toEqual(['nothing_new']);
  });

  test('on an aggregator that lists a site whose day is ahead of ours', async () => {
    const page = (day) => gemtext(`=> gemini://a.test/ 2026-06-02 Ash\n=> gemini://b.test/ 2026-${day} Bob\n`);
    const { site, me } = await following({ '/log/': page('03-03') });
    await me.later(15);
    site.routes['/log/'] = page('06-01');
    expect(titles(await me.later())).toEqual(['Bob']);
  });

  test('behind a busy site, which says how many more it has', async () => {
    const site = await siteOf({ '/busy.gmi': log(5, 6, 7, 8, 9), '/quiet.gmi': posts('Quiet', 1) });
    const of = (offset) => person().of([`${site.url}/busy.gmi`, `${site.url}/quiet.gmi`], { limit: 3, offset });
    const first = await of(0);
    expect([titles(first), first.sites.map(({ more }) => more)]).toEqual([
      ['Day 9', 'Day 8', 'Quiet 1'],
      [3, undefined],
    ]);
    expect(titles(await of(first.next_offset))).toEqual(['Day 7', 'Day 6', 'Day 5']);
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

  test('a post with no title is not new when a later one shows how to read its date', async () => {
    const { site, me } = await following({ '/log/': gemtext('=> 05-11-2022/\n=> 06-12-2022/\n=> 07-11-2022/\n') });
    site.routes['/log/'] += '=> 13-03-2023/\n';
    expect((await me.later()).entries).toMatchObject([{ url: `${site.url}/log/13-03-2023/` }]);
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
    await me.news({ refresh: true, peek: true });
    site.routes['/'] += 'And more.\n';
    const { entries, sites } = await me.later();
    expect([entries, sites[0].warning]).toMatchObject([[{ title: 'Me', change: 'page_changed' }], undefined]);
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

  test('another process can go on with a peek', async () => {
    const { site, me } = await following({ '/log/': log(1) });
    site.routes['/log/'] = log(1, 2, 3);
    const { next_offset: offset } = await me.news({ refresh: true, peek: true, limit: 1 });
    me.clock.advance(HOUR / 2);
    expect(titles(await me.another().news({ peek: true, offset }))).toEqual(['Day 2']);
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

  test('a post that another followed site lists days later is not given again', async () => {
    const { site, me } = await following({ '/log/': log(1), '/planet.gmi': log(1) });
    await me.follow(`${site.url}/planet.gmi`);
    await me.news();
    site.routes['/log/'] = log(1, 2);
    expect(titles(await me.later())).toEqual(['Day 2']);
    site.routes['/planet.gmi'] += '=> log/2.gmi 2026-03-02 Ash: Day 2\n';
    expect(titles(await me.later(48))).toEqual([]);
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

  test('of two followed names of one page, the one that was given is unfollowed', async () => {
    const { site, me } = await following({ '/log/': log(1) });
    const file = `${site.url}/log/index.gmi`;
    await withFollows(me.core.state.sql, (store) => store.add(file));
    expect(await removeFollows(me.core, [file])).toMatchObject({ sites: [{ url: file }], total_followed: 1 });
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

  test('where the person has an identity, is not sent by another site and tries only what is named as a log', async () => {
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

    club.routes['/'] = gemtext('=> ring-the-bell\n=> posts/clear Posts\n=> posts/\n');
    await me.of([club.url]);
    expect(club.pages()).toEqual(['/', '/posts/']);
  });

  test('a 52 from what is followed ends the following, and says so', async () => {
    const { site, me } = await following({ '/log/': log(1) });
    site.routes['/log/'] = '52 Gone\r\n';
    expect((await me.later()).sites).toMatchObject([{ status: 'gone', error: { status: 52 } }]);
    expect(await me.list()).toEqual([]);
  });

  test('a 52 from the log does not, and the next log is found', async () => {
    const { site, me } = await following({ '/': gemtext('=> log/\n'), '/log/': log(1) }, '/');
    site.routes['/log/'] = '52 Gone\r\n';
    expect(await me.later()).toMatchObject({ entries: [], sites: [{ status: 'incomplete' }] });
    Object.assign(site.routes, { '/': gemtext('=> neu/\n'), '/neu/': posts('Tag', 2, 3, 4, 5) });
    expect(titles(await me.later())).toEqual(['Tag 5', 'Tag 4', 'Tag 3', 'Tag 2']);
  });

  test('nor does it while the next search for logs is put off', async () => {
    const routes = { '/': gemtext('=> log/\n=> diary/\n'), '/log/': log(1), '/diary/': '41 Busy\r\n' };
    const { site, me } = await following(routes, '/');
    await me.later();
    site.routes['/log/'] = '52 Gone\r\n';
    me.clock.advance(HOUR / 2);
    await me.news({ refresh: true });
    expect(await me.list()).toHaveLength(1);
  });

  test('sites at one address queue together, and those that had no turn go first next time', async () => {
    let [stop, answered] = [new AbortController(), 0];
    const site = await siteOf({ '/log/': () => (++answered % 6 === 0 ? void stop.abort() : log(1)) });
    const me = person({}, folder(), undefined, { resolver: async () => ['127.0.0.1'] });
    await me.follow(...Array.from({ length: 12 }, (_, n) => `gemini://u${n}.test:${site.port}/log/`));
    const read = new Set();
    for (let day = 0; day < 12 && read.size < 12; day++) {
      const before = site.requests.length;
      stop = new AbortController();
      me.clock.advance(24 * HOUR);
      for (const entry of (await me.news({}, { timeUp: stop.signal })).entries) read.add(entry.site);
      expect(new Set(site.requests.slice(before).map(({ line }) => line.split('/')[2])).size).toBeLessThan(12);
    }
    expect(read.size).toBe(12);
  });

  test('our own pacing is no failure of the site', async () => {
    const site = await siteOf({ '/log/': log(1) });
    const me = person({ GEMINI_REQUESTS_PER_MINUTE: '4', GEMINI_TIMEOUT_SECONDS: '5' });
    await me.of([`${site.url}/log/`]);
    await me.follow(`${site.url}/log/`);
    expect(await me.news({ refresh: true })).toMatchObject({ sites: [{ status: 'left' }], sites_left: 1 });
    me.clock.advance(60_000);
    expect(titles(await me.news())).toEqual(['Day 1']);
  });

  test('a clock that was set back does not stop the checks', async () => {
    const { site, me } = await following({ '/log/': log(1) });
    site.routes['/log/'] = log(1, 2);
    expect(titles(await me.later(-1000))).toEqual(['Day 2']);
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
    expect((await person().of([`${site.url}/log/`], { since: '2020' })).sites[0].warning).toContain('more years');
  });
});

test('a check that a proxy setting ruled out does not make the site wait', async () => {
  const [site, home] = [await siteOf({ '/log/': log(1) }), folder()];
  const proxied = person({ ALL_PROXY: 'socks5://127.0.0.1:1' }, home);
  await proxied.follow(`${site.url}/log/`);
  expect(statuses(await proxied.news())).toEqual(['BLOCKED']);
  expect(titles(await person({}, home).news())).toEqual(['Day 1']);
});
