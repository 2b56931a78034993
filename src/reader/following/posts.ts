// Tells one post from another by digests, so that nothing a site wrote has to be stored.
import { sha256 } from '../../formats/digest.js';
import { type FeedEntry, mayBePost, newestFirst } from '../../formats/feed.js';
import { findPostDate } from '../../formats/feed-post.js';
import { resolveLink } from '../../formats/resolve-link.js';
import { barePath, pageNameOf, withoutIndexFile } from '../../formats/site.js';
import { DAY_MS } from '../../formats/time.js';
import { type TextOrMenuPage, textOf } from '../../page/entries.js';
import type { NewsEntry } from '../../page/results/following.js';
import { titleOfPage } from '../../page/text/page-text.js';
import { MAX_LINKS } from '../log-links.js';
import type { FoundLog } from './find-log.js';

export interface Post extends FeedEntry {
  readonly change?: NewsEntry['change'];
  /** The post has been seen if any one of these has. */
  readonly keys: readonly string[];
  /** Of an entry: what is stored for a link to it that is no entry. */
  readonly linkKey?: string;
  /** What is stored once it has been seen. */
  readonly digests: readonly string[];
}

/** All that a followed page has to offer. */
export interface Posts {
  /** Entries newest first, then links that are no entries, then the page itself if it is only watched. */
  readonly posts: readonly Post[];
  /** What is remembered of the page, and never shown. */
  readonly background: readonly string[];
}

export function postsOf({ feed, page, links, ruledOut }: FoundLog, now: number): Posts {
  const base = resolveLink(page.url, '');
  // Links are known by where they lead from the page, so that they are not new again when the site moves.
  const folder = base.slice(0, base.lastIndexOf('/') + 1);
  const place = (url: string | null): string => (url?.startsWith(folder) ? url.slice(folder.length) : (url ?? ''));
  const linkPosts = links.map(({ url, label }): Post => {
    const key = postKey('link', place(url));
    const digests = [key, postKey('title', place(url), label)];
    return { title: label || null, url, updated: null, change: 'new_link', keys: [key], digests };
  });
  const tried = ruledOut.map((link) => ruledOutDigest(link, now));
  if (!feed) return { posts: [...linkPosts, ...changeOf(page)], background: tried };

  const entries = feed.entries.toSorted(newestFirst).slice(0, MAX_LINKS);
  const isAmongPosts = besideEntries(feed.entries, base);
  const undated = linkPosts.filter(isAmongPosts).map((post) => ({ ...post, updated: findPostDate(place(post.url)) }));
  const others = linkPosts.filter((post) => !isAmongPosts(post)).flatMap(({ keys }) => keys);
  return { posts: [...entryPosts(entries, base, place), ...undated], background: [...tried, ...others] };
}

/** It differs each week, so that a link which led nowhere is tried again. */
export function ruledOutDigest(link: string, now: number): string {
  return postKey('ruled out', link, Math.floor(now / (7 * DAY_MS)));
}

/**
 * Authors mend titles, change dates and move files, so a post is known by its id or by any two of its link, title and
 * date. A pair that two entries share, as in a tinylog, identifies neither.
 */
function entryPosts(entries: readonly FeedEntry[], base: string, place: (url: string | null) => string): Post[] {
  const uses = new Map<string, number>();
  const described = entries.map((entry) => {
    const { id, url, title, updated } = entry;
    const whole = postKey('entry', place(url), title, updated);
    const pairs = [
      id && postKey('id', id),
      url && url !== base && title && postKey('title', place(url), title),
      url && postKey('date', place(url), updated),
      title && updated !== null && postKey('moved', title, updated),
    ].filter((digest): digest is string => Boolean(digest));
    for (const digest of pairs) uses.set(digest, (uses.get(digest) ?? 0) + 1);
    return { entry, whole, pairs };
  });
  return described.map(({ entry, whole, pairs }) => ({
    ...entry,
    linkKey: postKey('link', place(entry.url)),
    keys: [whole, ...pairs.filter((digest) => uses.get(digest) === 1)],
    digests: [whole, ...pairs],
  }));
}

/** Picks out the links that are no entries but lie in the same folder as one: posts whose date was left out. */
function besideEntries(entries: readonly FeedEntry[], base: string): (link: FeedEntry) => boolean {
  const folderOf = (url: string): string => url.slice(0, url.lastIndexOf('/', url.length - 2));
  const urls = new Set(entries.flatMap(({ url }) => (url && url !== base ? url : [])));
  const folders = new Set([...urls].map(folderOf));
  const arePostsFolders = [...urls].some((url) => url.endsWith('/'));
  return ({ url }) =>
    url !== null &&
    !urls.has(url) &&
    folders.has(folderOf(url)) &&
    (arePostsFolders || !withoutIndexFile(url).endsWith('/')) &&
    !/^20\d\d$/.test(pageNameOf(url)) &&
    mayBePost(barePath(url));
}

function changeOf(page: TextOrMenuPage): Post[] {
  if (page.incomplete === 'time' || page.incomplete === 'disconnect') return [];
  const keys = [postKey('page', textOf(page).replace(/\s+/g, ' '))];
  return [{ title: titleOfPage(page), url: page.url.href, updated: null, change: 'page_changed', keys, digests: keys }];
}

/** 48 bits, which is ample to tell the posts of one site apart. */
function postKey(...parts: readonly (string | number | null)[]): string {
  return sha256(parts.join('\n')).slice(0, 12);
}
