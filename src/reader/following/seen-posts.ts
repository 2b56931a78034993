import type { Period } from '../../formats/time.js';
import type { Follow } from '../../store/state/follow-store.js';
import type { Post, Posts } from './posts.js';

/** How many posts the first check of a site gives. */
const FIRST_POSTS = 3;
/** Digests of what has left the page are kept too, so that a feed which is empty for a day does not repeat itself. */
const MAX_DIGESTS = 40_000;
/** Stored among the digests. Change it when a release finds posts that earlier ones missed. */
const READER_VERSION = 'v2';

/** One site's posts, against the digests of what has been seen there. */
export class SeenPosts {
  readonly #digests: Set<string>;
  #unseen: readonly Post[];
  readonly #knowsSome: boolean;

  constructor(digests: Set<string>, { posts, background }: Posts, { readAt, waiting }: Follow) {
    // An old post that an earlier release took for a plain link is no news, unless it was left waiting.
    const missedBefore = digests.has(READER_VERSION) || waiting > 0 ? -Infinity : (readAt ?? -Infinity);
    const isSeen = ({ keys, linkKey = '', updated }: Post): boolean =>
      keys.some((key) => digests.has(key)) || (digests.has(linkKey) && (updated ?? 0) < missedBefore);
    const known = posts.filter(isSeen);
    this.#unseen = posts.filter((post) => !isSeen(post));
    this.#digests = digests;
    this.#knowsSome = known.some(({ change }) => !change);
    this.#add([...background, READER_VERSION]);
    // Marked again, so that a post whose title was mended is still known when its date is mended too.
    this.mark(known);
    // New links say more than that the page has changed.
    if (this.#unseen.length > 1) this.mark(this.#unseen.filter(({ change }) => change === 'page_changed'));
  }

  /**
   * For a log that is read for the first time: all but its newest posts, and those from `since` on, count as seen.
   * Posts after `until` stay unseen, and are not counted among the newest. A log that has only moved is left as it is.
   */
  startAfresh(isFirstCheck: boolean, { since, until }: Period): void {
    if (!isFirstCheck && this.#knowsSome) return;
    const isWanted = ({ change, updated }: Post, index: number): boolean =>
      !change && (index < FIRST_POSTS || (since !== null && updated !== null && updated >= since));
    const earlier = this.#unseen.filter(({ updated }) => updated === null || updated <= (until ?? updated));
    this.mark(earlier.filter((post, index) => !isWanted(post, index)));
  }

  unseen(): readonly Post[] {
    return this.#unseen;
  }

  mark(posts: readonly Post[]): void {
    const marked = new Set(posts);
    for (const { digests } of posts) this.#add(digests);
    this.#unseen = this.#unseen.filter((post) => !marked.has(post));
  }

  /** The digests, those that were met longest ago first. */
  toStore(): string[] {
    return [...this.#digests].slice(-MAX_DIGESTS);
  }

  #add(digests: readonly string[]): void {
    for (const digest of digests) {
      this.#digests.delete(digest);
      this.#digests.add(digest);
    }
  }
}
