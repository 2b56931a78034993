// The followed sites in both databases, and the migration that adds them.
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Sqlite } from '../../src/store/sqlite.js';
import { copyState } from '../../src/store/state/copy.js';
import { FollowStore, withFollows } from '../../src/store/state/follow-store.js';
import { STATE_MIGRATIONS } from '../../src/store/state/schema.js';
import { postgresState, sqliteState } from '../../src/store/state/state.js';
import { folder } from '../support/folders.js';
import { lacksPostgres, postgresCluster } from '../support/postgres.js';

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
    const mark = (digest) =>
      withFollows(open().sql, async (store) => store.saveSeen(SITE, (await store.seen(SITE)).add(digest)));
    await Promise.all([...'abcd'].map(mark));
    expect(await new FollowStore(state.sql).seen(SITE)).toEqual(new Set('abcd'));
    expect(await state.pins.listPins(null)).toHaveLength(1);
  });

  test('they are copied with what has been seen, once', async () => {
    const [local, shared] = [closing(sqliteState(join(folder(), 'state.db'), Date.now)), (await released())()];
    const follow = { url: SITE, source: `${SITE}log/`, readAt: 1, askedAt: 1.8e12, dueAt: 3, failures: 4, waiting: 5 };
    await withFollows(local.sql, async (store) => {
      await store.add(SITE);
      await store.update(follow);
      await store.saveSeen(SITE, ['a']);
    });
    const counts = [await copyState(local.sql, shared.sql), await copyState(local.sql, shared.sql)];
    const store = new FollowStore(shared.sql);
    expect(counts.map(({ follows }) => follows)).toEqual([1, 0]);
    expect([await store.list(), await store.seen(SITE)]).toEqual([[follow], new Set('a')]);
  });
}

describe('SQLite', () => {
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
