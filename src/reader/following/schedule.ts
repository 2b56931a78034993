// When each followed site is asked.
import type { PorchlightError } from '../../errors/error.js';
import { DAY_MS } from '../../formats/time.js';
import type { Follow, FollowStore } from '../../store/state/follow-store.js';
import { MAX_SITES_ASKED } from './round.js';

export const CHECK_INTERVAL_MS = 3_600_000;
const LONGEST_INTERVAL_MS = 7 * DAY_MS;

export interface Turns {
  /** As they were before their turns were taken. */
  readonly toAsk: readonly Follow[];
  /** How many more are due than one call asks. */
  readonly left: number;
  readonly notDue: readonly Follow[];
}

/**
 * Chooses the sites to ask now, those that have waited longest first. They are recorded as asked at once, so that
 * another process leaves them alone. `isWanted` picks sites to ask before they are due.
 */
export async function takeTurns(store: FollowStore, isWanted: (follow: Follow) => boolean): Promise<Turns> {
  const [follows, now] = [await store.list(), await store.now()];
  const isDue = (follow: Follow): boolean => follow.dueAt <= now || isWanted(follow);
  const due = follows.filter(isDue).sort((a, b) => (a.askedAt ?? 0) - (b.askedAt ?? 0));
  const toAsk = due.splice(0, MAX_SITES_ASKED);
  for (const follow of toAsk)
    await store.update({ ...follow, askedAt: now, dueAt: now + CHECK_INTERVAL_MS, waiting: 0 });
  // So that the next call goes on with them, with no need to be asked to.
  for (const follow of due) if (follow.dueAt > now) await store.update({ ...follow, dueAt: now });
  return { toAsk, left: due.length, notDue: follows.filter((follow) => !isDue(follow)) };
}

/** For a site whose answer was never used. `before` is how `takeTurns` gave it. */
export async function giveTurnBack(store: FollowStore, before: Follow): Promise<void> {
  const stored = await store.get(before.url);
  if (stored)
    await store.update({ ...stored, askedAt: before.askedAt, dueAt: Math.min(before.dueAt, await store.now()) });
}

/** Each failure in a row doubles the wait. A request that could not get its turn is no failure of the site's. */
export function afterFailure(follow: Follow, { code, kind, details }: PorchlightError, now: number): Follow {
  // Nothing was sent, so the site can be asked as soon as the setting that ruled it out is changed.
  if (code === 'BLOCKED') return { ...follow, dueAt: now };
  const failures = follow.failures + (kind === 'wait' ? 0 : 1);
  const backOffMs = Math.min(CHECK_INTERVAL_MS * 2 ** Math.max(0, failures - 1), LONGEST_INTERVAL_MS);
  return { ...follow, failures, dueAt: now + Math.max(backOffMs, (details.retry_after_seconds ?? 0) * 1000) };
}
