import pg from 'pg';
import { PorchlightError } from '../../errors/error.js';
import { systemCode } from '../../errors/system.js';
import { STATE_MIGRATIONS } from './schema.js';
import type { Queries, Sql, SqlParameter } from './sql.js';

const TIMEOUT_MS = 5000;
const SCHEMA = 'porchlight';
const TABLE_NAME = /\b(FROM|INTO|UPDATE|JOIN|TABLE|REFERENCES) (lanes|holds|pins|identities|scopes|imports)\b/g;

const CAUSES: Readonly<Record<string, string>> = {
  '28P01': 'PostgreSQL refused the password in PORCHLIGHT_DATABASE_URL.',
  '28000': 'PostgreSQL refused the user in PORCHLIGHT_DATABASE_URL.',
  '3D000': 'The database named in PORCHLIGHT_DATABASE_URL does not exist.',
  '42501': `The database user lacks the right to create or use the schema "${SCHEMA}".`,
  ERR_INVALID_URL: 'PORCHLIGHT_DATABASE_URL is not a valid URL. Percent-encode any special characters in its password.',
};

/** The state in a schema of its own in PostgreSQL. Each use that fails is a temporary error; the next one tries anew. */
export function postgresSql(url: string): Sql {
  const pool = new pg.Pool({
    connectionString: url,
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
  let migrated = false;

  const withClient = async <Result>(work: (queries: Queries) => Promise<Result>): Promise<Result> => {
    const client = await reaching(() => pool.connect());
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
    scrub: async () => void (await withClient((queries) => queries.run(`VACUUM ${SCHEMA}.identities`))),
    close: () => pool.end(),
  };
}

function queriesOn(client: pg.PoolClient): Queries {
  const query = (sql: string, values: SqlParameter[]): Promise<pg.QueryResult> => {
    let count = 0;
    // Tables are named in full, since a pooler such as PgBouncer would lose a search path.
    const text = sql.replace(TABLE_NAME, `$1 ${SCHEMA}.$2`).replaceAll('?', () => `$${++count}`);
    return reaching(() => client.query(text, values));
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
async function reaching<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    throw new PorchlightError('STATE_UNAVAILABLE', CAUSES[systemCode(error)], { details: { temporary: true } });
  }
}
