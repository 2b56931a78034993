import { isUnspaced, wordsOf } from './terms.js';

/** All the terms of one page are in memory while it is indexed. */
const MAX_BAG_WORDS = 500_000;
const MAX_BAG_CHARACTERS = 8_000_000;
const SLICE_LENGTH = 65_536;

/** The distinct words of a self-indexed page, gathered piece by piece so that a long line is never held whole. */
export class WordBag {
  readonly #words = new Set<string>();
  #characters = 0;

  get size(): number {
    return this.#words.size;
  }

  /** Once it is, further words are dropped. */
  get isFull(): boolean {
    return this.#words.size >= MAX_BAG_WORDS || this.#characters >= MAX_BAG_CHARACTERS;
  }

  /** `text` must not end in the middle of a word. */
  add(text: string): this {
    for (let start = 0; start < text.length && !this.isFull; ) {
      const space = text.indexOf(' ', start + SLICE_LENGTH);
      const end = space < 0 ? text.length : space;
      for (const word of runsOf(text.slice(start, end).toLowerCase())) this.#keep(word);
      start = end;
    }
    return this;
  }

  /** In lower case. The characters of a Chinese or Japanese word are one entry, with a space between each two. */
  get words(): ReadonlySet<string> {
    return this.#words;
  }

  #keep(word: string): void {
    if (this.isFull || word === '' || this.#words.has(word)) return;
    this.#words.add(word);
    this.#characters += word.length;
  }
}

/** The characters of a Chinese or Japanese word are terms that must stay together and in order. */
function runsOf(text: string): string[] {
  return isUnspaced(text) ? text.split(/\s+/).map((word) => wordsOf(word).join(' ')) : wordsOf(text);
}
