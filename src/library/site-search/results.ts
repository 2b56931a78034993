import * as z from 'zod';
import { untrusted } from '../../page/results/common.js';
import { searchResults } from '../search/results.js';

export const siteSearchResults = searchResults.extend({
  site: z.string().describe('The site or folder that was searched'),
  searched: z.enum(['library', 'self-index', 'nothing']),
  message: z.string().optional().describe('Why nothing was searched, or why pages were left out'),
  search_links: z
    .array(z.object({ url: untrusted('a URL'), text: untrusted("the link's text").nullable() }))
    .optional()
    .describe("Where nothing was searched: the site's own search, from its front page"),
});
export type SiteSearchResults = z.infer<typeof siteSearchResults>;
export type SearchLink = NonNullable<SiteSearchResults['search_links']>[number];
