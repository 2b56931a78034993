import { FOLLOWS_LOCK } from './follow-store.js';
import { placeholders, type Queries, type Sql, type SqlParameter } from './sql.js';

export interface Copied {
  readonly pins: number;
  readonly identities: number;
  readonly holds: number;
  readonly follows: number;
  /** Where the target had something else, which it kept. */
  readonly conflicts: readonly string[];
}

type TableRow = Record<string, SqlParameter>;

/** Adds one state to another in a single transaction. It overwrites nothing but a shorter hold, so it can be run twice. */
export function copyState(source: Sql, target: Sql): Promise<Copied> {
  return target.exclusively(['identities', FOLLOWS_LOCK], async (into) => {
    const conflicts: string[] = [];
    /** Gives the rows for which `add` says that they are new. */
    const copy = async (table: string, add = (row: TableRow) => insert(into, table, row)): Promise<TableRow[]> => {
      const added: TableRow[] = [];
      for (const row of await source.rows<TableRow>(`SELECT * FROM ${table}`)) if (await add(row)) added.push(row);
      return added;
    };
    /** Adds a row unless the target has its key, and reports it if that holds another fingerprint. */
    const addOrReport = async (table: string, row: TableRow, key: string[], conflict: string): Promise<boolean> => {
      if (await insert(into, table, row)) return true;
      const sql = `SELECT fingerprint FROM ${table} WHERE ${key.map((column) => `${column} = ?`).join(' AND ')}`;
      const [kept] = await into.rows<TableRow>(sql, ...key.map((column) => row[column] ?? null));
      if (kept?.fingerprint !== row.fingerprint) conflicts.push(conflict);
      return false;
    };

    const pins = await copy('pins', (row) =>
      addOrReport('pins', row, ['host', 'port'], `${row.host}:${row.port} has another pin`),
    );
    const identities = await copy('identities', async (row) => {
      if (await insert(into, 'identities', row)) return true;
      // If only its name is taken, the key matters more, and comes under a longer one.
      const name = `${row.name}-${String(row.fingerprint).slice(0, 8)}`;
      const isRenamed = await insert(into, 'identities', { ...row, name });
      if (isRenamed) conflicts.push(`the name ${row.name} is taken, so that identity is ${name}`);
      return isRenamed;
    });
    await copy('scopes', (row) =>
      addOrReport('scopes', row, ['host', 'port', 'path'], `${row.host}:${row.port}${row.path} has another identity`),
    );
    const holds = await copy('holds', (row) => insert(into, 'holds', row, IF_LONGER));
    const follows = await copy('follows');
    await copy('deliveries');
    await copy('lanes');
    await copy('imports');
    return {
      pins: pins.length,
      identities: identities.length,
      holds: new Set(holds.map(({ host }) => host)).size,
      follows: follows.length,
      conflicts,
    };
  });
}

const IF_LONGER = '(name) DO UPDATE SET ends_at = excluded.ends_at WHERE holds.ends_at < excluded.ends_at';

async function insert(into: Queries, table: string, row: TableRow, onConflict = 'DO NOTHING'): Promise<boolean> {
  const [columns, values] = [Object.keys(row).join(', '), Object.values(row)];
  const sql = `INSERT INTO ${table} (${columns}) VALUES (${placeholders(values)}) ON CONFLICT ${onConflict}`;
  return (await into.run(sql, ...values)) > 0;
}
