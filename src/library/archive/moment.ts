import { PorchlightError } from '../../errors/error.js';
import { DAY_MS, parseIsoTime } from '../../formats/time.js';

/** Reads a time as its last instant, so that a date finds that day's capture and a time from a history finds its own. */
export function parseMoment(text: string): number {
  const start = parseIsoTime(text);
  if (start === null) {
    const nextStep = 'Give a date such as 2026-09-02, or a time such as 2026-09-02T12:00:00Z.';
    throw new PorchlightError('INVALID_REQUEST', 'That is not a date or a time.', { nextStep });
  }
  const [clock, seconds, fraction] = /[T ]\d\d:\d\d(:\d\d)?(\.)?/i.exec(text.trim()) ?? [];
  if (fraction) return start;
  return start + (seconds ? 1000 : clock ? 60_000 : DAY_MS) - 1;
}

/** To the millisecond, and safe in a URL. */
export function formatMoment(epochMs: number): string {
  return new Date(epochMs).toISOString();
}
