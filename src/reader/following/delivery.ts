// A post counts as seen only once it has been delivered. Until then it is claimed, so that no other call gives it too.
import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { systemCode } from '../../errors/system.js';
import { DAY_MS } from '../../formats/time.js';
import type { FollowedSiteReport } from '../../page/results/following.js';
import { type FollowStore, withFollows } from '../../store/state/follow-store.js';
import type { Sql } from '../../store/state/sql.js';
import { type SiteEntry, WARNINGS } from './round.js';
import { keysToStore, type Listings } from './seen-posts.js';

/** A post as one followed site lists it. */
export interface SitePost extends SiteEntry {
  readonly listings: Listings;
  readonly isUnseen: boolean;
}

/** To be called once, when the result has been written out or has failed to be. */
export type FinishDelivery = (wasDelivered: boolean) => Promise<void>;

/** For a process that hangs, or that dies on another computer. */
const CLAIM_MS = 5 * 60_000;
const DELIVERY_KEPT_MS = 365 * DAY_MS;

/** Frees the posts of calls that will never finish, and forgets deliveries of long ago. */
export async function clearDeliveries(store: FollowStore): Promise<void> {
  const now = await store.now();
  for (const { claim, at } of await store.claims())
    if (Math.abs(now - at) > CLAIM_MS || hasDied(claim)) await store.dropClaim(claim);
  await store.forgetDeliveries(now - DELIVERY_KEPT_MS);
}

/** A warning in `reports` is delivered too, and is not repeated after that. */
export async function beginDelivery(
  sql: Sql,
  store: FollowStore,
  posts: readonly SitePost[],
  reports: readonly FollowedSiteReport[],
): Promise<FinishDelivery> {
  const claim = `${hostname()} ${process.pid} ${randomUUID()}`;
  const warnings = new Map(reports.flatMap(({ url, warning }) => (warning ? [[url, warning]] : [])));
  const sites = new Set([...warnings.keys(), ...posts.map(({ site }) => site)]);
  const postsOf = (site: string): SitePost[] => posts.filter((post) => post.site === site);
  for (const site of sites) {
    const allKeys = postsOf(site).flatMap((post) => post.allKeys);
    await store.claim(claim, site, allKeys);
  }

  const markSeen = async (store: FollowStore): Promise<void> => {
    await store.confirmClaim(claim);
    for (const site of sites) {
      const follow = await store.get(site);
      if (!follow) continue;
      const own = postsOf(site);
      const given = new Set(own.map(({ keys }) => keys[0]));
      const waiting = follow.waiting.filter(({ keys }) => !given.has(keys[0]));
      await store.addSeen(site, keysToStore(own.flatMap(({ listings }) => listings)));
      const untold = follow.untold.filter((name) => !warnings.get(site)?.includes(WARNINGS[name]));
      await store.update({ ...follow, waiting, untold });
    }
  };
  return async (wasDelivered) => {
    if (sites.size > 0) await withFollows(sql, (store) => (wasDelivered ? markSeen(store) : store.dropClaim(claim)));
  };
}

function hasDied(claim: string): boolean {
  const [host, pid] = claim.split(' ');
  try {
    // Signal 0 only asks whether the process is there.
    if (host === hostname()) process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return systemCode(error) === 'ESRCH';
  }
}
