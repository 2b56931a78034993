import { counted } from '../../formats/quantities.js';
import { dayOf } from '../../formats/time.js';
import {
  type SearchResult,
  type SearchResults,
  siteNameOf,
  splitAtHits,
  totalInWords,
} from '../../library/search/results.js';
import type { LibraryView } from '../../library/view.js';
import { actions, type Block, form, type Link, type ListEntry, type PortalPage, text, titled } from '../document.js';
import { promptFor, type Route, siteIn } from '../routes.js';
import { TIPS_LINK } from './forms.js';
import { listPage } from './paging.js';
import { NO_SUCH_SITE } from './posts.js';

const PAGE_SIZE = 10;
const SORT_OPERATOR = /(?:^|\s)sort:\s*\S+/gi;

/** `/search`, or `/search-in/SITE`, which each of its links and its form keep to that site. */
export function searchPage(view: LibraryView, route: Route): PortalPage {
  const query = route.argument ?? '';
  const site = route.route === 'search-in' ? siteIn(route) : undefined;
  const summary = site && view.index.site(site);
  if (site && !summary) return NO_SUCH_SITE;
  const title = summary ? `Search ${siteNameOf(summary)} for ${query}` : `Search for ${query}`;
  const prompt = promptFor(route);
  const searchFor = (argument: string, label: string): Link => ({ to: { ...prompt, argument }, label });
  const everywhere: Link[] = site ? [{ to: { route: 'search', argument: query }, label: 'Search all sites' }] : [];
  // The list goes on past `total`, and its end is looked for only when a page lies beyond it.
  const lengthOf = ({ results }: SearchResults): number =>
    results.length > 0 ? Infinity : view.index.lengthOf(query, { site });
  const paging = { size: PAGE_SIZE, segment: prompt.segments?.length, lengthOf };
  const { found, tally, links } = listPage(route, paging, (window) => view.index.search(query, { ...window, site }));
  const { results, notice, suggestion, empty_reason: reason, total } = found;
  const blocks: Block[] = [form(route, 'Search')];
  if (suggestion) blocks.push({ kind: 'link', ...searchFor(suggestion, `Did you mean “${suggestion}”?`) });
  const notes = [results.length === 0 && 'Nothing was found.', reason, notice].filter(Boolean);
  if (notes.length > 0) blocks.push(text(notes.join(' ')));
  if (results.length === 0) return titled(title, [...blocks, actions(...everywhere, TIPS_LINK)]);
  const order = total > 1 ? [searchFor(...otherOrder(query))] : [];
  blocks.push(...tally(totalInWords(found), ...order, ...everywhere, TIPS_LINK), {
    kind: 'entries',
    entries: results.map(entryOf),
  });
  return titled(title, [...blocks, links]);
}

/** The operator goes first, where an unclosed quote cannot swallow it. */
function otherOrder(query: string): [query: string, label: string] {
  const unsorted = query.replace(SORT_OPERATOR, '').trim();
  return unsorted === query ? [`sort:newest ${query}`, 'Newest first'] : [unsorted, 'Best first'];
}

function entryOf(result: SearchResult): ListEntry {
  const { url, title, snippet, hits, source, type, date, published, cached, duplicates, missing } = result;
  const facts = [
    type === 'image' && 'image',
    published ? `posted ${dayOf(published)}` : `${source === 'crawl' ? 'crawled' : 'self-indexed'} ${dayOf(date)}`,
    duplicates > 0 && counted(duplicates, 'duplicate'),
  ];
  return {
    url,
    title,
    copy: cached ? { route: 'cached', argument: url } : undefined,
    excerpt: snippet ? splitAtHits(snippet, hits) : [],
    missing,
    facts: facts.filter((fact) => fact !== false),
    actions: [
      { to: { route: 'site', argument: url }, label: 'This site' },
      { to: { route: 'backlinks', argument: url }, label: 'Backlinks' },
    ],
  };
}
