// Stores what came of asking one followed site, and picks the posts to give.
import { PorchlightError } from '../../errors/error.js';
import { isInPeriod, type Period } from '../../formats/time.js';
import type { FollowedSiteReport } from '../../page/results/following.js';
import type { Follow, FollowStore, PostDelivery } from '../../store/state/follow-store.js';
import type { Outcome } from '../batch.js';
import type { SitePost } from './delivery.js';
import { GONE } from './find-logs.js';
import type { Reading } from './reading.js';
import { failure, logFields, type NewsRequest, statusOf, WARNINGS } from './round.js';
import { afterFailure, afterReading, markNotAsked } from './schedule.js';
import { keysToStore, type Listings, type Sorted, sortPosts } from './seen-posts.js';

export interface Check extends NewsRequest {
  readonly period: Period;
}

export interface Answer {
  /** As it was before this call. */
  readonly follow: Follow;
  readonly outcome: Outcome<Reading>;
  /** False where the reading was still in memory. */
  readonly wasAsked: boolean;
}

export interface Recorded {
  readonly report: FollowedSiteReport;
  readonly posts?: readonly SitePost[];
  /** The site as it is now stored, if it could be read. */
  readonly follow?: Follow;
}

/** Null if the site has been unfollowed meanwhile. */
export async function recordAnswer(
  store: FollowStore,
  { follow: before, outcome, wasAsked }: Answer,
  check: Check,
): Promise<Recorded | null> {
  const { url } = before;
  const stored = await store.get(url);
  if (!stored) return null;
  if (outcome === 'left') {
    if (wasAsked) await markNotAsked(store, before);
    return { report: { url, status: 'left' } };
  }
  if (!(outcome instanceof PorchlightError)) return recordReading(store, stored, outcome, wasAsked, check);
  if (outcome.details.status !== GONE) {
    await store.update(afterFailure(stored, outcome, await store.now()));
    return { report: { url, ...failure(outcome) } };
  }
  await store.remove(url);
  const message = 'The capsule says that this is gone for good (status 52), so it is no longer followed.';
  const nextStep = 'If the site has a new address, follow that.';
  const error = new PorchlightError(outcome.code, message, { nextStep, details: outcome.details });
  return { report: { url, ...failure(error), status: 'gone' } };
}

async function recordReading(
  store: FollowStore,
  stored: Follow,
  reading: Reading,
  wasAsked: boolean,
  { period, all }: Check,
): Promise<Recorded> {
  const [{ site, logs }, now] = [reading, await store.now()];
  if (site !== stored.url) await store.move(stored.url, site);
  const sorted = sortPosts(reading, stored, await store.seen(site), period);
  // Another followed site may have listed the same post, or another call may be delivering it.
  const keysOf = (post: Listings): string[] => post.flatMap(({ keys }) => keys);
  const deliveries = await store.deliveriesOf((all ? sorted.posts : sorted.unseen).flatMap(keysOf));
  const deliveryOf = (post: Listings): PostDelivery | undefined =>
    keysOf(post).flatMap((key) => deliveries.get(key) ?? [])[0];
  const delivered = sorted.unseen.filter((post) => deliveryOf(post)?.claim === null);
  const deliveredKeys = new Set(delivered.map(([{ keys }]) => keys[0]));
  const follow = {
    ...(wasAsked ? afterReading(stored, reading, now) : stored),
    waiting: sorted.waiting.filter(({ keys }) => !deliveredKeys.has(keys[0])),
    untold: [...new Set([...stored.untold, ...(wasAsked ? [...reading.untold, ...sorted.untold] : [])])],
  };
  await store.update(follow);
  // Seen posts are marked again, so that one whose title was mended is still known when its date is mended too.
  await store.addSeen(site, [...reading.digestsToStore, ...keysToStore([...sorted.seen, ...delivered].flat())]);

  const unseen = new Set(sorted.unseen.filter((post) => !deliveryOf(post)));
  const wanted = all
    ? allWithin(sorted, period, (post) => (unseen.has(post) ? now : (deliveryOf(post)?.at ?? null)))
    : [...unseen].filter(([{ updated }]) => fallsIn(updated, period, now));
  const warnings = [...reading.warnings, ...follow.untold.map((name) => WARNINGS[name])];
  const hasNewLog = logs.some((log) => !stored.logs.some(({ url }) => url === log));
  const report = {
    url: site,
    ...statusOf({ ...reading, warnings }, wanted.length),
    ...(hasNewLog && logFields(site, logs)),
    ...(site !== stored.url && { moved_from: stored.url }),
  };
  const posts = wanted.map((listings) => ({ ...listings[0], site, listings, isUnseen: unseen.has(listings) }));
  return { report, posts, follow };
}

/** An undated post counts from when it was first given. A link that never was given is no post. */
function allWithin({ posts }: Sorted, period: Period, givenAt: (post: Listings) => number | null): Listings[] {
  return posts.filter((post) => {
    const [{ updated, change }] = post;
    return (!change || givenAt(post) !== null) && isInPeriod(updated ?? givenAt(post), period);
  });
}

/** An unseen post with no date appeared after the last check, so it counts as posted now. */
export function fallsIn(updated: number | null, period: Period, now: number): boolean {
  return updated === null ? now <= (period.until ?? now) : isInPeriod(updated, period);
}
