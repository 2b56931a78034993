import * as z from 'zod';
import { untrusted } from '../../page/results/common.js';
import { searchResult, searchResults } from '../search/results.js';

export const siteSearchResult = searchResult.extend({
  read: z.boolean().optional().describe('In a visit: false if only its link was seen'),
});

export const siteSearchResults = searchResults.extend({
  results: z.array(siteSearchResult),
  site: z.string().describe('The site or folder that was searched'),
  searched: z
    .enum(['library', 'self-index', 'visit', 'nothing'])
    .describe('A visit reads a few pages, and judges the rest by their links'),
  pages_read: z.number().optional().describe('In a visit'),
  message: z.string().optional().describe('How far the search reached'),
  search_links: z
    .array(z.object({ url: untrusted('a URL'), text: untrusted("the link's text").nullable() }))
    .optional()
    .describe("After a visit: the site's own search"),
});
export type SiteSearchResults = z.infer<typeof siteSearchResults>;
export type SearchLink = NonNullable<SiteSearchResults['search_links']>[number];
