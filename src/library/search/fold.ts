// From a word as it was written to the terms under which the index knows it.
import { stemmer } from 'stemmer';
import { withoutAccents } from '../../formats/accents.js';
import { type Language, stemIn } from './languages.js';

export interface WordForms {
  /** Without case, accents or English endings. It is empty for a word that is all marks. */
  readonly term: string;
  /** `term`, the same with "ue" for "ü", and the stem in the word's language. Any one of them makes a match. */
  readonly terms: readonly string[];
  /** The term under which its spelling is kept for suggestions: `term` if it is spelt so. Null for a number or a code. */
  readonly spelling: string | null;
}

/** Begins the term of a word's spelling. */
export const SPELLING = 'word:';

const SPELT_OUT: Readonly<Record<string, string>> = { ä: 'ae', ö: 'oe', ü: 'ue', å: 'aa', ø: 'oe' };
const UMLAUTS: Readonly<Record<string, string>> = { ae: 'ä', oe: 'ö', ue: 'ü' };
const MAX_REMEMBERED = 50_000;
/** V8 makes a longer substring a view of the text that it came from, and would keep all that text alive. */
const MAX_COPIED_LENGTH = 12;

/** Stemming takes most of the time of reading a page, and most words have been seen before. */
const remembered = new Map<string, WordForms>();

export function formsOf(word: string, language: Language | null = null): WordForms {
  const known = remembered.get(language ? `${language}:${word}` : word);
  if (known) return known;
  if (remembered.size >= MAX_REMEMBERED) remembered.clear();
  const own = word.length > MAX_COPIED_LENGTH ? Buffer.from(word).toString() : word;
  const forms = workOutForms(own, language);
  remembered.set(language ? `${language}:${own}` : own, forms);
  return forms;
}

/** Without case, accents or a final 's. */
export function fold(word: string): string {
  if (/^[a-z\d]+$/i.test(word)) return word.toLowerCase();
  return withoutAccents(word).replace(/['’]s$|[^\p{L}\p{N}\p{M}+#]/gu, '');
}

/** Whether it is a word that can be misspelt. */
export function isSpelling(word: string): boolean {
  return /^[\p{L}\p{M}]{3,30}$/u.test(word);
}

/** As `formsOf`, for a word that is unlikely to come again. */
export function workOutForms(word: string, language: Language | null): WordForms {
  const term = englishStem(fold(word));
  if (term === '') return { term, terms: [], spelling: null };
  const lower = word.toLowerCase().normalize('NFC');
  const terms = [term];
  const speltOut = lower.replace(/[äöüåø]/g, (letter) => SPELT_OUT[letter] ?? letter);
  if (speltOut !== lower) terms.push(englishStem(fold(speltOut)));
  if (language && /\p{L}{2}/u.test(lower)) {
    const native = language === 'de' ? lower.replace(/(?<![aeq])[aou]e/g, (pair) => UMLAUTS[pair] ?? pair) : lower;
    // The prefix keeps one language's stems from matching another's words.
    terms.push(`${language}:${fold(stemIn(language, native))}`);
  }
  const spelling = isSpelling(lower) ? (lower === term ? term : SPELLING + lower) : null;
  return { term, terms: terms.length > 1 ? [...new Set(terms)] : terms, spelling };
}

function englishStem(word: string): string {
  return /^[a-z]+$/.test(word) ? stemmer(word) : word;
}
