import { lineEndAt, nextMatchingLine } from '../formats/clean-text.js';
import { FENCE, type GemtextLine, parseGemtextLine } from '../formats/gemtext.js';
import { advance, countCodePoints } from './code-points.js';
import type { TextPage } from './page.js';

const FENCE_LINE = `\n${FENCE}`;

/** A line of a page with its place, or the rest of a line where reading began within one. */
export interface Row {
  /** In code points from the start of the page. */
  readonly offset: number;
  /** Where the next row begins. */
  readonly end: number;
  /** Where it begins in the page's text. */
  readonly index: number;
  readonly line: GemtextLine;
}

/**
 * Reads on from `offset`, parsing no more than is asked for. With a `clue`, a global pattern, that is only the lines in
 * which a match begins. Every row of a plain text page is `text`.
 */
export function* rowsOf({ kind, text }: TextPage, offset: number, clue?: RegExp): Generator<Row> {
  const isGemtext = kind === 'gemtext';
  let [index, at] = [advance(text, 0, offset), offset];
  let preformatted = isGemtext && hasOddFences(text, 0, index);
  while (index < text.length) {
    const start = clue ? nextMatchingLine(text, clue, index) : index;
    if (start === Infinity) return;
    if (start > index) {
      preformatted = isGemtext && preformatted !== hasOddFences(text, index, start);
      at += countCodePoints(text.slice(index, start));
      index = start;
    }
    const lineEnd = lineEndAt(text, index);
    const content = text.slice(index, lineEnd);
    const isMarkup = isGemtext && (index === 0 || text[index - 1] === '\n');
    const line: GemtextLine = isMarkup ? parseGemtextLine(content, preformatted) : fragment(content, preformatted);
    if (line.type === 'fence') preformatted = line.opens;
    const end = at + countCodePoints(content) + Number(lineEnd < text.length);
    yield { offset: at, end, index, line };
    index = lineEnd + 1;
    at = end;
  }
}

/** Part of a line is never markup, whatever it happens to start with. */
export function fragment(content: string, preformatted: boolean): GemtextLine {
  return { type: preformatted ? 'preformatted' : 'text', content };
}

/** Whether an odd number of fence lines begin from index `from` up to `to`. */
function hasOddFences(text: string, from: number, to: number): boolean {
  const part = text.slice(Math.max(0, from - 1), to + FENCE.length - 1);
  let isOdd = from === 0 && part.startsWith(FENCE);
  for (let at = part.indexOf(FENCE_LINE); at >= 0; at = part.indexOf(FENCE_LINE, at + 1)) isOdd = !isOdd;
  return isOdd;
}
