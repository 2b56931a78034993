// Knows a post again at a new address, by its keys that are relative to its log.
import type { Follow } from '../../store/state/follow-store.js';
import { logTagOf } from './history.js';
import { isFromVersion2 } from './log.js';
import type { ListedPost, Reading } from './reading.js';

/** What version 0.2 stored has no tag, since it followed one log. */
const NO_TAG = '';

/** Each with a tag for its log's address, since two logs may have files of one name. */
export function relativeKeysToStore({ relative, page }: ListedPost): string[] {
  return relative.allKeys.map((key) => `${key}@${page.logTag}`);
}

/** Picks out the posts that were seen when their page was at another address. */
export function seenElsewhereTest(
  { posts, lostLogs }: Reading,
  { logs }: Follow,
  stored: ReadonlySet<string>,
): (post: ListedPost) => boolean {
  const hasMoved = ({ page }: ListedPost): boolean => !stored.has(page.addressDigest);
  if (!posts.some(hasMoved)) return () => false;
  const tagsByKey = new Map<string, string[]>();
  for (const [key = '', tag = NO_TAG] of [...stored].map((each) => each.split('@')))
    tagsByKey.set(key, [...(tagsByKey.get(key) ?? []), tag]);
  const tagsOf = (key: string): string[] => tagsByKey.get(key) ?? [];

  // An address was a log's own if more than a file's name was stored from it, and no other log is still there.
  const inUse = new Set(logs.filter(({ url }) => !lostLogs.includes(url)).map(({ url }) => logTagOf(url)));
  const ownTags = new Map<string, Set<string>>();
  // A key that leads to two posts, in two logs, identifies neither.
  const owners = new Map<string, Set<string | null>>();
  for (const { relative, page, url, updated, change } of posts) {
    const tags = ownTags.get(page.log) ?? new Set(logs.some(isFromVersion2) ? [NO_TAG] : []);
    ownTags.set(page.log, tags.add(page.known ? logTagOf(page.known.url) : page.logTag));
    const telling = relative.allKeys.filter((key) => key !== relative.untitled || (updated !== null && !change));
    for (const tag of telling.flatMap(tagsOf)) if (!inUse.has(tag)) tags.add(tag);
    for (const key of relative.keys.slice(1)) owners.set(key, (owners.get(key) ?? new Set()).add(url));
  }

  return (post) => {
    const { relative, page, title, updated } = post;
    if (!hasMoved(post)) return false;
    // Version 0.2 took some posts for plain links. Those from before its last check are no news.
    if (stored.has(relative.link) && (updated ?? 0) < (page.known?.linksSeenAt ?? -Infinity)) return true;
    // A post with its title is known from any log. Without, it is known only from its own.
    return relative.keys.some((key) =>
      title && key !== relative.untitled
        ? tagsByKey.has(key) && (owners.get(key)?.size ?? 1) === 1
        : tagsOf(key).some((tag) => ownTags.get(page.log)?.has(tag)),
    );
  };
}
