import { type BigIntStats, rmSync, statSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';

const SETTLE_MS = 100;
const MAX_SETTLE_MS = 5000;
/** A log that has been left alone for this long has no writer that will soon empty it. */
const LOG_AT_REST_MS = 400;

/**
 * Watches library.db and its write-ahead log from the portal's main process, which must never open them: a process that
 * did would keep SQLite's index of the old file (library.db-shm) alive for the file that replaces it.
 */
export class LibraryWatch {
  readonly #file: string;
  readonly #log: string;
  /** The file that workers may have open, and its log as it was when that file was last seen in place. */
  #known: { inode: bigint | undefined; log: string } = { inode: undefined, log: '' };
  #atStart: string;
  #atLastLook: string;

  constructor(file: string) {
    this.#file = file;
    this.#log = `${file}-wal`;
    this.#atStart = this.#atLastLook = stampOf(statOf(file));
  }

  /** Whether the file that workers may have open was deleted, or another was moved into its place. */
  isReplaced(): boolean {
    const log = logStampOf(statOf(this.#log));
    const inode = statOf(this.#file)?.ino;
    if (this.#known.inode !== undefined && this.#known.inode !== inode) return true;
    this.#known = { inode, log };
    return false;
  }

  /** A file that is copied over keeps its inode, so from here it looks like one that SQLite has written to. */
  hasChangedSinceStart(): boolean {
    return stampOf(statOf(this.#file)) !== this.#atStart;
  }

  hasChangedSinceLastLook(): boolean {
    const before = this.#atLastLook;
    this.#atLastLook = stampOf(statOf(this.#file));
    return this.#atLastLook !== before;
  }

  hasLogAtRest(): boolean {
    const log = statOf(this.#log);
    return log !== undefined && log.size > 0 && Date.now() - Number(log.mtimeMs) > LOG_AT_REST_MS;
  }

  /** Call this once every worker has ended. It waits for a copy that is under way. */
  async startAfresh(): Promise<void> {
    const log = statOf(this.#log);
    const isLogOfOldFile = this.isReplaced() && log?.size && logStampOf(log) === this.#known.log;
    // SQLite would apply it to the new file, and damage that. With no new file, it may belong to one moved aside.
    if (isLogOfOldFile && statOf(this.#file)) rmSync(this.#log, { force: true });
    for (let waited = 0; waited < MAX_SETTLE_MS; waited += SETTLE_MS) {
      this.#atStart = stampOf(statOf(this.#file));
      await setTimeout(SETTLE_MS);
      if (!this.hasChangedSinceStart()) break;
    }
    this.#known = { inode: undefined, log: '' };
  }
}

/** A file that cannot be looked at is left for a worker to report. */
function statOf(file: string): BigIntStats | undefined {
  try {
    return statSync(file, { bigint: true, throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

function stampOf(stats: BigIntStats | undefined): string {
  return stats ? `${stats.ino} ${stats.size} ${stats.ctimeNs}` : '';
}

/** By its content's time, since SQLite sets the owner of a log that it only reads. */
function logStampOf(stats: BigIntStats | undefined): string {
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeNs}` : '';
}
