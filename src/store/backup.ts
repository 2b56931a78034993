import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { basename, join, sep } from 'node:path';
import { hasCode, PorchlightError } from '../errors/error.js';
import { fileError } from '../errors/system.js';
import type { Places } from '../settings/places.js';
import { openNative } from './sqlite-driver.js';
import { sqliteError } from './sqlite-errors.js';
import { copyState } from './state/copy.js';
import type { Sql } from './state/sql.js';
import { sqliteSql } from './state/sqlite-sql.js';

export interface BackupOptions {
  /** Replace an earlier backup in the folder. */
  readonly force?: boolean;
  /** The state, where it is on PostgreSQL. It is saved as a state.db. */
  readonly sharedState?: Sql;
  /** What an earlier backup may hold, and must not keep. */
  readonly obsolete: readonly string[];
  /** Works on the copy, before it takes the place of an earlier one. */
  finish(copy: string): Promise<void>;
}

export interface BackupReport {
  readonly folder: string;
  readonly files: readonly { readonly name: string; readonly bytes: number }[];
}

/** A database's log is part of its copy, and sockets and spool files belong to a running process. */
const TRANSIENT = /-(wal|shm|journal)$|^run$|^spool-/;

const DATABASES = ['library.db', 'state.db', 'bans.db'];
const UNFINISHED = '.unfinished-';

/** Copies the data folder while other processes use it. Each database is copied as it was at one moment. */
export async function copyDataFolder(places: Places, folder: string, options: BackupOptions): Promise<BackupReport> {
  const { force, sharedState, obsolete, finish } = options;
  let staging: string | undefined;
  try {
    const sources = sourcesIn(places, sharedState !== undefined);
    if (sources.length === 0 && !sharedState) throw nothingToCopy(places.dataDir);
    prepareFolder(folder, places, force);
    // An earlier backup stays whole until all of the new one has been written.
    staging = mkdtempSync(join(folder, UNFINISHED));
    for (const source of sources) {
      const target = join(staging, basename(source));
      if (source.endsWith('.db')) copyDatabase(source, target);
      else cpSync(source, target, { recursive: true, dereference: true, preserveTimestamps: true });
    }
    if (sharedState) await copySharedState(sharedState, staging);
    await finish(staging);
    const names = readdirSync(staging).filter((name) => !TRANSIENT.test(name));
    for (const stale of [...DATABASES, ...obsolete].filter((name) => !names.includes(name)))
      remove(join(folder, stale));
    for (const name of names) {
      if (statSync(join(staging, name)).isDirectory()) remove(join(folder, name));
      renameSync(join(staging, name), join(folder, name));
    }
    return { folder, files: names.map((name) => ({ name, bytes: sizeOf(join(folder, name)) })) };
  } catch (error) {
    throw fileError(error, folder);
  } finally {
    if (staging) remove(staging);
  }
}

function sourcesIn({ dataDir, stateFile }: Places, hasSharedState: boolean): string[] {
  const names = existsSync(dataDir) ? readdirSync(dataDir) : [];
  const others = names.filter((name) => !TRANSIENT.test(name) && name !== basename(stateFile));
  return [
    ...others.map((name) => join(dataDir, name)),
    ...(!hasSharedState && existsSync(stateFile) ? [stateFile] : []),
  ];
}

function prepareFolder(folder: string, { dataDir }: Places, force = false): void {
  const refuse = (message: string, nextStep: string): never => {
    throw new PorchlightError('FILE_ERROR', message, { nextStep, location: folder });
  };
  const made = mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (existsSync(dataDir) && `${realpathSync(folder)}${sep}`.startsWith(`${realpathSync(dataDir)}${sep}`)) {
    if (made) rmSync(made, { recursive: true });
    refuse('That is in the data folder itself.', 'Choose a folder outside it, on another disk if you can.');
  }
  // A backup that was killed leaves a whole copy behind, with pages that may since have been deleted.
  for (const name of readdirSync(folder)) if (name.startsWith(UNFINISHED)) remove(join(folder, name));
  const names = readdirSync(folder).filter((name) => !name.startsWith('.'));
  if (names.some((name) => name.endsWith('.db-wal') && sizeOf(join(folder, name)) > 0)) {
    refuse('A database in that folder is in use.', 'Choose another folder.');
  }
  if (names.length > 0 && !force)
    refuse('The folder is not empty.', 'Choose another, or add --force to replace an earlier backup.');
}

/** The file is opened as it is, so that a backup made before an upgrade is of the old format. */
function copyDatabase(source: string, target: string): void {
  try {
    const database = openNative(source);
    try {
      database.exec('PRAGMA busy_timeout = 10000');
      database.exec(`VACUUM INTO '${target.replaceAll("'", "''")}'`);
    } finally {
      database.close();
    }
  } catch (cause) {
    const error = sqliteError(cause, source, 'opening');
    throw hasCode(error, 'STORE_FULL') ? Object.assign(new Error('full', { cause }), { code: 'ENOSPC' }) : error;
  }
  chmodSync(target, 0o600);
}

async function copySharedState(source: Sql, staging: string): Promise<void> {
  const sql = sqliteSql(join(staging, 'state.db'), Date.now);
  try {
    await copyState(source, sql);
    await sql.scrub();
  } finally {
    await sql.close();
  }
}

function remove(path: string): void {
  rmSync(path, { recursive: true, force: true });
}

function sizeOf(path: string): number {
  const found = statSync(path);
  return found.isDirectory() ? readdirSync(path).reduce((sum, name) => sum + sizeOf(join(path, name)), 0) : found.size;
}

function nothingToCopy(location: string): PorchlightError {
  const nextStep = 'If your data is in another folder, set PORCHLIGHT_DATA_DIR.';
  return new PorchlightError('FILE_ERROR', 'The data folder holds nothing to back up.', { nextStep, location });
}
