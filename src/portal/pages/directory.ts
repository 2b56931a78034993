import { counted, formatCount } from '../../formats/quantities.js';
import { dayOf } from '../../formats/time.js';
import { siteNameOf } from '../../library/search/results.js';
import type { LibraryView } from '../../library/view.js';
import { aside, type Block, type ListEntry, type PortalPage, pageAbout, text, titled } from '../document.js';
import { type Route, urlIn } from '../routes.js';
import { copyRouteOf } from './copy.js';
import { type ListPage, listPage } from './paging.js';

const PAGING = { size: 50 };
const SOURCES = { crawl: 'crawled', 'self-index': 'self-indexed', both: 'crawled and self-indexed' };
const FEED_FORMATS = { atom: 'Atom', rss: 'RSS', gemtext: 'gemlog', menu: 'phlog', twtxt: 'twtxt' };

export function backlinksPage(view: LibraryView, route: Route): PortalPage {
  const target = urlIn(route);
  const page = listPage(route, PAGING, (window) => view.index.backlinks(target, window));
  const entries = page.found.backlinks.map(({ url, title, text: label, same_site }) => ({
    url,
    title,
    copy: copyRouteOf(view, url),
    excerpt: label ? [{ text: `Links to it as “${label}”`, isHit: false }] : [],
    facts: same_site ? ['same site'] : [],
  }));
  return pageAbout(target.href, `Links to ${target.href}`, 'Backlinks', listed(page, entries, 'linking page'));
}

export function feedsPage(view: LibraryView, route: Route): PortalPage {
  const page = listPage(route, PAGING, (window) => view.index.feeds(window));
  const entries = page.found.feeds.map(({ url, title, format, last_post }) => ({
    url,
    title,
    copy: copyRouteOf(view, url),
    facts: [FEED_FORMATS[format], ...(last_post ? [`last post ${dayOf(last_post)}`] : [])],
    actions: [{ to: { route: 'site', argument: url } as const, label: 'This site' }],
  }));
  return titled('Feeds', listed(page, entries, 'feed', ', by their last post'));
}

export function sitesPage(view: LibraryView, route: Route): PortalPage {
  const page = listPage(route, PAGING, (window) => view.index.sites(window));
  const entries = page.found.sites.map(
    ({ url, title, pages, source, date }): ListEntry => ({
      url,
      title: siteNameOf({ url, title }),
      copy: copyRouteOf(view, url),
      landing: { route: 'site', argument: url },
      facts: [counted(pages, 'page'), `${SOURCES[source]} ${dayOf(date)}`],
      actions: [{ to: { route: 'site', argument: url }, label: 'Posts and search' }],
    }),
  );
  return titled('Sites', listed(page, entries, 'site', ', by name'));
}

export function statsPage(view: LibraryView): PortalPage {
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
  const rows = figures.map(([name, count]) => [name, formatCount(count)]);
  const updated = stats.updated_at ? [aside(`Last changed on ${dayOf(stats.updated_at)}.`)] : [];
  return titled('Statistics', [{ kind: 'table', head: ['In search', 'Count'], rows }, ...updated]);
}

function listed(
  { found, tally, links }: ListPage<{ total: number }>,
  entries: readonly ListEntry[],
  noun: string,
  order = '',
): Block[] {
  if (found.total === 0) return [text(`No ${noun} is known.`)];
  return [...tally(counted(found.total, noun) + order), { kind: 'entries', entries }, links];
}
