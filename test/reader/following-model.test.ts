// Random histories of a site and its follower. Every post is delivered exactly once, or its loss is reported.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { WARNINGS } from '../../src/reader/following/round.js';
import { fakeClock } from '../support/core.js';
import { folder } from '../support/folders.js';
import { HOUR, person } from '../support/follower.js';
import { capsule, gemtext, hole, makeCertificate, plain } from '../support/sites.js';

const DAY = 24 * HOUR;
const START = Date.UTC(2025, 10, 15);
const certificate = await makeCertificate({ notBefore: 0 });
const time = ({ at }) => new Date(at).toISOString();
const day = (post) => time(post).slice(0, 10);
const yearFolder = (post) => `${day(post).slice(0, 4)}/`;
const monthFolder = (post) => `${yearFolder(post)}${day(post).slice(5, 7)}/`;
const isBackdated = ({ at }) => at < START + 31 * DAY;
const byDate = (posts) => posts.toSorted((a, b) => a.at - b.at);
const lines = (posts, line) => posts.map((post) => `${line(post)}\n`).join('');
const datedLink = (post, path = '') => `=> ${path}${post.file}.gmi ${day(post)} ${post.title}`;
const gemlog = (posts) => gemtext(lines(posts, (post) => datedLink(post)));
const undated = (posts) => gemtext(lines(posts, (post) => `=> ${post.file}.gmi ${post.title}`));
const phlog = (posts, item) => posts.map((post) => item('0', `${day(post)} ${post.title}`, post.file)).join('');
const atomEntry = (post) =>
  `<entry><id>tag:${post.id}</id><title>${post.title}</title><updated>${time(post)}</updated></entry>`;
const tinylogEntry = (post) => `## ${time(post).slice(0, 16).replace('T', ' ')}\n${post.title}`;

/**
 * `page` lists the posts that `folderOf` puts in one folder. The folders above it list their subfolders, and `top` is
 * more for the log's own page.
 */
const KINDS = {
  gemlog: { page: gemlog },
  'the latest three': { page: (posts) => gemlog(posts.slice(-3)), dropsPosts: true },
  tinylog: { page: (posts) => gemtext(lines(byDate(posts).toReversed(), tinylogEntry)), hasFixedDates: true },
  twtxt: { page: (posts) => plain(lines(posts, (post) => `${time(post)}\t${post.title}`)), hasFixedDates: true },
  Atom: { page: (posts) => plain(`<feed>${lines(posts, atomEntry)}</feed>`) },
  phlog: { page: phlog, isHole: true },
  'a page for each year': { page: gemlog, folderOf: yearFolder },
  'a menu for each year': { page: phlog, folderOf: yearFolder, isHole: true },
  'a page for each month': { page: gemlog, folderOf: monthFolder },
  'undated posts in a folder for each month': { page: undated, folderOf: monthFolder },
  'the latest six, and a page for each year': {
    page: gemlog,
    folderOf: yearFolder,
    top: (posts) => lines(byDate(posts).slice(-6), (post) => datedLink(post, yearFolder(post))),
  },
};

const WEIGHTS = {
  post: 6,
  backdate: 3,
  check: 4,
  peek: 2,
  undelivered: 2,
  short: 1,
  edit: 2,
  move: 1,
  outage: 1,
  wait: 3,
  restart: 1,
  setBack: 1,
};
const step = fc.record({
  action: fc.constantFrom(...Object.entries(WEIGHTS).flatMap(([action, weight]) => Array(weight).fill(action))),
  log: fc.integer({ min: 0, max: 1 }),
  choice: fc.nat(99),
});
const { SEED = '26', RUNS = '2' } = process.env;
const histories = fc.sample(fc.array(step, { minLength: 30, maxLength: 40 }), {
  seed: Number(SEED),
  numRuns: Number(RUNS) * Object.keys(KINDS).length,
});

/** A front page and two logs of one kind, whose files have the same names. Each has posts from years ago. */
async function siteWith({ page, folderOf = () => '', top = () => '', isHole }) {
  const site = await (isHole ? hole({}) : capsule({}, { certificate }));
  const logs = ['orto', 'viaggi'].map((name) => ({ name, folder: `/${name}/`, posts: [], isDown: false }));
  const redirects = {};
  const served = new Set();
  let [now, count] = [START, 0];

  const menu = (base, names, more = '') =>
    isHole
      ? names.map((name) => site.item('1', name.slice(0, -1), base + name)).join('')
      : gemtext(more + lines(names, (name) => `=> ${name}`));
  const pageAt = ({ folder, posts }, path) => {
    const within = posts.filter((post) => folderOf(post).startsWith(path));
    const below = [...new Set(within.flatMap((post) => /.+?\//.exec(folderOf(post).slice(path.length)) ?? []))];
    if (below.length > 0) return menu(folder + path, below, path ? '' : top(posts));
    return page(within, (type, title, file) => site.item(type, title, folder + path + file));
  };
  const refuse = (log) => {
    if (!isHole) return '41 Busy\r\n';
    // Gopher cannot say that a fault will pass, so a log that is down at its new address seems to have gone.
    for (const post of log.posts) post.looksOld ||= isBackdated(post) && log.hasMoved;
    return '3Busy\t\th\t1\r\n';
  };
  const publish = () => {
    const names = logs.map(({ folder }) => folder.slice(1));
    site.routes = { ...redirects, '/': menu('/', names) };
    site.routes[''] = site.routes['/'];
    for (const log of logs)
      for (const path of ['', ...log.posts.flatMap((post) => [folderOf(post).slice(0, 5), folderOf(post)])])
        site.routes[log.folder + path] = () => {
          if (log.isDown) return refuse(log);
          served.add(log.folder + path);
          return pageAt(log, path);
        };
  };
  const add = (log, at) => {
    const post = { id: ++count, file: `p${log.posts.length}`, title: `Post ${count}`, at };
    // On a page that the follower has never seen, a backdated post looks like any old one.
    post.looksOld = isBackdated(post) && !served.has(log.folder + folderOf(post));
    log.posts.push(post);
  };
  const post = (log, choice) => {
    now += HOUR + (choice % 5) * 2 * DAY;
    add(log, now);
    log.posts.at(-1).looksOld &&= page === undated;
  };
  const backdate = (log, choice) => add(log, START - (choice + 1) * 20 * DAY - count * (3 * DAY + HOUR));
  const move = (log, choice) => {
    const folder = `/${log.name}-${++count}/`;
    if (choice % 2 && !isHole) redirects[log.folder] = `31 ${folder}\r\n`;
    Object.assign(log, { folder, hasMoved: true });
    for (const post of log.posts) post.looksOld ||= isBackdated(post) && folderOf(post) !== '';
  };
  for (const choice of [90, 70, 50, 30, 10, 5]) for (const log of logs) backdate(log, choice);
  for (const log of [...logs, ...logs]) post(log, 0);
  publish();
  return { url: `${site.url}/`, logs, publish, post, backdate, move, now: () => now };
}

test.each(histories.map((steps, n) => [Object.keys(KINDS)[n % Object.keys(KINDS).length], n, steps]))(
  '%s, history %i',
  async (name, _, steps) => {
    const kind = KINDS[name];
    const site = await siteWith(kind);
    const allPosts = () => site.logs.flatMap(({ posts }) => posts);
    let me = person({ GEMINI_CACHE_ENABLED: 'false', GOPHER_CACHE_ENABLED: 'false' }, folder(), fakeClock(site.now()));
    await me.follow(site.url);
    await me.news();
    const old = new Set(allPosts());
    const delivered: number[] = [];
    /** The posts whose loss a later result has explained. */
    const reported = new Set();
    /** A post that is edited twice between two looks has become another. */
    const edited = new Set();

    const check = async (request, isDelivered = true) => {
      const { news, finish } = await me.begin(request);
      await finish(isDelivered);
      if (request.peek || !isDelivered) return;
      delivered.push(
        ...news.entries.flatMap(({ title, change }) => (change ? [] : Number(/Post (\d+)/.exec(title)[1]))),
      );
      const says = (warning) => news.sites.some((site) => site.warning?.includes(warning));
      for (const post of allPosts())
        if ((kind.dropsPosts && says(WARNINGS.gap)) || (post.looksOld && says(WARNINGS.readLate))) reported.add(post);
    };
    const actions = {
      post: (log, choice) => {
        site.post(log, choice);
        me.clock.advance(Math.max(0, site.now() - me.clock.now()));
      },
      backdate: site.backdate,
      edit: (log, choice) => {
        const post = log.posts[choice % log.posts.length];
        if (edited.size === edited.add(post).size) return;
        if (choice % 2) post.title += ' mended';
        else if (!kind.hasFixedDates) post.at -= day(post).endsWith('-01') ? -DAY : DAY;
      },
      move: site.move,
      outage: (log) => {
        log.isDown = !log.isDown;
      },
      check: (_, choice) => check({ refresh: choice % 2 === 0 }),
      peek: () => check({ refresh: true, peek: true }),
      undelivered: () => check({ refresh: true }, false),
      short: () => check({ refresh: true, limit: 1 }),
      wait: (_, choice) => me.clock.advance(choice * 2 * HOUR),
      setBack: (_, choice) => me.clock.advance(-choice * 5 * HOUR),
      restart: () => {
        me = me.another();
      },
    };
    for (const { action, log, choice } of steps) {
      await actions[action](site.logs[log], choice);
      site.publish();
    }
    for (const log of site.logs) log.isDown = false;
    // Older pages take their turns, some each week.
    for (let week = 0; week < (kind.folderOf ? 8 : 1); week++) {
      me.clock.advance(8 * DAY);
      await check({ limit: 1000 });
    }

    const expected = allPosts().filter(
      (post) => !old.has(post) && (delivered.includes(post.id) || !reported.has(post)),
    );
    expect(delivered.toSorted()).toEqual(expected.map(({ id }) => id).toSorted());
  },
);
