import type { Library } from '../library.js';
import { type Removed, removing, totalRemoved } from '../removal.js';

type Change = () => Partial<Removed>;

/** Makes each change at once, or in a dry run saves them up. Both take the same path, so a dry run's counts are true. */
export class Changes {
  readonly isDryRun: boolean;
  readonly #library: Library;
  readonly #planned: Change[] = [];
  readonly #made: Removed[] = [];

  constructor(library: Library, isDryRun: boolean) {
    this.#library = library;
    this.isDryRun = isDryRun;
  }

  make(change: Change): void {
    if (this.isDryRun) this.#planned.push(change);
    else this.#made.push(removing(this.#library, change));
  }

  /** Counts what was removed elsewhere. */
  count(removed: Removed): void {
    this.#made.push(removed);
  }

  total(): Removed {
    if (this.#planned.length === 0) return totalRemoved(this.#made);
    this.#library.database.begin();
    try {
      return totalRemoved(this.#planned.map((change) => change()));
    } finally {
      this.#library.database.rollBack();
    }
  }
}
