import { stemmer } from 'stemmer';

// Latin, Greek and Cyrillic accents, Hebrew and Arabic vowel points, and variation selectors. Other marks make other letters.
const ACCENTS = /\p{Variation_Selector}|[\u0300-\u036f]|[\u0591-\u05c7]|[\u064b-\u065f]/gu;
const PLAIN_LETTERS: Readonly<Record<string, string>> = {
  ß: 'ss',
  æ: 'ae',
  œ: 'oe',
  þ: 'th',
  ø: 'o',
  ł: 'l',
  đ: 'd',
  ð: 'd',
  ħ: 'h',
  ı: 'i',
  ς: 'σ',
};
const MAX_REMEMBERED = 100_000;
/** V8 makes a longer substring a view of the text that it came from, and would keep all that text alive. */
const MAX_COPIED_LENGTH = 12;

const remembered = new Map<string, string>();

/** A word as the index knows it: without case, accents or English endings. It may be empty. */
export function termOf(word: string): string {
  let term = remembered.get(word);
  if (term !== undefined) return term;
  if (word.length > MAX_COPIED_LENGTH) return stem(fold(Buffer.from(word).toString()));
  term = stem(fold(word));
  if (remembered.size >= MAX_REMEMBERED) remembered.clear();
  remembered.set(word, term);
  return term;
}

function fold(word: string): string {
  if (/^[a-z\d]+$/i.test(word)) return word.toLowerCase();
  return word
    .normalize('NFKD')
    .toLowerCase()
    .replace(ACCENTS, '')
    .replace(/['’]s$|[^\p{L}\p{N}\p{M}+#]/gu, '')
    .replace(/[ßæœþøłđðħıς]/g, (letter) => PLAIN_LETTERS[letter] ?? letter)
    .normalize('NFC');
}

function stem(word: string): string {
  return /^[a-z]+$/.test(word) ? stemmer(word) : word;
}
