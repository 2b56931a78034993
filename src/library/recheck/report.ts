import type { Problem } from '../problem.js';
import type { Refreshed } from '../self-index/refresh.js';

export interface SiteReport {
  readonly site: string;
  /**
   * `unreachable`: nothing answered. `unknown`: something did, but robots.txt could not be read. `not_held`: the library
   * has nothing of the site, which was not asked.
   */
  readonly state: 'reachable' | 'unreachable' | 'unknown' | 'not_held';
  readonly error: Problem | null;
  readonly unreachable_since: string | null;
  readonly self_indexes: readonly Refreshed[];
  /** How many held pages were asked for, to see whether they are still there. */
  readonly pages_checked: number;
  readonly removed_from_search: number;
  readonly removed_from_archive: number;
}

export interface RecheckReport {
  /** If true, the counts say what would be removed. */
  readonly dry_run: boolean;
  readonly sites: readonly SiteReport[];
  readonly removed_from_search: number;
  readonly removed_from_archive: number;
}
