export type FeedFormat = 'atom' | 'rss' | 'gemtext' | 'menu' | 'twtxt';

/** A field that is missing or cannot be read is null: a bad entry loses a field, never the feed. */
export interface FeedEntry {
  readonly title: string | null;
  readonly url: string | null;
  /** Milliseconds since 1970. */
  readonly updated: number | null;
}

export interface Feed {
  readonly format: FeedFormat;
  readonly title: string | null;
  /** In the order of the source. */
  readonly entries: readonly FeedEntry[];
}

/** Keeps the first of the entries that share a URL. */
export function withoutRepeats(entries: readonly FeedEntry[]): FeedEntry[] {
  const seen = new Set<string>();
  return entries.filter(({ url }) => url === null || (!seen.has(url) && seen.add(url)));
}
