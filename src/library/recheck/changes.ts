import type { SiteUrl } from '../../formats/url.js';
import type { RobotsFile } from '../../gate/visit.js';
import type { Library } from '../library.js';
import { type Removed, totalRemoved } from '../removal.js';
import {
  affectsLibrary,
  keepRules,
  prepareRules,
  prepareUnverifiedRules,
  readingOf,
  readingsOf,
} from '../rules/keep-rules.js';
import {
  countKept,
  countNewlyHidden,
  holdingsOf,
  type KeptPages,
  type NewlyHidden,
  type SiteHoldings,
} from './holdings.js';

export interface ChangeCounts extends NewlyHidden {
  readonly removed_from_search: number;
  readonly removed_from_archive: number;
}

type PlannedChange = () => Partial<Removed>;

/**
 * Makes each change to one site at once, or in a dry run saves them up. Both take the same path, so a dry run's counts
 * are true.
 */
export class Changes {
  readonly #isDryRun: boolean;
  readonly #library: Library;
  readonly #origin: string;
  readonly #planned: PlannedChange[] = [];
  readonly #made: Partial<Removed>[] = [];
  /** Only new rules hide a page, so a site whose rules are the same is spared this list. */
  #beforeNewRules: SiteHoldings | undefined;

  constructor(library: Library, origin: string, isDryRun: boolean) {
    this.#library = library;
    this.#origin = origin;
    this.#isDryRun = isDryRun;
  }

  make(change: PlannedChange): void {
    if (this.#isDryRun) this.#planned.push(change);
    else this.#made.push(this.#library.write(change));
  }

  /** For a visit, so that a dry run saves no robots.txt either. */
  readonly onRobotsRead = (file: RobotsFile): void => {
    if (affectsLibrary(this.#library, readingOf(file)))
      this.#beforeNewRules ??= holdingsOf(this.#library, this.#origin);
    if (!this.#isDryRun) keepRules(this.#library, file, { onRemoved: this.count });
    else for (const reading of readingsOf(this.#library, file)) this.make(prepareRules(this.#library, reading));
  };

  /** For a visit that goes on past a certificate with another key. */
  readonly onUnverifiedRobotsRead = (file: RobotsFile): void => {
    const change = prepareUnverifiedRules(this.#library, file);
    if (!change) return;
    this.#beforeNewRules ??= holdingsOf(this.#library, this.#origin);
    this.make(change);
  };

  /** Counts what was removed elsewhere. */
  readonly count = (removed: Removed): void => {
    this.#made.push(removed);
  };

  /** Adds up the changes, and what they leave in any `scopes` that are given, in a dry run too. */
  total(scopes: readonly SiteUrl[] | null): ChangeCounts & { kept: KeptPages | null } {
    const addUp = (removals: readonly Partial<Removed>[]): ChangeCounts & { kept: KeptPages | null } => {
      const { fromSearch, fromArchive } = totalRemoved(removals);
      const before = this.#beforeNewRules ?? new Map();
      const after = before.size > 0 || scopes ? holdingsOf(this.#library, this.#origin) : before;
      const removed = { removed_from_search: fromSearch, removed_from_archive: fromArchive };
      return { ...removed, ...countNewlyHidden(before, after), kept: scopes && countKept(after, scopes) };
    };
    if (this.#planned.length === 0) return addUp(this.#made);
    return this.#library.preview(() => addUp(this.#planned.map((change) => change())));
  }
}
