import { type Identity, type IdentityScope, IdentityStore, insertScope } from './identity-store.js';
import { type PacingStore, SqlPacingStore } from './pacing-store.js';
import { insertPin, type Pin, PinStore } from './pin-store.js';
import type { Sql } from './sql.js';
import { sqliteSql } from './sqlite-sql.js';

export interface ImportedTrust {
  readonly pins: readonly Pin[];
  readonly identities: readonly (readonly [IdentityScope, Identity])[];
}

/** What every process that should look like one visitor shares. It holds no page. */
export interface State {
  readonly sql: Sql;
  readonly pacing: PacingStore;
  readonly pins: PinStore;
  readonly identities: IdentityStore;
  /** Adds what `read` finds, unless `source` was imported before. What is already stored wins. */
  importOnce(source: string, read: () => ImportedTrust): Promise<void>;
}

export function sqliteState(file: string, now: () => number): State {
  return stateOn(sqliteSql(file, now));
}

export function postgresState(url: string): State {
  return stateOn(deferred(async () => (await import('./postgres-sql.js')).postgresSql(url)));
}

function stateOn(sql: Sql): State {
  return {
    sql,
    pacing: new SqlPacingStore(sql),
    pins: new PinStore(sql),
    identities: new IdentityStore(sql),
    importOnce: (source, read) =>
      sql.exclusively(['identities'], async (queries) => {
        if ((await queries.run('INSERT INTO imports VALUES (?) ON CONFLICT DO NOTHING', source)) === 0) return;
        const { pins, identities } = read();
        for (const pin of pins) await insertPin(queries, pin);
        for (const [scope, identity] of identities) await insertScope(queries, scope, identity);
      }),
  };
}

/** Loads a driver at its first use. */
function deferred(load: () => Promise<Sql>): Sql {
  let loading: Promise<Sql> | undefined;
  const loaded = (): Promise<Sql> => {
    loading ??= load();
    return loading;
  };
  return {
    rows: async (sql, ...values) => (await loaded()).rows(sql, ...values),
    run: async (sql, ...values) => (await loaded()).run(sql, ...values),
    now: async () => (await loaded()).now(),
    exclusively: async (locks, work) => (await loaded()).exclusively(locks, work),
    scrub: async () => (await loaded()).scrub(),
    close: async () => (await loading)?.close(),
  };
}
