import { type Identity, type IdentityScope, IdentityStore, insertScope } from './identity-store.js';
import { PacingStore } from './pacing-store.js';
import { insertPin, type Pin, PinStore } from './pin-store.js';
import { postgresSql } from './postgres-sql.js';
import { RobotsReadStore } from './robots-read-store.js';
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
  readonly robotsReads: RobotsReadStore;
  readonly pins: PinStore;
  readonly identities: IdentityStore;
  /** Adds what `read` finds, unless `source` was imported before. What is already stored wins. */
  importOnce(source: string, read: () => ImportedTrust): Promise<void>;
}

export function sqliteState(file: string, now: () => number): State {
  return stateOn(sqliteSql(file, now));
}

export function postgresState(url: string): State {
  return stateOn(postgresSql(url));
}

function stateOn(sql: Sql): State {
  return {
    sql,
    pacing: new PacingStore(sql),
    robotsReads: new RobotsReadStore(sql),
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
