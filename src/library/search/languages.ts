// Stemmers and small words by language. Each is loaded when a page or a query first needs it.
import { createRequire } from 'node:module';

const NAMES = {
  ar: 'arabic',
  bg: 'bulgarian',
  da: 'danish',
  de: 'german',
  el: 'greek',
  es: 'spanish',
  fi: 'finnish',
  fr: 'french',
  ga: 'irish',
  hi: 'indian',
  hu: 'hungarian',
  hy: 'armenian',
  id: 'indonesian',
  it: 'italian',
  lt: 'lithuanian',
  ne: 'nepali',
  nl: 'dutch',
  no: 'norwegian',
  pt: 'portuguese',
  ro: 'romanian',
  ru: 'russian',
  sr: 'serbian',
  sv: 'swedish',
  ta: 'tamil',
  tr: 'turkish',
  uk: 'ukrainian',
} as const;

/** A language other than English that has a stemmer. */
export type Language = keyof typeof NAMES;

/** Some lists run to hundreds of words, and their longer ones have meanings that people search for. */
const MAX_FOREIGN_SMALL_WORD = 4;

const load = createRequire(import.meta.url);
const stemmers = new Map<Language, (word: string) => string>();
const smallWords = new Map<Language | null, ReadonlySet<string>>();

/** The first such language among a page's language tags. */
export function languageOf(tags: string | null | undefined): Language | null {
  const codes = tags?.toLowerCase().match(/(?<=^|[, ])[a-z]{2}(?![a-z])/g) ?? [];
  return (codes.map((code) => code.replace(/^n[bn]$/, 'no')).find((code) => code in NAMES) as Language | null) ?? null;
}

/** Takes a word in lower case, with its accents. */
export function stemIn(language: Language, word: string): string {
  const stem: (word: string) => string = stemmers.get(language) ?? load(`@orama/stemmers/${NAMES[language]}`).stemmer;
  stemmers.set(language, stem);
  return stem(word) || word;
}

/** Words such as "what" and "the", in lower case. Null stands for English. */
export function smallWordsIn(language: Language | null): ReadonlySet<string> {
  const known = smallWords.get(language);
  if (known) return known;
  const listed: string[] = load(`@orama/stopwords/${language ? NAMES[language] : 'english'}`).stopwords;
  const words = new Set(language ? listed.filter(({ length }) => length <= MAX_FOREIGN_SMALL_WORD) : [...listed, 'a']);
  smallWords.set(language, words);
  return words;
}
