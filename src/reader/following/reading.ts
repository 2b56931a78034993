// All that one check found on a followed site, with digests in place of its pages.
import { sha256 } from '../../formats/digest.js';
import { barePath } from '../../formats/site.js';
import { DAY_MS } from '../../formats/time.js';
import type { SiteUrl } from '../../formats/url.js';
import type { KnownLog } from '../../store/state/follow-store.js';
import type { SiteLogs } from './find-logs.js';
import { knownLogOf, type PageAge } from './log.js';
import {
  changePost,
  entriesOn,
  type Keys,
  key,
  linkPost,
  linksAsPosts,
  type Post,
  type RelativePost,
  withoutAmbiguousKeys,
  withRelativeKeys,
} from './posts.js';
import { type Findings, findingsOf, WARNINGS } from './round.js';

interface ReadPage {
  readonly url: SiteUrl;
  readonly age: PageAge;
  readonly year?: number;
  readonly month?: number;
  /** Stored once the page has been read at this address. */
  readonly addressDigest: string;
  /** Where its log is to be asked for. */
  readonly log: string;
  /** That log, as it was known before. */
  readonly known?: KnownLog;
}

export interface ListedPost extends RelativePost {
  readonly page: ReadPage;
}

export interface Reading extends Findings, Pick<SiteLogs, 'search' | 'hasLostLog' | 'hadNeighboursLog'> {
  readonly site: string;
  /** The logs to ask for next time. */
  readonly toFollow: readonly KnownLog[];
  readonly pages: readonly ReadPage[];
  readonly posts: readonly ListedPost[];
  /** The digests of pages and links that are stored at once, since they are never shown. */
  readonly digestsToStore: readonly string[];
}

const MAX_LOGS = 4;

export function readingOf(found: SiteLogs, readAt: number | null, now: number): Reading {
  const { site, front, logs, failed, visited, search, hasLostLog, hadNeighboursLog } = found;
  const pages: ReadPage[] = [];
  // Links that are not posts are stored too, so that they are not new when their page comes to be watched.
  const otherLinks: Post[] = [];
  if (front && !logs.some(({ own }) => own.page === front.page))
    otherLinks.push(...front.links.map((link) => linkPost(link, front.page.url, false)), changePost(front));

  const posts = logs.flatMap((log) => {
    const { own, known, isDated } = log;
    // Another site's day may be behind that of the latest post.
    const topFrom = Math.min(known?.newest ?? Infinity, (readAt ?? Infinity) - DAY_MS);
    const listed = log.pages.flatMap((each) => {
      const { url } = each.page;
      const addressDigest = digest(key('at', url.href));
      const { age, year, month } = each;
      const page = { url, age, year, month, addressDigest, log: own.address.href, known };
      const links = linksAsPosts(each, log);
      pages.push(page);
      otherLinks.push(...links.others);
      const changes = isDated || each.isCut ? [] : [changePost(each)];
      return [...entriesOn(each, site, topFrom), ...links.posts, ...changes].map((post) => ({ ...post, page }));
    });
    return withRelativeKeys(listed, log);
  });

  // The logs that could not be read go first next time, in case it was time that ran out.
  const all = [...failed, ...logs.map((log) => knownLogOf(log, now))];
  const toFollow = all.slice(0, MAX_LOGS);
  const { warnings, ...findings } = findingsOf(found);
  return {
    ...findings,
    warnings: all.length > MAX_LOGS ? [...warnings, WARNINGS.moreLogs] : warnings,
    site: site.href,
    logs: toFollow.map(({ url }) => url),
    toFollow,
    search,
    hasLostLog,
    hadNeighboursLog,
    pages,
    posts: withoutAmbiguousKeys(posts).map(({ relative, ...post }) => ({
      ...post,
      ...digestsOf(post),
      relative: { ...digestsOf(relative), link: digest(relative.link) },
    })),
    digestsToStore: [
      ...visited.listed.map((url) => pageDigest('listed', url)),
      ...visited.read.map((url) => pageDigest('read', url)),
      ...otherLinks.map(({ keys }) => digest(keys[0])),
      ...pages.map(({ addressDigest }) => addressDigest),
    ],
  };
}

/** By its path alone, so that a page is still known when its site moves to another host. */
export function pageDigest(what: 'read' | 'listed', { path, query }: SiteUrl): string {
  return digest(key(what, barePath(path), query));
}

function digestsOf({ keys, allKeys }: Keys): Keys {
  const digests = new Map(allKeys.map((each) => [each, digest(each)]));
  return { keys: keys.flatMap((each) => digests.get(each) ?? []), allKeys: [...digests.values()] };
}

/** 48 bits, which is ample to tell posts apart. */
function digest(text = ''): string {
  return sha256(text).slice(0, 12);
}
