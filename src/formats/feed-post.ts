// What the label and the file name of a link say about the post behind it.
import { cleanLine } from './clean-text.js';
import { type DateHints, type DateOrder, type FoundDate, findDate } from './feed-dates.js';
import { decodeToText } from './percent.js';
import { barePath } from './site.js';

export interface DatedTitle {
  readonly title: string | null;
  readonly updated: number | null;
  /** Nothing but punctuation stands before the date. */
  readonly startsWithDate: boolean;
}

const SIZE = '(?:\\d[\\d.,]* {0,3}(?:[KMGT]i?B?|B|bytes)|-+)';
const CHANGED =
  '(?:\\d{4}-\\w{2,3}-\\d\\d|\\d\\d-[a-z]{3}-\\d{4}|[a-z]{3} {1,2}\\d\\d? \\d{4})(?: \\d\\d:\\d\\d(?::\\d\\d)?)?';
const LISTING_COLUMNS = new RegExp(`^(?:${SIZE} +(${CHANGED})|(${CHANGED}) +${SIZE}|(${CHANGED}))$`, 'i');
const MAX_LISTING_CHARS = 200;
const MAX_PATH_CHARS = 300;
export const PAGE_EXTENSION: RegExp = /\.(gmi|gemini|gph|txt|text|md|html?|phlog)$/i;

/**
 * When a post was written, from the label of a link to it or from its file name or path. Null if neither says.
 * The date that a server's folder listing adds is when the file last changed, and does not count.
 */
export function findPostDate(labelOrPath: string): number | null {
  const text = splitListing(labelOrPath, '')?.name ?? labelOrPath;
  return findDate(text, { isFileName: !text.includes(' ') })?.time ?? null;
}

/** A label as a date and a title. Null if it holds no date. */
export function readLabel(label: string, order: DateOrder | null): DatedTitle | null {
  const date = findDate(label, { order });
  return date && splitAt(label, date);
}

/** As `readLabel`, for the last segments of a path: `2026-03-01-pears.gmi`, or `2026/03/01/pears/index.gmi`. */
export function readPath(path: string, order: DateOrder | null): DatedTitle | null {
  const hints: DateHints = { order, isFileName: true };
  const whole = barePath(decodeToText(path.slice(-MAX_PATH_CHARS)));
  const name = whole.slice(whole.lastIndexOf('/') + 1);
  const inName = findDate(name, hints);
  if (inName) {
    // The letters of `fs20260301` are no title by themselves.
    const isJoined = /\p{L}$/u.test(name.slice(0, inName.start));
    const stem = name.replace(PAGE_EXTENSION, '');
    return { ...splitAt(stem, inName), ...(isJoined && { title: tidy(inWords(stem)) }) };
  }
  const inFolders = findDate(whole, hints);
  if (!inFolders) return null;
  const title = tidy(inWords(whole.slice(Math.max(inFolders.end, whole.length - name.length))));
  return { title, updated: inFolders.time, startsWithDate: false };
}

/** Splits a line of a server's folder listing into the file's name and the day that it last changed. */
export function splitListing(label: string, fileName: string): { name: string; changed: number | null } | null {
  const gap = label.length > MAX_LISTING_CHARS ? -1 : label.indexOf('  ');
  const [, beforeSize, afterSize, alone] = (gap > 0 && LISTING_COLUMNS.exec(label.slice(gap).trim())) || [];
  const name = label.slice(0, gap);
  // A folder has no size, and then only its name tells the line from a title with a date after it.
  const changed = beforeSize ?? afterSize ?? (name.endsWith('/') || isNameOf(fileName, name) ? alone : undefined);
  return changed ? { name, changed: findDate(changed.replace(/ \d\d:.*/, ''))?.time ?? null } : null;
}

/** Whether a label only repeats a file's name, which a listing may have cut short. */
export function isNameOf(fileName: string, label: string): boolean {
  const stem = label.replace(/(\.\.\.|…)?\/?$/, '');
  return stem === fileName || (stem.length >= 30 && fileName.startsWith(stem));
}

/** Drops the separators that were left between a date and its title. */
export function tidy(text: string): string | null {
  return (
    cleanLine(text)
      .trim()
      .replace(/^(?:[-–—:|·]{1,2})(?:\s+|$)/, '')
      .replace(/ [-–—:|·]{1,2}$/, '')
      .trim() || null
  );
}

function splitAt(text: string, { time, start, end }: FoundDate): DatedTitle {
  const before = text.slice(0, start).replace(/[[(【（]$/, '');
  const after = text.slice(end).replace(/^[\])】）,_-](?![-–—])/, '');
  const isOneWord = !(before + after).includes(' ');
  const parts = [before.replace(/[,:] $|(?<=[\p{L}\d])[-_]$/u, ''), after].map(
    (part) => tidy(isOneWord ? inWords(part) : part) ?? '',
  );
  return { title: tidy(parts.join(' ')), updated: time, startsWithDate: !/[\p{L}\d]/u.test(before) };
}

/** A file's name without its extension, and with spaces for its dashes. */
export function inWords(name: string): string {
  return name
    .replace(PAGE_EXTENSION, '')
    .replace(/[-_]+/g, ' ')
    .replace(/^[./]|\/$/g, '');
}
