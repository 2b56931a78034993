import { formatTime } from '../../formats/time.js';

/** "2026-09-02 12:00 UTC". */
export function minuteOf(epochMs: number): string {
  return `${formatTime(epochMs).slice(0, 16).replace('T', ' ')} UTC`;
}

/** Words the times of a history: to the minute, or more exactly where two of them would otherwise look the same. */
export function timeWriter(history: readonly { readonly capturedAt: number }[]): (epochMs: number) => string {
  const tellsApart = (unitMs: number): boolean =>
    new Set(history.map(({ capturedAt }) => Math.floor(capturedAt / unitMs))).size ===
    new Set(history.map(({ capturedAt }) => capturedAt)).size;
  if (tellsApart(60_000)) return minuteOf;
  const length = tellsApart(1000) ? 19 : 23;
  return (epochMs) => `${new Date(epochMs).toISOString().slice(0, length).replace('T', ' ')} UTC`;
}
