/*
 * A posting is what the index knows of one term in one page:
 *
 *     page id, in 4 bytes | size of the rest | mentions << 5, emphasis << 1, is spelt so | gaps between positions…
 *
 * All but the id are varints. Postings stand alone, so a term's list is its postings end to end, and SQL can join lists.
 */
import { formsOf, workOutForms } from './fold.js';
import type { Language } from './languages.js';

/** A title's words have the positions from here on. */
export const TITLE_START: number = 2 ** 27;

export const ID_BYTES = 4;
export const MOST_EMPHASIS = 15;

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
      pushVarint(bytes, varintLength(counts) + gaps.length);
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
export function sizeAt(bytes: Uint8Array, start: number): number {
  const size = varintAt(bytes, start);
  return varintLength(size) + size;
}

export function varintAt(bytes: Uint8Array, at: number): number {
  const byte = bytes[at] as number;
  return byte < 128 ? byte : (byte & 127) | (varintAt(bytes, at + 1) << 7);
}

function varintLength(value: number): number {
  return value < 128 ? 1 : 1 + varintLength(value >>> 7);
}

function pushVarint(bytes: number[], value: number): void {
  let rest = value;
  for (; rest >= 128; rest >>>= 7) bytes.push(128 + (rest & 127));
  bytes.push(rest);
}
