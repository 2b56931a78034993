import type { SiteProblem } from '../problem.js';

export type SkipReason =
  'barred' | 'forgotten' | 'self_indexed' | 'not_text' | 'needs_input' | 'trapped' | 'over_quota';

/** What one run did. URLs in it are the sites' own words. */
export interface CrawlReport {
  resumed: boolean;
  /** False after Ctrl-C. */
  finished: boolean;
  /** Pages that answered with content. */
  read: number;
  /** Of those, how many are in search. */
  indexed: number;
  /** New copies and versions. */
  captured: number;
  failed: number;
  /** Known pages that were left alone, since they seldom change. */
  not_due: number;
  /** URLs left for the next run. */
  waiting: number;
  /** The run was almost never waiting for a site, so more hosts at once would not have made it faster. */
  limited_by_processor: boolean;
  removed_from_search: number;
  removed_from_archive: number;
  readonly skipped: Record<SkipReason, number>;
  readonly self_indexes: { readonly url: string; readonly pages: number }[];
  readonly traps: { readonly shape: string; readonly url: string }[];
  /** `error` is null where the site's budget ran out. */
  readonly set_aside: { readonly site: string; readonly error: SiteProblem | null }[];
  /** The URLs given that led to no page. */
  readonly refused: { readonly url: string; readonly error: SiteProblem }[];
  /** The first thousand of the pages that `failed` counts. */
  readonly failures: { readonly url: string; readonly linked_from: string | null; readonly error: SiteProblem }[];
  /** The URLs given whose links lead to another host name, and to nothing under themselves. */
  readonly links_elsewhere: { readonly url: string; readonly site: string }[];
  /** Invited sites whose robots.txt no longer says yes. They were taken off the list. */
  readonly uninvited: string[];
}

export function emptyReport(): CrawlReport {
  return {
    resumed: false,
    finished: false,
    read: 0,
    indexed: 0,
    captured: 0,
    failed: 0,
    not_due: 0,
    waiting: 0,
    limited_by_processor: false,
    removed_from_search: 0,
    removed_from_archive: 0,
    skipped: { barred: 0, forgotten: 0, self_indexed: 0, not_text: 0, needs_input: 0, trapped: 0, over_quota: 0 },
    self_indexes: [],
    traps: [],
    set_aside: [],
    refused: [],
    failures: [],
    links_elsewhere: [],
    uninvited: [],
  };
}
