import type { MatchStore } from '../../store/library/search-matches.js';
import { phrase } from './clauses.js';
import { rarityOf, shareOf } from './grades.js';
import { matchOf, type Query } from './query.js';

export interface Scored {
  readonly id: number;
  readonly site: number;
  readonly fingerprint: number;
  readonly score: number;
}

export interface WeighedTerm {
  readonly term: string;
  readonly pages: number;
  readonly rarity: number;
  /** The pages for which it counts; null if every match has it. */
  readonly within: ReadonlySet<number> | null;
}

/** SQLite takes only so many arguments to a function. Further terms must match, but add nothing. */
const MAX_SCORED_TERMS = 24;
/** For a page that has the words side by side, as they were typed. */
const PHRASE_BONUS = 1.2;
/** If every word is in 5,000 pages and a tenth of all, finding those pages would take longer than all the rest. */
const COMMON = { pages: 5000, share: 0.1 };

/** Scores pages that are known to match one query. */
export class Scorer {
  readonly terms: readonly WeighedTerm[];
  /** The matches that earn the bonus. */
  readonly inOrder: ReadonlySet<number>;
  readonly #store: MatchStore;

  constructor(store: MatchStore, query: Query) {
    this.#store = store;
    const allPages = store.pages();
    this.terms = weighedTerms(store, query, allPages);
    const required = query.groups.filter((group) => group.length === 1 && group[0]?.terms.length);
    const typed = required.flat().flatMap(({ terms }) => terms);
    const common = Math.max(COMMON.pages, COMMON.share * allPages);
    const isWorthALook = required.length > 1 && this.terms.some(({ pages }) => pages < common);
    this.inOrder = new Set(isWorthALook ? store.idsAfter(phrase(typed), 0) : []);
  }

  /** Leaves out barred pages. */
  score(ids: readonly number[]): Scored[] {
    const rows = this.#store.grades(
      ids,
      this.terms.map(({ term }) => term),
    );
    return rows.map(([id, site, fingerprint, lift, plain, ...grades]) => {
      const score = this.terms.length === 0 ? lift : this.scoreOf(id, (index) => (grades[index] ?? plain) - lift);
      return { id, site, fingerprint, score };
    });
  }

  scoreOf(id: number, gradeOfTerm: (index: number) => number): number {
    let sum = 0;
    for (let index = 0; index < this.terms.length; index++) {
      const { rarity, within } = this.terms[index] as WeighedTerm;
      if (within?.has(id) ?? true) sum += rarity * shareOf(gradeOfTerm(index));
    }
    return this.inOrder.has(id) ? sum * PHRASE_BONUS : sum;
  }
}

export function bestFirst(a: Pick<Scored, 'id' | 'score'>, b: Pick<Scored, 'id' | 'score'>): number {
  return b.score - a.score || a.id - b.id;
}

function weighedTerms(store: MatchStore, query: Query, allPages: number): WeighedTerm[] {
  const termsIn = (groups: Query['groups']): Set<string> => new Set(groups.flat().flatMap(({ terms }) => terms));
  const required = termsIn(query.groups.filter((group) => group.length === 1));
  const terms = [...termsIn(query.groups)].slice(0, MAX_SCORED_TERMS);
  // One term alone puts pages in the same order, however rare it is.
  if (terms.length === 1 && query.groups.length === 1 && required.size === 1) return terms.map((term) => ({ term, pages: allPages, rarity: 1, within: null }));
  return terms.map((term) => {
    const pages = store.pagesWith(term);
    const within = required.has(term) ? null : new Set(store.idsAfter(`(${matchOf(query)}) AND ${phrase([term])}`, 0));
    return { term, pages, rarity: rarityOf(pages, allPages), within };
  });
}
