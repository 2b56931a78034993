// All that one check found on a followed site, with digests in place of its pages.
import { DAY_MS } from '../../formats/time.js';
import type { SiteUrl } from '../../formats/url.js';
import type { KnownLog, UntoldWarning } from '../../store/state/follow-store.js';
import type { SiteLogs } from './find-logs.js';
import { logTagOf, pageDigest, shortDigest } from './history.js';
import { knownLogOf } from './log.js';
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
import { type Findings, findingsOf } from './round.js';
import type { PageAge } from './visit.js';

interface ReadPage {
  readonly url: SiteUrl;
  readonly age: PageAge;
  readonly year?: number;
  readonly month?: number;
  /** Stored once the page has been read at this address. */
  readonly addressDigest: string;
  /** Where its log is to be asked for. */
  readonly log: string;
  readonly logTag: string;
  /** That log, as it was known before. */
  readonly known?: KnownLog;
}

export interface ListedPost extends RelativePost {
  readonly page: ReadPage;
}

export interface Reading extends Findings, Pick<SiteLogs, 'search' | 'lostLogs'> {
  readonly site: string;
  readonly untold: readonly UntoldWarning[];
  /** A page that may have posts was not read. */
  readonly isPartial: boolean;
  /** The logs to ask for next time. */
  readonly toFollow: readonly KnownLog[];
  readonly pages: readonly ReadPage[];
  readonly posts: readonly ListedPost[];
  /** The digests of pages and links that are stored at once, since they are never shown. */
  readonly digestsToStore: readonly string[];
}

const MAX_LOGS = 4;

export function readingOf(found: SiteLogs, readAt: number | null, now: number): Reading {
  const { site, front, logs, failed, visited, search, lostLogs, hadNeighboursLog } = found;
  const pages: ReadPage[] = [];
  // Links that are not posts are stored too, so that they are not new when their page comes to be watched.
  const otherLinks: Post[] = [];
  if (front && !logs.some(({ own }) => own.page === front.page))
    otherLinks.push(...front.links.map((link) => linkPost(link, front.page.url, false)), changePost(front));

  const posts = logs.flatMap((log) => {
    const { own, known, isDated } = log;
    const logTag = logTagOf(own.address.href);
    // Another site's day may be behind that of the latest post.
    const topFrom = Math.min(known?.newest ?? Infinity, (readAt ?? Infinity) - DAY_MS);
    return log.pages.flatMap((each) => {
      const { url } = each.page;
      const addressDigest = shortDigest(key('at', url.href));
      const { age, year, month } = each;
      const page = { url, age, year, month, addressDigest, log: own.address.href, logTag, known };
      const links = linksAsPosts(each, log);
      pages.push(page);
      otherLinks.push(...links.others);
      const changes = isDated || each.isCut ? [] : [changePost(each)];
      const listed = [...entriesOn(each, site, topFrom), ...links.posts, ...changes];
      return withRelativeKeys(listed, log).map((post) => ({ ...post, page }));
    });
  });

  // The logs that could not be read go first next time, in case it was time that ran out.
  const all = [...failed, ...logs.map((log) => knownLogOf(log, now))];
  const toFollow = all.slice(0, MAX_LOGS);
  const untold: UntoldWarning[] = hadNeighboursLog ? ['neighbour'] : [];
  if (all.length > MAX_LOGS) untold.push('moreLogs');
  return {
    ...findingsOf(found),
    untold,
    isPartial: found.error !== null || logs.some(({ years }) => years.hasMore),
    site: site.href,
    logs: toFollow.map(({ url }) => url),
    toFollow,
    search,
    lostLogs,
    pages,
    posts: withoutAmbiguousKeys(posts).map(({ relative, ...post }) => ({
      ...post,
      ...digestsOf(post),
      relative: { ...digestsOf(relative), link: shortDigest(relative.link), untitled: shortDigest(relative.untitled) },
    })),
    digestsToStore: [
      ...(['listed', 'read', 'tried'] as const).flatMap((event) => visited[event].map((url) => pageDigest(event, url))),
      ...otherLinks.map(({ keys }) => shortDigest(keys[0])),
      ...pages.map(({ addressDigest }) => addressDigest),
    ],
  };
}

function digestsOf({ keys, allKeys }: Keys): Keys {
  const digests = new Map(allKeys.map((each) => [each, shortDigest(each)]));
  return { keys: keys.flatMap((each) => digests.get(each) ?? []), allKeys: [...digests.values()] };
}
