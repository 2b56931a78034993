import { phrase } from './clauses.js';
import { type IdList, includes } from './id-list.js';
import type { MatchStore } from './match-store.js';
import { matchOf, onlyTermOf, type Query } from './query.js';
import { rarityOf, shareOf } from './weights.js';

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
  readonly within: IdList | null;
}

/** For a page that has the words side by side, as they were typed. */
const PHRASE_BONUS = 1.2;
/** If every word is in 5,000 pages and a tenth of all, finding those pages would take longer than all the rest. */
const COMMON = { pages: 5000, share: 0.1 };

/** Scores pages that are known to match one query. */
export class Scorer {
  readonly terms: readonly WeighedTerm[];
  /** The matches that earn the bonus. */
  readonly inOrder: IdList;
  readonly #store: MatchStore;

  constructor(store: MatchStore, query: Query) {
    this.#store = store;
    const allPages = store.pages();
    this.terms = weighedTerms(store, query, allPages);
    const required = query.groups.filter((group) => group.length === 1 && group[0]?.terms.length);
    const typed = required.flat().flatMap(({ terms }) => terms);
    const common = Math.max(COMMON.pages, COMMON.share * allPages);
    const isWorthALook = required.length > 1 && this.terms.some(({ pages }) => pages < common);
    this.inOrder = isWorthALook ? store.idsAfter(phrase(typed), 0) : [];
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
      if (within === null || includes(within, id)) sum += rarity * shareOf(gradeOfTerm(index));
    }
    return includes(this.inOrder, id) ? sum * PHRASE_BONUS : sum;
  }
}

export function bestFirst(a: Pick<Scored, 'id' | 'score'>, b: Pick<Scored, 'id' | 'score'>): number {
  return b.score - a.score || a.id - b.id;
}

function weighedTerms(store: MatchStore, query: Query, allPages: number): WeighedTerm[] {
  const only = onlyTermOf(query);
  // One term puts pages in the same order however rare it is.
  if (only !== null) return [{ term: only, pages: allPages, rarity: 1, within: null }];
  const required = query.groups.filter((group) => group.length === 1);
  const termsIn = (groups: Query['groups']): Set<string> => new Set(groups.flat().flatMap(({ terms }) => terms));
  const matchesWith = (term: string): IdList =>
    store.idsAfter(matchOf({ groups: [...required, [{ match: phrase([term]), terms: [term] }]], excluded: [] }), 0);
  return [...termsIn(query.groups)].map((term) => {
    const pages = store.pagesWith(term);
    const within = termsIn(required).has(term) ? null : matchesWith(term);
    return { term, pages, rarity: rarityOf(pages, allPages), within };
  });
}
