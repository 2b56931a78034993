// Finds the pages with the best scores. Ids are cut into blocks. A block is scored one signal at a time, and is skipped
// as soon as its best sum so far, with all that the other signals could add, is too low. So is each page in it.
import { type IdList, NO_IDS, seek, union } from './id-list.js';

/** Something that some pages score by, such as one word. */
export interface Signal {
  readonly ids: IdList;
  /** No gain is higher. Each is above 0. */
  readonly most: number;
  /** Adds the gain of each page from one index until another, if the block wants it. */
  addTo(block: Pick<Block, 'wants' | 'add'>, from: number, to: number): void;
}

/** A gain for two words that stand together. That is slow to check, so it is asked last, and only if it could matter. */
export interface Pair {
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

const BLOCK_SIZE = 2048;

export class BestPages {
  /** Those that give most to fewest pages come first, since they rule out the most for the least work. */
  readonly #signals: readonly Signal[];
  readonly #pairs: readonly Pair[];
  readonly #mostByPairs: number;
  /** For each signal, the most that it, the later ones and the pairs could add. */
  readonly #mostFrom: readonly number[];
  readonly #among: IdList | null;
  readonly #isListed: (id: number) => boolean;
  #leftOut = NO_IDS;

  /** A page must pass `isListed`. If that implies being one of `among`, no other page is scored. */
  constructor({ signals, pairs }: Scoring, among: IdList | null, isListed: (id: number) => boolean) {
    this.#signals = signals.toSorted((a, b) => b.most / b.ids.length - a.most / a.ids.length);
    this.#pairs = pairs;
    this.#mostByPairs = pairs.reduce((sum, { gain }) => sum + gain, 0);
    this.#mostFrom = this.#signals.map((_, place, all) =>
      all.slice(place).reduce((sum, { most }) => sum + most, this.#mostByPairs),
    );
    this.#among = among;
    this.#isListed = isListed;
  }

  /** The best pages that were not taken before, in order. Of equal pages the older comes first. */
  take(count: number): ScoredPage[] {
    const best = new Shortlist(count);
    const lastId = Math.max(0, ...this.#signals.map(({ ids }) => ids.at(-1) ?? 0));
    const block = new Block(this.#among, this.#leftOut);
    const read = new Int32Array(this.#signals.length);
    for (let first = 0; first <= lastId; first += BLOCK_SIZE) {
      block.moveTo(first, best.toBeat - this.#mostByPairs);
      for (let place = 0; place < read.length; place++) {
        if (!block.keepAbove(best.toBeat - (this.#mostFrom[place] as number))) break;
        const signal = this.#signals[place] as Signal;
        const from = seek(signal.ids, first, read[place]);
        const to = seek(signal.ids, first + BLOCK_SIZE, from);
        signal.addTo(block, from, to);
        read[place] = to;
      }
      for (const id of block.finalists.sort((a, b) => a - b)) this.#weigh(id, block.sumOf(id), best);
    }
    this.leaveOut(Int32Array.from(best.pages, ({ id }) => id).sort());
    return best.pages;
  }

  leaveOut(ids: IdList): void {
    this.#leftOut = union([this.#leftOut, ids]);
  }

  #weigh(id: number, sum: number, best: Shortlist): void {
    let [score, mostToCome] = [sum, this.#mostByPairs];
    for (const { gain, isIn } of this.#pairs) {
      if (score + mostToCome <= best.toBeat) return;
      if (isIn(id)) score += gain;
      mostToCome -= gain;
    }
    if (score > best.toBeat && this.#isListed(id)) best.add({ id, score });
  }
}

/** The sums of the gains so far, for the pages of one block at a time. */
export class Block {
  /** The pages whose sums have passed the goal. */
  readonly finalists: number[] = [];
  /** A page that may not be listed has minus infinity. */
  readonly #sums = new Float64Array(BLOCK_SIZE);
  readonly #among: IdList | null;
  readonly #leftOut: IdList;
  #first = 0;
  #goal = 0;
  #least = 0;
  #best = 0;

  constructor(among: IdList | null, leftOut: IdList) {
    this.#among = among;
    this.#leftOut = leftOut;
  }

  moveTo(first: number, goal: number): void {
    this.#first = first;
    this.#goal = Math.max(0, goal);
    this.finalists.length = 0;
    this.#sums.fill(this.#among ? -Infinity : 0);
    this.#best = !this.#among || this.#set(this.#among, 0) > 0 ? 0 : -Infinity;
    this.#set(this.#leftOut, -Infinity);
  }

  /** From now on, only pages with a higher sum are wanted. False if there are none. */
  keepAbove(least: number): boolean {
    this.#least = least;
    return this.#best > least;
  }

  wants(id: number): boolean {
    return this.sumOf(id) > this.#least;
  }

  add(id: number, gain: number): void {
    const before = this.sumOf(id);
    const sum = before + gain;
    this.#sums[id - this.#first] = sum;
    if (sum > this.#best) this.#best = sum;
    if (sum > this.#goal && before <= this.#goal) this.finalists.push(id);
  }

  sumOf(id: number): number {
    return this.#sums[id - this.#first] as number;
  }

  /** Says how many of the ids are in the block. */
  #set(ids: IdList, sum: number): number {
    const from = seek(ids, this.#first);
    const to = seek(ids, this.#first + BLOCK_SIZE, from);
    for (let index = from; index < to; index++) this.#sums[(ids[index] as number) - this.#first] = sum;
    return to - from;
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
