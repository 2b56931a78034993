import { PorchlightError } from '../errors/error.js';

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

export interface PeriodRequest {
  /** An ISO 8601 year, month, date or time, or a span back from now: `12h`, `7d`, `2w`, `3m` or `1y`. */
  readonly since?: string | null;
  /** Written like `since`. The whole of a year, a month or a day is included. */
  readonly until?: string | null;
}

/** Both ends are included. Null is no limit. */
export interface Period {
  readonly since: number | null;
  readonly until: number | null;
}

/** Reads a time only if it is written as RFC 3339 demands: with a T, seconds and a zone. */
export function parseRfc3339(text: string): number | null {
  return /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]\d\d:\d\d)$/i.test(text) ? parseIsoTime(text) : null;
}

const SPAN = /^(\d{1,5}) ?(h|hours?|d|days?|w|weeks?|m|mos?|months?|y|yrs?|years?)(?: ago)?$/;
const SPAN_MS: Readonly<Record<string, number>> = { h: DAY_MS / 24, d: DAY_MS, w: 7 * DAY_MS };
const YEAR_OR_MONTH = /^\d{4}(-\d\d)?$/;

/** Throws INVALID_REQUEST. */
export function parsePeriod(request: PeriodRequest, now: number): Period {
  const read = (name: keyof PeriodRequest, parse: typeof parseSince): number | null => {
    const text = request[name];
    const time = text ? parse(text, now) : null;
    if (!text || time !== null) return time;
    throw new PorchlightError('INVALID_REQUEST', `${name} is neither a date nor a span of time.`, {
      nextStep: 'Write it as 2026, 2026-03, 2026-03-05 or 2026-03-05T12:00Z, or as 12h, 7d, 2w, 3m or 1y.',
    });
  };
  const [since, until] = [read('since', parseSince), read('until', parseUntil)];
  if (since === null || until === null || since <= until) return { since, until };
  throw new PorchlightError('INVALID_REQUEST', 'since is later than until, so nothing lies between them.', {
    nextStep: 'Swap them. A span counts back from now, so since takes the longer one.',
  });
}

/** An unknown time is within no period that has a limit. */
export function isInPeriod(time: number | null, { since, until }: Period): boolean {
  if (time === null) return since === null && until === null;
  return time >= (since ?? time) && time <= (until ?? time);
}

/** The first moment of a year, a month or a day; an ISO 8601 time; or the start of a span that ends at `now`. */
export function parseSince(text: string, now: number): number | null {
  const written = text.trim().toLowerCase();
  const [, count, [unit = ''] = ''] = SPAN.exec(written) ?? [];
  if (!count) return parseIsoTime(YEAR_OR_MONTH.test(written) ? `${written}-01-01`.slice(0, 10) : written);
  const unitMs = SPAN_MS[unit];
  return unitMs ? now - Number(count) * unitMs : addMonths(now, -Number(count) * (unit === 'y' ? 12 : 1));
}

/** As `parseSince`, but the last moment of a year, a month or a day. */
function parseUntil(text: string, now: number): number | null {
  const [written, start] = [text.trim(), parseSince(text, now)];
  if (start === null) return null;
  if (YEAR_OR_MONTH.test(written)) return addMonths(start, written.includes('-') ? 1 : 12) - 1;
  return parseIsoTime(written, '23:59:59.999') ?? start;
}

/** A month before 31 March is the last day of February. */
function addMonths(time: number, months: number): number {
  const date = new Date(time);
  const day = date.getUTCDate();
  date.setUTCMonth(date.getUTCMonth() + months + 1, 0);
  return date.setUTCDate(Math.min(day, date.getUTCDate()));
}

/** `Date` would take 30 February as a day in March. */
function isRealDate(date: string): boolean {
  const midnight = Date.parse(date);
  return !Number.isNaN(midnight) && new Date(midnight).toISOString().startsWith(date);
}
