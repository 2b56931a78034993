// Respells the words of a query that find nothing or little, with words of the pages that the audience may see.
import editDistance from 'damerau-levenshtein';
import { cleanLine } from '../../formats/clean-text.js';
import { fold, isSpelling, SPELLING } from './fold.js';
import { type IdList, intersection } from './id-list.js';
import { isEnglishWord } from './languages.js';
import { Matcher } from './matcher.js';
import type { PostingStore } from './posting-store.js';
import { LIKE_AN_OPERATOR, parseQuery, respell } from './query.js';

/** A word in no more pages than this may be a slip that an author made too. */
const FEW_PAGES = 2;
/** Then another spelling must be in this many times more pages. */
const MORE_COMMON = 5;
/** A shorter word that some page has is one slip from too many others. */
const MIN_LETTERS_TO_DOUBT = 5;
const MIN_LETTERS_FOR_TWO_SLIPS = 7;
const MAX_WORDS_RESPELT = 4;
/** How unlikely each slip is, as the logarithm of how many times more pages it takes to make up for it. */
const COSTS = { sameSound: 4, swapped: 5, dropped: 5, added: 7, changed: 9, firstLetter: 2 };
/** On the same scale, for a word that shares a page with each other word of the query. */
const FIT_BONUS = 4;
const SOUNDS: readonly (readonly [RegExp, string])[] = [
  [/ph/g, 'f'],
  [/x/g, 'ks'],
  [/c(?=[eiy])|z/g, 's'],
  [/c(?!h)|q/g, 'k'],
  [/[aeiouy]/g, 'a'],
  [/(.)\1+/g, '$1'],
];

export interface Slip {
  readonly word: string;
  readonly spelling: string;
  /** How many have the word as it was typed. */
  readonly pages: number;
}

export function slipsIn(matcher: Matcher): Slip[] {
  const words = matcher.query.words
    .filter(({ role, clause }) => role === 'topic' && !LIKE_AN_OPERATOR.test(clause.isBinding ? '' : clause.text))
    .map((each) => ({ word: each.word, ids: matcher.evidenceOf(each).ids }));
  const isDoubted = ({ word, ids }: (typeof words)[number]): boolean =>
    isSpelling(word) && ids.length <= (word.length >= MIN_LETTERS_TO_DOUBT ? FEW_PAGES : 0);
  const context = words.filter(({ ids }) => ids.length > 0);
  return words
    .filter(isDoubted)
    .sort((a, b) => a.ids.length - b.ids.length)
    .filter(({ word }) => !isEnglishWord(word))
    .slice(0, MAX_WORDS_RESPELT)
    .flatMap(({ word, ids }) => {
      const others = context.filter((other) => other.word !== word).map((other) => other.ids);
      const spelling = likeliestSpelling(matcher, word, ids.length, others);
      return spelling ? { word, spelling, pages: ids.length } : [];
    });
}

/** The query respelt, or null. */
export function suggestionFor(matcher: Matcher, typed: string, slips: readonly Slip[]): string | null {
  if (slips.length === 0) return null;
  const suggestion = cleanLine(respell(typed, slips, 'anywhere'));
  if (matcher.matches().length === 0) return suggestion;
  // Words that are found together are likely right, however rare.
  const { store } = matcher;
  const found = new Matcher(store, parseQuery(suggestion, { languages: store.facts.languages })).matches();
  return found.length >= matcher.matches().length * MORE_COMMON ? suggestion : null;
}

/** Weighs how likely each slip is against how many pages have the word, alone and with the query's `others`. */
function likeliestSpelling({ store }: Matcher, typed: string, pages: number, others: readonly IdList[]): string | null {
  // A word that some page has is more likely right, so it is given less room.
  const isLong = typed.length >= MIN_LETTERS_FOR_TWO_SLIPS && pages === 0;
  const mostCost = isLong ? COSTS.dropped + COSTS.changed : typed.length > 3 ? COSTS.changed : COSTS.dropped;
  const candidates = termsNear(store.postings, typed.toLowerCase()).flatMap((term) => {
    const word = term.startsWith(SPELLING) ? term.slice(SPELLING.length) : term;
    const cost = costOf(fold(typed), fold(word));
    const ids = cost <= mostCost ? store.withSpelling(term) : null;
    if (!ids || ids.length < Math.max(1, pages * MORE_COMMON)) return [];
    const fit = others.filter((other) => intersection([ids, other]).length > 0).length / (others.length || 1);
    return { word, likelihood: Math.log(ids.length) + FIT_BONUS * fit - cost };
  });
  return candidates.sort((a, b) => b.likelihood - a.likelihood || (a.word < b.word ? -1 : 1))[0]?.word ?? null;
}

/** Of typing one word for another. It is infinite if they are the same, or too far apart. */
function costOf(typed: string, meant: string): number {
  const { steps } = editDistance(typed, meant);
  if (steps === 0 || steps > 3) return Infinity;
  if (soundOf(typed) === soundOf(meant)) return COSTS.sameSound * steps;
  const [dropped, added] = [Math.max(0, meant.length - typed.length), Math.max(0, typed.length - meant.length)];
  const isSwapped = [...typed].sort().join() === [...meant].sort().join();
  if (isSwapped) return COSTS.swapped * steps;
  const first = typed[0] === meant[0] || typed.length >= MIN_LETTERS_TO_DOUBT ? 0 : COSTS.firstLetter;
  return first + dropped * COSTS.dropped + added * COSTS.added + (steps - dropped - added) * COSTS.changed;
}

/** Equal for words that differ only in their vowels, in doubled letters, or in letters that sound alike. */
function soundOf(word: string): string {
  return SOUNDS.reduce((sound, [letters, said]) => sound.replace(letters, said), word);
}

/** Words of about the same length that begin with the same two letters, and those that one slip in these two gives. */
function termsNear(postings: PostingStore, word: string): string[] {
  const code = word.charCodeAt(0);
  const alphabet = Array.from({ length: 64 }, (_, index) => String.fromCharCode(code - 32 + index)).filter((letter) =>
    /\p{Ll}|\p{Lo}/u.test(letter),
  );
  const slipped = [0, 1].flatMap((at) => {
    const [start, rest] = [word.slice(0, at), word.slice(at)];
    const changed = alphabet.flatMap((letter) => [letter + rest, letter + rest.slice(1)]);
    return [rest.slice(1), rest.charAt(1) + rest.charAt(0) + rest.slice(2), ...changed].map((end) => start + end);
  });
  const slack = word.length >= MIN_LETTERS_FOR_TWO_SLIPS ? 2 : 1;
  return ['', SPELLING].flatMap((mark) => {
    const { length } = mark + word;
    const alike = postings.termsLike(mark + word.slice(0, 2), length - slack, length + slack);
    return [...alike, ...postings.termsAmong(slipped.map((each) => mark + each))];
  });
}
