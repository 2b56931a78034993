import type { FeedFormat } from '../../formats/feed.js';

/** Bits that say who may not see a page. `everyone` hides a self-index until all of it has been read. */
export const BARS = { reader: 1, webproxy: 2, archive: 4, everyone: 8 } as const;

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
export interface Grades {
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
export interface Entry {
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
  readonly grades: Grades;
  readonly edition?: number;
  readonly checksum?: number;
  readonly feed?: FeedFormat | null;
  /** What snippets are cut from. */
  readonly text?: string;
  readonly links?: readonly EntryLink[];
  readonly images?: readonly Entry[];
}

/** The bounds of the URLs that start with a prefix. Canonical URLs are ASCII. */
export function prefixRange(prefix: string): [from: string, to: string] {
  return [prefix, `${prefix}\x7f`];
}
