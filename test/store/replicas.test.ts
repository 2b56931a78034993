// Several real processes on one state.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { fakeClock, testCore } from '../support/core.js';
import { lacksSecondHost, SECOND_HOST } from '../support/loopback.js';
import { lacksPostgres, PASSWORD, postgresCluster } from '../support/postgres.js';
import { product } from '../support/product.js';
import { testReader } from '../support/reader.js';
import { capsule, hole, makeCertificate, plain } from '../support/sites.js';

/** `newReplicas` gives a function that makes one more user of the same new state. */
function actAsOneVisitor(newReplicas) {
  const fourServers = async (env = {}) => {
    const replica = await newReplicas();
    return { replica, servers: await Promise.all([1, 2, 3, 4].map(() => replica().mcp(env))) };
  };

  test('four processes keep to one ceiling', async () => {
    const site = await hole({ 'robots.txt': 'Disallow: /x', '*': 'ok' });
    const { replica, servers } = await fourServers({ GOPHER_REQUESTS_PER_MINUTE: '600' });
    const batches = servers.map(({ call }, n) =>
      call('gopher_batch_fetch', { urls: [...'abcdef'].map((page) => `${site.url}/0/${n}${page}`) }),
    );
    expect((await Promise.all(batches)).flatMap(({ result }) => result.map(({ kind }) => kind))).toEqual(
      Array(24).fill('text'),
    );
    expect(site.requests).toHaveLength(28);
    // The ledger keeps the last 20 departures. Only a request that follows its own robots.txt may leave with no gap.
    const { pacing } = testCore(replica().env).state;
    const sent = await pacing.bookLanes([site.host], ({ ledgers }) => ({ answer: ledgers[0].sent }));
    const gaps = sent.slice(1).map((at, index) => at - sent[index]);
    expect(gaps).toHaveLength(19);
    expect(gaps.filter((ms) => ms < 100).length).toBeLessThanOrEqual(servers.length);
  });

  test('racing first contacts agree on one pin', async () => {
    const site = await capsule({ '*': plain('ok') });
    const others = await Promise.all([1, 2, 3, 4].map(() => makeCertificate()));
    const { servers } = await fourServers({ GEMINI_RESPECT_ROBOTS_TXT: 'false' });
    site.server.on('connection', () => site.useCertificate(others.pop()));
    const results = await Promise.all(servers.map(({ fetch }) => fetch(site.url)));
    const [winner, ...more] = results.filter(({ kind }) => kind === 'success');
    expect([more, site.requests.length]).toEqual([[], 1]);
    const pinned = results.map(
      ({ error, request_info }) => error?.pinned_fingerprint ?? request_info.cert_fingerprint.slice(7),
    );
    expect(new Set(pinned)).toEqual(new Set([winner.request_info.cert_fingerprint.slice(7)]));
  });

  test('a killed process loses no pin and no hold', async () => {
    const site = await capsule({ '*': '44 3600\r\n' });
    const replica = await newReplicas();
    const { fetch, client } = await replica().mcp();
    await fetch(site.url);
    process.kill(client.transport.pid, 'SIGKILL');
    expect((await replica().json(['trust', 'list'])).entries).toMatchObject([
      { fingerprint: site.certificate.fingerprint },
    ]);
    expect((await replica().json(['fetch', `${site.url}/b`])).error.code).toBe('SLOW_DOWN');
  });
}

describe('on SQLite', () => {
  actAsOneVisitor(async () => {
    const user = product();
    return () => user;
  });
});

describe.skipIf(lacksPostgres)('on PostgreSQL', () => {
  const cluster = postgresCluster();
  actAsOneVisitor(async () => {
    const PORCHLIGHT_DATABASE_URL = await cluster.newDatabase();
    return () => product({ PORCHLIGHT_DATABASE_URL });
  });

  test.skipIf(lacksSecondHost)(
    'while the database is away nothing is fetched; then service resumes, with its pins and holds',
    async () => {
      const [held, open] = [await capsule({ '*': '44 3600\r\n' }, { host: SECOND_HOST }), await hole({ '*': 'ok' })];
      const user = product({ PORCHLIGHT_DATABASE_URL: await cluster.newDatabase(), PORCHLIGHT_LOG_LEVEL: 'DEBUG' });
      const http = user.start(['--transport', 'streamable-http', '--port', 0]);
      const [origin] = await http.says(/http:\/\/[\d.:]+/);
      const { fetch: read, call } = await user.mcp();
      await read(held.url);

      await cluster.stop();
      const failures = [await read(`${open.url}/0`), await read(`${held.url}/b`), await call('gemini_trust_list')];
      const health = await fetch(`${origin}/health`);
      const command = await user.run(['fetch', open.url]);
      await cluster.start();
      expect(failures).toMatchObject(Array(3).fill({ error: { code: 'STATE_UNAVAILABLE', temporary: true } }));
      expect([health.status, (await health.json()).status, command.code, open.connections]).toEqual([
        503,
        'unavailable',
        1,
        0,
      ]);
      expect(JSON.stringify([failures, command, http.output])).not.toContain(PASSWORD);

      await vi.waitFor(async () => expect((await fetch(`${origin}/health`)).status).toBe(200));
      expect([(await read(`${open.url}/0`)).kind, (await read(`${held.url}/b`)).error.code]).toEqual([
        'text',
        'SLOW_DOWN',
      ]);
      expect((await call('gemini_trust_list')).entries).toHaveLength(1);
    },
  );

  test('a 44 that comes while the database is away is saved when it is back, for every replica', async () => {
    const site = await capsule({ '*': () => {} });
    const env = { PORCHLIGHT_DATABASE_URL: await cluster.newDatabase() };
    const asked = testReader(env).codeOf(site.url);
    await vi.waitFor(() => expect(site.pages()).toHaveLength(1), 10_000);
    await cluster.stop();
    site.requests.at(-1).socket.end('44 3600\r\n');
    const code = await asked;
    await cluster.start();
    expect(code).toBe('STATE_UNAVAILABLE');
    const { pacing } = testReader(env).core.state;
    await vi.waitFor(async () => expect(await pacing.activeHolds()).toMatchObject([{ host: site.host }]), 10_000);
  });

  test("holds go by the database's clock, not a replica's", async () => {
    const site = await capsule({ '*': '44 3600\r\n' });
    const env = { PORCHLIGHT_DATABASE_URL: await cluster.newDatabase() };
    await testReader(env).fetch(site.url);
    expect(await testReader(env, { clock: fakeClock(Date.now() + 86_400_000) }).codeOf(site.url)).toBe('SLOW_DOWN');
  });

  describe('a refusal is named with its remedy, and is no outage', () => {
    const connect = (url: string) => testCore({ PORCHLIGHT_DATABASE_URL: url }).state.sql.now();
    const expectRefusal = async (url: string, cause: RegExp, remedy: RegExp) => {
      const error = await connect(url).catch((failure) => failure);
      expect([error.code, error.details]).toEqual(['STATE_REFUSED', { temporary: false }]);
      expect([error.message, error.nextStep]).toEqual([expect.stringMatching(cause), expect.stringMatching(remedy)]);
      expect(inspect(error)).not.toContain(PASSWORD);
    };

    test('of a password, a user or a database', async () => {
      const url = await cluster.newDatabase();
      await cluster.query(`SET password_encryption = 'scram-sha-256';
        CREATE ROLE guest LOGIN PASSWORD '${PASSWORD}'; CREATE ROLE locked PASSWORD '${PASSWORD}'`);
      await expectRefusal(url.replace(PASSWORD, `${PASSWORD}2`), /refused the password/, /Correct the user/);
      await expectRefusal(url.replace(`porch:${PASSWORD}`, 'guest'), /asks for a password/, /USER:PASSWORD/);
      await expectRefusal(url.replace('porch', 'locked'), /refused the user/, /may log in/);
      await expectRefusal(url.replace('porch', 'guest'), /lacks the right/, /Grant/);
      await expectRefusal(`${url}_missing`, /does not exist/, /createdb/);
    });

    test('of a parameter that the driver would ignore', async () => {
      const url = await cluster.newDatabase();
      await expectRefusal(`${url}?sslmode=requires`, /that sslmode/, /verify-full/);
      await expectRefusal(`${url}?sslmode=verify-full&sslcrl=list`, /not support sslcrl/, /out of the URL/);
      await expectRefusal(`${url}?channel_binding=require`, /channel_binding/, /verify-full/);
      await expectRefusal(`${url}?sslmode=prefer&sslrootcert=system`, /weak sslmode/, /verify-full/);
      await expectRefusal(url.replace('@', '@127.0.0.1:1,'), /several hosts/, /one host/);
    });

    test('a URL that was written for psql means the same', async () => {
      const url = await cluster.newDatabase();
      const isEncrypted = async (query: string) => {
        const { sql } = testCore({ PORCHLIGHT_DATABASE_URL: url + query }).state;
        return (await sql.rows('SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()'))[0].ssl;
      };
      const modes = ['', '?sslmode=prefer', '?sslmode=allow', '?sslmode=disable'];
      expect(await Promise.all(modes.map(isEncrypted))).toEqual([false, false, false, false]);
      onTestFinished(() => cluster.useCertificate());
      const file = await cluster.useCertificate(await makeCertificate({ commonName: 'db.test', hosts: ['db.test'] }));
      expect(await Promise.all(modes.map(isEncrypted))).toEqual([true, true, false, false]);
      expect(await isEncrypted(`?sslmode=verify-ca&sslrootcert=${file}`)).toBe(true);
      expect(await isEncrypted('?sslmode=require&uselibpqcompat=true')).toBe(true);
      await expectRefusal(`${url}?sslrootcert=system`, /self-signed/, /sslrootcert=FILE/);
    });

    test('of a certificate, and each remedy works', async () => {
      const url = `${await cluster.newDatabase()}?sslmode=`;
      await expectRefusal(`${url}require`, /does not offer/, /ssl = on/);
      onTestFinished(() => cluster.useCertificate());
      const file = await cluster.useCertificate(await makeCertificate());
      await expectRefusal(`${url}require`, /self-signed/, /sslrootcert=FILE.*sslmode=no-verify/);
      const trusting = `${url}require&sslrootcert=${file}`;
      for (const mended of [trusting, `${url}no-verify`]) expect(await connect(mended)).toBeGreaterThan(0);
      await expectRefusal(`${trusting}.missing`, /cannot be read/, /paths/);
      await cluster.useCertificate(await makeCertificate({ commonName: 'db.test', hosts: ['db.test'] }));
      await expectRefusal(trusting, /another host name/, /host name/);
      await cluster.useCertificate(await makeCertificate({ notBefore: 1e12, notAfter: 1.1e12 }));
      await expectRefusal(trusting, /expired/, /Renew/);
    });
  });

  test("the driver's warnings stay out of the JSON log", async () => {
    const url = await cluster.newDatabase();
    const user = product({ PORCHLIGHT_DATABASE_URL: `${url.replace(`:${PASSWORD}`, '')}?sslmode=prefer` });
    writeFileSync(join(user.home, '.pgpass'), `*:*:*:*:${PASSWORD}\n`, { mode: 0o600 });
    const server = user.start(['--transport', 'streamable-http', '--port', 0]);
    const [origin] = await server.says(/http:\/\/[\d.:]+/);
    expect((await fetch(`${origin}/health`)).status).toBe(200);
    server.child.kill('SIGTERM');
    expect((await server.ended).stderr).toMatch(/^(\{.*\}\n)+$/);
  });

  test('a wrong password is named and not shown, and one command copies the local state in', async () => {
    const url = await cluster.newDatabase();
    const user = product();
    await user.run(['trust', 'pin', 'a.test', 'ab'.repeat(32)]);
    const { stderr } = await user.run(['copy-state'], { PORCHLIGHT_DATABASE_URL: url.replace(PASSWORD, 'mistaken') });
    expect([/refused the password/.test(stderr), stderr.includes('mistaken')]).toEqual([true, false]);
    expect(await user.json(['copy-state'], { PORCHLIGHT_DATABASE_URL: url })).toMatchObject({ pins: 1 });
    expect((await product({ PORCHLIGHT_DATABASE_URL: url }).json(['trust'])).entries).toMatchObject([
      { host: 'a.test' },
    ]);
  });
});
