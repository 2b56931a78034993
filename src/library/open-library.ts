import { statSync } from 'node:fs';
import type { Core } from '../gate/core.js';
import { IN_MEMORY } from '../store/sqlite.js';
import { Library } from './library.js';
import { UnsavedRules } from './rules/unsaved-rules.js';

interface Connection {
  readonly library: Library;
  readonly inode: bigint | undefined;
  readonly changedAt: bigint | undefined;
  readonly version: string;
}

/**
 * All that a process keeps of the library between calls. The two doors get it with `core.shared(OpenLibrary)`.
 * Opening the file for each call would run out of files, as libsql lets go of them only when it is garbage-collected.
 */
export class OpenLibrary {
  readonly unsavedRules: UnsavedRules;
  readonly #core: Core;
  #connection: Connection | undefined;

  constructor(core: Core) {
    this.#core = core;
    this.unsavedRules = new UnsavedRules(core);
  }

  /** It follows a file that is made, replaced or removed. Where there is none, it is empty. */
  current(): Library {
    const file = this.#core.settings.places.libraryFile;
    const { ino: inode, ctimeNs: changedAt } = statSync(file, { bigint: true, throwIfNoEntry: false }) ?? {};
    if (!this.#isConnectedTo(inode, changedAt)) this.close();
    const library = this.#connection?.library ?? new Library(this.#core, inode === undefined ? IN_MEMORY : file);
    this.#connection = { library, inode, changedAt, version: library.database.dataVersion() };
    return library;
  }

  close(): void {
    this.#connection?.library.close();
    this.#connection = undefined;
  }

  #isConnectedTo(inode: bigint | undefined, changedAt: bigint | undefined): boolean {
    const known = this.#connection;
    if (!known || known.inode !== inode) return false;
    // A file that is copied over keeps its inode. It shows by changing while SQLite knows of no write.
    return known.changedAt === changedAt || known.version !== known.library.database.dataVersion();
  }
}
