// Counting in bounded memory, however long a log is.

const MAX_HASHES = 256;

/** How many different hashes were added: exactly up to 256, and to within about a tenth above that. */
export class DistinctCount {
  #hashes: number[] = [];
  /** Only the hashes that this divides are kept, and each stands for this many. */
  #weight = 1;

  get size(): number {
    return this.#hashes.length * this.#weight;
  }

  get isExact(): boolean {
    return this.#weight === 1;
  }

  add(hash: number): void {
    if (hash % this.#weight !== 0 || this.#hashes.includes(hash)) return;
    // Most addresses come once, and a first push would reserve room for many more.
    if (this.#hashes.length === 0) this.#hashes = [hash];
    else this.#hashes.push(hash);
    if (this.#hashes.length <= MAX_HASHES) return;
    this.#weight *= 2;
    this.#hashes = this.#hashes.filter((kept) => kept % this.#weight === 0);
  }
}

/** Records by name. When it is full, the half that ranks lowest is dropped. */
export class TopTable<Row> {
  readonly #rows = new Map<string, Row>();
  readonly #capacity: number;
  readonly #rankOf: (row: Row) => number;
  readonly #onDrop: ((row: Row) => void) | undefined;
  #hasDropped = false;

  constructor(capacity: number, rankOf: (row: Row) => number, onDrop?: (row: Row) => void) {
    this.#capacity = capacity;
    this.#rankOf = rankOf;
    this.#onDrop = onDrop;
  }

  get hasDropped(): boolean {
    return this.#hasDropped;
  }

  /** The row of that name. If there is none, `create` makes it, from a copy of the name that is safe to keep. */
  rowFor(name: string, create: (name: string) => Row): Row {
    const known = this.#rows.get(name);
    if (known !== undefined) return known;
    if (this.#rows.size >= this.#capacity) this.#dropHalf();
    const kept = detached(name);
    const row = create(kept);
    this.#rows.set(kept, row);
    return row;
  }

  /** The highest first. */
  ranked(): Row[] {
    return [...this.#rows.values()].sort((a, b) => this.#rankOf(b) - this.#rankOf(a));
  }

  #dropHalf(): void {
    const ranks = Float64Array.from(this.#rows.values(), this.#rankOf).sort();
    const half = Math.ceil(ranks.length / 2);
    const median = ranks[half - 1] ?? 0;
    // Of those that tie with the median, the oldest go.
    let ties = half - ranks.indexOf(median);
    for (const [name, row] of this.#rows) {
      const rank = this.#rankOf(row);
      if (rank > median || (rank === median && ties-- <= 0)) continue;
      this.#rows.delete(name);
      this.#onDrop?.(row);
    }
    this.#hasDropped = true;
  }
}

/** A copy of a byte string. A part cut from a string keeps the whole in memory, which here is a chunk of the log. */
export function detached(text: string): string {
  return Buffer.from(text, 'latin1').toString('latin1');
}
