import type { FeedFormat } from '../../formats/feed.js';

/** `page` is a self-indexed page whose name does not tell its type. */
export const PAGE_TYPES = ['gemtext', 'text', 'menu', 'image', 'page'] as const;
export type PageType = (typeof PAGE_TYPES)[number];

/** Terms, with a space between each two. */
export interface Fields {
  readonly body: string;
  readonly title: string;
  readonly tags: string;
}

/** How much each term matters in a page. A lower grade is better. */
export interface Weights {
  /** The terms that stand out. */
  readonly graded: readonly (readonly [term: string, grade: number])[];
  /** The grade of every other term. */
  readonly plainGrade: number;
}

export interface EntryLink {
  readonly target: string;
  readonly text: string | null;
  readonly isToOtherSite: boolean;
  readonly bars: number;
}

/** All that is stored of one page or image. */
export interface IndexEntryRow {
  readonly url: string;
  readonly origin: string;
  /** Stands for an origin, or for one user's folder on it. */
  readonly site: number;
  readonly type: PageType;
  readonly title: string;
  readonly lang: string | null;
  readonly fetchedAt: number;
  readonly bars: number;
  /** Equal for duplicates. */
  readonly fingerprint: number;
  readonly fields: Fields;
  readonly grades: Weights;
  readonly edition?: number;
  readonly checksum?: number;
  readonly feed?: FeedFormat | null;
  /** What snippets are cut from. */
  readonly text?: string;
  readonly links?: readonly EntryLink[];
  readonly images?: readonly IndexEntryRow[];
}

/** The bounds of the URLs that start with a prefix. Canonical URLs are ASCII. */
export function prefixRange(prefix: string): [from: string, to: string] {
  return [prefix, `${prefix}\x7f`];
}

/** `Library.write`, for work that takes many short transactions. */
export type WriteTransaction = <Result>(work: () => Result) => Result;
