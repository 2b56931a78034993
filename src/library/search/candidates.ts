import type { MatchStore } from '../../store/library/search-matches.js';
import { phrase } from './clauses.js';
import { ORDINARY_GRADE } from './grades.js';
import { matchOf, type Query } from './query.js';
import { bestFirst, type Scored, type Scorer } from './scorer.js';

/** Up to this many matches, the total is exact. */
export const MAX_COUNTED = 1000;
/** Scoring a page costs about as much as reading this many entries of a term's best pages. */
const COST_OF_SCORING = 8;

export interface Pool {
  readonly pages: readonly Scored[];
  /** Whether these are all the matches. */
  readonly isWhole: boolean;
}

/**
 * The matches of one query, and a way to the best of them that does not score them all. Each term's best pages are
 * stored in order: for one word they are the answer, and for more they tell which matches are worth scoring.
 */
export class Candidates {
  readonly #store: MatchStore;
  readonly #scorer: Scorer;
  readonly #match: string;
  readonly #onlyTerm: string | null;
  /** All the matches, except that those of a single word stop after MAX_COUNTED. */
  readonly #ids: readonly number[];

  constructor(store: MatchStore, query: Query, scorer: Scorer) {
    const term = scorer.terms[0]?.term ?? '';
    this.#store = store;
    this.#scorer = scorer;
    this.#match = matchOf(query);
    this.#onlyTerm = this.#match === `(${phrase([term])})` ? term : null;
    this.#ids = store.ids(this.#match, this.#onlyTerm === null ? undefined : MAX_COUNTED + 1);
  }

  /** Duplicates count once, unless it is an estimate. */
  total(): { total: number; isEstimate: boolean } {
    const { length } = this.#ids;
    if (length <= MAX_COUNTED) return { total: length - this.#store.repeatsAmong(this.#ids), isEstimate: false };
    const total = this.#onlyTerm === null ? length : Math.max(length, this.#store.estimate(this.#match));
    return { total, isEstimate: true };
  }

  /** At least `size` of the best matches, if there are as many. */
  pool(size: number): Pool {
    if (this.#ids.length <= Math.min(size, MAX_COUNTED)) return this.#whole(this.#ids);
    return this.#onlyTerm === null ? this.#poolOfMany(size) : this.#poolOfOne(this.#onlyTerm, size);
  }

  #poolOfOne(term: string, size: number): Pool {
    for (let depth = size; ; depth *= 4) {
      const best = this.#store.best(term, depth);
      // Where the word stands out in too few pages, the rest differ only in length.
      if (best.length < depth) return this.#toppedUp(best, Math.max(size, MAX_COUNTED));
      const pages = this.#scorer.score(best.map(({ id }) => id));
      if (pages.length >= size / 2) return { pages, isWhole: false };
    }
  }

  #toppedUp(best: readonly { id: number }[], more: number): Pool {
    const ids = more > MAX_COUNTED ? this.#store.ids(this.#match, more + 1) : this.#ids;
    const pages = this.#scorer.score([...new Set([...best.map(({ id }) => id), ...ids])]);
    return { pages, isWhole: ids.length <= more };
  }

  #poolOfMany(size: number): Pool {
    const { terms } = this.#scorer;
    const ids = this.#ids;
    // Were the terms independent, this share of each one's pages would have `size` matches in common.
    const share = (size / ids.length) ** (1 / terms.length);
    const depths = terms.map(({ pages }) => Math.ceil(Math.max(size, pages * share)));
    const cost = depths.reduce((sum, depth) => sum + depth, 0) / COST_OF_SCORING + size;
    if (ids.length <= Math.max(cost, terms.length === 0 ? MAX_COUNTED : 0)) return this.#whole(ids);
    const chosen = new Set(this.#promising(depths).slice(0, size));
    for (let index = 0; chosen.size < size; index++) chosen.add(ids[index] as number);
    return { pages: this.#scorer.score([...chosen]), isWhole: false };
  }

  /** The matches that are among some term's best pages or have the words in order, by what that says of their score. */
  #promising(depths: readonly number[]): number[] {
    const { terms, inOrder } = this.#scorer;
    const known = new Map<number, number[]>();
    for (const id of inOrder) if (this.#has(id)) known.set(id, []);
    for (const [index, { term }] of terms.entries()) {
      for (const { id, grade } of this.#store.best(term, depths[index] ?? 0)) {
        if (!this.#has(id)) continue;
        const grades = known.get(id) ?? [];
        grades[index] = grade;
        known.set(id, grades);
      }
    }
    const guesses = Array.from(known, ([id, grades]) => ({
      id,
      score: this.#scorer.scoreOf(id, (index) => grades[index] ?? ORDINARY_GRADE),
    }));
    return guesses.sort(bestFirst).map(({ id }) => id);
  }

  #has(id: number): boolean {
    let [low, high] = [0, this.#ids.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#ids[middle] as number) < id) low = middle + 1;
      else high = middle;
    }
    return this.#ids[low] === id;
  }

  #whole(ids: readonly number[]): Pool {
    return { pages: this.#scorer.score(ids), isWhole: true };
  }
}
