// When each followed site is asked, and when it is searched for other logs.
import type { PorchlightError } from '../../errors/error.js';
import { DAY_MS } from '../../formats/time.js';
import type { Follow, FollowStore } from '../../store/state/follow-store.js';
import type { SiteHistory } from './history.js';
import type { Reading } from './reading.js';
import { isOwnDelay, MAX_SITES_ASKED } from './round.js';

export const CHECK_INTERVAL_MS = 3_600_000;
const LONGEST_INTERVAL_MS = 7 * DAY_MS;

export interface RoundPlan {
  /** As they were before they were recorded as asked. */
  readonly toAsk: readonly Follow[];
  /** How many more are due than one call asks. */
  readonly left: number;
  readonly notDue: readonly Follow[];
}

/**
 * Chooses the sites to ask now, those that have waited longest first. They are recorded as asked at once, so that
 * another process leaves them alone. `isWanted` picks sites to ask before they are due.
 */
export async function planRound(store: FollowStore, isWanted: (follow: Follow) => boolean): Promise<RoundPlan> {
  const [follows, now] = [await store.list(), await store.now()];
  // A time that is still to come shows that the clock was set back.
  const askedAt = (follow: Follow): number => ((follow.askedAt ?? 0) > now ? -1 : (follow.askedAt ?? 0));
  const isDue = (follow: Follow): boolean => follow.dueAt <= now || askedAt(follow) < 0 || isWanted(follow);
  const due = follows.filter(isDue).sort((a, b) => askedAt(a) - askedAt(b));
  const toAsk = due.splice(0, MAX_SITES_ASKED);
  for (const follow of toAsk) await store.update({ ...follow, askedAt: now, dueAt: now + CHECK_INTERVAL_MS });
  // So that the next call goes on with them, with no need to be asked to.
  for (const follow of due) if (follow.dueAt > now) await store.update({ ...follow, dueAt: now });
  return { toAsk, left: due.length, notDue: follows.filter((follow) => !isDue(follow)) };
}

/** For a site whose answer was never used. `before` is how `planRound` gave it. */
export async function markNotAsked(store: FollowStore, before: Follow): Promise<void> {
  const stored = await store.get(before.url);
  if (stored)
    await store.update({ ...stored, askedAt: before.askedAt, dueAt: Math.min(before.dueAt, await store.now()) });
}

/** Each failure in a row doubles the wait. A request that could not get its turn is no failure of the site's. */
export function afterFailure(follow: Follow, { code, kind, details }: PorchlightError, now: number): Follow {
  // Nothing was sent, so the site can be asked as soon as the setting that ruled it out is changed.
  if (code === 'BLOCKED') return { ...follow, dueAt: now };
  const failures = follow.failures + (kind === 'wait' ? 0 : 1);
  const waitMs = Math.max(backOffMs(failures), (details.retry_after_seconds ?? 0) * 1000);
  return { ...follow, failures, dueAt: now + waitMs };
}

/** A site with one failing log is not asked less often, since its others may be well. */
export function afterReading(follow: Follow, { site, toFollow, error, search }: Reading, now: number): Follow {
  const isLeft = error !== null && isOwnDelay(error);
  return {
    ...follow,
    url: site,
    logs: toFollow,
    startedAt: Math.min(follow.startedAt ?? now, now),
    readAt: now,
    dueAt: isLeft ? now : follow.dueAt,
    failures: error && !isLeft ? 1 : 0,
    ...(search && { searchedAt: now, unfinishedSearches: search === 'finished' ? 0 : follow.unfinishedSearches + 1 }),
  };
}

/** Each week. One that could not be finished is made again at the next check, and then less and less often. */
export function whenToSearch({ searchedAt, unfinishedSearches }: Follow, now: number): SiteHistory['search'] {
  if (searchedAt === null || searchedAt > now) return 'now';
  if (unfinishedSearches === 0) return now - searchedAt >= LONGEST_INTERVAL_MS ? 'now' : 'if a log is lost';
  return now - searchedAt >= backOffMs(unfinishedSearches) - CHECK_INTERVAL_MS ? 'now' : 'not yet';
}

function backOffMs(failures: number): number {
  return Math.min(CHECK_INTERVAL_MS * 2 ** Math.max(0, failures - 1), LONGEST_INTERVAL_MS);
}
