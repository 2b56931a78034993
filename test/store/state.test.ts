// One suite, for both databases.
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Sqlite } from '../../src/store/sqlite.js';
import { copyState } from '../../src/store/state/copy.js';
import { STATE_MIGRATIONS } from '../../src/store/state/schema.js';
import { postgresState, sqliteState } from '../../src/store/state/state.js';
import { folder } from '../support/folders.js';
import { lacksPostgres, postgresCluster } from '../support/postgres.js';

const SITE = { host: 'a.test', port: 1965 };
const pin = (fingerprint: string, more = {}) => ({
  ...SITE,
  fingerprint,
  keyFingerprint: null,
  firstSeen: 1.5,
  lastSeen: 1.8e12,
  expires: null,
  ...more,
});
const identity = (fingerprint: string, name: string | null = null) => ({
  fingerprint,
  name,
  cert: 'CERT',
  key: 'KEY',
  notBefore: 1,
  notAfter: 2,
});
const closing = (state) => {
  onTestFinished(() => state.sql.close());
  return state;
};
const newFile = () => join(folder(), 'state.db');
const onFile = (file: string) => closing(sqliteState(file, Date.now));

/** `create` gives a function that opens one more connection to the same new database. */
function behavesAsState(create) {
  test('racing first contacts agree on one pin', async () => {
    const open = await create();
    const pins = await Promise.all([...'abcd'].map((fingerprint) => open().pins.pinIfFirst(pin(fingerprint))));
    expect(new Set(pins.map(({ fingerprint }) => fingerprint)).size).toBe(1);
  });

  test('a pin is kept whole, and is refreshed or removed only under its own fingerprint', async () => {
    const { pins } = (await create())();
    await pins.pinIfFirst(pin('a'));
    await pins.pinIfFirst(pin('z', { port: 1966 }));
    await pins.replacePin(pin('b'));
    await pins.refreshPin(pin('a', { expires: 5 }));
    expect(await pins.pinFor(SITE)).toMatchObject(pin('b'));
    expect([await pins.removePin(SITE, 'a'), await pins.removePin(SITE, 'b')]).toEqual([false, true]);
    expect([await pins.listPins(null), await pins.listPins('b.test')]).toMatchObject([[{ port: 1966 }], []]);
  });

  test('bookings from several connections never overlap, whatever the order of their lanes', async () => {
    const open = await create();
    const stores = [open(), open(), open()];
    const book = (_, n: number) =>
      stores[n % 3].pacing.bookLanes(n % 2 ? ['a', 'b'] : ['b', 'a'], ({ ledgers }) => ({
        answer: ledgers[0].mattersUntil,
        ledgers: ledgers.map((ledger) => ({ ...ledger, mattersUntil: ledger.mattersUntil + 1 })),
      }));
    expect((await Promise.all(Array.from({ length: 30 }, book))).sort((a, b) => a - b)).toEqual([...Array(30).keys()]);
  });

  test('a hold covers its addresses, is never shortened, and counts one strike while it lasts', async () => {
    const { pacing } = (await create())();
    await pacing.placeHold('a.test', ['a.test', '192.0.2.1'], () => 600_000);
    expect(await pacing.placeHold('a.test', ['a.test'], () => 1)).toBeGreaterThan(500_000);
    await pacing.forgiveStrikes(['a.test']);
    expect((await pacing.holdOn(['b.test', '192.0.2.1'])).leftMs).toBeGreaterThan(500_000);
    expect(await pacing.activeHolds()).toMatchObject([{ host: 'a.test', strikes: 1 }]);
    expect([await pacing.clearHolds('a.test'), await pacing.holdOn(['192.0.2.1'])]).toEqual([
      1,
      { leftMs: 0, onRecord: false },
    ]);
  });

  test('a scope has one identity, and only a nameless identity goes with its last scope', async () => {
    const { identities } = (await create())();
    const [here, there] = [
      { ...SITE, path: '/a' },
      { ...SITE, path: '/b' },
    ];
    expect([
      await identities.addIdentity(identity('n', 'ash')),
      await identities.addIdentity(identity('m', 'ash')),
    ]).toEqual([true, false]);
    expect([await identities.addScope(here, identity('x')), await identities.addScope(here, identity('y'))]).toEqual([
      true,
      false,
    ]);
    await identities.addScope(there, identity('n', 'ash'));
    expect(await identities.identityWith('x')).toMatchObject(identity('x'));
    await identities.removeScope(here, 'x');
    expect(await identities.listIdentities()).toMatchObject([{ name: 'ash' }]);
    await identities.destroyIdentity('n');
    expect(await identities.listScopes(null)).toEqual([]);
  });

  test('a read of robots.txt stands until another gives other rules, or a note that might have is gone', async () => {
    const open = await create();
    const [mine, theirs] = [open(), open()];
    const read = { name: 'a', rules: 'yes' };
    await Promise.all([mine.robotsReads.add(read), theirs.robotsReads.add(read)]);
    await theirs.robotsReads.add({ name: 'b', rules: 'no' });
    expect(await mine.robotsReads.confirm(read, 0)).toBe(3);
    await theirs.sql.run('DELETE FROM robots_reads WHERE number < 3');
    expect([await mine.robotsReads.confirm(read, 1), await mine.robotsReads.confirm(read, 2)]).toEqual([null, 3]);
    await theirs.robotsReads.add({ name: 'a', rules: 'no' });
    expect([await mine.robotsReads.confirm(read, 3), await mine.robotsReads.lastNumber()]).toEqual([null, 4]);
  });

  test('an import that fails leaves nothing, and one that succeeds is not repeated', async () => {
    const state = (await create())();
    await expect(state.importOnce('f', () => JSON.parse('{'))).rejects.toThrow(SyntaxError);
    for (const host of ['a.test', 'b.test'])
      await state.importOnce('f', () => ({ pins: [pin('a', { host })], identities: [] }));
    expect(await state.pins.listPins(null)).toMatchObject([{ host: 'a.test' }]);
  });

  test('a local state is copied in without overwriting, and can be copied twice', async () => {
    const [local, shared] = [onFile(newFile()), (await create())()];
    for (const host of ['a.test', 'b.test']) await local.pins.pinIfFirst(pin('local', { host }));
    await local.identities.addScope({ ...SITE, path: '/' }, identity('1234567890', 'ash'));
    await local.pacing.placeHold('a.test', ['a.test', '192.0.2.1'], () => 600_000);
    await shared.pins.pinIfFirst(pin('shared'));
    await shared.identities.addIdentity(identity('other', 'ash'));

    const conflicts = ['a.test:1965 has another pin', expect.stringContaining('ash-12345678')];
    expect(await copyState(local.sql, shared.sql)).toEqual({ pins: 1, identities: 1, holds: 1, follows: 0, conflicts });
    expect(await copyState(local.sql, shared.sql)).toMatchObject({ pins: 0, identities: 0, holds: 0 });
    expect((await shared.pins.listPins(null)).map(({ fingerprint }) => fingerprint)).toEqual(['shared', 'local']);
    expect(await shared.identities.listScopes(null)).toMatchObject([{ name: 'ash-12345678' }]);
    expect(await shared.pacing.activeHolds()).toHaveLength(1);
  });
}

describe('SQLite', () => {
  behavesAsState(async () => {
    const file = newFile();
    return () => onFile(file);
  });

  test.skipIf(process.platform === 'win32')('the file and its log are private', async () => {
    const file = newFile();
    await onFile(file).pins.pinIfFirst(pin('a'));
    expect([file, `${file}-wal`].map((each) => statSync(each).mode & 0o777)).toEqual([0o600, 0o600]);
  });

  test('a damaged file is refused with its remedy, and left as it is', async () => {
    const file = newFile();
    writeFileSync(file, 'not a database\n'.repeat(100));
    await expect(onFile(file).pins.listPins(null)).rejects.toMatchObject({
      code: 'STORE_DAMAGED',
      location: file,
      nextStep: expect.stringContaining('backup'),
    });
    expect(readFileSync(file, 'utf8')).toBe('not a database\n'.repeat(100));
  });

  test('an older schema is migrated and a newer one refused', async () => {
    const file = newFile();
    const migrations = ['CREATE TABLE t (a); INSERT INTO t VALUES (1)', 'ALTER TABLE t ADD b DEFAULT 2'];
    Sqlite.open(file, migrations.slice(0, 1)).close();
    const newer = Sqlite.open(file, migrations);
    expect(newer.all('SELECT * FROM t')).toEqual([{ a: 1, b: 2 }]);
    newer.close();
    const future = newFile();
    Sqlite.open(future, [...STATE_MIGRATIONS, 'CREATE TABLE t (a)']).close();
    await expect(onFile(future).pins.listPins(null)).rejects.toMatchObject({ code: 'STORE_TOO_NEW' });
  });
});

describe.skipIf(lacksPostgres)('PostgreSQL', () => {
  const cluster = postgresCluster();
  behavesAsState(async () => {
    const url = await cluster.newDatabase();
    return () => closing(postgresState(url));
  });

  test('a newer schema is refused', async () => {
    const url = await cluster.newDatabase();
    await closing(postgresState(url)).sql.now();
    await cluster.query('INSERT INTO porchlight.versions VALUES (99)', url);
    await expect(closing(postgresState(url)).sql.now()).rejects.toMatchObject({ code: 'STORE_TOO_NEW' });
  });
});
