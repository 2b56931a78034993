import { shorten } from '../formats/clean-text.js';
import { countCodePoints } from './code-points.js';
import { entriesOf, MAX_LINK_CHARS, type TextOrMenuPage } from './entries.js';

export interface Match {
  readonly offset: number;
  readonly text: string;
  /** Where the line leads, if it is a link or a menu item. */
  readonly url?: string;
}

const CONTEXT_CHARS = 80;
/** A match further than this into its line gets an offset of its own, so that a window from there shows it. */
const NEAR_LINE_START = 1000;

/** Finds a literal, whatever its case. An offset is that of the match's line, or its item in a menu. */
export function* matchesOf(page: TextOrMenuPage, literal: string, from: number): Generator<Match> {
  const pattern = new RegExp(literal.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&'), 'giu');
  for (const { offset, text, links } of entriesOf(page, from, pattern)) {
    let [counted, at] = [0, offset];
    pattern.lastIndex = 0;
    for (let found = pattern.exec(text); found; found = pattern.exec(text)) {
      const start = wholeCharacter(text, Math.max(counted, found.index - CONTEXT_CHARS));
      const end = wholeCharacter(text, pattern.lastIndex + CONTEXT_CHARS);
      const isOwnOffset = page.kind !== 'menu' && found.index > NEAR_LINE_START;
      if (isOwnOffset) [at, counted] = [at + countCodePoints(text.slice(counted, start)), start];
      const link = page.kind === 'text' ? undefined : links()[0];
      yield { offset: at, text: excerpt(text, start, end), ...(link && { url: shorten(link.url, MAX_LINK_CHARS) }) };
      if (page.kind === 'menu') break;
      // Matches that would share an offset are one result, or paging could not tell them apart.
      pattern.lastIndex = Math.max(end, NEAR_LINE_START + 1);
    }
  }
}

function excerpt(text: string, start: number, end: number): string {
  return `${start > 0 ? '…' : ''}${text.slice(start, end)}${end < text.length ? '…' : ''}`;
}

function wholeCharacter(text: string, index: number): number {
  return (text.charCodeAt(index) & 0xfc00) === 0xdc00 ? index - 1 : index;
}
