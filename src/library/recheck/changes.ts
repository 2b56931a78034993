import type { RobotsFile } from '../../gate/visit.js';
import type { Library } from '../library.js';
import { type Removed, totalRemoved } from '../removal.js';
import { keepRules, prepareRules, readingOf } from '../rules/keep-rules.js';

type PlannedChange = () => Partial<Removed>;

/** Makes each change at once, or in a dry run saves them up. Both take the same path, so a dry run's counts are true. */
export class Changes {
  readonly isDryRun: boolean;
  readonly #library: Library;
  readonly #planned: PlannedChange[] = [];
  readonly #made: Partial<Removed>[] = [];

  constructor(library: Library, isDryRun: boolean) {
    this.#library = library;
    this.isDryRun = isDryRun;
  }

  make(change: PlannedChange): void {
    if (this.isDryRun) this.#planned.push(change);
    else this.#made.push(this.#library.write(change));
  }

  /** For a visit, so that a dry run saves no robots.txt either. */
  readonly onRobotsRead = (file: RobotsFile): void => {
    if (this.isDryRun) this.#planned.push(prepareRules(this.#library, readingOf(file)));
    else keepRules(this.#library, file, { onRemoved: (removed) => this.count(removed) });
  };

  /** Counts what was removed elsewhere. */
  count(removed: Removed): void {
    this.#made.push(removed);
  }

  total(): Removed {
    if (this.#planned.length === 0) return totalRemoved(this.#made);
    return this.#library.preview(() => totalRemoved(this.#planned.map((change) => change())));
  }
}
