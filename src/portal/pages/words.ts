import { formatTime } from '../../formats/time.js';

/** "2026-09-02 12:00 UTC". */
export function minuteOf(epochMs: number): string {
  return `${formatTime(epochMs).slice(0, 16).replace('T', ' ')} UTC`;
}
