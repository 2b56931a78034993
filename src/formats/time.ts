export const DAY_MS = 86_400_000;

/** Milliseconds since 1970 as results write them: `2026-09-02T12:00:00+00:00`. */
export function formatTime(epochMs: number): string {
  return new Date(epochMs).toISOString().replace(/\.\d+Z$/, '+00:00');
}

/** `2026-09-02`, from milliseconds or a time as results write it. */
export function dayOf(time: number | string): string {
  return (typeof time === 'number' ? formatTime(time) : time).slice(0, 10);
}

const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d(?:\.\d{1,9})?)? ?(Z|[+-]\d\d(?::?\d\d)?)?)?$/i;

/** Reads an ISO 8601 time, in UTC unless it says otherwise. A plain date is taken at `timeOfDay`. */
export function parseIsoTime(text: string, timeOfDay = '00:00:00'): number | null {
  const [, date, minutes, seconds = '', zone = 'Z'] = ISO_TIME.exec(text.trim()) ?? [];
  if (!date || !isRealDate(date)) return null;
  const offset = zone.toUpperCase().replace(/^([+-]\d\d):?(\d\d)?$/, (_, hours, rest = '00') => `${hours}:${rest}`);
  const time = Date.parse(`${date}T${minutes ? minutes + seconds : timeOfDay}${offset}`);
  return Number.isNaN(time) ? null : time;
}

const SPAN_MS: Readonly<Record<string, number>> = { h: DAY_MS / 24, d: DAY_MS, w: 7 * DAY_MS };

/** Reads an ISO 8601 date or time, or a span back from `now` in hours, days or weeks: `12h`, `7d`, `2w`. */
export function parseSince(text: string, now: number): number | null {
  const [, count, unit = ''] = /^(\d{1,5}) ?(h|hours?|d|days?|w|weeks?)$/.exec(text.trim().toLowerCase()) ?? [];
  return count ? now - Number(count) * (SPAN_MS[unit.charAt(0)] ?? 0) : parseIsoTime(text);
}

/** `Date` would take 30 February as a day in March. */
function isRealDate(date: string): boolean {
  const midnight = Date.parse(date);
  return !Number.isNaN(midnight) && new Date(midnight).toISOString().startsWith(date);
}
