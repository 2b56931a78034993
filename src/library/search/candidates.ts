import { type IdList, includes } from './id-list.js';
import type { MatchStore } from './match-store.js';
import { matchOf, onlyTermOf, type Query } from './query.js';
import { bestFirst, type Scored, type Scorer } from './scorer.js';
import { BEST_PLAIN_GRADE, ORDINARY_GRADE } from './weights.js';

/** Up to this many matches, the total is exact. */
const MAX_COUNTED = 1000;
/** Scoring a page costs about as much as reading this many entries of a term's best pages. */
const COST_OF_SCORING = 8;
/** A guess at a score may be wrong, so this many times more pages are scored than are wanted. */
const SPARE = 3;
/** Many common words would otherwise have every one of their pages read. */
const MAX_READ = 60_000;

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
  #estimate: number | undefined;
  #firstVisible: IdList | undefined;
  #everyId: IdList | undefined;

  constructor(store: MatchStore, query: Query, scorer: Scorer) {
    this.#store = store;
    this.#scorer = scorer;
    this.#match = matchOf(query);
    this.#onlyTerm = onlyTermOf(query);
  }

  /** Duplicates count once, unless it is an estimate. */
  total(): { total: number; isEstimate: boolean } {
    const counted = this.#counted();
    if (counted) return { total: counted.length - this.#store.repeatsAmong(counted), isEstimate: false };
    return { total: Math.max(MAX_COUNTED + 1, this.#estimated()), isEstimate: true };
  }

  /** The best matches: about `size` of them, less any that are barred. */
  pool(size: number): Pool {
    if ((this.#counted()?.length ?? Infinity) <= size) return this.#whole();
    return this.#onlyTerm === null ? this.#poolOfMany(size) : this.#poolOfOne(this.#onlyTerm, size);
  }

  /** Every visible match, or null if there are too many to count. */
  #counted(): IdList | null {
    if (this.#onlyTerm !== null && this.#estimated() > MAX_COUNTED * 2) return null;
    return this.#first().length <= MAX_COUNTED ? this.#first() : null;
  }

  #estimated(): number {
    this.#estimate ??= this.#store.estimate(this.#match);
    return this.#estimate;
  }

  #first(): IdList {
    this.#firstVisible ??= this.#store.visibleIds(this.#match, MAX_COUNTED + 1);
    return this.#firstVisible;
  }

  /** Some may be barred. */
  #all(): IdList {
    const last = this.#first()[MAX_COUNTED];
    this.#everyId ??= this.#first().concat(last === undefined ? [] : this.#store.idsAfter(this.#match, last));
    return this.#everyId;
  }

  #poolOfOne(term: string, size: number): Pool {
    const best = this.#store.best(term, size);
    const ids = best.map(({ id }) => id);
    const outstanding = best.filter(({ grade }) => grade < BEST_PLAIN_GRADE);
    if (outstanding.length >= size / 2) return { pages: this.#scorer.score(ids), isWhole: false };
    // The word stands out in few pages, and the others differ only in length.
    const others = this.#all().slice(0, Math.max(size, MAX_COUNTED * 2));
    return {
      pages: this.#scorer.score([...new Set([...ids, ...others])]),
      isWhole: others.length === this.#all().length,
    };
  }

  #poolOfMany(size: number): Pool {
    const { terms } = this.#scorer;
    const ids = this.#all();
    // Were the terms independent, this share of each one's pages would have `size` matches in common.
    const share = (size / ids.length) ** (1 / terms.length);
    const depths = terms.map(({ pages }) =>
      Math.ceil(Math.max(size, Math.min(pages * share, MAX_READ / terms.length))),
    );
    const cost = depths.reduce((sum, depth) => sum + depth, 0) / COST_OF_SCORING + size * SPARE;
    if (ids.length <= cost) return this.#whole();
    const chosen = new Set(this.#promising(depths).slice(0, size * SPARE));
    for (let index = 0; chosen.size < size; index++) chosen.add(ids[index] as number);
    return { pages: this.#scorer.score([...chosen]), isWhole: false };
  }

  /** The matches that are among some term's best pages or have the words in order, by what that says of their score. */
  #promising(depths: readonly number[]): number[] {
    const { terms, inOrder } = this.#scorer;
    const ids = this.#all();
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
    return { pages: this.#scorer.score(this.#all()), isWhole: true };
  }
}
