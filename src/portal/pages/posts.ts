import { counted } from '../../formats/quantities.js';
import { parseUrl } from '../../formats/url.js';
import { MAX_RESULTS } from '../../library/search/ranking.js';
import type { PostList, SiteSummary } from '../../library/search/results.js';
import type { LibraryView } from '../../library/view.js';
import {
  actions,
  aside,
  type Block,
  form,
  heading,
  type ListedPost,
  type PortalPage,
  type PostFeed,
  pageAbout,
  text,
} from '../document.js';
import { ATOM_FEED, type Route, searchIn, urlIn } from '../routes.js';
import { copyRouteOf } from './copy.js';
import { refusalPage } from './failure.js';
import { listPage } from './paging.js';

const PAGING = { size: 30, most: MAX_RESULTS };
/** Clients name a subscription after the page's first heading. */
const TITLE = 'Latest posts on Porchlight';

/** `/latest/PAGE`, or `/latest/atom.xml`. */
export function latestPage(view: LibraryView, route: Route): PortalPage | PostFeed {
  if (route.segments?.[0] === ATOM_FEED.segments[0]) {
    return { title: TITLE, posts: postsOf(view, view.index.latest({ limit: PAGING.size })) };
  }
  const { found, tally, links } = listPage(route, PAGING, (window) => view.index.latest(window));
  const subscribe = { to: ATOM_FEED, label: 'Subscribe with Atom', itemType: '0' };
  const blocks: Block[] =
    found.total === 0
      ? [text('No post with a date is known yet.'), actions(subscribe)]
      : [...tally('The newest from each site', subscribe), { kind: 'posts', posts: postsOf(view, found) }, links];
  return { title: 'Latest posts', blocks: [heading(TITLE, 1), ...blocks] };
}

/** The page of the site that a URL belongs to. */
export function sitePage(view: LibraryView, route: Route): PortalPage {
  const summary = view.index.site(urlIn(route));
  if (!summary) return refusalPage('not-found', 'No page of that site is in search here.');
  const { url, pages } = summary;
  const title = siteNameOf(summary);
  const site = parseUrl(url);
  const frontPage = copyRouteOf(view, url);
  const { found, tally, links } = listPage(route, PAGING, (window) => view.index.latest({ ...window, site }));
  const posts = postsOf(view, found).map((post) => ({ ...post, site: undefined }));
  const newest: Block[] = [
    heading('Newest posts'),
    ...tally(counted(found.total, 'post')),
    { kind: 'posts', posts },
    links,
  ];
  return pageAbout(url, title, title, [
    actions(
      ...(frontPage ? [{ to: frontPage, label: 'Read its front page' }] : []),
      {
        to: { route: 'search', argument: `site:${url.replace(/\/$/, '')}` },
        label: pages === 1 ? 'Its page' : `All ${counted(pages, 'page')}`,
      },
      { to: { route: 'backlinks', argument: url }, label: 'Backlinks' },
    ),
    form(searchIn(site), 'Search'),
    ...(found.total > 0 ? newest : [aside('No post with a date is known on this site.')]),
  ]);
}

/** One that has none goes by its host, and its user's folder if it is in one. */
export function siteNameOf({ url, title }: Pick<SiteSummary, 'url' | 'title'>): string {
  return title ?? url.replace(/^\w+:\/\/|\/$/g, '');
}

/** The library has chosen them so that every site gets its turn, which leaves them out of order. */
function postsOf(view: LibraryView, { posts }: PostList): ListedPost[] {
  return posts
    .toSorted((a, b) => Date.parse(b.published) - Date.parse(a.published))
    .map(({ url, title, published, site }) => ({
      url,
      title,
      published,
      copy: copyRouteOf(view, url),
      site: { to: { route: 'site', argument: site.url }, label: siteNameOf(site) },
    }));
}
