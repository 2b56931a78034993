import { parseIsoTime } from '../formats/time.js';

/** Reads a time only if it is written as RFC 3339 demands: with a T, seconds and a zone. */
export function parseRfc3339(text: string): number | null {
  return /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]\d\d:\d\d)$/i.test(text) ? parseIsoTime(text) : null;
}
