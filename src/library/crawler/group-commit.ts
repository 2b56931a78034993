import { setImmediate, setTimeout } from 'node:timers/promises';
import type { Library } from '../library.js';

/** Saves the changes that arrive close together in one transaction, as a commit costs as much as several pages. */
export class GroupCommit {
  readonly #library: Library;
  #group: { readonly changes: (() => unknown)[]; readonly results: Promise<unknown[]> } | null = null;

  constructor(library: Library) {
    this.#library = library;
  }

  /** Resolves once the change is on disk. If one change of a group fails, none is saved. */
  async write<Result>(change: () => Result, waitMs: number): Promise<Result> {
    if (!this.#group) {
      const changes: (() => unknown)[] = [];
      const results = (waitMs > 0 ? setTimeout(waitMs) : setImmediate()).then(() => {
        this.#group = null;
        return this.#library.write(() => changes.map((each) => each()));
      });
      this.#group = { changes, results };
    }
    const index = this.#group.changes.push(change) - 1;
    return (await this.#group.results)[index] as Result;
  }
}
