import { formatTime } from '../../formats/time.js';

/** "2026-09-02", from milliseconds or an ISO time. */
export function dayOf(time: number | string): string {
  return (typeof time === 'number' ? formatTime(time) : time).slice(0, 10);
}

/** "2026-09-02 12:00 UTC". */
export function minuteOf(epochMs: number): string {
  return `${formatTime(epochMs).slice(0, 16).replace('T', ' ')} UTC`;
}
