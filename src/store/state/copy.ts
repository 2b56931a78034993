import { placeholders, type Queries, type Sql, type Value } from './sql.js';

export interface Copied {
  readonly pins: number;
  readonly identities: number;
  readonly holds: number;
  /** What the target already had otherwise, and kept. */
  readonly conflicts: readonly string[];
}

type Row = Record<string, Value>;

/** Adds one state to another in a single transaction. It overwrites nothing but a shorter hold, so it can be run twice. */
export function copyState(source: Sql, target: Sql): Promise<Copied> {
  return target.exclusively(['identities'], async (into) => {
    const conflicts: string[] = [];
    const copy = async (
      table: string,
      onConflict: string,
      afterSkipping?: (row: Row) => Promise<unknown>,
    ): Promise<number> => {
      let count = 0;
      for (const row of await source.rows<Row>(`SELECT * FROM ${table}`)) {
        const added = await insert(into, table, row, onConflict);
        if (added === 0) await afterSkipping?.(row);
        count += added;
      }
      return count;
    };
    const noteIfOther =
      (table: string, keys: readonly string[], describe: (row: Row) => string) => async (row: Row) => {
        const where = [...keys, 'fingerprint'].map((key) => `${key} = ?`).join(' AND ');
        const same = await into.rows(
          `SELECT 1 FROM ${table} WHERE ${where}`,
          ...[...keys, 'fingerprint'].map((key) => row[key] ?? null),
        );
        if (same.length === 0) conflicts.push(describe(row));
      };

    const pins = await copy(
      'pins',
      'DO NOTHING',
      noteIfOther('pins', ['host', 'port'], (row) => `${row.host}:${row.port} has another pin`),
    );
    const identities = await copy('identities', 'DO NOTHING', async (row) => {
      // The name is taken by another identity. The key matters more, so it comes under a longer name.
      const name = `${row.name}-${String(row.fingerprint).slice(0, 8)}`;
      if (await insert(into, 'identities', { ...row, name }, 'DO NOTHING'))
        conflicts.push(`the name ${row.name} is taken, so that identity is ${name}`);
    });
    await copy(
      'scopes',
      'DO NOTHING',
      noteIfOther(
        'scopes',
        ['host', 'port', 'path'],
        (row) => `${row.host}:${row.port}${row.path} has another identity`,
      ),
    );
    const holds = await copy(
      'holds',
      '(name) DO UPDATE SET ends_at = excluded.ends_at WHERE holds.ends_at < excluded.ends_at',
    );
    await copy('lanes', 'DO NOTHING');
    await copy('imports', 'DO NOTHING');
    return { pins, identities, holds, conflicts };
  });
}

function insert(into: Queries, table: string, row: Row, onConflict: string): Promise<number> {
  const values = Object.values(row);
  return into.run(
    `INSERT INTO ${table} (${Object.keys(row).join(', ')}) VALUES (${placeholders(values)}) ON CONFLICT ${onConflict}`,
    ...values,
  );
}
