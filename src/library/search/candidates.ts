import type { MatchStore } from '../../store/library/search-matches.js';
import { phrase } from './clauses.js';
import { ORDINARY_GRADE } from './grades.js';
import { matchOf, type Query } from './query.js';
import { bestFirst, type Scored, type Scorer } from './scorer.js';

/** Up to this many matches, the total is exact. */
export const MAX_COUNTED = 1000;
/** Scoring a page costs about as much as reading this many entries of a term's best pages. */
const COST_OF_SCORING = 8;
/** A guess at a score may be wrong, so this many times more pages are scored than are wanted. */
const SPARE = 3;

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
  /** One more than can be counted, if there are as many. */
  readonly #firstIds: readonly number[];
  #everyId: readonly number[] | undefined;

  constructor(store: MatchStore, query: Query, scorer: Scorer) {
    this.#store = store;
    this.#scorer = scorer;
    this.#match = matchOf(query);
    this.#firstIds = store.visibleIds(this.#match, MAX_COUNTED + 1);
  }

  /** Duplicates count once, unless it is an estimate. */
  total(): { total: number; isEstimate: boolean } {
    const { length } = this.#firstIds;
    if (length > MAX_COUNTED) return { total: Math.max(length, this.#store.estimate(this.#match)), isEstimate: true };
    return { total: length - this.#store.repeatsAmong(this.#firstIds), isEstimate: false };
  }

  /** The best matches: about `size` of them, less any that are barred. */
  pool(size: number): Pool {
    const term = this.#scorer.terms[0]?.term ?? '';
    if (size === Infinity || this.#firstIds.length <= Math.min(size, MAX_COUNTED)) return this.#whole();
    return this.#match === `(${phrase([term])})` ? this.#poolOfOne(term, size) : this.#poolOfMany(size);
  }

  /** In rising order. Some may be barred. */
  get #ids(): readonly number[] {
    const last = this.#firstIds[MAX_COUNTED];
    this.#everyId ??= this.#firstIds.concat(last === undefined ? [] : this.#store.idsAfter(this.#match, last));
    return this.#everyId;
  }

  #poolOfOne(term: string, size: number): Pool {
    const best = this.#store.best(term, size).map(({ id }) => id);
    return best.length < size ? this.#whole() : { pages: this.#scorer.score(best), isWhole: false };
  }

  #poolOfMany(size: number): Pool {
    const { terms } = this.#scorer;
    const ids = this.#ids;
    // Were the terms independent, this share of each one's pages would have `size` matches in common.
    const share = (size / ids.length) ** (1 / terms.length);
    const depths = terms.map(({ pages }) => Math.ceil(Math.max(size, pages * share)));
    const cost = depths.reduce((sum, depth) => sum + depth, 0) / COST_OF_SCORING + size * SPARE;
    if (ids.length <= cost) return this.#whole();
    const chosen = new Set(this.#promising(depths).slice(0, size * SPARE));
    for (let index = 0; chosen.size < size; index++) chosen.add(ids[index] as number);
    return { pages: this.#scorer.score([...chosen]), isWhole: false };
  }

  /** The matches that are among some term's best pages or have the words in order, by what that says of their score. */
  #promising(depths: readonly number[]): number[] {
    const { terms, inOrder } = this.#scorer;
    const ids = this.#ids;
    const known = new Map<number, number[]>();
    for (const id of inOrder) if (includes(ids, id)) known.set(id, []);
    const unread = terms.map(({ term }, index) => {
      const best = this.#store.best(term, depths[index] ?? 0);
      for (const { id, grade } of best) {
        if (!includes(ids, id)) continue;
        const grades = known.get(id) ?? [];
        grades[index] = grade;
        known.set(id, grades);
      }
      // A page that was not reached is no better than the last that was, and is seldom far below ordinary.
      return Math.round(((best.at(-1)?.grade ?? ORDINARY_GRADE) * 2 + ORDINARY_GRADE) / 3);
    });
    const guesses = Array.from(known, ([id, grades]) => ({
      id,
      score: this.#scorer.scoreOf(id, (index) => grades[index] ?? (unread[index] as number)),
    }));
    return guesses.sort(bestFirst).map(({ id }) => id);
  }

  #whole(): Pool {
    return { pages: this.#scorer.score(this.#ids), isWhole: true };
  }
}

function includes(rising: readonly number[], wanted: number): boolean {
  let low = 0;
  for (let high = rising.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if ((rising[middle] as number) < wanted) low = middle + 1;
    else high = middle;
  }
  return rising[low] === wanted;
}
