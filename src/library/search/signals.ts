// The two kinds of thing that a page scores by. Each has its own loop, since a call for each page takes twice as long.
import type { Block, Signal } from './best-pages.js';
import { Finder, type IdList } from './id-list.js';
import type { MatchStore } from './match-store.js';
import type { WordEvidence } from './matcher.js';
import { MOST_LINKING_SITES, type PageFacts } from './page-facts.js';

/** BM25's k1 and b. */
const SATURATION = 1.2;
const LENGTH_EFFECT = 0.75;
/** One link with the word in its text is worth three mentions, and each doubling of such links as many again. */
const LINK_MENTIONS = Float64Array.from({ length: 256 }, (_, links) => 3 * Math.log2(1 + links));
/** Links from other sites multiply a word's mentions: by 1.2 for one site, and by 2 for the most that count. */
const LINK_BOOSTS = Float64Array.from({ length: MOST_LINKING_SITES + 1 }, (_, sites) => (1 + sites) ** (1 / 4));

/** Gains that are known beforehand: one for all the pages, or one for each. */
export class FixedSignal implements Signal {
  readonly ids: IdList;
  readonly most: number;
  readonly #gains: Float64Array | null;

  constructor(ids: IdList, gains: number | Float64Array) {
    this.ids = ids;
    this.most = typeof gains === 'number' ? gains : gains.reduce((most, gain) => Math.max(most, gain), 0);
    this.#gains = typeof gains === 'number' ? null : gains;
  }

  addTo(block: Block, from: number, to: number): void {
    const { ids, most } = this;
    const gains = this.#gains;
    for (let index = from; index < to; index++) {
      const id = ids[index] as number;
      if (block.wants(id)) block.add(id, gains ? (gains[index] as number) : most);
    }
  }
}

/** BM25F for one word. */
export class WordSignal implements Signal {
  readonly ids: IdList;
  readonly most: number;
  readonly #word: WordEvidence;
  readonly #links: Uint8ClampedArray;
  readonly #facts: PageFacts;
  readonly #perWord: number;

  constructor({ facts, visible }: MatchStore, word: WordEvidence, worth: number) {
    this.ids = word.ids;
    this.most = worth;
    this.#word = word;
    this.#links = new Uint8ClampedArray(word.ids.length);
    this.#facts = facts;
    this.#perWord = LENGTH_EFFECT / visible.averageLength;
    const inWord = new Finder(word.ids);
    for (const [index, id] of word.linked.ids.entries()) {
      this.#links[inWord.indexOf(id)] = word.linked.links[index] as number;
    }
  }

  addTo(block: Block, from: number, to: number): void {
    const { ids, mentions, emphasis } = this.#word;
    const [links, facts, perWord, worth] = [this.#links, this.#facts, this.#perWord, this.most];
    for (let index = from; index < to; index++) {
      const id = ids[index] as number;
      if (!block.wants(id)) continue;
      const inText = (mentions[index] as number) / (1 - LENGTH_EFFECT + perWord * facts.length(id));
      const inLinks = LINK_MENTIONS[links[index] as number] as number;
      const weight = ((emphasis[index] as number) + inText + inLinks) * (LINK_BOOSTS[facts.linkingSites(id)] as number);
      block.add(id, (worth * weight) / (weight + SATURATION));
    }
  }
}
