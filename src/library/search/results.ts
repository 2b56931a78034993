import * as z from 'zod';
import type { FeedFormat } from '../../formats/feed.js';
import { counted } from '../../formats/quantities.js';
import { untrusted } from '../../page/results/common.js';
import { PAGE_TYPES } from './entry-row.js';

export const searchResult = z.object({
  url: untrusted('a URL'),
  title: untrusted('its title, or else what links call it, or its name'),
  snippet: untrusted('a passage of its text').nullable(),
  hits: z.array(z.array(z.number()).length(2)).describe('Start and end of each hit in the snippet, in UTF-16 units'),
  source: z.enum(['crawl', 'self-index']),
  type: z.enum(PAGE_TYPES),
  lang: untrusted('its language tags').nullable(),
  date: z.string().describe('When it was last fetched'),
  published: z.string().nullable().describe('When it was posted, where that is known'),
  cached: z.boolean().describe('Whether the archive has a copy to show'),
  duplicates: z.number().describe('How many pages with the same words it stands for, besides itself'),
  missing: z.array(z.string()).describe('The words of the query that it lacks'),
});
export type SearchResult = z.infer<typeof searchResult>;

export const searchResults = z.object({
  results: z.array(searchResult).describe('The most relevant first'),
  suggestion: untrusted("the query respelt from the library's words").nullable(),
  empty_reason: z.string().nullable().describe('Why total is 0'),
  notice: z.string().optional().describe('What in the query was not understood'),
  total: z.number().describe('How many pages have every word. The list may go on past them'),
  next_offset: z.number().nullable().describe('Pass as offset to continue'),
  total_is_estimate: z.boolean(),
});
export type SearchResults = z.infer<typeof searchResults>;

/** `total` for a person to read. It says what it counts where the list is seen to hold other pages too. */
export function totalInWords({ results, total, total_is_estimate, next_offset }: SearchResults): string {
  const count = total_is_estimate
    ? `About ${counted(Number(total.toPrecision(2)), 'result')}`
    : counted(total, 'result');
  const hasOthers = results.some(({ missing }) => missing.length > 0) || (next_offset ?? -1) >= total;
  return hasOthers ? `${count} with every word` : count;
}

export type Paged = Pick<SearchResults, 'total' | 'next_offset'>;
type NamedPage = Pick<SearchResult, 'url' | 'title'>;
type NamedSite = { url: string; title: string | null };

export interface BacklinkList extends Paged {
  url: string;
  /** `text` is the link's. */
  backlinks: (NamedPage & { text: string | null; same_site: boolean })[];
}

export interface FeedList extends Paged {
  /** `date` is when it was last fetched. */
  feeds: (NamedPage & { format: FeedFormat; date: string; last_post: string | null })[];
}

/** `summary` is how the page begins. */
export type PageOutline = NamedPage & { summary: string | null; published: string | null };

export interface PageList extends Paged {
  pages: PageOutline[];
}

export interface PostList extends Paged {
  posts: (PageOutline & { published: string; site: NamedSite })[];
  /** The most posts that a site has in the list. Null if all the posts are of one site. */
  per_site: number | null;
}

export type SiteSummary = NamedSite & { pages: number };

export interface SiteList extends Paged {
  sites: (SiteSummary & { source: SearchResult['source'] | 'both'; date: string })[];
}

export interface SearchStats {
  pages: number;
  crawled_pages: number;
  self_indexed_pages: number;
  images: number;
  feeds: number;
  sites: number;
  gemini_sites: number;
  gopher_sites: number;
  updated_at: string | null;
}

/** One that has none goes by its host, and its user's folder if it is in one. */
export function siteNameOf({ url, title }: NamedSite): string {
  return title ?? url.replace(/^gemini:\/\/|\/$/g, '').replace(/^gopher:\/\/([^/]*)(?:\/1)?/, '$1');
}

/** Where a hit starts and ends in a snippet, in UTF-16 units. */
export type Hit = [start: number, end: number];

export interface SnippetPart {
  readonly text: string;
  readonly isHit: boolean;
}

/** Cuts a snippet at its hits, for each face to mark them in its own way. */
export function splitAtHits(snippet: string, hits: readonly (readonly number[])[]): SnippetPart[] {
  const cuts = [0, ...hits.flat(), snippet.length];
  const parts = cuts.slice(1).map((end, index) => ({ text: snippet.slice(cuts[index], end), isHit: index % 2 === 1 }));
  return parts.filter(({ text }) => text !== '');
}
