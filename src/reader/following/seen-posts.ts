// Sorts the posts of a reading into seen and unseen.
import { newestFirst } from '../../formats/feed.js';
import { DAY_MS, type Period } from '../../formats/time.js';
import type { Follow, UntoldWarning, WaitingPost } from '../../store/state/follow-store.js';
import { spanOf } from '../log-links.js';
import { isFromVersion2 } from './log.js';
import { relativeKeysToStore, seenElsewhereTest } from './moved-posts.js';
import { groupDuplicates } from './posts.js';
import type { ListedPost, Reading } from './reading.js';

/** One post, as each of the site's pages lists it. */
export type Listings = readonly [ListedPost, ...ListedPost[]];

export interface Sorted {
  /** In the order of their pages. */
  readonly posts: readonly Listings[];
  readonly seen: readonly Listings[];
  readonly unseen: readonly Listings[];
  readonly untold: readonly UntoldWarning[];
  /** What to store as unseen. */
  readonly waiting: readonly WaitingPost[];
}

/** How many posts the first check of a site gives. */
const FIRST_POSTS = 3;

export function sortPosts(reading: Reading, follow: Follow, stored: ReadonlySet<string>, period: Period): Sorted {
  const waitingByKey = new Map(follow.waiting.map((post) => [post.keys[0], post]));
  // A waiting post gains no key. One that it used to share with a seen post would make it count as seen.
  const posts = groupDuplicates(
    reading.posts.map((post) => {
      const earlier = waitingByKey.get(post.keys[0])?.keys;
      return earlier ? { ...post, keys: post.keys.filter((key) => earlier.includes(key)) } : post;
    }),
  );
  const wasSeenElsewhere = seenElsewhereTest(reading, follow, stored);
  const isStored = (post: ListedPost): boolean => post.keys.some((key) => stored.has(key)) || wasSeenElsewhere(post);
  const waitingKeys = new Set(follow.waiting.flatMap(({ keys }) => keys));
  const wasWaiting = (listings: Listings): boolean => waitingKeysOf(listings).some((key) => waitingKeys.has(key));

  const unknown = posts.filter((listings) => !listings.some(isStored));
  const fresh = new Set(unknown.filter((listings) => !wasWaiting(listings)));
  const known = posts.filter((listings) => !fresh.has(listings)).flat();
  const backlog = backlogAmong([...fresh], known, reading, follow, period);
  const news = unknown.filter((listings) => !backlog.has(listings));
  // New links are reported in place of the vaguer "page changed".
  const busyPages = new Set(news.flatMap(([{ change, page }]) => (change === 'new_link' ? page : [])));
  const unseen = new Set(news.filter(([{ change, page }]) => change !== 'page_changed' || !busyPages.has(page)));

  const listed = new Set([...posts.flatMap(waitingKeysOf), ...reading.pages.map(({ addressDigest }) => addressDigest)]);
  const missing = follow.waiting.filter(({ keys }) => !keys.some((key) => listed.has(key)));
  // A page that was not read may still have them.
  const stillWaiting = reading.isPartial ? missing : [];
  const untold: UntoldWarning[] = [];
  if (missing.length > stillWaiting.length || mayHaveMissedPosts(reading, follow, known)) untold.push('gap');
  // A post that was backdated since the first check looks like the rest of the backlog.
  if (follow.startedAt !== null && [...backlog].some(([{ change }]) => change !== 'page_changed'))
    untold.push('readLate');
  return {
    posts,
    seen: posts.filter((listings) => !unseen.has(listings)),
    unseen: [...unseen],
    untold,
    waiting: [...stillWaiting, ...[...unseen].map(waitingPostOf)],
  };
}

/** What is stored once a post has been seen. */
export function keysToStore(listings: readonly ListedPost[]): string[] {
  return listings.flatMap((post) => [...post.allKeys, ...relativeKeysToStore(post)]);
}

/** Those by which a post that is waiting is known at the next check. */
function waitingKeysOf(listings: Listings): string[] {
  return listings.flatMap(({ keys, relative }) => [...keys, ...relative.keys.slice(0, 1)]);
}

function waitingPostOf(listings: Listings): WaitingPost {
  const [{ updated, change, page }] = listings;
  // If the page changes again, this is still the same waiting change.
  const keys = [...waitingKeysOf(listings), ...(change === 'page_changed' ? [page.addressDigest] : [])];
  return { keys, updated, log: page.log, ...(page.year && { year: page.year, month: page.month }) };
}

/** The posts that were there before the site was followed. Only a page that is read for the first time can have any. */
function backlogAmong(
  fresh: readonly Listings[],
  known: readonly ListedPost[],
  { lostLogs }: Reading,
  { startedAt, logs }: Follow,
  { since, until }: Period,
): Set<Listings> {
  const hasLostLog = lostLogs.length > 0;
  // An undated post on a year's or a month's page counts from its start.
  const dateOf = ({ updated, change, page: { year, month } }: ListedPost): number | null =>
    updated ?? (year && !change ? spanOf({ year, month }).start : null);
  const datesOn = (isOn: (post: ListedPost) => boolean): number[] =>
    known.filter((post) => !post.change && isOn(post)).flatMap((post) => dateOf(post) ?? []);

  /** The date from which a page's unknown posts are news: -Infinity for all of them, and Infinity for none. */
  const startOf = ({ page }: ListedPost): number => {
    const isKnownLog = page.known !== undefined;
    if (page.age === 'read' || (isKnownLog && !page.year)) return -Infinity;
    // If a log has moved here, every unknown post is new. Version 0.2 did not record which links it had seen.
    if (hasLostLog && !isKnownLog && (page.age === 'new' || logs.some(isFromVersion2))) return -Infinity;
    if (page.age === 'old' && !isKnownLog && !(hasLostLog && page.year)) return Infinity;
    // A page that shares some posts with the logs may reach further back than they did.
    const shared = datesOn((post) => post.page === page);
    if (shared.length > 0) return Math.min(...shared);
    if (page.age === 'new') return -Infinity;
    const inLog = datesOn((post) => post.page.log === page.log);
    return inLog.length > 0 ? Math.max(...inLog) : (page.known?.newest ?? Infinity);
  };
  const starts = new Map<ListedPost['page'], number>();
  const isOld = (post: ListedPost): boolean => {
    const start = starts.get(post.page) ?? startOf(post);
    starts.set(post.page, start);
    const date = dateOf(post);
    if (date === null) return start === Infinity || (start > -Infinity && post.page.age === 'old');
    // A day's margin, since the author's time zone is unknown.
    return date < Math.min(start, startedAt === null ? Infinity : startedAt - DAY_MS);
  };

  const old = fresh.filter((listings) => listings.every(isOld));
  const hasHadPosts = known.some(({ change }) => !change) || logs.some(({ newest }) => newest !== null);
  if (hasHadPosts) return new Set(old);
  // The first posts are given all the same: the newest, those from `since` on, and in time those after `until`.
  const earlier = old.filter(([{ updated }]) => updated === null || updated <= (until ?? updated));
  return new Set(
    earlier
      .sort(([a], [b]) => Number(Boolean(a.change)) - Number(Boolean(b.change)) || newestFirst(a, b))
      .filter(
        ([{ change, updated }], index) => change || (index >= FIRST_POSTS && (updated ?? 0) < (since ?? Infinity)),
      ),
  );
}

/** True if a log now lists none of its earlier posts, or has gone with no successor. Others may have come and gone. */
function mayHaveMissedPosts(
  { posts, toFollow, lostLogs }: Reading,
  { logs }: Follow,
  known: readonly ListedPost[],
): boolean {
  const logsOf = (list: readonly ListedPost[]): Set<ListedPost['page']['known']> =>
    new Set(list.filter(({ change }) => !change).map(({ page }) => page.known));
  const [withPosts, withKnown] = [logsOf(posts), logsOf(known)];
  const withYears = logsOf(posts.filter(({ page }) => page.year));
  const isRenewed = [...withPosts].some((log) => log?.newest && !withKnown.has(log) && !withYears.has(log));
  const dropped = logs.filter(
    ({ url, newest }) => lostLogs.length > 0 && newest && !toFollow.some((log) => log.url === url),
  );
  const successors = new Set(known.flatMap(({ change, page }) => (change || page.known ? [] : page.log)));
  return isRenewed || dropped.length > successors.size;
}
