import { counted } from '../../formats/quantities.js';
import { dayOf } from '../../formats/time.js';
import { parseUrl } from '../../formats/url.js';
import { type PageOutline, type PostList, siteNameOf } from '../../library/search/results.js';
import type { LibraryView } from '../../library/view.js';
import {
  actions,
  aside,
  type Block,
  form,
  heading,
  type Link,
  type ListEntry,
  type ListedPost,
  type PortalPage,
  type PostFeed,
  pageAbout,
  text,
  titled,
} from '../document.js';
import { ATOM_FEED, type Route, searchIn, urlIn } from '../routes.js';
import { copyRouteOf } from './copy.js';
import { refusalPage } from './failure.js';
import { listPage } from './paging.js';

const PAGING = { size: 30 };
/** Clients name a subscription after the page's first heading. */
const TITLE = 'Latest posts on Porchlight';
const OLDER_POSTS: Link = { to: { route: 'sites' }, label: 'More posts, site by site' };
const NO_MORE_POSTS = titled(TITLE, [
  text('The latest posts end before this page.'),
  actions({ to: { route: 'latest' }, label: 'The newest posts' }, OLDER_POSTS),
]);
export const NO_SUCH_SITE: PortalPage = refusalPage('not-found', 'No page of that site is in search here.');

/** `/latest/PAGE`, or `/latest/atom.xml`. */
export function latestPage(view: LibraryView, route: Route): PortalPage | PostFeed {
  if (route.segments?.[0] === ATOM_FEED.segments[0]) {
    return { title: TITLE, posts: postsOf(view, view.index.latest({ limit: PAGING.size })) };
  }
  const { found, isPastEnd, tally, links } = listPage(route, PAGING, (window) => view.index.latest(window));
  // To show the last page again would take whoever goes on from it back to newer dates.
  if (isPastEnd) return NO_MORE_POSTS;
  const subscribe = { to: ATOM_FEED, label: 'Subscribe with Atom', itemType: '0' };
  const caption = found.per_site
    ? tally(
        `${counted(found.total, 'post')}: up to ${found.per_site} of the newest from each site`,
        subscribe,
        OLDER_POSTS,
      )
    : tally(`${counted(found.total, 'post')}, newest first`, subscribe);
  const blocks: Block[] =
    found.total === 0
      ? [text('No post with a date is known yet.'), actions(subscribe)]
      : [...caption, { kind: 'posts', posts: postsOf(view, found) }, links];
  return { title: 'Latest posts', blocks: [heading(TITLE, 1), ...blocks] };
}

/** The page of the site that a URL belongs to. */
export function sitePage(view: LibraryView, route: Route): PortalPage {
  const summary = view.index.site(urlIn(route));
  if (!summary) return NO_SUCH_SITE;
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
        to: { route: 'pages', argument: url },
        label: pages === 1 ? 'Its page' : `All ${counted(pages, 'page')}`,
      },
      { to: { route: 'backlinks', argument: url }, label: 'Backlinks' },
    ),
    form(searchIn(site), 'Search'),
    ...(found.total > 0 ? newest : [aside('No post with a date is known on this site.')]),
  ]);
}

/** Every page of the site that a URL belongs to. */
export function sitePagesPage(view: LibraryView, route: Route): PortalPage {
  const summary = view.index.site(urlIn(route));
  if (!summary) return NO_SUCH_SITE;
  const site = parseUrl(summary.url);
  const title = `Pages of ${siteNameOf(summary)}`;
  const { found, tally, links } = listPage(route, PAGING, (window) => view.index.pages(site, window));
  const entries = found.pages.map((page) => ({
    ...entryOf(view, page),
    facts: page.published ? [`posted ${dayOf(page.published)}`] : [],
  }));
  return pageAbout(summary.url, title, title, [
    form(searchIn(site), 'Search'),
    ...tally(counted(found.total, 'page'), { to: { route: 'site', argument: summary.url }, label: 'This site' }),
    { kind: 'entries', entries },
    links,
  ]);
}

function postsOf(view: LibraryView, { posts }: PostList): ListedPost[] {
  return posts.map(({ site, ...post }) => ({
    ...entryOf(view, post),
    published: post.published,
    site: { to: { route: 'site', argument: site.url }, label: siteNameOf(site) },
  }));
}

function entryOf(view: LibraryView, { url, title, summary }: PageOutline): ListEntry {
  return { url, title, copy: copyRouteOf(view, url), excerpt: summary ? [{ text: summary, isHit: false }] : [] };
}
