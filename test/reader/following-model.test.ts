// Random histories of a site and its follower. Every post is delivered exactly once, or its loss is reported.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fakeClock } from '../support/core.js';
import { folder } from '../support/folders.js';
import { HOUR, person } from '../support/follower.js';
import { capsule, gemtext, hole, makeCertificate, plain } from '../support/sites.js';

const DAY = 24 * HOUR;
const certificate = await makeCertificate({ notBefore: 0 });
const day = ({ at }) => new Date(at).toISOString().slice(0, 10);
const time = ({ at }) => new Date(at).toISOString();
const lines = (posts, line) => posts.map((post) => `${line(post)}\n`).join('');
const gemlog = (posts) => gemtext(lines(posts, (post) => `=> ${post.file}.gmi ${day(post)} ${post.title}`));
const atomEntry = (post) =>
  `<entry><id>tag:${post.id}</id><title>${post.title}</title><updated>${time(post)}</updated></entry>`;

/** Each kind of log gives its pages, by their paths below its folder. */
const KINDS = {
  gemlog: (posts) => ({ '': gemlog(posts) }),
  'the latest three': (posts) => ({ '': gemlog(posts.slice(-3)) }),
  tinylog: (posts) => ({
    '': gemtext(lines(posts.toReversed(), (post) => `## ${time(post).slice(0, 16).replace('T', ' ')}\n${post.title}`)),
  }),
  twtxt: (posts) => ({ '': plain(lines(posts, (post) => `${time(post)}\t${post.title}`)) }),
  Atom: (posts) => ({ '': plain(`<feed>${lines(posts, atomEntry)}</feed>`) }),
  'a page for each year': (posts) => {
    const years = [...new Set(posts.map((post) => day(post).slice(0, 4)))];
    const pages = years.map((year) => [`${year}/`, gemlog(posts.filter((post) => day(post).startsWith(year)))]);
    return { '': gemtext(lines(years, (year) => `=> ${year}/`)), ...Object.fromEntries(pages) };
  },
  phlog: (posts, item) => ({ '': posts.map((post) => item('0', `${day(post)} ${post.title}`, post.file)).join('') }),
};

const WEIGHTS = {
  post: 6,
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

/** A front page and two logs of one kind, whose files have the same names. */
async function siteWith(kind: string) {
  const site = await (kind === 'phlog' ? hole({}) : capsule({}, { certificate }));
  const logs = ['orto', 'viaggi'].map((name) => ({ name, folder: `/${name}/`, posts: [], isDown: false }));
  const redirects = {};
  let [now, count] = [Date.UTC(2025, 10, 15), 0];
  const publish = () => {
    const link = ({ name, folder }) => site.item?.('1', name, folder) ?? `=> ${folder} ${name}\n`;
    const front = logs.map(link).join('');
    site.routes = { ...redirects, '': front, '/': gemtext(front) };
    for (const { folder, posts, isDown } of logs) {
      const item = (type, title, file) => site.item(type, title, `${folder}${file}`);
      const down = site.item ? '3Busy\t\th\t1\r\n' : '41 Busy\r\n';
      for (const [path, page] of Object.entries(KINDS[kind](posts, item)))
        site.routes[folder + path] = isDown ? down : page;
    }
  };
  const post = (log, choice) => {
    // Posts of one file name and day, in two logs, could not be told apart once they are moved and edited.
    const isSameLog = log.posts.at(-1)?.at === now;
    now += HOUR + ((choice % 3) + (isSameLog ? 0 : 2)) * 2 * DAY;
    log.posts.push({ id: ++count, file: `p${log.posts.length}`, title: `Post ${count}`, at: now });
  };
  const move = (log, choice) => {
    const folder = `/${log.name}-${++count}/`;
    if (choice % 2 && !site.item) redirects[log.folder] = `31 ${folder}\r\n`;
    log.folder = folder;
  };
  for (const log of [...logs, ...logs]) post(log, 0);
  publish();
  return { url: `${site.url}/`, logs, publish, post, move, now: () => now };
}

test.each(histories.map((steps, n) => [Object.keys(KINDS)[n % Object.keys(KINDS).length], n, steps]))(
  '%s, history %i',
  async (kind, _, steps) => {
    const site = await siteWith(kind);
    let me = person({ GEMINI_CACHE_ENABLED: 'false', GOPHER_CACHE_ENABLED: 'false' }, folder(), fakeClock(site.now()));
    await me.follow(site.url);
    await me.news();
    const old = new Set(site.logs.flatMap(({ posts }) => posts.map(({ id }) => id)));
    const delivered: number[] = [];
    let wasWarned = false;
    /** A post that is edited twice between two looks has become another. */
    const edited = new Set();

    const check = async (request, isDelivered = true) => {
      const { news, finish } = await me.begin(request);
      await finish(isDelivered);
      if (request.peek || !isDelivered) return;
      delivered.push(
        ...news.entries.flatMap(({ title, change }) => (change ? [] : Number(/Post (\d+)/.exec(title)[1]))),
      );
      wasWarned ||= news.sites.some(({ warning }) => warning);
    };
    const actions = {
      post: (log, choice) => {
        site.post(log, choice);
        me.clock.advance(Math.max(0, site.now() - me.clock.now()));
      },
      edit: (log, choice) => {
        const post = log.posts[choice % log.posts.length];
        if (edited.size === edited.add(post).size) return;
        if (choice % 2) post.title += ' mended';
        else if (!['tinylog', 'twtxt'].includes(kind)) post.at -= day(post).endsWith('01-01') ? -DAY : DAY;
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
    site.publish();
    me.clock.advance(8 * DAY);
    await check({ limit: 1000 });

    const posted = site.logs.flatMap(({ posts }) => posts.map(({ id }) => id)).filter((id) => !old.has(id));
    // Only a log that drops its older posts can lose any.
    const mayLose = kind === 'the latest three' && wasWarned;
    const expected = mayLose ? posted.filter((id) => delivered.includes(id)) : posted;
    expect(delivered.toSorted()).toEqual(expected.toSorted());
  },
);
