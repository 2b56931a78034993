import { counted } from '../../formats/quantities.js';
import { dayOf } from '../../formats/time.js';
import { MAX_RESULTS } from '../../library/search/ranking.js';
import { type NearMatch, type SearchResult, type SearchResults, splitAtHits } from '../../library/search/results.js';
import type { LibraryView } from '../../library/view.js';
import {
  actions,
  type Block,
  form,
  heading,
  type Link,
  type ListEntry,
  type PortalPage,
  text,
  titled,
} from '../document.js';
import type { Route } from '../routes.js';
import { TIPS_LINK } from './forms.js';
import { listPage } from './paging.js';

const PAGING = { size: 10, most: MAX_RESULTS };
const SORT_OPERATOR = /(?:^|\s)sort:\s*\S+/gi;

export function searchPage(view: LibraryView, route: Route): PortalPage {
  const query = route.argument ?? '';
  const { found, tally, links } = listPage(route, PAGING, (window) => view.index.search(query, window));
  const { results, near_matches: nearMatches, suggestion, empty_reason: reason, total } = found;
  const blocks: Block[] = [form(route, 'Search')];
  if (suggestion) blocks.push({ kind: 'link', ...searchFor(suggestion, `Did you mean “${suggestion}”?`) });
  if (total === 0) {
    blocks.push(text(`${nearMatches.length > 0 ? '' : 'Nothing was found. '}${reason ?? ''}`.trim()));
  } else {
    const order = total > 1 ? [otherOrder(query)] : [];
    blocks.push(...tally(countOf(found), ...order, TIPS_LINK), { kind: 'entries', entries: results.map(entryOf) });
  }
  if (nearMatches.length > 0) {
    blocks.push(heading('Pages with some of the words'), { kind: 'entries', entries: nearMatches.map(entryOf) });
  }
  return titled(`Search for ${query}`, [...blocks, total === 0 ? actions(TIPS_LINK) : links]);
}

function searchFor(argument: string, label: string): Link {
  return { to: { route: 'search', argument }, label };
}

/** The operator goes first, where an unclosed quote cannot swallow it. */
function otherOrder(query: string): Link {
  const unsorted = query.replace(SORT_OPERATOR, '').trim();
  return unsorted === query ? searchFor(`sort:newest ${query}`, 'Newest first') : searchFor(unsorted, 'Best first');
}

function countOf({ total, total_is_estimate: isEstimate }: SearchResults): string {
  return isEstimate ? `About ${counted(Number(total.toPrecision(2)), 'result')}` : counted(total, 'result');
}

function entryOf(result: SearchResult | NearMatch): ListEntry {
  const { url, title, snippet, hits, source, type, date, published, cached, duplicates } = result;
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
    missing: 'missing' in result ? result.missing : [],
    facts: facts.filter((fact) => fact !== false),
    actions: [
      { to: { route: 'site', argument: url }, label: 'This site' },
      { to: { route: 'backlinks', argument: url }, label: 'Backlinks' },
    ],
  };
}
