import { counted } from '../../formats/quantities.js';
import { dayOf } from '../../formats/time.js';
import { address, aside, type Block, heading, type ListEntry, type PortalPage, text } from '../document.js';
import type { Route } from '../routes.js';
import { pageLinks, pageSuffix, windowOf } from './paging.js';
import { type Reading, urlIn } from './reading.js';

const ENTRIES_A_PAGE = 50;
const SOURCES = { crawl: 'crawled', 'self-index': 'self-indexed', both: 'crawled and self-indexed' };
const FEED_FORMATS = { atom: 'Atom', rss: 'RSS', gemtext: 'gemlog', menu: 'phlog', twtxt: 'twtxt' };

export function backlinksPage({ view, place }: Reading): PortalPage {
  const url = urlIn(place);
  const found = view.index.backlinks(url, windowOf(place, ENTRIES_A_PAGE));
  const entries = found.backlinks.map(({ url, title, text: label, same_site }) => ({
    url,
    title,
    excerpt: label ? [{ text: label, isHit: false }] : [],
    facts: same_site ? ['same site'] : [],
  }));
  const blocks = [heading('Backlinks', 1), address(url.href), ...listed(place, entries, found, 'linking page')];
  return { title: `Links to ${url.href}`, blocks };
}

export function feedsPage({ view, place }: Reading): PortalPage {
  const found = view.index.feeds(windowOf(place, ENTRIES_A_PAGE));
  const entries = found.feeds.map(({ url, title, format, date }) => ({
    url,
    title,
    facts: [FEED_FORMATS[format], `seen ${dayOf(date)}`],
  }));
  return { title: 'Feeds', blocks: [heading('Feeds', 1), ...listed(place, entries, found, 'feed')] };
}

export function sitesPage({ view, place }: Reading): PortalPage {
  const found = view.index.sites(windowOf(place, ENTRIES_A_PAGE));
  const entries = found.sites.map(({ url, title, pages, source, date }) => ({
    url,
    title: title ?? url,
    facts: [counted(pages, 'page'), `${SOURCES[source]} ${dayOf(date)}`],
  }));
  return { title: 'Sites', blocks: [heading('Sites', 1), ...listed(place, entries, found, 'site')] };
}

export function statsPage({ view }: Reading): PortalPage {
  const stats = view.index.stats();
  const figures = Object.entries({
    Pages: stats.pages,
    'Pages from self-indexes': stats.self_indexed_pages,
    'Pages that were crawled': stats.crawled_pages,
    Images: stats.images,
    Feeds: stats.feeds,
    'Gemini capsules': stats.gemini_sites,
    'Gopher holes': stats.gopher_sites,
  });
  const rows = figures.map(([name, count]) => [name, count.toLocaleString('en')]);
  const updated = stats.updated_at ? [aside(`Last changed on ${dayOf(stats.updated_at)}.`)] : [];
  const blocks: Block[] = [heading('Statistics', 1), { kind: 'table', head: ['In search', 'Count'], rows }, ...updated];
  return { title: 'Statistics', blocks };
}

function listed(
  place: Route,
  entries: readonly ListEntry[],
  { total, next_offset }: { total: number; next_offset: number | null },
  noun: string,
): Block[] {
  if (total === 0) return [text(`No ${noun} is known.`)];
  const tally = aside(counted(total, noun) + pageSuffix(place));
  return [tally, { kind: 'entries', entries }, pageLinks(place, next_offset !== null)];
}
