/** Latin, Greek and Cyrillic accents, Hebrew and Arabic vowel points, and variation selectors. Other marks make other letters. */
export const ACCENT = String.raw`[\p{Variation_Selector}\u0300-\u0344\u0346-\u036f\u0591-\u05c7\u064b-\u065f]`;

// The Greek iota subscript is no part of ACCENT, since a pattern that is blind to case takes it for the letter iota.
const ACCENTS = new RegExp(`${ACCENT}|\\u0345`, 'gu');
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

/** In lower case, as it would be typed on a keyboard that has no accents. */
export function withoutAccents(text: string): string {
  return text
    .normalize('NFKD')
    .toLowerCase()
    .replace(ACCENTS, '')
    .replace(/[ßæœþøłđðħıς]/g, (letter) => PLAIN_LETTERS[letter] ?? letter)
    .normalize('NFC');
}
