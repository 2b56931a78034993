// What a question is about, and how much of that a link or a page has. It guides the look, and ranks no result.
import editDistance from 'damerau-levenshtein';
import { fold, formsOf } from '../search/fold.js';
import { parseQuery } from '../search/query.js';
import { wordsOf } from '../search/terms.js';

/** For each word of the topic, how surely a text has it, from 0 to 1. */
export type Match = readonly number[];

/** For a word within another, as in "beekeeping" or "PineTime", and for one that is a slip away. */
const LOOSE_MATCH = 0.6;
const MIN_PART_LETTERS = 4;
const MIN_LETTERS_FOR_SLIP = 5;

/** Operators and quotes are left out, as a page may meet them although its link does not. */
export class Topic {
  readonly words: readonly string[];
  readonly #matchByWord = new Map<string, Match>();

  constructor(query: string) {
    const words = parseQuery(query).words.flatMap(({ word, role }) => (role === 'topic' ? word : []));
    this.words = [...new Set(words)];
  }

  matchIn(text: string): Match {
    return this.bestOf(wordsOf(text).map((word) => this.#matchOf(word)));
  }

  bestOf(matches: readonly Match[]): Match {
    return this.words.map((_, at) => matches.reduce((best, match) => Math.max(best, match[at] ?? 0), 0));
  }

  /** Makes a function that gives a match's share of the topic, from 0 to 1. A word that is rare among `all` counts for more. */
  shareAmong(all: readonly Match[]): (match: Match) => number {
    const counts = this.words.map((_, at) => sumOf(all.map((match) => match[at] ?? 0)));
    const weights = counts.map((count) => Math.log(1 + all.length / Math.max(1, count)));
    return (match) => sumOf(weights.map((weight, at) => weight * (match[at] ?? 0))) / (sumOf(weights) || 1);
  }

  /** Each text's share of the topic, where a word that few of them have counts for more. */
  sharesIn(texts: readonly string[]): number[] {
    const matches = texts.map((text) => this.matchIn(text));
    return matches.map(this.shareAmong(matches));
  }

  #matchOf(word: string): Match {
    const match = this.#matchByWord.get(word) ?? this.words.map((asked) => likeness(asked, word));
    this.#matchByWord.set(word, match);
    return match;
  }
}

function likeness(asked: string, seen: string): number {
  const [askedStem, seenStem] = [formsOf(asked).term, formsOf(seen).term];
  if (askedStem === seenStem) return 1;
  const isPart = (stem: string, word: string): boolean => stem.length >= MIN_PART_LETTERS && fold(word).includes(stem);
  return isPart(askedStem, seen) || isPart(seenStem, asked) || isSlip(askedStem, seenStem) ? LOOSE_MATCH : 0;
}

function isSlip(asked: string, seen: string): boolean {
  const isNear = asked[0] === seen[0] && Math.abs(asked.length - seen.length) <= 1 && !/\d/.test(asked);
  return isNear && asked.length >= MIN_LETTERS_FOR_SLIP && editDistance(asked, seen).steps === 1;
}

function sumOf(numbers: readonly number[]): number {
  return numbers.reduce((sum, number) => sum + number, 0);
}
