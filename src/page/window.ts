import type { GemtextLine } from '../formats/gemtext.js';
import { resolveLink } from '../formats/resolve-link.js';
import { advance, countCodePoints } from './code-points.js';
import type { TextPage } from './page.js';
import { fragment, rowsOf } from './rows.js';

export interface WindowBounds {
  readonly offset: number;
  /** Infinity for no limit. */
  readonly maxChars: number;
  /** The offset at which reading stops. Infinity for the end of the page. */
  readonly end: number;
}

export interface Window<Item> {
  readonly items: Item[];
  readonly nextOffset: number | null;
}

export interface WindowLine {
  readonly line: GemtextLine;
  /** A link's target made absolute; empty on other lines. */
  readonly url: string;
}

/** A line costs some 30 characters of JSON even when empty, so a count of characters alone would bound nothing. */
export function maxLinesFor(maxChars: number): number {
  return Math.max(2000, maxChars / 25);
}

/** The entries that begin before `end`. */
export function* before<Entry extends { offset: number }>(end: number, entries: Iterable<Entry>): Generator<Entry> {
  for (const entry of entries) {
    if (entry.offset >= end) return;
    yield entry;
  }
}

/** Takes entries while they fit, and always the first. The next window starts at the first that did not. */
export function fill<Item>(
  entries: Iterable<{ offset: number; size: number; item: Item }>,
  maxChars: number,
  maxItems: number,
): Window<Item> {
  const items: Item[] = [];
  let used = 0;
  for (const { offset, size, item } of entries) {
    used += size;
    if (items.length > 0 && (used > maxChars || items.length >= maxItems)) return { items, nextOffset: offset };
    items.push(item);
  }
  return { items, nextOffset: null };
}

/**
 * Whole lines of gemtext. Only a line that is longer than a window is cut. Making links absolute lengthens
 * them: `urlAllowance` says by how many characters the window may grow for it.
 */
export function gemtextWindow(
  page: TextPage,
  { offset, maxChars, end }: WindowBounds,
  urlAllowance: number,
): Window<WindowLine> & { isPartial: boolean } {
  const items: WindowLine[] = [];
  const maxLines = maxLinesFor(maxChars);
  let growth = 0;
  for (const row of before(end, rowsOf(page, offset))) {
    const { line } = row;
    if (items.length === 0 && line.content.length > maxChars && countCodePoints(line.content) > maxChars) {
      const piece = fragment(line.content.slice(0, advance(line.content, 0, maxChars)), line.type === 'preformatted');
      return { items: [{ line: piece, url: '' }], nextOffset: offset + maxChars, isPartial: true };
    }
    const url = line.type === 'link' ? resolveLink(page.url, line.target) : '';
    growth += line.type === 'link' ? url.length - line.target.length : 0;
    const isFull = row.end - offset + Math.max(0, growth - urlAllowance) > maxChars || items.length >= maxLines;
    if (isFull && items.length > 0) return { items, nextOffset: row.offset, isPartial: false };
    items.push({ line, url });
  }
  return { items, nextOffset: null, isPartial: false };
}

/** A stretch of plain text, cut at exactly `maxChars` unless it is nearly all line ends. */
export function textWindow(
  { text }: TextPage,
  { offset, maxChars, end }: WindowBounds,
): { text: string; nextOffset: number | null } {
  const start = advance(text, 0, offset);
  let piece = text.slice(start, advance(text, start, Math.max(0, Math.min(maxChars, end - offset))));
  let [lines, index] = [5 * maxLinesFor(maxChars), 0];
  if (piece.length > lines) {
    do index = piece.indexOf('\n', index) + 1;
    while (index > 0 && --lines > 0);
    if (index > 0) piece = piece.slice(0, index);
  }
  const next = offset + countCodePoints(piece);
  return { text: piece, nextOffset: start + piece.length < text.length && next < end ? next : null };
}
