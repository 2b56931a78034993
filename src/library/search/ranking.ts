import { type Arrangement, arranged, distinctAmong, duplicatesOf, type RankedPage } from './arrange.js';
import { type IdList, includes, without } from './id-list.js';
import type { Slice } from './listing-store.js';
import type { Matcher } from './matcher.js';
import { byDate, scoresOf } from './scorer.js';

export const MAX_RESULTS = 1000;

export interface FoundPage {
  readonly id: number;
  readonly duplicates: number;
  /** The parts of the query that it lacks, as they were typed. */
  readonly missing: readonly string[];
}

export interface Ranking {
  readonly matches: readonly FoundPage[];
  /** They go on where the matches end. */
  readonly nearMatches: readonly FoundPage[];
  readonly total: number;
  readonly isEstimate: boolean;
}

/** One page of a query's results. */
export function rank(matcher: Matcher, { offset, limit }: Slice): Ranking {
  const { store, query } = matcher;
  const end = Math.min(offset + limit, MAX_RESULTS);
  const first = (ids: IdList, areWhole: boolean, how: Omit<Arrangement, 'isSpread'>): RankedPage[] => {
    if (ids.length === 0) return [];
    const scores = scoresOf(matcher, ids, areWhole);
    // By date, near matches would be the newest pages with any one word.
    const isByDate = query.isNewestFirst && areWhole;
    return arranged(store, ids, isByDate ? byDate(store.facts, ids, scores) : scores, { ...how, isSpread: !isByDate });
  };
  const found = (ids: IdList, page: RankedPage): FoundPage => ({
    id: page.id,
    duplicates: duplicatesOf(store, ids, page),
    missing: query.groups
      .filter((group) => !includes(matcher.withAny(group), page.id))
      .map((group) => [...new Set(group.map(({ text }) => text))].join(' OR ')),
  });

  const ids = matcher.matches();
  const ranked = first(ids, true, { count: end });
  const matches = ranked.slice(offset).map((page) => found(ids, page));
  if (ranked.length === end) return { matches, nearMatches: [], ...distinctAmong(store, ids) };
  const nearIds = without(matcher.partialMatches(), ids);
  const shown = ranked.map(({ fingerprint }) => fingerprint);
  const near = first(nearIds, false, { count: end - ranked.length, shown });
  const nearMatches = near.slice(Math.max(0, offset - ranked.length)).map((page) => found(nearIds, page));
  return { matches, nearMatches, total: ranked.length, isEstimate: false };
}
