// Tells one post from another. Authors mend titles, change dates and move files, so each post has several keys.
import { type FeedEntry, feedByName, isNamedAsLog, mayBePost, newestFirst } from '../../formats/feed.js';
import { pathOfLink } from '../../formats/feed-log.js';
import { findPostDate } from '../../formats/feed-post.js';
import { resolveLink, schemeOf } from '../../formats/resolve-link.js';
import { namesFolder } from '../../formats/scope.js';
import { barePath, isFrontPage, pageNameOf, siteOf, withoutIndexFile } from '../../formats/site.js';
import { DAY_MS } from '../../formats/time.js';
import { originOf, type SiteUrl, tryParseUrl } from '../../formats/url.js';
import { textOf } from '../../page/entries.js';
import type { NewsEntry } from '../../page/results/following.js';
import { titleOfPage } from '../../page/text/page-text.js';
import { isYearLink, type LabelledLink, MAX_LINKS } from '../log-links.js';
import type { SiteLogs } from './find-logs.js';
import { isFromVersion2, type Log } from './log.js';
import type { LogPage } from './log-page.js';

export interface Keys {
  /** The post has been seen if one of these is stored. The first changes with any edit. */
  readonly keys: readonly string[];
  /** What is stored once it is seen: its keys, and those that cannot identify it while other posts share them. */
  readonly allKeys: readonly string[];
}

export interface Post extends FeedEntry, Keys {
  readonly change?: NewsEntry['change'];
}

export interface RelativePost extends Post {
  /** From `withRelativeKeys`. `link` is the key that the post would have as a plain link. `untitled` lacks its title. */
  readonly relative: Keys & { readonly link: string; readonly untitled: string };
}

interface OtherSiteLink {
  /** It may lead to all of the site's posts, and not to one. */
  readonly mayBeLog: boolean;
  /** Its title may be the site's name, and not a post's. */
  readonly mayHaveSiteName: boolean;
}

/** Starts the key that is made of a site, a title and a day. */
const TITLE_AND_DAY = 'on site';

/**
 * An entry is known by its id, or by any two of its link, title and day. An aggregator's lines are different:
 * - One site's posts may all have the site's name for a title, or the site's log for a link. Neither counts with the day.
 * - A site's line may keep both, and rise to the top with each post. From the day of `topFrom` on, any change is a post.
 */
export function entriesOn({ page, feed }: LogPage, site: SiteUrl, topFrom = Infinity): Post[] {
  const here = barePath(resolveLink(page.url, ''));
  const entries = (feed?.entries ?? []).toSorted(newestFirst).slice(0, MAX_LINKS);
  const elsewhere = linksToOtherSites(entries, page.url);
  return keysOfEach(entries, ({ id, url, title, updated }) => {
    const link = url ? barePath(url) : here;
    const other = elsewhere.get(url);
    // One page may hold many posts of one day.
    const when = updated === null || link === here ? updated : dayNumber(updated);
    const hasRisen = other && updated !== null && dayNumber(updated) >= dayNumber(topFrom);
    const titled = link !== here && key('title', link, title);
    return {
      whole: key('post', link, title, updated),
      pairs: [
        // An id that is no URI may be a mere count, which another feed has too, or which passes to the next post.
        id && key('id', id.includes(':') ? site.href : link, id),
        !hasRisen && titled,
        // A file in a folder is one post, whatever another page calls it.
        feed?.isListing && key('link', link),
        !other?.mayBeLog && (link !== here || when !== null) && key('day', link, when),
        !other?.mayHaveSiteName && title && when !== null && key(TITLE_AND_DAY, site.href, title, when),
      ],
      more: [titled, link !== here && key('link', link)],
    };
  }).map(([entry, keys]) => ({ ...entry, ...keys }));
}

/** The links that may be posts though they have no date, and those that may not. */
export function linksAsPosts(found: LogPage, log: Log): { posts: Post[]; others: Post[] } {
  const { page, feed, links } = found;
  const isPost = log.isDated ? undatedPostTest(found, log) : () => true;
  const listed = new Set(feed?.entries.map(({ url }) => url));
  const posts = links.filter(isPost).map((link) => linkPost(link, page.url, log.isDated));
  const others = links.filter((link) => !listed.has(link.url) && !isPost(link));
  return { posts, others: others.map((link) => linkPost(link, page.url, false)) };
}

export function linkPost({ url, label }: LabelledLink, on: SiteUrl, mayBeDated: boolean): Post {
  const link = barePath(url);
  const keys = [key('link on', on.href, link), key('link', link)];
  const updated = mayBeDated ? findPostDate(pageNameOf(url)) : null;
  const allKeys = [...keys, key('title', link, label)];
  return { title: label || null, url, updated, change: 'new_link', keys, allKeys };
}

/** The page itself, as a post that is new whenever its text is. */
export function changePost({ page }: LogPage): Post {
  const keys = [key('text', page.url.href, flatText(page))];
  return { title: titleOfPage(page), url: page.url.href, updated: null, change: 'page_changed', keys, allKeys: keys };
}

/**
 * Adds keys that stay the same when a log moves, since their links are relative to it. Two logs may have the same, so
 * they count only for a page at a new address. They are also all that version 0.2 stored, so their form must not change.
 */
export function withRelativeKeys(posts: readonly Post[], log: Log): RelativePost[] {
  const { page } = log.own;
  const base = resolveLink(page.url, '');
  // Version 0.2 knew a menu's links by their whole URLs.
  const isBySelector = page.kind === 'menu' && !isFromVersion2(log.known);
  const folder = isBySelector ? `${barePath(page.url.path)}/` : base.slice(0, base.lastIndexOf('/') + 1);
  const placeOf = (url: string | null): string => {
    const link = isBySelector && url?.startsWith(originOf(page.url)) ? pathOfLink(url) : (url ?? '');
    return link.startsWith(folder) ? link.slice(folder.length) : link;
  };
  return keysOfEach(posts, ({ id, url, title, updated, change }) => {
    const place = placeOf(url);
    if (change === 'page_changed') return { whole: key('page', flatText(page)), pairs: [] };
    if (change) return { whole: key('link', place), pairs: [], more: [key('title', place, title ?? '')] };
    return {
      whole: key('entry', place, title, updated),
      pairs: [
        isFromVersion2(log.known) && id && key('id', id),
        url && url !== base && title && key('title', place, title),
        url && key('date', place, updated),
        title && updated !== null && key('moved', title, updated),
      ],
    };
  }).map(([post, keys]) => {
    const place = placeOf(post.url);
    const link = key('link', place);
    return { ...post, relative: { ...keys, link, untitled: post.change ? link : key('date', place, post.updated) } };
  });
}

/** Each post once, newest first, for a caller that keeps no record of what was seen. */
export function entriesOf({ logs, site }: SiteLogs, isWanted: (entry: FeedEntry) => boolean): Post[] {
  const pages = logs.flatMap((log) => log.pages);
  const wanted = pages.map(({ feed, ...page }) => ({
    ...page,
    feed: feed && { ...feed, entries: feed.entries.filter(isWanted) },
  }));
  const posts = withoutAmbiguousKeys(wanted.flatMap((page) => entriesOn(page, site)));
  return groupDuplicates(posts)
    .map(([first]) => first)
    .sort(newestFirst);
}

/**
 * Drops the key of title and day where two of a site's logs each have such a post. It is kept where the two links are
 * on different protocols, since one is then a copy of the other.
 */
export function withoutAmbiguousKeys<Each extends Post>(posts: readonly Each[]): Each[] {
  const links = new Map<string, string>();
  const ambiguous = new Set<string>();
  for (const { allKeys, url } of posts) {
    const titleKey = allKeys.find((each) => each.startsWith(TITLE_AND_DAY));
    if (!titleKey || !url) continue;
    const name = key(schemeOf(url), titleKey);
    if ((links.get(name) ?? barePath(url)) !== barePath(url)) ambiguous.add(titleKey);
    links.set(name, barePath(url));
  }
  return posts.map((post) => ({ ...post, keys: post.keys.filter((each) => !ambiguous.has(each)) }));
}

/** Groups the lines that list the same post. A dated entry comes before a plain link to it. */
export function groupDuplicates<Each extends Post>(posts: readonly Each[]): [Each, ...Each[]][] {
  const groups: [Each, ...Each[]][] = [];
  const byKey = new Map<string, Each[]>();
  for (const post of posts.toSorted((a, b) => Number(Boolean(a.change)) - Number(Boolean(b.change)))) {
    const known = post.keys.map((each) => byKey.get(each)).find(Boolean);
    const group: [Each, ...Each[]] = [post];
    if (known) known.push(post);
    else groups.push(group);
    for (const each of post.allKeys) if (!byKey.has(each)) byKey.set(each, known ?? group);
  }
  return groups;
}

export function key(...parts: readonly (string | number | null)[]): string {
  return parts.join('\n');
}

type Optional = string | false | null | undefined;

/**
 * `whole` is made of all of a post's parts, each of `pairs` of two, and `more` are only stored. A pair that two posts
 * share, as in a tinylog, identifies neither.
 */
function keysOfEach<Entry extends FeedEntry>(
  entries: readonly Entry[],
  describe: (entry: Entry) => { whole: string; pairs: readonly Optional[]; more?: readonly Optional[] },
): [Entry, Keys][] {
  const given = (list: readonly Optional[]): string[] => list.filter((each): each is string => Boolean(each));
  const uses = new Map<string, number>();
  const described = entries.map((entry) => {
    const { whole, pairs, more = [] } = describe(entry);
    const allKeys = [...new Set(given([whole, ...pairs, ...more]))];
    for (const each of allKeys) uses.set(each, (uses.get(each) ?? 0) + 1);
    return { entry, whole, pairs: given(pairs), allKeys };
  });
  return described.map(({ entry, whole, pairs, allKeys }) => {
    const unique = pairs.filter((pair) => uses.get(pair) === 1);
    return [entry, { keys: [whole, ...unique], allKeys }];
  });
}

/** By the URL as the entry has it. */
function linksToOtherSites(entries: readonly FeedEntry[], page: SiteUrl): Map<string | null, OtherSiteLink> {
  const ownSite = siteOf(page).href;
  const links = entries.flatMap(({ url: written }) => {
    // A link of another protocol, such as the web's, is read as if it were on Gemini.
    const url = written && tryParseUrl(written.replace(/^(?!gopher:)\w+:/, 'gemini:'));
    const site = url && siteOf(url).href;
    return url && site !== ownSite ? { written, url, site } : [];
  });
  const isAggregator = new Set(links.map(({ site }) => site)).size > 1;
  // A feed whose links all go to one site on the web is that site's own.
  const others = links.filter(({ written, url }) => isAggregator || schemeOf(written) === url.scheme);
  return new Map(
    others.map(({ written, url }) => {
      const isUndatedFolder = isAggregator && namesFolder(url) && findPostDate(url.path) === null;
      const mayBeLog = isUndatedFolder || isFrontPage(url) || isNamedAsLog(url.path) || feedByName(url.path) !== null;
      return [written, { mayBeLog, mayHaveSiteName: mayBeLog || isAggregator }];
    }),
  );
}

function dayNumber(time: number): number {
  return Math.floor(time / DAY_MS);
}

function flatText(page: LogPage['page']): string {
  return textOf(page).replace(/\s+/g, ' ');
}

/** Picks out the posts whose date was left out: links into the folder of an entry, or into one that is named as a log. */
function undatedPostTest({ page, feed }: LogPage, { known }: Log): (link: LabelledLink) => boolean {
  const base = resolveLink(page.url, '');
  const folderOf = (url: string): string => url.slice(0, url.lastIndexOf('/', url.length - 2));
  const urls = new Set(feed?.entries.flatMap(({ url }) => (url && url !== base ? url : [])));
  const folders = new Set([...urls].map(folderOf));
  // Version 0.2 kept no record of these links, so at the first reading after it they would all be new.
  if (namesFolder(page.url) && isNamedAsLog(page.url.path) && !isFromVersion2(known)) folders.add(barePath(base));
  const arePostsFolders = [...urls].some((url) => url.endsWith('/'));
  return (link) =>
    !urls.has(link.url) &&
    folders.has(folderOf(link.url)) &&
    (arePostsFolders || !withoutIndexFile(link.url).endsWith('/')) &&
    mayBePost(barePath(link.url)) &&
    !isYearLink(link);
}
