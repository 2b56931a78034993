import { createRequire } from 'node:module';
import type pg from 'pg';
import { PorchlightError } from '../../errors/error.js';
import { systemCode } from '../../errors/system.js';
import { type ConnectionOptions, connectionsFor } from './postgres-url.js';
import { STATE_MIGRATIONS } from './schema.js';
import type { Queries, Sql, SqlParameter } from './sql.js';

const TIMEOUT_MS = 5000;
const SCHEMA = 'porchlight';
const TABLE_NAME =
  /\b(FROM|INTO|UPDATE|JOIN|TABLE|REFERENCES) (lanes|holds|pins|identities|scopes|imports|follows|deliveries|robots_reads|robots_read_count)\b/g;

/** Failures that waiting will not mend. Each is known by the driver's code, or where it gives none, by its message. */
const REFUSALS: readonly (readonly [sign: RegExp, cause: string, remedy: string])[] = [
  [
    /^28P01 /,
    'PostgreSQL refused the password in PORCHLIGHT_DATABASE_URL.',
    'Correct the user and the password. Percent-encode any special characters in them.',
  ],
  [
    /client password must be/,
    'PostgreSQL asks for a password, and PORCHLIGHT_DATABASE_URL has none.',
    'Add it, as in postgres://USER:PASSWORD@HOST/DATABASE.',
  ],
  [
    /^28000 .*certificate|^ERR_SSL_\w+_ALERT_\w*(CERTIFICATE|UNKNOWN_CA)/,
    'PostgreSQL asks for a client certificate that it trusts.',
    'Name one with sslcert=FILE and sslkey=FILE in PORCHLIGHT_DATABASE_URL.',
  ],
  [
    /^28000 /,
    'PostgreSQL refused the user in PORCHLIGHT_DATABASE_URL.',
    "Check that the user may log in, and that the server's pg_hba.conf admits it from here. If that asks for TLS, use sslmode=verify-full.",
  ],
  [
    /^3D000 /,
    'The database named in PORCHLIGHT_DATABASE_URL does not exist.',
    'Correct its name, or create it with `createdb`.',
  ],
  [
    /^42501 /,
    `The database user lacks the right to connect, or to create or use the schema "${SCHEMA}".`,
    'Grant the user CONNECT and CREATE on the database, and the use of that schema if it exists.',
  ],
  [
    /^ERR_TLS_CERT_ALTNAME_INVALID /,
    "PostgreSQL's certificate was refused, because it is for another host name.",
    'In PORCHLIGHT_DATABASE_URL, use the host name that the certificate has.',
  ],
  [
    /^CERT_(HAS_EXPIRED|NOT_YET_VALID) /,
    "PostgreSQL's certificate was refused, because it has expired or is not yet valid.",
    "Renew the server's certificate, and check this computer's clock.",
  ],
  [
    /^(\w*SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY)|CERT_|INVALID_(CA|PURPOSE))/,
    "PostgreSQL's certificate was refused, because it is self-signed or its issuer is not trusted.",
    "Add sslrootcert=FILE to PORCHLIGHT_DATABASE_URL, naming the certificate or its issuer's. To encrypt without checking it, use sslmode=no-verify.",
  ],
  [
    /does not support SSL/,
    'PORCHLIGHT_DATABASE_URL asks for TLS, and PostgreSQL does not offer it.',
    'Set ssl = on in postgresql.conf, or use sslmode=disable on a network that you trust.',
  ],
  [
    /^E[A-Z]+ .*, (open|read)\b/,
    'A certificate or key file named in PORCHLIGHT_DATABASE_URL cannot be read.',
    'Check the paths after sslrootcert, sslcert and sslkey, and their permissions.',
  ],
  [
    /^ERR_INVALID_URL |URI malformed/,
    'PORCHLIGHT_DATABASE_URL is not a valid URL.',
    'Percent-encode any special characters in its password.',
  ],
];

const NO_TLS = /does not support SSL/;
/** Failures that a connection with TLS may have and one without may not, or the reverse. */
const WRONG_TRANSPORT = /does not support SSL|^28000 |^ERR_SSL_/;

/** The state in a schema of its own in PostgreSQL. After a use that fails, the next one tries anew. */
export function postgresSql(url: string): Sql {
  /** One for each way to connect that the URL allows. The one that last worked is tried first. */
  let pools: pg.Pool[] | undefined;
  let migrated = false;

  const connect = async (): Promise<pg.PoolClient> => {
    pools ??= connectionsFor(url).map(openPool);
    let failure: unknown;
    for (const pool of pools) {
      try {
        const client = await pool.connect();
        pools = [pool, ...pools.filter((other) => other !== pool)];
        return client;
      } catch (error) {
        if (!WRONG_TRANSPORT.test(signsOf(error))) throw error;
        // That the server has no TLS says less than why it refused a connection.
        if (!failure || NO_TLS.test(signsOf(failure))) failure = error;
      }
    }
    throw failure;
  };

  const withClient = async <Result>(work: (queries: Queries) => Promise<Result>): Promise<Result> => {
    const client = await withOwnErrors(connect);
    try {
      const queries = queriesOn(client);
      if (!migrated) await transaction(queries, ['schema'], migrate);
      migrated = true;
      const result = await work(queries);
      client.release();
      return result;
    } catch (error) {
      // Dropping the connection also rolls back what it had begun.
      client.release(true);
      throw error;
    }
  };

  return {
    rows: (sql, ...values) => withClient((queries) => queries.rows(sql, ...values)),
    run: (sql, ...values) => withClient((queries) => queries.run(sql, ...values)),
    now: () => withClient((queries) => queries.now()),
    exclusively: (locks, work) => withClient((queries) => transaction(queries, locks, work)),
    scrub: async () =>
      void (await withClient((queries) => queries.run(`VACUUM ${SCHEMA}.identities, ${SCHEMA}.follows`))),
    close: async () => void (await Promise.all((pools ?? []).map((pool) => pool.end()))),
  };
}

function openPool(connection: ConnectionOptions): pg.Pool {
  // Loaded here, so that nobody who uses SQLite waits for it.
  const { Pool } = createRequire(import.meta.url)('pg') as typeof pg;
  const pool = new Pool({
    ...connection,
    application_name: 'porchlight',
    max: 5,
    connectionTimeoutMillis: TIMEOUT_MS,
    query_timeout: TIMEOUT_MS,
    keepAlive: true,
    allowExitOnIdle: true,
  });
  // A connection that dies shows at its next query. Without listeners it would end the process.
  pool.on('error', () => {});
  pool.on('connect', (client) => client.on('error', () => {}));
  return pool;
}

function queriesOn(client: pg.PoolClient): Queries {
  const query = (sql: string, values: SqlParameter[]): Promise<pg.QueryResult> => {
    let count = 0;
    // Tables are named in full, since a pooler such as PgBouncer would lose a search path.
    const text = sql.replace(TABLE_NAME, `$1 ${SCHEMA}.$2`).replaceAll('?', () => `$${++count}`);
    return withOwnErrors(() => client.query(text, values));
  };
  return {
    rows: async (sql, ...values) => (await query(sql, values)).rows,
    run: async (sql, ...values) => (await query(sql, values)).rowCount ?? 0,
    now: async () =>
      (await query('SELECT (extract(epoch FROM clock_timestamp()) * 1000)::float8 AS now', [])).rows[0].now,
  };
}

async function transaction<Result>(
  queries: Queries,
  locks: readonly string[],
  work: (queries: Queries) => Promise<Result>,
): Promise<Result> {
  // The timeout frees the locks of a machine that vanishes in the middle.
  await queries.run(`BEGIN; SET LOCAL idle_in_transaction_session_timeout = ${2 * TIMEOUT_MS}`);
  for (const lock of [...locks].sort()) {
    await queries.run('SELECT pg_advisory_xact_lock(hashtextextended(?, 0))', `${SCHEMA} ${lock}`);
  }
  const result = await work(queries);
  await queries.run('COMMIT');
  return result;
}

async function migrate(queries: Queries): Promise<void> {
  // Asked first, because even "IF NOT EXISTS" needs the right to create.
  const [found] = await queries.rows<{ schema: string | null; versions: string | null }>(
    `SELECT to_regnamespace('${SCHEMA}') AS schema, to_regclass('${SCHEMA}.versions') AS versions`,
  );
  if (!found?.schema) await queries.run(`CREATE SCHEMA ${SCHEMA}`);
  if (!found?.versions) await queries.run(`CREATE TABLE ${SCHEMA}.versions (version INTEGER PRIMARY KEY)`);
  const applied = (await queries.rows(`SELECT version FROM ${SCHEMA}.versions`)).length;
  if (applied > STATE_MIGRATIONS.length) throw new PorchlightError('STORE_TOO_NEW');
  for (const [index, migration] of STATE_MIGRATIONS.entries()) {
    if (index < applied) continue;
    await queries.run(migration);
    await queries.run(`INSERT INTO ${SCHEMA}.versions VALUES (?)`, index + 1);
  }
}

/** The driver's error is left behind, because it can hold the URL and so the password. */
async function withOwnErrors<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof PorchlightError) throw error;
    const [, cause, nextStep] = REFUSALS.find(([sign]) => sign.test(signsOf(error))) ?? [];
    if (cause) throw new PorchlightError('STATE_REFUSED', cause, { nextStep, details: { temporary: false } });
    throw new PorchlightError('STATE_UNAVAILABLE', undefined, { details: { temporary: true } });
  }
}

function signsOf(error: unknown): string {
  return `${systemCode(error)} ${error instanceof Error ? error.message : ''}`;
}
