import type { FeedFormat } from '../../formats/feed.js';
import type { OwnTitle } from '../../page/text/title.js';
import type { EncodedPostings } from './postings.js';

/** `page` is a self-indexed page whose name does not tell its type. */
export const PAGE_TYPES = ['gemtext', 'text', 'menu', 'image', 'page'] as const;
export type PageType = (typeof PAGE_TYPES)[number];

export interface EntryLink {
  readonly target: string;
  readonly pageKey: string | null;
  readonly text: string | null;
  /** Those by which the link's text finds its target. */
  readonly terms: readonly string[];
  readonly isToOtherSite: boolean;
  /** The date that a log or a feed gives to a post of its own site. */
  readonly published: number | null;
  /** That of the target. */
  readonly hiddenFrom: number;
}

/** All that is stored of one page or image. */
export interface IndexEntryRow extends OwnTitle {
  readonly url: string;
  /** Equal for all the names of a page. Null where it is the URL itself. */
  readonly pageKey: string | null;
  readonly origin: string;
  /** Stands for an origin, or for one user's folder on it. */
  readonly site: number;
  readonly isFrontPage: boolean;
  readonly type: PageType;
  readonly lang: string | null;
  readonly fetchedAt: number;
  readonly hiddenFrom: number;
  /** Equal for duplicates. */
  readonly fingerprint: number;
  readonly postings: EncodedPostings;
  /** In words. */
  readonly length: number;
  /** By its file name or its text. */
  readonly published?: number | null;
  /** When the first date comes that was still in the future as the page was read. */
  readonly reindexAt?: number | null;
  readonly subtitle?: string | null;
  readonly stagedIndex?: number | null;
  readonly checksum?: number | null;
  readonly feed?: FeedFormat | null;
  readonly lastPost?: number | null;
  /** What snippets are cut from. */
  readonly text?: string | null;
  readonly links?: readonly EntryLink[];
  readonly images?: readonly IndexEntryRow[];
}

/** The bounds of the URLs that start with a prefix. Canonical URLs are ASCII. */
export function prefixRange(prefix: string): [from: string, to: string] {
  return [prefix, `${prefix}\x7f`];
}

/** `Library.write`, for work that takes many short transactions. */
export type WriteTransaction = <Result>(work: () => Result) => Result;
