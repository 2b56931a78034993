import { FENCE, type GemtextLine, parseGemtextLine } from '../formats/gemtext.js';
import { advance, countCodePoints } from './code-points.js';
import type { TextPage } from './page.js';

/** A line of a page with its place, or the rest of a line where reading began within one. */
export interface Row {
  /** In code points from the start of the page. */
  readonly offset: number;
  /** Where the next row begins. */
  readonly end: number;
  readonly line: GemtextLine;
}

/** Reads on from `offset`, parsing no more than is asked for. Every row of a plain text page is `text`. */
export function* rowsOf({ kind, text }: TextPage, offset: number): Generator<Row> {
  let index = advance(text, 0, offset);
  let at = offset;
  let preformatted = kind === 'gemtext' && isPreformattedAt(text, index);
  let isWhole = index === 0 || text[index - 1] === '\n';
  while (index < text.length) {
    const lineFeed = text.indexOf('\n', index);
    const content = text.slice(index, lineFeed < 0 ? undefined : lineFeed);
    const line: GemtextLine =
      kind === 'gemtext' && isWhole ? parseGemtextLine(content, preformatted) : fragment(content, preformatted);
    if (line.type === 'fence') preformatted = line.opens;
    const end = at + countCodePoints(content) + (lineFeed < 0 ? 0 : 1);
    yield { offset: at, end, line };
    [index, at, isWhole] = [index + content.length + 1, end, true];
  }
}

/** Part of a line is never markup, whatever it happens to start with. */
export function fragment(content: string, preformatted: boolean): GemtextLine {
  return { type: preformatted ? 'preformatted' : 'text', content };
}

function isPreformattedAt(text: string, index: number): boolean {
  if (index === 0) return false;
  let inside = text.startsWith(FENCE);
  for (let at = text.indexOf(`\n${FENCE}`); at >= 0 && at + 1 < index; at = text.indexOf(`\n${FENCE}`, at + 1))
    inside = !inside;
  return inside;
}
