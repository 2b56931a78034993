import { Sqlite } from '../sqlite.js';
import { STATE_MIGRATIONS } from './schema.js';
import type { Queries, Sql } from './sql.js';

/**
 * This process's uses of each file go one at a time. Otherwise a statement could slip into another caller's
 * transaction, or a second connection could block the thread while it waits for a lock that the first holds.
 */
const lines = new Map<string, Promise<unknown>>();

/** The state in a SQLite file, which is opened on first use, and tried again at each use until it opens. */
export function sqliteSql(file: string, now: () => number): Sql {
  let opened: Sqlite | undefined;
  const database = (): Sqlite => {
    opened ??= Sqlite.open(file, STATE_MIGRATIONS);
    return opened;
  };
  const direct: Queries = {
    rows: async (sql, ...values) => database().all(sql, ...values),
    run: async (sql, ...values) => database().run(sql, ...values).changes,
    now: async () => now(),
  };

  const inTurn = <Result>(work: () => Promise<Result>): Promise<Result> => {
    const turn = (lines.get(file) ?? Promise.resolve()).then(work);
    const over = turn.catch(() => {});
    lines.set(file, over);
    return turn;
  };

  return {
    rows: (sql, ...values) => inTurn(() => direct.rows(sql, ...values)),
    run: (sql, ...values) => inTurn(() => direct.run(sql, ...values)),
    now: direct.now,
    exclusively: (_locks, work) =>
      inTurn(async () => {
        database().begin();
        try {
          const result = await work(direct);
          database().commit();
          return result;
        } catch (error) {
          database().rollBack();
          throw error;
        }
      }),
    scrub: () => inTurn(async () => void database().truncateLog()),
    close: () =>
      inTurn(async () => {
        opened?.close();
        opened = undefined;
      }),
  };
}
