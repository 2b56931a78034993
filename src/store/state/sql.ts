export type SqlParameter = string | number | null;

export interface Queries {
  /** Runs a statement that gives rows. Parameters are `?`. */
  rows<Row>(sql: string, ...values: SqlParameter[]): Promise<Row[]>;
  /** Runs a statement that gives none, and says how many it changed. */
  run(sql: string, ...values: SqlParameter[]): Promise<number>;
  /** Milliseconds since 1970 on the one clock that all who share this database go by. */
  now(): Promise<number>;
}

/** The little that the state needs of a database, so that it is written once for SQLite and PostgreSQL. */
export interface Sql extends Queries {
  /** Runs `work` as one transaction, while no other that names one of the same `locks` runs in any process. */
  exclusively<Result>(locks: readonly string[], work: (queries: Queries) => Promise<Result>): Promise<Result>;
  /** Clears deleted rows out of the database's files, as far as this database allows. */
  scrub(): Promise<void>;
  close(): Promise<void>;
}

/** As many `?` as there are values, for an IN list. */
export function placeholders(values: readonly unknown[]): string {
  return values.map(() => '?').join(', ');
}
