import { setTimeout as delay } from 'node:timers/promises';

export interface Clock {
  /** Milliseconds since 1970. */
  now(): number;
  /** Rejects with the signal's reason if it aborts. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
  /** Calls `fire` after `ms`, unless the function that it returns is called first. Without it, deadlines pass in real time. */
  setTimer?(ms: number, fire: () => void): () => void;
}

/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: Date.now,
  sleep: (ms, signal) => delay(ms, undefined, { signal }).catch(() => signal?.throwIfAborted()),
};

export function setTimer(clock: Clock, ms: number, fire: () => void): () => void {
  if (clock.setTimer) return clock.setTimer(ms, fire);
  const timer = setTimeout(fire, Math.min(ms, LONGEST_TIMER_MS));
  return () => clearTimeout(timer);
}
