// The followed sites in both databases, and their migrations.

import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { loadSettings } from '../../src/settings/settings.js';
import { Sqlite } from '../../src/store/sqlite.js';
import { copyState } from '../../src/store/state/copy.js';
import { FollowStore, withFollows } from '../../src/store/state/follow-store.js';
import { STATE_MIGRATIONS } from '../../src/store/state/schema.js';
import { postgresState, sqliteState } from '../../src/store/state/state.js';
import { fakeClock, testEnv } from '../support/core.js';
import { folder } from '../support/folders.js';
import { person, titles } from '../support/follower.js';
import { lacksPostgres, postgresCluster } from '../support/postgres.js';
import { capsule, gemtext } from '../support/sites.js';
import VERSION_2 from './follows-version-2.json' with { type: 'json' };

const SITE = 'gemini://a.test/';
const PIN = "INSERT INTO pins VALUES ('a.test', 1965, 'f', NULL, 1, 2, NULL)";
const closing = (state) => {
  onTestFinished(() => state.sql.close());
  return state;
};

/** `released` makes a database of version 1 with one pin, and gives a function that opens a connection to it. */
function holdsFollows(released) {
  test('a released database keeps its pins, and writers that race lose nothing', async () => {
    const open = await released();
    const state = open();
    await withFollows(state.sql, (store) => store.add(SITE));
    const mark = (digest) => withFollows(open().sql, (store) => store.addSeen(SITE, [digest]));
    await Promise.all([...'abcd'].map(mark));
    expect(await new FollowStore(state.sql).seen(SITE)).toEqual(new Set('abcd'));
    expect(await state.pins.listPins(null)).toHaveLength(1);
  });

  test('they are copied with what has been seen, once', async () => {
    const [local, shared] = [closing(sqliteState(join(folder(), 'state.db'), Date.now)), (await released())()];
    const follow = {
      ...{ url: SITE, logs: [{ url: `${SITE}log/`, newest: 1 }], waiting: [{ keys: ['b'], updated: 2, log: SITE }] },
      ...{ untold: ['gap'], startedAt: 0, readAt: 1, askedAt: 1.8e12, dueAt: 3, failures: 4 },
      ...{ searchedAt: 5, unfinishedSearches: 6 },
    };
    await withFollows(local.sql, async (store) => {
      await store.add(SITE);
      await store.update(follow);
      await store.addSeen(SITE, ['a']);
      await store.claim('call', SITE, ['c']);
      await store.confirmClaim('call');
    });
    const counts = [await copyState(local.sql, shared.sql), await copyState(local.sql, shared.sql)];
    const store = new FollowStore(shared.sql);
    expect(counts.map(({ follows }) => follows)).toEqual([1, 0]);
    expect([await store.list(), await store.seen(SITE)]).toEqual([[follow], new Set('a')]);
    expect([...(await store.deliveriesOf(['c', 'd'])).values()]).toMatchObject([{ digest: 'c', claim: null }]);
  });
}

// VERSION_2 is the table as Porchlight 0.2 wrote it, after a check of these pages and a peek at the last.
const posts = (name, ...days) => days.map((day) => `=> ${day}.gmi 2026-03-0${day} ${name} ${day}\n`).join('');
const BEFORE = {
  '/two/': '=> gemlog/ Gemlog\n=> orto/ Orto\n',
  '/two/gemlog/': `${posts('Log', 1, 2, 3, 4, 5)}=> undated.gmi Undated\n`,
  '/two/orto/': posts('Orto', 1, 2, 3, 4),
  '/years/': '=> 2025/\n=> 2026/\n',
  '/years/2025/': '=> a.gmi 2025-05-05 Last year\n',
  '/years/2026/': posts('Year', 1),
  '/watched.gmi': '# Me\n=> a A\n',
  '/tiny.gmi': '## 2026-03-02 10:00\nRain.\n## 2026-03-01 10:00\nRain.\n',
  '/below.gmi': '=> a Pears\n2020-03-03\n\n=> b Quince (updated 2020-01-01)\n2020-03-02\n\n=> c Figs\n2020-03-01\n',
  '/peeked/': posts('Peeked', 1, 2),
};

/** `store` makes a database of an earlier version with these statements, and gives the settings that lead to it. */
function upgradesFollows(store) {
  test('a gap that version 3 had not yet told of is still to be told', async () => {
    const home = folder();
    const rows = `INSERT INTO follows (url, has_gap) VALUES ('${SITE}', 1), ('gemini://b.test/', 0)`;
    const { core } = person(await store(rows, home, 3), home);
    expect((await new FollowStore(core.state.sql).list()).map(({ untold }) => untold)).toEqual([['gap'], []]);
  });

  test('what version 2 stored opens whole: no old post comes again, and no new one is lost', async () => {
    const site = await capsule(Object.fromEntries(Object.entries(BEFORE).map(([path, page]) => [path, gemtext(page)])));
    const literal = (value) => (typeof value === 'string' ? `'${value.replace('gemini://site', site.url)}'` : value);
    const rows = VERSION_2.map((row) => `(${Object.values(row).map(literal)})`);
    const home = folder();
    const clock = fakeClock(Math.max(Date.now(), VERSION_2[0].due_at) + 60_000);
    const me = person(await store(`INSERT INTO follows VALUES ${rows}`, home), home, clock);
    const today = new Date(clock.now()).toISOString().slice(0, 10);
    const added = {
      '/two/gemlog/': '=> late.gmi 2020-01-01 Backdated\n',
      '/two/orto/': `=> 5.gmi ${today} In the other log\n`,
      '/years/2026/': posts('Year', 2),
      '/watched.gmi': '=> b B\n',
      '/tiny.gmi': '## 2026-03-03 10:00\nSun.\n',
      '/below.gmi': '\n=> d Plums\n2020-03-04\n',
    };
    for (const [path, more] of Object.entries(added)) site.routes[path] += more;
    const expected = ['B', 'Backdated', 'In the other log', 'Peeked 1', 'Peeked 2', 'Plums', 'Sun.', 'Year 2'];
    expect(titles(await me.news({ refresh: true })).sort()).toEqual(expected);
    expect(titles(await me.news({ refresh: true }))).toEqual([]);
  });

  test("a neighbour's log that version 2 took gives way to the site's own, and that is told", async () => {
    const pages = {
      '/ash/': '=> /bob/gemlog/ A gemlog\n=> orto/\n',
      '/ash/orto/': posts('Ash', 1, 2),
      '/bob/gemlog/': posts('Bob', 1, 2),
    };
    const site = await capsule(Object.fromEntries(Object.entries(pages).map(([path, page]) => [path, gemtext(page)])));
    const home = folder();
    const row = `INSERT INTO follows (url, source, read_at) VALUES ('${site.url}/ash/', '${site.url}/bob/gemlog/', 1)`;
    const me = person(await store(row, home), home, fakeClock(Date.now()));
    const news = await me.news();
    expect([titles(news), site.pages()]).toEqual([
      ['Ash 2', 'Ash 1'],
      ['/ash/', '/ash/orto/'],
    ]);
    expect(news.sites).toMatchObject([
      { feed: `${site.url}/ash/orto/`, warning: expect.stringContaining('neighbour') },
    ]);
    expect((await me.news({ refresh: true })).sites).toEqual([{ url: `${site.url}/ash/`, status: 'nothing_new' }]);
  });
}

describe('SQLite', () => {
  upgradesFollows((rows, HOME, version = 2) => {
    const old = Sqlite.open(loadSettings(testEnv({ HOME })).places.stateFile, STATE_MIGRATIONS.slice(0, version));
    old.run(rows);
    old.close();
    return {};
  });
  holdsFollows(() => {
    const file = join(folder(), 'state.db');
    const old = Sqlite.open(file, STATE_MIGRATIONS.slice(0, 1));
    old.run(PIN);
    old.close();
    return () => closing(sqliteState(file, Date.now));
  });
});

describe.skipIf(lacksPostgres)('PostgreSQL', () => {
  const cluster = postgresCluster();
  upgradesFollows(async (rows, _, version = 2) => {
    const url = await cluster.newDatabase();
    await cluster.query(
      `CREATE SCHEMA porchlight; SET search_path = porchlight; ${STATE_MIGRATIONS.slice(0, version).join('')}; ${rows};
      CREATE TABLE versions (version INTEGER PRIMARY KEY); INSERT INTO versions SELECT generate_series(1, ${version})`,
      url,
    );
    return { PORCHLIGHT_DATABASE_URL: url };
  });
  holdsFollows(async () => {
    const url = await cluster.newDatabase();
    await cluster.query(
      `CREATE SCHEMA porchlight; SET search_path = porchlight; ${STATE_MIGRATIONS[0]}; ${PIN};
      CREATE TABLE versions (version INTEGER PRIMARY KEY); INSERT INTO versions VALUES (1)`,
      url,
    );
    return () => closing(postgresState(url));
  });
});
