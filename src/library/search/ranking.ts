import { BLOCK, crowdingSites, folded, type Ranked, spreadOverSites } from './arrange.js';
import { Candidates } from './candidates.js';
import { phrase } from './clauses.js';
import type { MatchStore } from './match-store.js';
import type { Query } from './query.js';
import { type Scored, Scorer } from './scorer.js';
import { tag } from './tags.js';

export const MAX_RESULTS = 1000;
/** Results are settled in stages that end at these places, so their order never depends on the offset or the limit. */
const STAGES = [BLOCK, 100, MAX_RESULTS];
/** How many pages are scored for each place to be filled. */
const POOL_PER_PLACE = 4;
const MAX_CROWDING_ROUNDS = 3;

/** Orders the matches of one query, doing no more work than the places asked for need. */
export class Ranking {
  readonly candidates: Candidates;
  readonly #store: MatchStore;
  readonly #query: Query;
  readonly #scorer: Scorer;
  readonly #poolPerPlace: number;

  /** With an infinite `poolPerPlace` every match is scored, which shows what the short cuts cost. */
  constructor(store: MatchStore, query: Query, poolPerPlace: number = POOL_PER_PLACE) {
    this.#store = store;
    this.#query = query;
    this.#scorer = new Scorer(store, query);
    this.#poolPerPlace = poolPerPlace;
    this.candidates = new Candidates(store, query, this.#scorer);
  }

  first(count: number): Ranked[] {
    const placed: Ranked[] = [];
    for (const end of STAGES) {
      const shown = new Set(placed.map(({ fingerprint }) => fingerprint));
      const fresh = this.#contenders(end).filter(({ fingerprint }) => !shown.has(fingerprint));
      placed.push(...spreadOverSites(fresh, end - placed.length));
      if (placed.length < end || end >= count) break;
    }
    return placed.slice(0, count);
  }

  /** Where a few sites hold all the best pages, the search is made again without them. */
  #contenders(places: number): Ranked[] {
    const pages = new Map<number, Scored>();
    const left = new Set<number>();
    for (let candidates = this.candidates, round = 0; ; round++) {
      const isWhole = this.#gather(candidates, places, pages);
      const ranked = folded(pages.values());
      const crowding = crowdingSites(ranked, places).filter((site) => !left.has(site));
      if (isWhole || crowding.length === 0 || round === MAX_CROWDING_ROUNDS) return ranked;
      for (const site of crowding) left.add(site);
      const sites = [...left].map((site) => ({ match: phrase([tag('site', site)]), terms: [] }));
      const query = { ...this.#query, excluded: [...this.#query.excluded, ...sites] };
      candidates = new Candidates(this.#store, query, this.#scorer);
    }
  }

  /** Adds enough pages to fill the places even after duplicates are folded. True if that took every match. */
  #gather(candidates: Candidates, places: number, into: Map<number, Scored>): boolean {
    for (let size = places * this.#poolPerPlace; ; size *= 4) {
      const { pages, isWhole } = candidates.pool(size);
      if (!isWhole && new Set(pages.map(({ fingerprint }) => fingerprint)).size < places) continue;
      for (const page of pages) into.set(page.id, page);
      return isWhole;
    }
  }
}
