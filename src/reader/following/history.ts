// What earlier checks learned of a followed site. Its pages are known only by digests of their paths.
import { sha256 } from '../../formats/digest.js';
import { barePath } from '../../formats/site.js';
import { DAY_MS } from '../../formats/time.js';
import type { SiteUrl } from '../../formats/url.js';
import type { Follow, KnownLog } from '../../store/state/follow-store.js';
import { spanOf } from '../log-links.js';

/** A page was `read`, or `tried` whatever came of it, or its link was `listed` on a page that was read. */
export type PageEvent = 'read' | 'tried' | 'listed';

export interface SiteHistory {
  readonly logs: readonly KnownLog[];
  /** When to look for other logs. */
  readonly search: 'now' | 'if a log is lost' | 'not yet';
  /** From when a log's posts are wanted, or those of a log that is not known yet. */
  wantedFrom(log?: KnownLog): number | null;
  /** A time for each of its undelivered posts, which says on what year's or month's page to find it again. */
  waitingTimes(log?: KnownLog): number[];
  was(event: PageEvent, url: SiteUrl): boolean;
  /** Higher for a page that was tried later, and -1 for one that never was. */
  lastTried(url: SiteUrl): number;
}

/** `seen` is in the order in which its digests were last stored. */
export function historyOf(
  { logs, waiting, startedAt }: Follow,
  seen: ReadonlySet<string>,
  search: SiteHistory['search'],
): SiteHistory {
  let order: Map<string, number> | undefined;
  return {
    logs,
    search,
    wantedFrom: (log) => log?.newest ?? (startedAt === null ? null : startedAt - DAY_MS),
    waitingTimes: (log) =>
      waiting
        .filter((post) => !log || post.log === log.url)
        .flatMap(({ year, month, updated }) => (year ? spanOf({ year, month }).start : (updated ?? []))),
    was: (event, url) => seen.has(pageDigest(event, url)),
    lastTried(url) {
      order ??= new Map([...seen].map((each, index) => [each, index]));
      return order.get(pageDigest('tried', url)) ?? -1;
    },
  };
}

/** By its path alone, so that a page is still known when its site moves to another host. */
export function pageDigest(event: PageEvent, { path, query }: SiteUrl): string {
  return shortDigest([event, barePath(path), query].join('\n'));
}

/** Tells apart the addresses that one site's logs have had. */
export function logTagOf(url: string): string {
  return shortDigest(url).slice(0, 6);
}

/** 48 bits, which is ample to tell posts apart. */
export function shortDigest(text = ''): string {
  return sha256(text).slice(0, 12);
}
