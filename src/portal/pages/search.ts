import { counted } from '../../formats/quantities.js';
import { dayOf } from '../../formats/time.js';
import { type SearchResult, splitAtHits } from '../../library/search/results.js';
import type { LibraryView } from '../../library/view.js';
import { actions, type Block, form, heading, type ListEntry, type PortalPage, text } from '../document.js';
import type { Route } from '../routes.js';
import { TIPS_LINK } from './forms.js';
import { listPage } from './paging.js';

const RESULTS_A_PAGE = 10;

export function searchPage(view: LibraryView, route: Route): PortalPage {
  const query = route.argument ?? '';
  const { found, tally, links } = listPage(route, { size: RESULTS_A_PAGE }, (window) =>
    view.index.search(query, window),
  );
  const title = `Search for ${query}`;
  const top = [heading(title, 1), form(route, 'Search')];
  if (found.total === 0)
    return { title, blocks: [...top, text('Nothing was found. Try fewer words.'), actions(TIPS_LINK)] };
  const count = `${found.total_is_estimate ? 'About ' : ''}${counted(found.total, 'result')}`;
  const entries: Block = { kind: 'entries', entries: found.results.map(entryOf) };
  return { title, blocks: [...top, ...tally(count), entries, links] };
}

function entryOf({ url, title, snippet, hits, source, type, date, cached, duplicates }: SearchResult): ListEntry {
  return {
    url,
    title,
    copy: cached ? { route: 'cached', argument: url } : undefined,
    excerpt: snippet ? splitAtHits(snippet, hits) : [],
    facts: [
      ...(type === 'image' ? ['image'] : []),
      `${source === 'crawl' ? 'crawled' : 'self-indexed'} ${dayOf(date)}`,
      ...(duplicates > 0 ? [counted(duplicates, 'duplicate')] : []),
    ],
    actions: [
      { to: { route: 'site', argument: url }, label: 'This site' },
      { to: { route: 'backlinks', argument: url }, label: 'Backlinks' },
    ],
  };
}
