import { lineEndAt, shorten } from '../formats/clean-text.js';
import { countCodePoints } from './code-points.js';
import { entriesOf, MAX_LINK_CHARS, type PageEntry, type TextOrMenuPage, textOf } from './entries.js';
import { phrasePattern, wordStartPattern } from './phrase.js';
import type { Match } from './results/content.js';

const CONTEXT_CHARS = 80;
const MAX_EXCERPT_CHARS = 600;
/** A match further than this into its line gets an offset of its own, so that a window from there shows it. */
const NEAR_LINE_START = 1000;
/** Text with no empty line in it is taken as paragraphs of this length. */
const MAX_PARAGRAPH_CHARS = 1500;

/** Finds a phrase. An offset is that of the line in which the match begins, or of its item in a menu. */
export function* matchesOf(page: TextOrMenuPage, phrase: string, from: number): Generator<Match> {
  const [pattern, whole] = [phrasePattern(phrase), textOf(page)];
  for (const entry of entriesOf(page, from, pattern)) {
    const lineEnd = lineEndAt(whole, entry.index);
    // A later window may begin within a line.
    const nearStartEnd = whole.lastIndexOf('\n', entry.index) + 1 + NEAR_LINE_START;
    let [counted, at] = [entry.index, entry.offset];
    pattern.lastIndex = entry.index;
    for (let found = pattern.exec(whole); found && found.index < lineEnd; found = pattern.exec(whole)) {
      const lastLineEnd = pattern.lastIndex <= lineEnd ? lineEnd : lineEndAt(whole, pattern.lastIndex);
      const start = wholeCharacter(whole, Math.max(counted, found.index - CONTEXT_CHARS));
      const end = wholeCharacter(whole, Math.min(lastLineEnd, pattern.lastIndex + CONTEXT_CHARS));
      const isOwnOffset = page.kind !== 'menu' && found.index > nearStartEnd;
      if (isOwnOffset) [at, counted] = [at + countCodePoints(whole.slice(counted, start)), start];
      yield matchAt(at, excerptOf(whole, start, end, entry.index, lastLineEnd), page, entry);
      // Matches that would share an offset are one result, or paging could not tell them apart.
      pattern.lastIndex = Math.max(end, nearStartEnd + 1);
      if (page.kind === 'menu' || pattern.lastIndex >= lineEnd) break;
    }
  }
}

/** Finds the paragraphs that have all the words of a phrase, in any order. */
export function* placesWithWords(page: TextOrMenuPage, phrase: string, from: number): Generator<Match> {
  const words = new Set(phrase.split(/\s+/).map((word) => word.replace(/^\p{P}+|\p{P}+$/gu, '')));
  const patterns = [...words].filter(Boolean).map(wordStartPattern);
  // One word is looked for again only if it came in quotation marks.
  const fewest = /^["“'].*["”']$/.test(phrase) ? 1 : 2;
  if (patterns.length < fewest || !patterns.every((pattern) => pattern.test(textOf(page)))) return;
  for (const { first, text } of paragraphsOf(page, from)) {
    if (!patterns.every((pattern) => pattern.test(text))) continue;
    const places = patterns.map((pattern) => text.search(pattern)).sort((a, b) => a - b);
    yield matchAt(first.offset, excerptAround(text, places), page, first);
  }
}

/** In gemtext a line is a paragraph. Plain text and the info lines of a menu are wrapped by their authors. */
function* paragraphsOf(page: TextOrMenuPage, from: number): Generator<{ first: PageEntry; text: string }> {
  const isWrapped = (entry: PageEntry): boolean =>
    page.kind === 'text' || (page.kind === 'menu' && entry.links().length === 0);
  let open: { first: PageEntry; text: string } | undefined;
  for (const entry of entriesOf(page, from, /\S/g)) {
    const isNextLine = open && open.first.index + open.text.length + 1 === entry.index;
    if (open && isNextLine && open.text.length < MAX_PARAGRAPH_CHARS && isWrapped(open.first) && isWrapped(entry)) {
      open.text += `\n${entry.text}`;
    } else {
      if (open) yield open;
      open = { first: entry, text: entry.text };
    }
  }
  if (open) yield open;
}

/** From `start` to `end`, with an ellipsis on each side where the stretch from `first` to `last` has more. */
function excerptOf(text: string, start: number, end: number, first: number, last: number): string {
  return `${start > first ? '…' : ''}${text.slice(start, end)}${end < last ? '…' : ''}`;
}

/** The text round each place, with an ellipsis for what lies between. */
function excerptAround(text: string, places: readonly number[]): string {
  let [excerpt, shown] = ['', 0];
  for (const place of places) {
    const start = wholeCharacter(text, Math.max(shown, place - CONTEXT_CHARS / 2));
    const end = wholeCharacter(text, place + CONTEXT_CHARS);
    excerpt += excerptOf(text, start, end, shown, end);
    shown = end;
  }
  return shown < text.length ? `${excerpt}…` : excerpt;
}

function matchAt(offset: number, excerpt: string, page: TextOrMenuPage, entry: PageEntry): Match {
  const text = shorten(excerpt, MAX_EXCERPT_CHARS).replace(/\s*\n\s*/g, ' ');
  const link = page.kind === 'text' ? undefined : entry.links()[0];
  return { offset, text, ...(link && { url: shorten(link.url, MAX_LINK_CHARS) }) };
}

function wholeCharacter(text: string, index: number): number {
  return (text.charCodeAt(index) & 0xfc00) === 0xdc00 ? index - 1 : index;
}
