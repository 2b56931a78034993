import type { Clock } from '../../src/gate/clock.js';

/** A clock that moves only when the test moves it. Sleeps and deadlines both wait for that. */
export function manualClock(start = Date.now()) {
  let now = start;
  const timers = new Set<{ at: number; fire: () => void; isSleep: boolean }>();
  const inOrder = () => [...timers].sort((a, b) => a.at - b.at);

  function add(ms: number, fire: () => void, isSleep = false) {
    const timer = { at: now + Math.ceil(ms), fire, isSleep };
    timers.add(timer);
    return () => void timers.delete(timer);
  }

  function advance(ms: number) {
    now += ms;
    for (const timer of inOrder()) if (timer.at <= now && timers.delete(timer)) timer.fire();
  }

  const clock: Clock = {
    now: () => now,
    setTimer: (ms, fire) => add(ms, fire),
    sleep: (ms, signal) =>
      new Promise((resolve, reject) => {
        signal?.throwIfAborted();
        const end = () => {
          cancel();
          signal?.removeEventListener('abort', end);
          return signal?.aborted ? reject(signal.reason) : resolve();
        };
        const cancel = add(ms, end, true);
        signal?.addEventListener('abort', end);
      }),
  };
  return {
    ...clock,
    advance,
    /** How many sleeps and deadlines are waiting. */
    waiting: () => timers.size,
    /** Moves on to the end of the shortest sleep, if there is one. */
    endSleep: () => advance((inOrder().find(({ isSleep }) => isSleep)?.at ?? now) - now),
  };
}
