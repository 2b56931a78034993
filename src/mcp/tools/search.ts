import * as z from 'zod';
import type { Core } from '../../gate/core.js';
import { searchResult, searchResults } from '../../library/search/results.js';
import { errorResult } from '../../page/results/error.js';
import { libraryExists } from '../../store/library/database.js';
import { defineTool, READS_LOCAL_DATA, type Tool } from '../tool.js';

/** A model needs no marks to find the hits, and its context is scarce. */
const found = searchResults.extend({
  kind: z.literal('search'),
  results: z.array(searchResult.omit({ hits: true, lang: true, duplicates: true })),
});

export function searchTools(core: Core): Tool[] {
  if (!libraryExists(core.settings.places)) return [];
  const tool = defineTool({
    name: 'library_search',
    title: 'Search the library',
    description: 'Search the local index of Gemini and Gopher pages.',
    input: z.object({
      query: z.string().describe('Words, "phrase", -word, OR, site:, intitle:, inurl:, type:image, lang:, protocol:'),
      limit: z.int().min(1).max(50).nullish(),
      offset: z.int().min(0).optional(),
    }),
    output: z.discriminatedUnion('kind', [found, errorResult]),
    annotations: READS_LOCAL_DATA,
    async run({ query, limit, offset }) {
      const { sharedLibrary } = await import('../../library/shared-library.js');
      const asking = { audience: 'model', offset, limit: limit ?? undefined } as const;
      return found.parse({ kind: 'search', ...sharedLibrary(core).searcher.search(query, asking) });
    },
  });
  return [tool];
}
