import { counted } from '../../formats/quantities.js';
import { dayOf } from '../../formats/time.js';
import type { SearchResult } from '../../library/search/results.js';
import { splitAtHits } from '../../library/search/results.js';
import {
  aside,
  type Block,
  form,
  heading,
  type ListEntry,
  type PageLinkTarget,
  type PortalPage,
  text,
} from '../document.js';
import { QUERY_SYNTAX } from './forms.js';
import { pageLinks, pageSuffix, windowOf } from './paging.js';
import type { Reading } from './reading.js';

const RESULTS_A_PAGE = 10;

export function searchPage({ view, place }: Reading): PortalPage {
  const query = place.argument ?? '';
  const found = view.index.search(query, windowOf(place, RESULTS_A_PAGE));
  const title = `Search for ${query}`;
  const top = [heading(title, 1), form(place, 'Search')];
  if (found.total === 0) return { title, blocks: [...top, text('Nothing was found. Try fewer words.'), QUERY_SYNTAX] };
  const tally = `${found.total_is_estimate ? 'About ' : ''}${counted(found.total, 'result')}${pageSuffix(place)}`;
  const entries: Block = { kind: 'entries', entries: found.results.map(entryOf) };
  return { title, blocks: [...top, aside(tally), entries, pageLinks(place, found.next_offset !== null)] };
}

function entryOf({ url, title, snippet, hits, source, type, date, cached, duplicates }: SearchResult): ListEntry {
  const copy: PageLinkTarget[] = cached ? [{ to: { route: 'cached', argument: url }, label: 'Cached copy' }] : [];
  return {
    url,
    title,
    excerpt: snippet ? splitAtHits(snippet, hits) : [],
    facts: [
      ...(type === 'image' ? ['image'] : []),
      `${source === 'crawl' ? 'crawled' : 'self-indexed'} ${dayOf(date)}`,
      ...(duplicates > 0 ? [counted(duplicates, 'duplicate')] : []),
    ],
    actions: [...copy, { to: { route: 'backlinks', argument: url }, label: 'Backlinks' }],
  };
}
