import { arranged } from './arrange.js';
import { BestPages } from './best-pages.js';
import { includes, where } from './id-list.js';
import type { Slice } from './listing-store.js';
import type { Matcher } from './matcher.js';
import { hasWords } from './query.js';
import { scoringOf } from './scorer.js';

export const MAX_RESULTS = 1000;

export interface FoundPage {
  readonly id: number;
  readonly duplicates: number;
}

/** One part of a query's list: the pages that have some of its words and all that binds, and nothing that it excludes. */
export function rank(matcher: Matcher, { offset, limit }: Slice): { pages: FoundPage[]; hasMore: boolean } {
  const { store, query } = matcher;
  const binding = query.groups.filter((group) => group.some(({ isBinding }) => isBinding));
  const among = binding.length > 0 ? matcher.withAll(binding) : null;
  const scoring = scoringOf(matcher);
  const withWords = [scoring.named, ...query.groups.filter(hasWords).map((group) => matcher.withAny(group))];
  const isListed = (id: number): boolean =>
    (query.words.length === 0 || withWords.some((ids) => includes(ids, id))) &&
    (among === null || includes(among, id)) &&
    !includes(matcher.excluded(), id);

  const count = Math.min(offset + limit, MAX_RESULTS);
  const best = new BestPages(scoring, among, isListed);
  const { pages, hasMore } = arranged(store, best, { count, isSpread: !query.isNewestFirst });
  return {
    pages: pages.slice(offset).map(({ id, fingerprint }) => ({
      id,
      duplicates: store.facts.hasTwin(id) ? where(store.withFingerprint(fingerprint), isListed).length - 1 : 0,
    })),
    hasMore: hasMore && count < MAX_RESULTS,
  };
}
