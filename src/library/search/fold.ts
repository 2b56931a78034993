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
const SLOT_BITS = 18;
/** V8 makes a longer substring a view of the text that it came from, and would keep all that text alive. */
const MAX_COPIED_LENGTH = 12;

// Each word has one slot, and takes it from whichever word was there. That is quicker than a Map, and never grows.
const words = new Array<string>(2 ** SLOT_BITS).fill('');
const terms = new Array<string>(2 ** SLOT_BITS).fill('');

/** A word as the index knows it: without case, accents or English endings. It may be empty. */
export function termOf(word: string): string {
  let hash = 0;
  for (let index = 0; index < word.length; index++) hash = Math.imul(hash ^ word.charCodeAt(index), 0x9e3779b1);
  const slot = hash >>> (32 - SLOT_BITS);
  if (words[slot] !== word) {
    const own = word.length > MAX_COPIED_LENGTH ? Buffer.from(word).toString() : word;
    words[slot] = own;
    terms[slot] = stem(fold(own));
  }
  return terms[slot] as string;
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
