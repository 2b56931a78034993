// Patterns for words as a reader would look for them: in any case, with or without accents, and over a wrapped line.
// The page is searched as it stands, so that the place of a match needs no translating.
import { ACCENT, withoutAccents } from '../formats/accents.js';

const BLANK = String.raw`[\t\p{Zs}]`;
const NEXT_LINE = String.raw`\n${BLANK}*`;
/** A quotation repeats its mark on each line. An empty line is no wrap, and ends a phrase. */
const SPACE = `(?:${BLANK}+|${BLANK}*${NEXT_LINE}(?:>${BLANK}*){0,9})`;
/** Scripts that put no space between words, and so are wrapped anywhere. */
const UNSPACED = /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
/** Latin, Greek and Cyrillic letters, the ellipsis, the Latin ligatures, and full- and half-width forms. */
const ACCENTED_RANGES = [
  [0xc0, 0x24f],
  [0x386, 0x4ff],
  [0x1e00, 0x1ffc],
  [0x2026, 0x2026],
  [0xfb00, 0xfb06],
  [0xff01, 0xff9d],
] as const;
/** A phrase repeats itself as often as its commonest run of this many letters comes in it. */
const RUN_LETTERS = 4;
const FREE_REPEATS = 8;
const MAX_REPEATS_TIMES_CHARS = 4_000_000;
/** Marks that are typed as the first of their group. */
const ALIKE = ["'‘’", '"“”', '-‐‑–—'];

/** The letters that each plain letter, or pair such as "ss", stands for. */
let accentedForms: Map<string, string> | undefined;

/** A space at either end of the phrase asks for the edge of a word. */
export function phrasePattern(phrase: string): RegExp {
  const words = phrase.trim().split(/\s+/).map(wordSource).filter(Boolean);
  const [before, after] = [/^\s/.test(phrase) ? '(?<!\\S)' : '', /\s$/.test(phrase) ? '(?!\\S)' : ''];
  return new RegExp(words.length > 0 ? before + words.join(SPACE) + after : escaped(phrase), 'giu');
}

/**
 * Each place in a page is compared about once for each time that the phrase repeats itself. So a search takes linear
 * time, unless the phrase is like "aaaa…", and this says whether such a phrase would take too long.
 */
export function isTooRepetitive(phrase: string, pageChars: number): boolean {
  const letters = withoutAccents(phrase)
    .replace(/\s/g, '')
    .replace(/\p{P}/gu, (mark) => alikeTo(mark).charAt(0) || mark);
  const counts = new Map<string, number>();
  for (let end = RUN_LETTERS; end <= letters.length; end++) {
    const run = letters.slice(end - RUN_LETTERS, end);
    counts.set(run, (counts.get(run) ?? 0) + 1);
  }
  const repeats = Math.max(0, ...counts.values());
  return repeats > FREE_REPEATS && repeats * pageChars > MAX_REPEATS_TIMES_CHARS;
}

/** As `phrasePattern`, but only where a word begins: "pear" is in "pears", and not in "appear". */
export function wordStartPattern(phrase: string): RegExp {
  const edge = UNSPACED.test(phrase) ? '' : String.raw`(?<![\p{L}\p{N}])`;
  return new RegExp(edge + phrasePattern(phrase).source, 'iu');
}

function wordSource(word: string): string {
  const letters = word.match(/ss|[ao]e|f[fil]|\.{3}|./giu) ?? [];
  return joined(letters.filter((letter) => withoutAccents(letter) !== ''));
}

function joined(letters: readonly string[]): string {
  return letters.map((letter, index) => (index > 0 ? breakBefore(letter) : '') + letterSource(letter)).join('');
}

/** Within a word, a line may end after a hyphen: the word's own, or one that was added to break it. */
function breakBefore(letter: string): string {
  return UNSPACED.test(letter) ? `(?:${NEXT_LINE})?` : `(?:(?:-|(?<=-))${NEXT_LINE})?`;
}

/** No two alternatives may match the same text, or a phrase that fails would be tried in exponentially many ways. */
function letterSource(letter: string): string {
  const plain = withoutAccents(letter);
  const forms = alikeTo(letter) + formsOf(plain);
  const own = [letter, plain].filter((form) => [...form].length === 1).join('');
  const single = `[${escaped(forms + own)}]${ACCENT}*`;
  if (/^[a-z.]{2,3}$/.test(plain)) return `(?:${single}|${joined([...plain])})`;
  // A Mac names files with its kana and Hangul decomposed.
  const parts = plain.normalize('NFD');
  return parts === plain ? single : `(?:${single}|${escaped(parts)})`;
}

function alikeTo(mark: string): string {
  return ALIKE.find((marks) => marks.includes(mark)) ?? '';
}

function formsOf(plain: string): string {
  if (!accentedForms) {
    accentedForms = new Map();
    for (const [first, last] of ACCENTED_RANGES) {
      for (let code: number = first; code <= last; code++) {
        const letter = String.fromCharCode(code);
        const key = withoutAccents(letter);
        accentedForms.set(key, (accentedForms.get(key) ?? '') + letter);
      }
    }
  }
  return accentedForms.get(plain) ?? '';
}

/** Safe both inside and outside a character class. */
function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/-]/g, (mark) => `\\x${mark.charCodeAt(0).toString(16)}`);
}
