import * as z from 'zod';
import { untrusted } from '../../page/results/common.js';
import { PAGE_TYPES } from './entry-row.js';

const date = z.string().describe('When it was last fetched');
const paging = { total: z.number(), next_offset: z.number().nullable().describe('Pass as offset to continue') };

export const searchResult = z.object({
  url: untrusted('a URL'),
  title: untrusted('its title, or else what links call it, or its name'),
  snippet: untrusted('a passage of its text').nullable(),
  hits: z.array(z.array(z.number()).length(2)).describe('Start and end of each hit in the snippet, in UTF-16 units'),
  source: z.enum(['crawl', 'self-index']),
  type: z.enum(PAGE_TYPES),
  lang: untrusted('its language tags').nullable(),
  date,
  published: z.string().nullable().describe('When it was posted, where that is known'),
  cached: z.boolean().describe('Whether the archive has a copy to show'),
  duplicates: z.number().describe('How many pages with the same words it stands for, besides itself'),
});
export type SearchResult = z.infer<typeof searchResult>;

export const nearMatch = searchResult.extend({ missing: z.array(z.string()).describe('The words that it lacks') });
export type NearMatch = z.infer<typeof nearMatch>;

export const searchResults = z.object({
  results: z.array(searchResult).describe('Pages with every word'),
  near_matches: z.array(nearMatch).describe('Pages with some of the words, in the places that results leave empty'),
  suggestion: untrusted("the query respelt from the library's words").nullable(),
  empty_reason: z.string().nullable().describe('Why total is 0'),
  ...paging,
  total_is_estimate: z.boolean(),
});
export type SearchResults = z.infer<typeof searchResults>;

const backlinkList = z.object({
  url: z.string(),
  backlinks: z.array(
    z.object({
      url: untrusted('a URL'),
      title: untrusted('its title'),
      text: untrusted("the link's text").nullable(),
      same_site: z.boolean(),
    }),
  ),
  ...paging,
});
export type BacklinkList = z.infer<typeof backlinkList>;

const feedList = z.object({
  feeds: z.array(
    z.object({
      url: untrusted('a URL'),
      title: untrusted('its title'),
      format: z.enum(['atom', 'rss', 'gemtext', 'menu', 'twtxt']),
      date,
      last_post: z.string().nullable().describe('The date of its newest post'),
    }),
  ),
  ...paging,
});
export type FeedList = z.infer<typeof feedList>;

const siteName = z.object({ url: untrusted('a URL'), title: untrusted('its name').nullable() });

const postList = z.object({
  posts: z.array(
    z.object({ url: untrusted('a URL'), title: untrusted('its title'), published: z.string(), site: siteName }),
  ),
  ...paging,
});
export type PostList = z.infer<typeof postList>;

const siteSummary = siteName.extend({ pages: z.number() });
export type SiteSummary = z.infer<typeof siteSummary>;

const siteList = z.object({
  sites: z.array(
    siteSummary.extend({
      source: z.enum(['crawl', 'self-index', 'both']),
      date,
    }),
  ),
  ...paging,
});
export type SiteList = z.infer<typeof siteList>;

const searchStats = z.object({
  pages: z.number(),
  crawled_pages: z.number(),
  self_indexed_pages: z.number(),
  images: z.number(),
  feeds: z.number(),
  sites: z.number(),
  gemini_sites: z.number(),
  gopher_sites: z.number(),
  updated_at: z.string().nullable(),
});
export type SearchStats = z.infer<typeof searchStats>;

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
