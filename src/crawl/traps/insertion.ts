import { changeBetween } from './chain-step.js';
import { splitHref } from './trap.js';

/** Text put into a URL at one place. */
export interface Insertion {
  readonly at: number;
  readonly text: string;
}

const LONGEST_CYCLE = 4;

/** What was put into `from` to make `to`, if nothing else changed. A number that only got longer is left to the counters. */
export function insertionBetween(from: string, to: string): Insertion | null {
  const change = changeBetween(from, to);
  if (change.removed !== '' || change.added === '') return null;
  // "/d/a.gmi" becomes "/d/ab/a.gmi" by a whole segment, although the two agree a little further.
  const segment = from.lastIndexOf('/', change.at - 1) + 1;
  const at = to.endsWith(from.slice(segment)) ? segment : change.at;
  const text = to.slice(at, at + change.added.length);
  return /^\d+$/.test(text) && /\d/.test(from.charAt(at - 1)) ? null : { at, text };
}

/** The last run of segments that stands twice in a row in the path, and where its second copy starts. */
export function repetitionIn(href: string): Insertion | null {
  const [origin, rest] = splitHref(href);
  const segments = (rest.split('?')[0] ?? '').match(/\/[^/]*/g) ?? [];
  for (let end = segments.length; end >= 2 && end >= segments.length - 1; end--) {
    for (let size = 1; size <= LONGEST_CYCLE && 2 * size <= end; size++) {
      const text = segments.slice(end - size, end).join('');
      if (text !== segments.slice(end - 2 * size, end - size).join('')) continue;
      return {
        at: origin.length + Math.max(0, rest.indexOf('/')) + segments.slice(0, end - size).join('').length,
        text,
      };
    }
  }
  return null;
}

/** The URL as it would be after the same insertion had been made many more times. */
export function grownFar(href: string, { at, text }: Insertion): string {
  // Linux gives up on a path at its 40th symbolic link, and a Gopher selector should stay under 256 bytes.
  const times = Math.max(3, Math.min(24, Math.floor(200 / text.length)));
  return href.slice(0, at) + text.repeat(times) + href.slice(at);
}
