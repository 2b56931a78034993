const ROOT = 0;

/**
 * Finds which of many strings occur in a text, in one pass over the text (Aho and Corasick, 1975).
 * The states are a trie, numbered level by level so that each one's children stand together in flat arrays.
 */
export class SubstringFinder {
  readonly #needles: readonly string[];
  /** The character that leads to each state. */
  readonly #characters: Uint16Array;
  /** A state's children run from its own entry here to the next state's. */
  readonly #firstChild: Int32Array;
  /** The state for the longest proper suffix that is in the trie. */
  readonly #fallback: Int32Array;
  /** The longest needle that ends at each state, or -1. */
  readonly #longest: Int32Array;
  /** For each needle, the longest other needle that it ends with, or -1. */
  readonly #shorter: Int32Array;

  /** No needle may be empty. */
  constructor(needles: Iterable<string>) {
    const sorted = [...new Set(needles)].sort();
    const size = sorted.reduce(
      (sum, needle, index) => sum + needle.length - sharedLength(sorted[index - 1], needle),
      1,
    );
    this.#needles = sorted;
    this.#characters = new Uint16Array(size);
    this.#firstChild = new Int32Array(size + 1).fill(size);
    this.#fallback = new Int32Array(size);
    this.#longest = new Int32Array(size).fill(-1);
    this.#shorter = new Int32Array(sorted.length);
    this.#build(size);
  }

  /** The needles that occur in at least one of the texts. */
  foundIn(texts: readonly string[]): Set<string> {
    const found = new Set<number>();
    for (const text of texts) {
      for (let at = 0, state = ROOT; at < text.length; at++) {
        state = this.#step(state, text.charCodeAt(at));
        for (
          let index = this.#longest[state] ?? -1;
          index >= 0 && !found.has(index);
          index = this.#shorter[index] ?? -1
        )
          found.add(index);
      }
    }
    return new Set([...found].map((index) => this.#needles[index] ?? ''));
  }

  #build(size: number): void {
    // A state stands for a prefix: its length, and the run of sorted needles that go on from it.
    const [depths, starts, ends] = [new Int32Array(size), new Int32Array(size), new Int32Array(size)];
    ends[ROOT] = this.#needles.length;
    for (let state = ROOT, child = 1; state < size; state++) {
      const [depth, end] = [depths[state] ?? 0, ends[state] ?? 0];
      this.#firstChild[state] = child;
      for (let index = starts[state] ?? 0; index < end; child++) {
        const isWhole = this.#needles[index]?.length === depth + 1;
        this.#link(state, child, this.#needles[index]?.charCodeAt(depth) ?? 0, isWhole ? index : -1);
        depths[child] = depth + 1;
        starts[child] = isWhole ? index + 1 : index;
        while (index < end && this.#needles[index]?.charCodeAt(depth) === this.#characters[child]) index++;
        ends[child] = index;
      }
    }
  }

  #link(parent: number, child: number, character: number, needle: number): void {
    const fallback = parent === ROOT ? ROOT : this.#step(this.#fallback[parent] ?? ROOT, character);
    const inherited = this.#longest[fallback] ?? -1;
    this.#characters[child] = character;
    this.#fallback[child] = fallback;
    this.#longest[child] = needle >= 0 ? needle : inherited;
    if (needle >= 0) this.#shorter[needle] = inherited;
  }

  #step(from: number, character: number): number {
    for (let state = from; ; state = this.#fallback[state] ?? ROOT) {
      let low = this.#firstChild[state] ?? 0;
      let high = this.#firstChild[state + 1] ?? 0;
      while (low < high) {
        const middle = (low + high) >>> 1;
        const difference = character - (this.#characters[middle] ?? 0);
        if (difference === 0) return middle;
        if (difference > 0) low = middle + 1;
        else high = middle;
      }
      if (state === ROOT) return ROOT;
    }
  }
}

function sharedLength(previous: string | undefined, text: string): number {
  let length = 0;
  while (length < text.length && previous?.[length] === text[length]) length++;
  return length;
}
