import type { Endpoint } from '../../formats/host.js';
import type { Queries, Sql } from './sql.js';

/** An identity without its key, and so fit to show. */
export interface IdentityInfo {
  readonly fingerprint: string;
  /** Null for one that was minted with no name, and so has a random one in its certificate. */
  readonly name: string | null;
  readonly notBefore: number;
  readonly notAfter: number;
}

export interface Identity extends IdentityInfo {
  /** Both in PEM. */
  readonly cert: string;
  readonly key: string;
}

/** An identity is sent to this path and those below it, on this host and port only. */
export interface IdentityScope extends Endpoint {
  readonly path: string;
}

export interface ScopedIdentity extends IdentityScope, IdentityInfo {}

const CARD = 'fingerprint, name, not_before AS "notBefore", not_after AS "notAfter"';
const LOCK = ['identities'];

export class IdentityStore {
  readonly #sql: Sql;

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  /** The scopes on one host, or all, ordered by host, port and path. */
  listScopes(host: string | null): Promise<ScopedIdentity[]> {
    const select = `SELECT host, port, path, ${CARD} FROM scopes JOIN identities USING (fingerprint)`;
    if (host === null) return this.#sql.rows(`${select} ORDER BY host, port, path`);
    return this.#sql.rows(`${select} WHERE host = ? ORDER BY port, path`, host);
  }

  listIdentities(): Promise<IdentityInfo[]> {
    return this.#sql.rows(`SELECT ${CARD} FROM identities ORDER BY name IS NULL, name, fingerprint`);
  }

  async identityWith(fingerprint: string): Promise<Identity | null> {
    const select = `SELECT ${CARD}, certificate AS cert, private_key AS key FROM identities WHERE fingerprint = ?`;
    return (await this.#sql.rows<Identity>(select, fingerprint))[0] ?? null;
  }

  /** Stores an identity, or names the same one if it had no name. False if the name is taken, or it has another. */
  addIdentity(identity: Identity): Promise<boolean> {
    const { name, fingerprint } = identity;
    return this.#sql.exclusively(LOCK, async (queries) => {
      if ((await queries.rows('SELECT 1 FROM identities WHERE name = ?', name)).length > 0) return false;
      if (await insertIdentity(queries, identity)) return true;
      const giveName = 'UPDATE identities SET name = ? WHERE fingerprint = ? AND name IS NULL';
      return (await queries.run(giveName, name, fingerprint)) > 0;
    });
  }

  /** Stores the identity if it is new and gives it the scope. False, with nothing stored, if the scope is taken. */
  addScope(scope: IdentityScope, identity: Identity): Promise<boolean> {
    return this.#sql.exclusively(LOCK, (queries) => insertScope(queries, scope, identity));
  }

  /** Takes a scope away. An identity that is left with neither scope nor name is destroyed. */
  async removeScope({ host, port, path }: IdentityScope, fingerprint: string): Promise<boolean> {
    const removed = await this.#sql.exclusively(LOCK, async (queries) => {
      const where = 'host = ? AND port = ? AND path = ? AND fingerprint = ?';
      const changes = await queries.run(`DELETE FROM scopes WHERE ${where}`, host, port, path, fingerprint);
      await queries.run(
        'DELETE FROM identities WHERE name IS NULL AND fingerprint NOT IN (SELECT fingerprint FROM scopes)',
      );
      return changes > 0;
    });
    await this.#sql.scrub();
    return removed;
  }

  async destroyIdentity(fingerprint: string): Promise<boolean> {
    const destroyed = (await this.#sql.run('DELETE FROM identities WHERE fingerprint = ?', fingerprint)) > 0;
    await this.#sql.scrub();
    return destroyed;
  }
}

async function insertIdentity(queries: Queries, identity: Identity): Promise<boolean> {
  const { fingerprint, name, cert, key, notBefore, notAfter } = identity;
  const values = [fingerprint, name, cert, key, notBefore, notAfter];
  return (await queries.run('INSERT INTO identities VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING', ...values)) > 0;
}

export async function insertScope(queries: Queries, scope: IdentityScope, identity: Identity): Promise<boolean> {
  const { host, port, path } = scope;
  const taken = await queries.rows('SELECT 1 FROM scopes WHERE host = ? AND port = ? AND path = ?', host, port, path);
  if (taken.length > 0) return false;
  await insertIdentity(queries, identity);
  await queries.run('INSERT INTO scopes VALUES (?, ?, ?, ?)', host, port, path, identity.fingerprint);
  return true;
}
