// Plain text has no markup, so what may be wrapped is told from the look of its lines.

export interface ProseLine {
  readonly text: string;
  /** The break before it was made only because the line above was full. */
  readonly continues: boolean;
}

export type Section =
  | { readonly kind: 'prose'; readonly lines: readonly ProseLine[] }
  | { readonly kind: 'drawing'; readonly lines: readonly string[] }
  /** A row of one character, which can be cut off at the screen's edge. */
  | { readonly kind: 'rule'; readonly line: string };

const RULE = /^\s*([^\p{L}\p{N}\s])\1{7,}\s*$/u;
const COLUMN_GAP = /\S(?: {4}| {0,3}\t)/;
const FRAME = /[\u2500-\u259f]|^\s*([|#*:]) .* \1$/;
const LIST_ITEM = /^\s*(?:[-*+•>#]|\d+[.)]|\[\w+\])\s/;
/** Text wrapped by hand or by an editor has lines about this long. */
const WRAPPED_WIDTH = { least: 38, most: 100 };
/** A line this short fits a phone, so it loses nothing by staying with the drawing beside it. */
const CAPTION_WIDTH = 32;
const MAX_LINES_BETWEEN = 3;

export function sectionsOf(lines: readonly string[]): Section[] {
  return paragraphsOf(lines).flatMap(splitParagraph);
}

/** Blank lines begin the paragraph that follows them. */
function paragraphsOf(lines: readonly string[]): string[][] {
  const paragraphs: string[][] = [];
  for (const [index, line] of lines.entries()) {
    if (index === 0 || (line.trim() === '' && lines[index - 1]?.trim() !== '')) paragraphs.push([]);
    paragraphs.at(-1)?.push(line.trimEnd());
  }
  return paragraphs;
}

/** A few lines between two drawn ones belong to the drawing, as do short lines that touch it. */
function splitParagraph(lines: readonly string[]): Section[] {
  const drawn = lines.map(isDrawn);
  const touches = (line = ''): boolean => line !== '' && (RULE.test(line) || line.trim().length <= CAPTION_WIDTH);
  const sections: Section[] = [];
  let done = 0;
  for (let first = drawn.indexOf(true); first >= 0; first = drawn.indexOf(true, done)) {
    let [start, end] = [first, first + 1];
    while (start > done && touches(lines[start - 1])) start--;
    while (touches(lines[end]) || drawn.slice(end, end + MAX_LINES_BETWEEN + 1).includes(true)) end++;
    sections.push(...proseOf(lines.slice(done, start)), { kind: 'drawing', lines: lines.slice(start, end) });
    done = end;
  }
  return [...sections, ...proseOf(lines.slice(done))];
}

function isDrawn(line: string): boolean {
  if (RULE.test(line)) return false;
  return FRAME.test(line) || COLUMN_GAP.test(line.replace(LIST_ITEM, '')) || isMostlySymbols(line);
}

export function isMostlySymbols(text: string): boolean {
  const marks = text.replace(/\s/g, '');
  return marks.replace(/[^\p{L}\p{M}\p{N}]/gu, '').length * 2 < marks.length;
}

function proseOf(lines: readonly string[]): Section[] {
  const width = lines.reduce((most, line) => (RULE.test(line) ? most : Math.max(most, line.length)), 0);
  const isWrapped = width >= WRAPPED_WIDTH.least && width <= WRAPPED_WIDTH.most;
  const sections: Section[] = [];
  let run: ProseLine[] = [];
  for (const text of lines) {
    if (RULE.test(text)) {
      sections.push({ kind: 'rule', line: text });
      run = [];
      continue;
    }
    const above = run.at(-1)?.text ?? '';
    const [firstWord = ''] = text.trimStart().split(' ', 1);
    const wasFull = above !== '' && above.length + 1 + firstWord.length > width * 0.85;
    if (run.length === 0) sections.push({ kind: 'prose', lines: run });
    run.push({ text, continues: isWrapped && wasFull && !LIST_ITEM.test(text) });
  }
  return sections;
}
