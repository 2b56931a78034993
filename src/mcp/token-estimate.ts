/**
 * What a code point outside ASCII costs, by the first code point of its range. Scripts that tokenizers know well are
 * rated at what their rarer letters cost, and the rest at one token for each byte, which nothing can exceed.
 */
const RANGES: readonly (readonly [from: number, tokens: number])[] = [
  [0x80, 2],
  [0x391, 1.3], // Greek and Cyrillic
  [0x460, 2],
  [0x5d0, 1.1], // Hebrew
  [0x5eb, 2],
  [0x621, 1.1], // Arabic
  [0x653, 2],
  [0x800, 3],
  [0x900, 1.7], // The scripts of India, and Thai
  [0xe80, 3],
  [0x2000, 2], // Dashes and quotation marks
  [0x2070, 3],
  [0x2500, 2], // Box drawing
  [0x2600, 3],
  [0x3000, 1.5], // Japanese kana
  [0x3100, 3],
  [0x4e00, 2], // Chinese
  [0xa000, 3],
  [0xac00, 2.4], // Korean
  [0xd7b0, 3],
  [0xff00, 2], // Full-width forms
  [0x10000, 4],
];

/** No UTF-16 unit is estimated at more. */
export const MOST_TOKENS_PER_CHAR = 3;

/** Past this many letters, a run is less likely to be one word that a tokenizer knows. */
const LONG_WORD = 8;

const ASCII_KINDS = Array.from({ length: 0x80 }, (_, code) => kindOf(String.fromCharCode(code)));
type CharKind = 'vowel' | 'consonant' | 'rare' | 'capital' | 'digit' | 'space' | 'json' | 'mark' | 'other';

const COST_AFTER: { readonly [Kind in CharKind]?: { readonly [Previous in CharKind]?: number } } = {
  vowel: { vowel: 0.5, consonant: 0.2, rare: 0.2, capital: 0.2 },
  consonant: { vowel: 0.2, consonant: 0.55, rare: 0.55, capital: 0.55 },
  rare: { vowel: 0.9, consonant: 0.9, rare: 0.9, capital: 0.9 },
  capital: { capital: 0.7 },
  digit: { digit: 0.34, space: 2 },
  space: { space: 1 },
  json: { json: 0.5 },
};

function kindOf(char: string): CharKind {
  if (/[aeiou]/.test(char)) return 'vowel';
  if (/[jkqvwxz]/.test(char)) return 'rare';
  if (/[a-z]/.test(char)) return 'consonant';
  if (/[A-Z]/.test(char)) return 'capital';
  if (/\d/.test(char)) return 'digit';
  if (char === ' ') return 'space';
  return /["{}:,]/.test(char) ? 'json' : 'mark';
}

/**
 * The tokens in a text, erring high: prose comes out at nearly twice its real count, so that hashes,
 * base64 and ASCII art, which cost three times as much a character, do not come out too low.
 */
export function estimateTokens(text: string): number {
  let tokens = 0;
  let [previous, previousKind]: [number, CharKind] = [0, 'other'];
  let [repeats, letters] = [0, 0];
  for (let index = 0; index < text.length; index++) {
    const code = text.codePointAt(index) ?? 0;
    const kind = ASCII_KINDS[code] ?? 'other';
    repeats = code === previous ? repeats + 1 : 0;
    letters = isLetter(kind) ? letters + 1 : 0;
    if (kind === 'other') tokens += costBeyondAscii(code) + (previousKind === 'space' ? 0.3 : 0);
    else if (repeats > 1 && ' -=_*#.'.includes(text.charAt(index))) tokens += 0.15;
    else tokens += Math.max(costAfter(previousKind, kind), letters > LONG_WORD ? 0.55 : 0);
    if (code > 0xffff) index++;
    previous = code;
    previousKind = kind;
  }
  return Math.ceil(tokens);
}

function isLetter(kind: CharKind): boolean {
  return kind === 'vowel' || kind === 'consonant' || kind === 'rare' || kind === 'capital';
}

function costBeyondAscii(code: number): number {
  return RANGES.findLast(([from]) => from <= code)?.[1] ?? 0;
}

/** A token ends where the kind of character changes, and within a word where the letters are hard to pronounce. */
function costAfter(previous: CharKind, kind: CharKind): number {
  return COST_AFTER[kind]?.[previous] ?? (kind === 'space' ? 0 : 1);
}
