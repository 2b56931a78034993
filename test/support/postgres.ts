// A PostgreSQL cluster of the tests' own, on loopback, which they may stop and start.
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import pg from 'pg';
import { afterAll, beforeAll, vi } from 'vitest';
import { skipsWithout } from './programs.js';
import { freePort } from './sites.js';

const DEBIAN = '/usr/lib/postgresql';
const folders = [
  ...(existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, 'bin')) : []),
  ...(process.env.PATH ?? '').split(delimiter),
];
const bin = folders.find((folder) => existsSync(join(folder, 'initdb')) && existsSync(join(folder, 'postgres')));

export const PASSWORD = 'open-sesame';
export const lacksPostgres = skipsWithout('PostgreSQL', bin !== undefined);

/** Call within a `describe`. The cluster runs from before its first test until after its last. */
export function postgresCluster() {
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: 65_534, gid: 65_534 } : {};
  let [home, port, databases] = ['', 0, 0];
  let server: ChildProcess | undefined;
  const urlOf = (database: string) => `postgres://porch:${PASSWORD}@127.0.0.1:${port}/${database}`;

  async function query(sql: string, url = urlOf('postgres')) {
    const client = new pg.Client(url);
    await client.connect();
    return client.query(sql).finally(() => client.end());
  }

  async function start() {
    const args = ['-D', 'data', '-p', String(port), '-h', '127.0.0.1', '-k', '', '-c', 'fsync=off'];
    server = spawn(join(bin, 'postgres'), args, { ...user, cwd: home, stdio: 'ignore' });
    await vi.waitFor(() => query('SELECT 1'), { timeout: 30_000, interval: 100 });
  }

  /** Stops it as a crash would, with no checkpoint. */
  async function stop() {
    if (server?.exitCode !== null) return;
    server.kill('SIGQUIT');
    await once(server, 'exit');
  }

  beforeAll(async () => {
    [home, port] = [mkdtempSync(join(tmpdir(), 'porchlight-postgres-')), await freePort()];
    writeFileSync(join(home, 'password'), PASSWORD);
    if (user.uid) chownSync(home, user.uid, user.gid);
    const args = [
      '-D',
      'data',
      '-U',
      'porch',
      '--pwfile=password',
      '--auth=md5',
      '--no-sync',
      '--no-locale',
      '-E',
      'UTF8',
    ];
    execFileSync(join(bin, 'initdb'), args, { ...user, cwd: home, stdio: 'ignore' });
    await start();
  });
  afterAll(async () => {
    await stop();
    rmSync(home, { recursive: true, force: true });
  });

  /** The URL of a new, empty database. */
  async function newDatabase() {
    const name = `test${++databases}`;
    await query(`CREATE DATABASE ${name}`);
    return urlOf(name);
  }
  /** Turns TLS on with this certificate, or off with none, and gives the certificate's file. */
  async function useCertificate(pair?: { cert: string; key: string }) {
    for (const [name, pem] of Object.entries(pair ? { 'server.crt': pair.cert, 'server.key': pair.key } : {})) {
      writeFileSync(join(home, 'data', name), pem, { mode: 0o600 });
      if (user.uid) chownSync(join(home, 'data', name), user.uid, user.gid);
    }
    const loadTime = async () => (await query('SELECT pg_conf_load_time()::text AS at')).rows[0].at;
    const before = await loadTime();
    await query(`ALTER SYSTEM SET ssl = ${pair ? 'on' : 'off'}`);
    await query('SELECT pg_reload_conf()');
    await vi.waitUntil(async () => (await loadTime()) !== before, { timeout: 30_000, interval: 20 });
    return join(home, 'data', 'server.crt');
  }
  return { useCertificate, start, stop, query, newDatabase };
}
