/*
 * A posting is what the index knows of one term in one page:
 *
 *     page id, in 4 bytes | size of the rest | mentions << 5, emphasis << 1, is spelt so | gaps between positions…
 *
 * All but the id are varints. Postings stand alone, so a term's list is its postings end to end, and SQL can join lists.
 */
import { formsOf, workOutForms } from './fold.js';
import { Finder, type IdList, overlapOf } from './id-list.js';
import type { Language } from './languages.js';

/** A title's words have the positions from here on. */
export const TITLE_START: number = 2 ** 27;

const ID_BYTES = 4;
const MOST_EMPHASIS = 15;

/** What each of some words adds to its terms. */
export interface FieldWeight {
  /** These count for less in a long page. */
  readonly mentions?: number;
  /** This does not, and each term gets it once however often it comes. */
  readonly emphasis?: number;
  /** The position of the first word. Without it the words match no phrase. */
  readonly start?: number;
}

/** A page's terms, and their postings end to end, less the ids. */
export interface EncodedPostings {
  readonly terms: readonly string[];
  readonly bytes: Buffer;
  /** The rest of a huge page, in parts. Of a term that comes twice, the first counts. */
  readonly overflow?: readonly Overflow[];
}

export interface Overflow {
  /** Joined by spaces. */
  readonly terms: string;
  readonly bytes: Buffer;
}

/** Many terms' lists in one buffer. */
export interface TermLists {
  readonly bytes: Buffer;
  readonly places: ReadonlyMap<string, { readonly start: number; readonly end: number }>;
}

class Posting {
  mentions = 0;
  emphasis = 0;
  isSpelling = false;
  readonly gaps: number[] = [];
  position = 0;
  emphasisedBy: FieldWeight | null = null;
}

/** Gathers the postings of one page. Positions must be given in rising order. */
export class PagePostings {
  readonly #postings = new Map<string, Posting>();
  readonly #language: Language | null;

  constructor(language: Language | null) {
    this.#language = language;
  }

  addWords(words: readonly string[], field: FieldWeight): this {
    let position = field.start;
    for (const word of words) {
      const { term, terms, spelling } = formsOf(word, this.#language);
      for (const each of terms) this.#note(each, field, position).isSpelling ||= each === spelling;
      if (spelling && spelling !== term) this.#postingOf(spelling).isSpelling = true;
      if (position !== undefined && term !== '') position++;
    }
    return this;
  }

  /** For tags, and for stems whose words are not known. */
  addTerms(terms: readonly string[], field: FieldWeight = {}): this {
    for (const [index, term] of terms.entries()) {
      this.#note(term, field, field.start === undefined ? undefined : field.start + index);
    }
    return this;
  }

  encode(): EncodedPostings {
    const bytes: number[] = [];
    this.#postings.forEach(({ mentions, emphasis, isSpelling, gaps }) => {
      const counts = packed(mentions, emphasis, isSpelling);
      pushVarint(bytes, Math.ceil((32 - Math.clz32(counts | 1)) / 7) + gaps.length);
      pushVarint(bytes, counts);
      for (const byte of gaps) bytes.push(byte);
    });
    return { terms: [...this.#postings.keys()], bytes: Buffer.from(bytes) };
  }

  #note(term: string, field: FieldWeight, position: number | undefined): Posting {
    const posting = this.#postingOf(term);
    posting.mentions += field.mentions ?? 0;
    if (posting.emphasisedBy !== field) posting.emphasis += field.emphasis ?? 0;
    posting.emphasisedBy = field;
    if (position === undefined) return posting;
    pushVarint(posting.gaps, position - posting.position);
    posting.position = position;
    return posting;
  }

  #postingOf(term: string): Posting {
    let posting = this.#postings.get(term);
    if (!posting) {
      posting = new Posting();
      this.#postings.set(term, posting);
    }
    return posting;
  }
}

/** As `PagePostings` would give for one mention of each word, but with no object for each, so in far less memory. */
export function overflowOf(words: readonly string[], language: Language | null): Overflow {
  const counts = new Map<string, number>();
  for (const word of words) {
    const { terms, spelling } = workOutForms(word, language);
    if (spelling) counts.set(spelling, packed(0, 0, true));
    for (const term of terms) counts.set(term, packed(1, 0, term === spelling));
  }
  return { terms: [...counts.keys()].join(' '), bytes: Buffer.from([...counts.values()].flatMap((byte) => [1, byte])) };
}

/** One term's postings. Only the ids are read at once, and the rest when it is asked for by index. */
export class PostingList extends Finder {
  readonly ids: IdList;
  readonly #bytes: Buffer;
  /** Where each posting's size is. */
  readonly #starts: Int32Array;
  #at = 0;
  #end = 0;

  /** Reads the postings of the pages that have 1 in `flags`. */
  static of(bytes: Buffer, flags: Uint8Array): PostingList {
    const most = Math.min(Math.floor(bytes.length / (ID_BYTES + 2)), flags.length);
    const [ids, starts] = [new Int32Array(most), new Int32Array(most)];
    const count = findPostings(bytes, flags, ids, starts);
    return new PostingList(bytes, ids.subarray(0, count), starts);
  }

  private constructor(bytes: Buffer, ids: IdList, starts: Int32Array) {
    super(ids);
    this.#bytes = bytes;
    this.ids = ids;
    this.#starts = starts;
  }

  only(ids: IdList): PostingList {
    const { left } = overlapOf(this.ids, ids);
    const pick = (values: Int32Array): Int32Array => left.map((index) => values[index] as number);
    return new PostingList(this.#bytes, pick(this.ids), pick(this.#starts));
  }

  mentions(index: number): number {
    return this.#counts(index) >>> 5;
  }

  emphasis(index: number): number {
    return (this.#counts(index) >>> 1) & MOST_EMPHASIS;
  }

  /** The pages in which the term has at least so much emphasis. */
  withEmphasis(least: number): IdList {
    const ids: number[] = [];
    for (let index = 0; index < this.ids.length; index++) {
      if (this.emphasis(index) >= least) ids.push(this.ids[index] as number);
    }
    return Int32Array.from(ids);
  }

  /** Whether the page has a word that is spelt just as the term is. */
  isSpelling(index: number): boolean {
    return (this.#counts(index) & 1) === 1;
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

  /** In most postings the size and the counts are a byte each. */
  #counts(index: number): number {
    const at = this.#starts[index] as number;
    const counts = this.#bytes[at + 1] as number;
    return ((this.#bytes[at] as number) | counts) < 128 ? counts : this.#open(index);
  }

  /** Gives a posting's packed counts, and leaves `#next` at its positions. */
  #open(index: number): number {
    this.#at = this.#starts[index] as number;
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

/** Fills `ids` and `starts`, and says how far. */
function findPostings(bytes: Buffer, flags: Uint8Array, ids: IdList, starts: Int32Array): number {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let count = 0;
  for (let at = ID_BYTES; at < bytes.length; at += sizeAt(bytes, at) + ID_BYTES) {
    const id = view.getInt32(at - ID_BYTES);
    if (flags[id] !== 1) continue;
    ids[count] = id;
    starts[count++] = at;
  }
  return count;
}

/** A term's list without some pages, or null if it has none of them. */
export function listWithout(list: Buffer, isDropped: (id: number) => boolean): Buffer | null {
  const runs: Buffer[] = [];
  let start = 0;
  for (let at = 0, end = 0; at < list.length; at = end) {
    end = at + ID_BYTES + sizeAt(list, at + ID_BYTES);
    if (!isDropped(list.readInt32BE(at))) continue;
    runs.push(list.subarray(start, at));
    start = end;
  }
  return runs.length === 0 ? null : Buffer.concat([...runs, list.subarray(start)]);
}

/** Those of `starts` that have one of `positions` just `distance` after them. Both are in rising order. */
export function followed(starts: readonly number[], positions: readonly number[], distance: number): number[] {
  let next = 0;
  return starts.filter((start) => {
    while ((positions[next] ?? Infinity) < start + distance) next++;
    return positions[next] === start + distance;
  });
}

/** The page must have the term. */
export function postingOf({ terms, bytes }: EncodedPostings, id: number, term: string): Buffer {
  let at = 0;
  for (let index = terms.indexOf(term); index > 0; index--) at += sizeAt(bytes, at);
  const start = Buffer.alloc(ID_BYTES);
  start.writeInt32BE(id);
  return Buffer.concat([start, bytes.subarray(at, at + sizeAt(bytes, at))]);
}

/** Turns the postings of pages, in rising order of id, into a list for each term. */
export function listsOf(pages: readonly (EncodedPostings & { readonly id: number })[]): TermLists {
  const lists = new Map<string, { start: number; end: number }>();
  const owners = pages.map(({ terms, bytes }) => {
    let at = 0;
    return terms.map((term) => {
      let list = lists.get(term);
      if (!list) {
        list = { start: 0, end: 0 };
        lists.set(term, list);
      }
      const size = sizeAt(bytes, at);
      list.end += ID_BYTES + size;
      at += size;
      return list;
    });
  });
  let total = 0;
  for (const list of lists.values()) {
    const size = list.end;
    list.start = list.end = total;
    total += size;
  }
  const all = Buffer.allocUnsafe(total);
  for (const [page, { id, bytes }] of pages.entries()) {
    let at = 0;
    for (const list of owners[page] ?? []) {
      let to = all.writeInt32BE(id, list.end);
      for (const end = at + sizeAt(bytes, at); at < end; ) all[to++] = bytes[at++] as number;
      list.end = to;
    }
  }
  return { bytes: all, places: lists };
}

function packed(mentions: number, emphasis: number, isSpelling: boolean): number {
  return mentions * 32 + Math.min(emphasis, MOST_EMPHASIS) * 2 + Number(isSpelling);
}

/** Of the posting without an id that starts here. */
function sizeAt(bytes: Buffer, start: number): number {
  if ((bytes[start] as number) < 128) return 1 + (bytes[start] as number);
  let size = 0;
  for (let at = start, shift = 0, byte = 128; byte >= 128; shift += 7) {
    byte = bytes[at++] as number;
    size += 1 + ((byte & 127) << shift);
  }
  return size;
}

function pushVarint(bytes: number[], value: number): void {
  let rest = value;
  for (; rest >= 128; rest >>>= 7) bytes.push(128 + (rest & 127));
  bytes.push(rest);
}
