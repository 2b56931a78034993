import { formsOf } from './fold.js';
import { languageOf } from './languages.js';

/** Scripts whose words have no space between them, or take their particles without one. Each character is a term. */
const UNSPACED = String.raw`[[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]&&\p{L}]`;
const SPACED = String.raw`[[\p{L}\p{N}\p{M}]--${UNSPACED}]`;

/** C++ and C# are words, and so are "don't" and "Ada's". Any other punctuation parts two words. */
function wordPattern(letter: string): string {
  return String.raw`[a-zA-Z](?:\+\+|#(?!${letter}))|${letter}{1,64}(?:['’](?:[sS]|(?<=[nN].)[tT])(?!${letter}))?`;
}

// Unicode classes are several times slower, and most pages have no need of them.
const ASCII_WORDS = new RegExp(wordPattern('[a-zA-Z0-9]'), 'g');
const ANY_WORDS = new RegExp(String.raw`${UNSPACED}[\p{M}\uff9e\uff9f]{0,4}|${wordPattern(SPACED)}`, 'gv');
const HAS_UNSPACED = new RegExp(UNSPACED, 'v');

export interface Occurrence {
  readonly term: string;
  readonly start: number;
  readonly end: number;
}

/** The words of a text, as they were written. */
export function wordsOf(text: string): string[] {
  return text.match(hasOnlyAsciiWords(text) ? ASCII_WORDS : ANY_WORDS) ?? [];
}

/** One term for each word: its stem in the language that the tags `lang` name, or else in English. */
export function termsOf(text: string, lang: string | null = null): string[] {
  const language = languageOf(lang);
  const termOf = (word: string): string =>
    language ? (formsOf(word, language).terms.at(-1) ?? '') : formsOf(word).term;
  return wordsOf(text)
    .map(termOf)
    .filter((term) => term !== '');
}

/** Makes a function that finds where any of these terms stand in a text. */
export function termFinder(terms: readonly string[]): (text: string) => Generator<Occurrence> {
  const wanted = new Set(terms);
  // Stemming changes at most the last two letters that it keeps, so most words need no second look.
  const starts = [...wanted].map((term) => term.slice(0, Math.max(1, term.length - 2)).replace(/\W.*/s, ''));
  const likely = new RegExp(`(?<![a-z0-9])(?=${starts.join('|')})(?:${ASCII_WORDS.source})`, 'gi');
  return function* (text) {
    for (const { 0: word, index: start } of text.matchAll(hasOnlyAsciiWords(text) ? likely : ANY_WORDS)) {
      const { term } = formsOf(word);
      if (wanted.has(term)) yield { term, start, end: start + word.length };
    }
  };
}

export function replaceWords(text: string, replacement: (word: string) => string): string {
  return text.replace(ANY_WORDS, replacement);
}

export function firstWords(text: string, count: number): string {
  return text.slice(0, [...text.matchAll(ANY_WORDS)][count]?.index);
}

export function isUnspaced(text: string): boolean {
  return HAS_UNSPACED.test(text);
}

/** Typographic dashes and quotes are let through. */
function hasOnlyAsciiWords(text: string): boolean {
  return !/[^\0-\x7f\u2010-\u2027]/.test(text);
}
