// Finds the pages with the best scores. Ids are cut into blocks, and a block whose best possible score is too low is skipped.
import { Finder, type IdList, NO_IDS, seek, union } from './id-list.js';

/** Something that some pages score by, such as one word. */
export interface Signal {
  readonly ids: IdList;
  /** Of the page at an index. It is above 0. */
  gainAt(index: number): number;
  /** No gain is higher. If it is given, and most blocks have the signal, it is taken for the best gain of them all. */
  readonly most?: number | undefined;
}

/** A gain for two words that stand together. That is slow to check, so it is asked only if it could matter. */
export interface Pair {
  /** The places of its two words among the signals. */
  readonly first: number;
  readonly second: number;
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

/** A signal with its gains worked out, or else with one bound for them all. */
interface ReadySignal {
  readonly ids: IdList;
  readonly gains: Float64Array | null;
  readonly most: number;
  gainAt(index: number): number;
}

/** Smaller blocks have tighter bounds, but each takes time to pass. */
const MAX_BLOCKS = 8192;
const MIN_BLOCK_BITS = 3;
/** With so many pages to a block, a signal's best gain in each is near its most, and not worth working out. */
const DENSE = 2;

export class BestPages {
  readonly #signals: readonly ReadySignal[];
  readonly #pairs: readonly Pair[];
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
    this.#pairs = scoring.pairs;
    this.#among = among;
    this.#isListed = isListed;
    this.#blockBits = Math.max(MIN_BLOCK_BITS, Math.ceil(Math.log2((lastId + 1) / MAX_BLOCKS)));
    this.#bounds = new Float64Array((lastId >> this.#blockBits) + 1);
    this.#present = new Int32Array(this.#bounds.length);
    this.#signals = scoring.signals.map((signal) => ready(signal, this.#bounds.length));
    for (const [place, signal] of this.#signals.entries()) this.#addBounds(signal, 1 << place);
  }

  /** The best pages that were not taken before, in order. Of equal pages the older comes first. */
  take(count: number): ScoredPage[] {
    const [bounds, present, among] = [this.#bounds, this.#present, this.#among];
    const block = new Block(this.#signals, 1 << this.#blockBits);
    const best = new Shortlist(count);
    const leftOut = new Finder(this.#leftOut);
    const allPairs = this.#pairGains(-1);
    for (let number = 0, inAmong = 0; number < bounds.length; number++) {
      const bound = bounds[number] as number;
      if (bound + allPairs <= best.toBeat) continue;
      const pairs = this.#pairGains(present[number] as number);
      if (bound + pairs <= best.toBeat) continue;
      if (among) inAmong = seek(among, number << this.#blockBits, inAmong);
      if (among && (among[inAmong] ?? -1) >> this.#blockBits !== number) continue;
      block.moveTo(number << this.#blockBits);
      this.#choose(block, pairs, leftOut, best);
    }
    for (const { id } of best.pages) this.#taken.add(id);
    return best.pages;
  }

  leaveOut(ids: IdList): void {
    this.#leftOut = union([this.#leftOut, ids]);
  }

  /** Each step towards a page's score costs more than the last, and is taken only if the page could still be among the best. */
  #choose(block: Block, mostByPairs: number, leftOut: Finder, best: Shortlist): void {
    const { first, bounds, present } = block;
    for (let slot = 0; slot < bounds.length; slot++) {
      const bound = bounds[slot] as number;
      if (bound + mostByPairs <= best.toBeat) continue;
      const id = first + slot;
      const pairs = this.#pairGains(present[slot] as number);
      if (bound + pairs <= best.toBeat || leftOut.indexOf(id) >= 0) continue;
      const sum = block.sumFor(id);
      if (sum + pairs <= best.toBeat || this.#taken.has(id) || !this.#isListed(id)) continue;
      const score = sum + this.#pairGains(present[slot] as number, id);
      if (score > best.toBeat) best.add({ id, score });
    }
  }

  /** What a page with some signals gains by pairs. With no id, it is the most that it could. */
  #pairGains(signals: number, id?: number): number {
    let sum = 0;
    for (const pair of this.#pairs) {
      const both = (1 << pair.first) | (1 << pair.second);
      if ((signals & both) === both && (id === undefined || pair.isIn(id))) sum += pair.gain;
    }
    return sum;
  }

  #addBounds({ ids, gains, most }: ReadySignal, bit: number): void {
    const bits = this.#blockBits;
    if (!gains) for (let block = 0; block < this.#bounds.length; block++) this.#raise(block, most, bit);
    for (let index = 0; gains && index < ids.length; ) {
      const block = (ids[index] as number) >> bits;
      let best = 0;
      for (; index < ids.length && (ids[index] as number) >> bits === block; index++) {
        if ((gains[index] as number) > best) best = gains[index] as number;
      }
      this.#raise(block, best, bit);
    }
  }

  #raise(block: number, gain: number, bit: number): void {
    this.#bounds[block] = (this.#bounds[block] as number) + gain;
    this.#present[block] = (this.#present[block] as number) | bit;
  }
}

function ready({ ids, gainAt, most = 0 }: Signal, blocks: number): ReadySignal {
  const gains = most > 0 && ids.length > DENSE * blocks ? null : new Float64Array(ids.length);
  for (let index = 0; gains && index < ids.length; index++) gains[index] = gainAt(index);
  return { ids, gains, most, gainAt };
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

/** The pages of one block at a time: the most that each could gain by its signals, and a bit for each of those. */
class Block {
  first = 0;
  readonly bounds: Float64Array;
  readonly present: Int32Array;
  readonly #signals: readonly ReadySignal[];
  /** Where the block starts in each signal. */
  readonly #starts: Int32Array;

  constructor(signals: readonly ReadySignal[], size: number) {
    this.bounds = new Float64Array(size);
    this.present = new Int32Array(size);
    this.#signals = signals;
    this.#starts = new Int32Array(signals.length);
  }

  /** Blocks must come in rising order. */
  moveTo(first: number): void {
    const bounds = this.bounds.fill(0);
    const present = this.present.fill(0);
    this.first = first;
    for (let place = 0; place < this.#signals.length; place++) {
      const { ids, gains, most } = this.#signals[place] as ReadySignal;
      let index = seek(ids, first, this.#starts[place]);
      this.#starts[place] = index;
      for (; index < ids.length && (ids[index] as number) < first + bounds.length; index++) {
        const slot = (ids[index] as number) - first;
        bounds[slot] = (bounds[slot] as number) + (gains ? (gains[index] as number) : most);
        present[slot] = (present[slot] as number) | (1 << place);
      }
    }
  }

  sumFor(id: number): number {
    let sum = 0;
    for (let place = 0; place < this.#signals.length; place++) {
      const { ids, gains, gainAt } = this.#signals[place] as ReadySignal;
      const index = seek(ids, id, this.#starts[place]);
      if (index < ids.length && ids[index] === id) sum += gains ? (gains[index] as number) : gainAt(index);
    }
    return sum;
  }
}
