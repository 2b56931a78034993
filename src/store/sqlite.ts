import { closeSync, mkdirSync, openSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { PorchlightError } from '../errors/error.js';
import { type NativeDatabase, type NativeStatement, openNative } from './sqlite-driver.js';
import { isDiskFull, sqliteError } from './sqlite-errors.js';

/** Booleans are left out on purpose: binding one aborts the process under libsql. */
export type SqlValue = string | number | bigint | Uint8Array | null;

export const IN_MEMORY = ':memory:';
const BUSY_TIMEOUT_MS = 10_000;
const SETTINGS = 'PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON';
const SHARED_MEMORY_BYTES = 32_768;
const MAX_CACHED_STATEMENTS = 500;

/** One SQLite file, alike on both drivers. Parameters are `?`, and failures are STORE_ errors that name the remedy. */
export class Sqlite {
  readonly file: string;
  readonly #statements = new Map<string, NativeStatement>();
  readonly #cache = new Map<string, { readonly version: string; readonly value: unknown }>();
  #native: NativeDatabase;
  /** The disk is too full for SQLite's shared memory, so the file is read as if nobody could change it. */
  #isFrozen: boolean;
  #depth = 0;
  /** SQLite's own version counts only what other connections write. */
  #writes = 0;
  #snapshots = 0;
  #lockWaitMs = BUSY_TIMEOUT_MS;
  #requiresTransactions = false;

  /** Opens or creates the file and brings it up to date. Migration n takes schema version n to n + 1. */
  static open(file: string, migrations: readonly string[]): Sqlite {
    let database: Sqlite | undefined;
    try {
      if (file !== IN_MEMORY) createPrivately(file);
      database = new Sqlite(file);
      database.#setUp(migrations);
      return database;
    } catch (error) {
      database?.close();
      throw sqliteError(error, file, 'opening');
    }
  }

  private constructor(file: string) {
    this.file = file;
    this.#isFrozen = hasNoRoomToOpen(file);
    this.#native = openNative(this.#isFrozen ? `${pathToFileURL(file).href}?immutable=1` : file);
  }

  /** Blobs come back as a Uint8Array or an ArrayBuffer, by driver: pass them through `asBuffer`. */
  all<Row>(sql: string, ...values: SqlValue[]): Row[] {
    return this.#guarded(() => this.#prepare(sql).all(values) as Row[]);
  }

  get<Row>(sql: string, ...values: SqlValue[]): Row | undefined {
    return this.#guarded(() => this.#prepare(sql).get(values) as Row | undefined);
  }

  run(sql: string, ...values: SqlValue[]): { changes: number; lastRowId: number } {
    if (this.#requiresTransactions && this.#depth === 0) throw new Error('A write outside any transaction.');
    const { changes, lastInsertRowid } = this.#guarded(() => this.#prepare(sql).run(values));
    this.#writes += Number(changes);
    return { changes: Number(changes), lastRowId: Number(lastInsertRowid) };
  }

  exec(script: string): void {
    this.#guarded(() => this.#native.exec(script));
  }

  /** From now on, `run` outside a transaction is a bug. */
  requireTransactions(): void {
    this.#requiresTransactions = true;
  }

  /** Holds one view of the file while others write to it. It takes no lock. */
  snapshot<Result>(work: () => Result): Result {
    this.#guarded(() => this.#prepare('SAVEPOINT reading').run([]));
    this.#snapshots++;
    try {
      return work();
    } finally {
      this.#guarded(() => this.#prepare('RELEASE reading').run([]));
      this.#snapshots--;
    }
  }

  /** Changes whenever any connection has written. */
  dataVersion(): string {
    return `${this.get<{ data_version: number }>('PRAGMA data_version')?.data_version} ${this.#writes}`;
  }

  /** Keeps what `read` gives under a name, until any connection has written. */
  cached<Value>(name: string, read: () => Value): Value {
    const version = this.dataVersion();
    if (this.#cache.get(name)?.version !== version) this.#cache.set(name, { version, value: read() });
    return this.#cache.get(name)?.value as Value;
  }

  /** All of `work` is saved or none. Transactions nest. */
  transaction<Result>(work: () => Result): Result {
    this.begin();
    try {
      const result = work();
      this.commit();
      return result;
    } catch (error) {
      this.rollBack();
      throw error;
    }
  }

  begin(): void {
    this.exec(this.#depth === 0 ? 'BEGIN IMMEDIATE' : 'SAVEPOINT inner');
    this.#depth++;
  }

  commit(): void {
    this.exec(this.#depth === 1 ? 'COMMIT' : 'RELEASE inner');
    this.#depth--;
  }

  rollBack(): void {
    this.#writes++;
    try {
      this.#native.exec(--this.#depth === 0 ? 'ROLLBACK' : 'ROLLBACK TO inner; RELEASE inner');
    } catch {
      // On a full disk SQLite has already rolled back, and the first error is the one to report.
    }
  }

  /** Empties the write-ahead log, where deleted rows would linger. False if a reader in another process prevented it. */
  truncateLog(): boolean {
    return this.all<{ busy: number }>('PRAGMA wal_checkpoint(TRUNCATE)')[0]?.busy === 0;
  }

  /** Within `work`, a lock that another process holds for longer than this is STORE_BUSY. */
  waitingAtMost<Result>(ms: number, work: () => Result): Result {
    const wait = (limitMs: number): void => {
      this.#lockWaitMs = limitMs;
      this.exec(`PRAGMA busy_timeout = ${limitMs}`);
    };
    const before = this.#lockWaitMs;
    wait(Math.min(ms, before));
    try {
      return work();
    } finally {
      wait(before);
    }
  }

  close(): void {
    this.#statements.clear();
    this.#native.close();
  }

  #setUp(migrations: readonly string[]): void {
    this.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
    const version = (): number => {
      const found = this.all<{ user_version: number }>('PRAGMA user_version')[0]?.user_version ?? 0;
      if (found > migrations.length) throw new PorchlightError('STORE_TOO_NEW', undefined, { location: this.file });
      return found;
    };
    const isCurrent = version() === migrations.length;
    this.#useWriteAheadLog();
    this.exec(SETTINGS);
    if (isCurrent) return;
    this.transaction(() => {
      for (const migration of migrations.slice(version())) this.exec(migration);
      this.exec(`PRAGMA user_version = ${migrations.length}`);
    });
  }

  /** When two processes create one file at once, SQLite refuses this switch without waiting for the lock. */
  #useWriteAheadLog(triesLeft = 100): void {
    try {
      this.exec('PRAGMA journal_mode = WAL');
    } catch (error) {
      if (triesLeft === 0 || (error as PorchlightError).code !== 'STORE_BUSY') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
      this.#useWriteAheadLog(triesLeft - 1);
    }
  }

  #reopen(): void {
    const native = openNative(this.file);
    native.exec(`PRAGMA busy_timeout = ${this.#lockWaitMs}; ${SETTINGS}`);
    this.close();
    this.#native = native;
    this.#isFrozen = false;
  }

  #prepare(sql: string): NativeStatement {
    let statement = this.#statements.get(sql);
    if (!statement) {
      if (this.#statements.size >= MAX_CACHED_STATEMENTS) this.#statements.clear();
      statement = this.#native.prepare(sql);
      this.#statements.set(sql, statement);
    }
    return statement;
  }

  #guarded<Result>(work: () => Result): Result {
    try {
      if (this.#isFrozen && this.#depth + this.#snapshots === 0 && !hasNoRoomToOpen(this.file)) this.#reopen();
      return work();
    } catch (error) {
      throw sqliteError(error, this.file, 'using');
    }
  }
}

export function asBuffer(blob: Uint8Array | ArrayBuffer): Buffer {
  return blob instanceof Uint8Array ? Buffer.from(blob.buffer, blob.byteOffset, blob.byteLength) : Buffer.from(blob);
}

/** A log that holds changes must be read too, so with one the file cannot be read alone. */
function hasNoRoomToOpen(file: string): boolean {
  const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  if (file === IN_MEMORY || sizeOf(file) === 0) return false;
  return sizeOf(`${file}-wal`) === 0 && sizeOf(`${file}-shm`) < SHARED_MEMORY_BYTES && isDiskFull(file);
}

/** An existing file is not opened here: closing it would drop the locks that this process holds on it. */
function createPrivately(file: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  try {
    closeSync(openSync(file, 'wx', 0o600));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
}
