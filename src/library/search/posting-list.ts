import { Finder, type IdList, seek, sharedIndexes } from './id-list.js';
import { ID_BYTES, MOST_EMPHASIS, sizeAt, varintAt } from './postings.js';

const MOST_MENTIONS = 0xffff;
/** A posting has an id, a size and its counts at the least. */
const LEAST_BYTES = ID_BYTES + 2;

/** How much some pages use a word. The three are in step. */
export interface WordUses {
  readonly ids: IdList;
  readonly mentions: Uint16Array;
  readonly emphasis: Uint8Array;
}

interface Columns extends WordUses {
  /** Where each posting's size is, as if the parts were end to end. */
  readonly starts: Int32Array;
}

/** One term's postings, in the format of postings.ts. Positions are read only when they are asked for. */
export class PostingList extends Finder implements WordUses {
  readonly ids: IdList;
  readonly mentions: Uint16Array;
  readonly emphasis: Uint8Array;
  readonly #starts: Int32Array;
  readonly #parts: readonly Uint8Array[];
  readonly #partEnds: Int32Array;
  #bytes: Uint8Array = new Uint8Array();
  #at = 0;
  #end = 0;

  /** Reads the postings of the pages that have 1 in `flags`. Joining the parts first would take as long again. */
  static of(parts: readonly Uint8Array[], flags: Uint8Array): PostingList {
    const size = parts.reduce((sum, { length }) => sum + length, 0);
    const most = Math.min(Math.floor(size / LEAST_BYTES), flags.length);
    const [ids, starts] = [new Int32Array(most), new Int32Array(most)];
    const columns = { ids, starts, mentions: new Uint16Array(most), emphasis: new Uint8Array(most) };
    let [count, offset] = [0, 0];
    for (const part of parts) {
      count = readPart(part, offset, flags, columns, count);
      offset += part.length;
    }
    return new PostingList(parts, { ...columns, ids: ids.subarray(0, count) });
  }

  private constructor(parts: readonly Uint8Array[], { ids, mentions, emphasis, starts }: Columns) {
    super(ids);
    this.ids = ids;
    this.mentions = mentions;
    this.emphasis = emphasis;
    this.#starts = starts;
    this.#parts = parts;
    let end = 0;
    this.#partEnds = Int32Array.from(parts, ({ length }) => (end += length));
  }

  only(ids: IdList): PostingList {
    const indexes = sharedIndexes(this.ids, ids);
    const pick = (column: ArrayLike<number>): Int32Array => indexes.map((index) => column[index] as number);
    return new PostingList(this.#parts, {
      ids: pick(this.ids),
      starts: pick(this.#starts),
      mentions: Uint16Array.from(pick(this.mentions)),
      emphasis: Uint8Array.from(pick(this.emphasis)),
    });
  }

  /** Whether the page has a word that is spelt just as the term is. */
  isSpelling(index: number): boolean {
    return (this.#open(index) & 1) === 1;
  }

  positions(index: number): number[] {
    const positions: number[] = [];
    this.#open(index);
    for (let position = this.#next(0); position >= 0; position = this.#next(position)) positions.push(position);
    return positions;
  }

  /** Whether the other list's term comes just `distance` words after this one, somewhere in their page. */
  isFollowedBy(index: number, other: PostingList, otherIndex: number, distance: number): boolean {
    if (other === this) return followed(this.positions(index), this.positions(index), distance).length > 0;
    this.#open(index);
    other.#open(otherIndex);
    let first = this.#next(0);
    let second = other.#next(0);
    while (first >= 0 && second >= 0 && first + distance !== second) {
      if (first + distance < second) first = this.#next(first);
      else second = other.#next(second);
    }
    return first >= 0 && second >= 0;
  }

  /** Gives a posting's packed counts, and leaves `#next` at its positions. */
  #open(index: number): number {
    const start = this.#starts[index] as number;
    const part = seek(this.#partEnds, start);
    this.#bytes = this.#parts[part] as Uint8Array;
    this.#at = start - (this.#partEnds[part] as number) + this.#bytes.length;
    const size = this.#varint();
    this.#end = this.#at + size;
    return this.#varint();
  }

  /** The position after `previous`, or -1. */
  #next(previous: number): number {
    return this.#at < this.#end ? previous + this.#varint() : -1;
  }

  #varint(): number {
    let value = 0;
    for (let shift = 0, byte = 128; byte >= 128; shift += 7) {
      byte = this.#bytes[this.#at++] as number;
      value |= (byte & 127) << shift;
    }
    return value;
  }
}

/** Fills the columns from the index `from` on, and says how far. Most of a search for a common word is spent here. */
function readPart(bytes: Uint8Array, offset: number, flags: Uint8Array, columns: Columns, from: number): number {
  const { ids, starts, mentions, emphasis } = columns;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let count = from;
  for (let at = 0; at < bytes.length; ) {
    const id = view.getInt32(at);
    const start = at + ID_BYTES;
    const size = bytes[start] as number;
    let counts = bytes[start + 1] as number;
    at = start + 1 + size;
    // In most postings the size and the counts are a byte each.
    if ((size | counts) >= 128) {
      at = start + sizeAt(bytes, start);
      counts = varintAt(bytes, at - varintAt(bytes, start));
    }
    if (flags[id] !== 1) continue;
    ids[count] = id;
    starts[count] = offset + start;
    mentions[count] = Math.min(counts >>> 5, MOST_MENTIONS);
    emphasis[count++] = (counts >>> 1) & MOST_EMPHASIS;
  }
  return count;
}

/** For each of `ids`, the best use of a word in any of its forms. */
export function bestUses(ids: IdList, forms: readonly WordUses[]): WordUses {
  const [only] = forms;
  if (only?.ids.length === ids.length && forms.length === 1) return only;
  const [mentions, emphasis] = [new Uint16Array(ids.length), new Uint8Array(ids.length)];
  for (const form of forms) {
    for (let index = 0, at = 0; index < form.ids.length; index++) {
      while ((ids[at] as number) < (form.ids[index] as number)) at++;
      mentions[at] = Math.max(mentions[at] as number, form.mentions[index] as number);
      emphasis[at] = Math.max(emphasis[at] as number, form.emphasis[index] as number);
    }
  }
  return { ids, mentions, emphasis };
}

/** Those of `starts` that have one of `positions` just `distance` after them. Both are in rising order. */
export function followed(starts: readonly number[], positions: readonly number[], distance: number): number[] {
  let next = 0;
  return starts.filter((start) => {
    while ((positions[next] ?? Infinity) < start + distance) next++;
    return positions[next] === start + distance;
  });
}
