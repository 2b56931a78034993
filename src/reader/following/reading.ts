// All that one check found on a followed site, with digests in place of its pages.
import { sha256 } from '../../formats/digest.js';
import { barePath } from '../../formats/site.js';
import { DAY_MS } from '../../formats/time.js';
import type { SiteUrl } from '../../formats/url.js';
import type { KnownLog } from '../../store/state/follow-store.js';
import { yearLinksAmong } from '../log-links.js';
import type { SiteLogs } from './find-logs.js';
import { type Log, newestIn, type PageAge } from './log.js';
import {
  changePost,
  entriesOn,
  type Keys,
  key,
  linkPost,
  linksAsPosts,
  type Post,
  portableKeys,
  withoutClashes,
} from './posts.js';
import { type Findings, findingsOf, WARNINGS } from './round.js';

export interface ReadPage {
  readonly url: SiteUrl;
  readonly age: PageAge;
  readonly year?: number;
  /** Is stored once the page has been read at this address. */
  readonly addressMark: string;
  /** Where its log is to be asked for. */
  readonly log: string;
  /** That log, as it was known before. */
  readonly known?: KnownLog;
}

export interface ListedPost extends Post {
  readonly page: ReadPage;
  readonly portable: Keys & { readonly link: string };
}

export interface Reading extends Findings, Pick<SiteLogs, 'search' | 'hasLostLog' | 'hadNeighboursLog'> {
  readonly site: string;
  /** The logs to ask for next time. */
  readonly toFollow: readonly KnownLog[];
  readonly pages: readonly ReadPage[];
  readonly posts: readonly ListedPost[];
  /** What is remembered of the site, and never shown. */
  readonly background: readonly string[];
}

export const MAX_LOGS = 4;

export function readingOf(found: SiteLogs, readAt: number | null, now: number): Reading {
  const { site, front, logs, failed, visited, search, hasLostLog, hadNeighboursLog } = found;
  const pages: ReadPage[] = [];
  const background = [
    ...visited.listed.map((url) => pageMark('listed', url)),
    ...visited.read.map((url) => pageMark('read', url)),
  ];
  /** So that a link is not new when its page comes to be watched. */
  const remember = (posts: readonly Post[]): void => void background.push(...posts.map(({ keys }) => digest(keys[0])));
  if (front && !logs.some(({ pages: [own] }) => own.page === front.page))
    remember([...front.links.map((link) => linkPost(link, front.page.url, false)), changePost(front)]);

  const posts = logs.flatMap((log) => {
    const { known, isDated } = log;
    // Another site's day may be behind that of the latest post.
    const topFrom = Math.min(known?.newest ?? Infinity, (readAt ?? Infinity) - DAY_MS);
    const listed = log.pages.flatMap((each) => {
      const {
        age,
        year,
        page: { url },
      } = each;
      const page = { url, age, year, addressMark: digest(key('at', url.href)), log: addressOf(log), known };
      const links = linksAsPosts(each, log);
      pages.push(page);
      remember(links.others);
      const changes = isDated || each.isCut ? [] : [changePost(each)];
      return [...entriesOn(each, site, topFrom), ...links.posts, ...changes].map((post) => ({ ...post, page }));
    });
    const portable = portableKeys(listed, log);
    return listed.map((post, index) => ({ ...post, portable: portable[index] as ListedPost['portable'] }));
  });

  // Those that time ran out for come first next time.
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
    posts: withoutClashes(posts).map(({ portable, ...post }) => ({
      ...post,
      ...digestsOf(post),
      portable: { ...digestsOf(portable), link: digest(portable.link) },
    })),
    background: [...background, ...pages.map(({ addressMark }) => addressMark)],
  };
}

/** By its path alone, so that a page is still known when its site moves to another host. */
export function pageMark(what: 'read' | 'listed', { path, query }: SiteUrl): string {
  return digest(key(what, barePath(path), query));
}

function knownLogOf(log: Log, now: number): KnownLog {
  const { known, pages, isDated, lacksYear } = log;
  // A date in the future is a slip, and would hide the years before it.
  const latest = Math.min(newestIn(log), now) || null;
  const newest = !isDated ? null : lacksYear ? known?.newest : (latest ?? known?.newest);
  const yearPage = currentYearPage(log);
  return {
    url: addressOf(log),
    newest: newest ?? null,
    ...(pages[0].isLarge && { isLarge: true }),
    ...(yearPage && { yearPage }),
  };
}

/** Null unless the log's own page only lists its years, and new posts can be on none but the latest. */
function currentYearPage({ pages: [own, latest], lacksYear }: Log): KnownLog['yearPage'] | null {
  if (own.feed || lacksYear || !latest?.year || own.address.href !== own.page.url.href) return null;
  const [first, second] = yearLinksAmong(own.links);
  return first?.year === latest.year && second?.year !== latest.year ? { url: first.url.href, year: first.year } : null;
}

function addressOf({ pages: [own] }: Log): string {
  return own.address.href;
}

function digestsOf({ keys, marks }: Keys): Keys {
  const digests = new Map(marks.map((mark) => [mark, digest(mark)]));
  return { keys: keys.flatMap((each) => digests.get(each) ?? []), marks: [...digests.values()] };
}

/** 48 bits, which is ample to tell posts apart. */
function digest(text = ''): string {
  return sha256(text).slice(0, 12);
}
