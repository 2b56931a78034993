import { eachLine } from './clean-text.js';

export const FENCE = '```';

/** One line. `content` is the line as written; `text` is what is left without its mark. */
export type GemtextLine = { readonly content: string } & (
  | { readonly type: 'text' | 'preformatted' }
  | { readonly type: 'list' | 'quote'; readonly text: string }
  | { readonly type: 'heading'; readonly level: 1 | 2 | 3; readonly text: string }
  | { readonly type: 'link'; readonly target: string; readonly label: string | null }
  | { readonly type: 'fence'; readonly opens: boolean; readonly alt: string }
);

/** Every empty line is one of these two objects, so a page of nothing else costs only the list. */
const EMPTY_TEXT: GemtextLine = { type: 'text', content: '' };
const EMPTY_PREFORMATTED: GemtextLine = { type: 'preformatted', content: '' };

/** Gives one entry for each line. `preformatted` starts it inside a block. */
export function parseGemtext(text: string, preformatted = false): GemtextLine[] {
  return [...eachGemtextLine(text, preformatted)];
}

/** As `parseGemtext`, for a caller that need not hold every line at once. */
export function* eachGemtextLine(text: string, preformatted = false): Generator<GemtextLine> {
  let inside = preformatted;
  for (const content of eachLine(text.replace(/^\ufeff/, ''))) {
    const line = parseGemtextLine(content, inside);
    if (line.type === 'fence') inside = line.opens;
    yield line;
  }
}

export function parseGemtextLine(content: string, preformatted: boolean): GemtextLine {
  if (content === '') return preformatted ? EMPTY_PREFORMATTED : EMPTY_TEXT;
  if (content.startsWith(FENCE)) {
    return { type: 'fence', content, opens: !preformatted, alt: preformatted ? '' : content.slice(3).trim() };
  }
  if (preformatted) return { type: 'preformatted', content };
  if (content.startsWith('=>')) return linkLine(content);
  if (content.startsWith('#')) return headingLine(content);
  if (content.startsWith('* ')) return { type: 'list', content, text: content.slice(2).trim() };
  if (content.startsWith('>')) return { type: 'quote', content, text: content.slice(1).trim() };
  return { type: 'text', content };
}

function linkLine(content: string): GemtextLine {
  const rest = content.slice(2).trim();
  if (rest === '') return { type: 'text', content };
  const gap = rest.search(/[ \t]/);
  if (gap < 0) return { type: 'link', content, target: rest, label: null };
  return { type: 'link', content, target: rest.slice(0, gap), label: rest.slice(gap).trim() };
}

function headingLine(content: string): GemtextLine {
  const level = content.startsWith('###') ? 3 : content.startsWith('##') ? 2 : 1;
  return { type: 'heading', content, level, text: content.slice(level).trim() };
}
