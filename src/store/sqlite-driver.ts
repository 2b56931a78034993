import { createRequire, isBuiltin } from 'node:module';
import { PorchlightError } from '../errors/error.js';

export interface NativeStatement {
  all(values: unknown[]): unknown[];
  get(values: unknown[]): unknown;
  run(values: unknown[]): { changes: number | bigint; lastInsertRowid: number | bigint };
}

export interface NativeDatabase {
  prepare(sql: string): NativeStatement;
  exec(script: string): void;
  close(): void;
}

type Spread<Method> = Method extends (values: unknown[]) => infer Result ? (...values: unknown[]) => Result : never;

interface BuiltinDatabase extends Omit<NativeDatabase, 'prepare'> {
  prepare(sql: string): { [Name in keyof NativeStatement]: Spread<NativeStatement[Name]> };
}

type Driver = (file: string) => NativeDatabase;

const load = createRequire(import.meta.url);

export function openNative(file: string): NativeDatabase {
  return sqliteDriver()(file);
}

/** Node's own SQLite where it has FTS5, which is from 22.16 and 24. Else libsql, which npm leaves out on some systems. */
export function sqliteDriver(): Driver {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
  const hasFts5 = major >= 24 || (major === 22 && minor >= 16);
  if (hasFts5 && isBuiltin('node:sqlite')) return openBuiltin;
  try {
    const Database = load('libsql') as new (file: string) => NativeDatabase;
    return (file) => new Database(file);
  } catch (cause) {
    throw new PorchlightError('SQLITE_MISSING', undefined, { cause });
  }
}

function openBuiltin(file: string): NativeDatabase {
  const { DatabaseSync } = withoutWarnings(
    () => load('node:sqlite') as { DatabaseSync: new (file: string) => BuiltinDatabase },
  );
  const database = new DatabaseSync(file);
  return {
    exec: (script) => database.exec(script),
    close: () => database.close(),
    prepare(sql) {
      const statement = database.prepare(sql);
      return {
        all: (values) => statement.all(...values),
        get: (values) => statement.get(...values),
        run: (values) => statement.run(...values),
      };
    },
  };
}

/** Node calls the module experimental, which is nothing that a user can act on. */
function withoutWarnings<Result>(work: () => Result): Result {
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return work();
  } finally {
    process.emitWarning = emitWarning;
  }
}
