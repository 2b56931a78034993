// Finds the pages with the best scores. Ids are cut into blocks, and a block whose best possible score is too low is skipped.
import { type IdList, includes, NO_IDS, seek, union } from './id-list.js';

/** Something that some pages score by, such as one word. Each gain is above 0. */
export interface Signal {
  readonly ids: IdList;
  readonly gains: Float32Array | Float64Array;
}

/** A gain for two words that stand together. That is slow to check, so it is asked only if it could matter. */
export interface Pair {
  /** The places of its two words among the signals. */
  readonly signals: readonly [number, number];
  readonly gain: number;
  isIn(id: number): boolean;
}

/** A page's score is the sum of its gains. */
export interface Scoring {
  readonly signals: readonly Signal[];
  readonly pairs: readonly Pair[];
}

export interface ScoredPage {
  readonly id: number;
  readonly score: number;
}

/** Smaller blocks have tighter bounds, but each takes time to pass. */
const MAX_BLOCKS = 8192;
const MIN_BLOCK_BITS = 3;

export class BestPages {
  readonly #scoring: Scoring;
  readonly #among: IdList | null;
  readonly #isListed: (id: number) => boolean;
  /** An id without its last so many bits is the number of its block. */
  readonly #blockBits: number;
  /** For each block, the sum of each signal's best gain in it. */
  readonly #bounds: Float64Array;
  /** For each block, a bit for each signal in it. Past 32 signals bits are shared, which only loosens a bound. */
  readonly #present: Int32Array;
  readonly #taken = new Set<number>();
  #leftOut = NO_IDS;

  /** A page must pass `isListed`. If that implies being one of `among`, blocks with none of those are skipped too. */
  constructor(scoring: Scoring, among: IdList | null, isListed: (id: number) => boolean) {
    const lastId = Math.max(0, ...scoring.signals.map(({ ids }) => ids.at(-1) ?? 0));
    this.#scoring = scoring;
    this.#among = among;
    this.#isListed = isListed;
    this.#blockBits = Math.max(MIN_BLOCK_BITS, Math.ceil(Math.log2((lastId + 1) / MAX_BLOCKS)));
    this.#bounds = new Float64Array((lastId >> this.#blockBits) + 1);
    this.#present = new Int32Array(this.#bounds.length);
    for (const [place, signal] of scoring.signals.entries()) this.#addBounds(signal, 1 << place);
  }

  /** The best pages that were not taken before, in order. Of equal pages the older comes first. */
  take(count: number): ScoredPage[] {
    const [bounds, present, among] = [this.#bounds, this.#present, this.#among];
    const block = new Block(this.#scoring.signals, 1 << this.#blockBits);
    const best = new Shortlist(count);
    const allPairs = this.#pairGains(-1);
    for (let number = 0, inAmong = 0; number < bounds.length; number++) {
      const bound = bounds[number] as number;
      if (bound + allPairs <= best.toBeat) continue;
      const pairs = this.#pairGains(present[number] as number);
      if (bound + pairs <= best.toBeat) continue;
      if (among) inAmong = seek(among, number << this.#blockBits, inAmong);
      if (among && (among[inAmong] ?? -1) >> this.#blockBits !== number) continue;
      block.score(number << this.#blockBits);
      this.#choose(block, pairs, best);
    }
    for (const { id } of best.pages) this.#taken.add(id);
    return best.pages;
  }

  leaveOut(ids: IdList): void {
    this.#leftOut = union([this.#leftOut, ids]);
  }

  #choose({ first, sums, present }: Block, mostByPairs: number, best: Shortlist): void {
    for (let slot = 0; slot < sums.length; slot++) {
      const sum = sums[slot] as number;
      if (sum + mostByPairs <= best.toBeat || sum + this.#pairGains(present[slot] as number) <= best.toBeat) continue;
      const id = first + slot;
      const score = sum + this.#pairGains(present[slot] as number, id);
      if (score > best.toBeat && this.#isWanted(id)) best.add({ id, score });
    }
  }

  #isWanted(id: number): boolean {
    return !this.#taken.has(id) && !includes(this.#leftOut, id) && this.#isListed(id);
  }

  /** What a page with some signals gains by pairs. With no id, it is the most that it could. */
  #pairGains(signals: number, id?: number): number {
    let sum = 0;
    for (const pair of this.#scoring.pairs) {
      const both = (1 << pair.signals[0]) | (1 << pair.signals[1]);
      if ((signals & both) === both && (id === undefined || pair.isIn(id))) sum += pair.gain;
    }
    return sum;
  }

  #addBounds({ ids, gains }: Signal, bit: number): void {
    const [bounds, present, bits] = [this.#bounds, this.#present, this.#blockBits];
    for (let index = 0; index < ids.length; ) {
      const block = (ids[index] as number) >> bits;
      let best = 0;
      for (; index < ids.length && (ids[index] as number) >> bits === block; index++) {
        best = Math.max(best, gains[index] as number);
      }
      bounds[block] = (bounds[block] as number) + best;
      present[block] = (present[block] as number) | bit;
    }
  }
}

/** The best pages so far, in order. */
class Shortlist {
  readonly pages: ScoredPage[] = [];
  toBeat = 0;
  readonly #size: number;

  constructor(size: number) {
    this.#size = size;
  }

  add(page: ScoredPage): void {
    this.pages.splice(this.pages.findLastIndex(({ score }) => score >= page.score) + 1, 0, page);
    if (this.pages.length > this.#size) this.pages.pop();
    this.toBeat = this.pages[this.#size - 1]?.score ?? 0;
  }
}

/** The pages of one block at a time: the sum of each one's signals, and a bit for each of those. */
class Block {
  first = 0;
  readonly sums: Float64Array;
  readonly present: Int32Array;
  readonly #signals: readonly Signal[];
  /** How far each signal has been read. */
  readonly #cursors: Int32Array;

  constructor(signals: readonly Signal[], size: number) {
    this.sums = new Float64Array(size);
    this.present = new Int32Array(size);
    this.#signals = signals;
    this.#cursors = new Int32Array(signals.length);
  }

  /** Blocks must come in rising order. */
  score(first: number): void {
    const [sums, present] = [this.sums.fill(0), this.present.fill(0)];
    this.first = first;
    for (let place = 0; place < this.#signals.length; place++) {
      const { ids, gains } = this.#signals[place] as Signal;
      let index = seek(ids, first, this.#cursors[place]);
      for (; index < ids.length && (ids[index] as number) < first + sums.length; index++) {
        const slot = (ids[index] as number) - first;
        sums[slot] = (sums[slot] as number) + (gains[index] as number);
        present[slot] = (present[slot] as number) | (1 << place);
      }
      this.#cursors[place] = index;
    }
  }
}
