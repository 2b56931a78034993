// The ways in which a query's words may be written joined or apart: "note book" and "notebook", "beta 5" and "Beta5".
import type { Clause } from './clauses.js';
import { smallWordsIn } from './languages.js';
import type { QueryWord } from './query.js';
import { isUnspaced } from './terms.js';

/** The only small words that end a compound, as in "setup" and "login". */
const PARTICLES = new Set(['up', 'down', 'in', 'out', 'on', 'off', 'over']);
const MAX_SPLIT_LENGTH = 30;
/** One letter may start a compound, as in "email", if so many follow it. */
const MIN_AFTER_INITIAL = 3;

/** A clause such as "e-mail" as one word, or a single word joined to the one before or after it. */
export function joinedForms(clause: Clause, words: readonly QueryWord[]): string[] {
  const own = words.filter((each) => each.clause === clause);
  const [first, second] = own;
  if (!first || second) return own.length <= 3 ? joined(own) : [];
  const beside = (step: number): QueryWord[] =>
    words.filter(({ position, clause }) => position === first.position + step && !clause.isBinding);
  return [
    [...beside(-1), first],
    [first, ...beside(1)],
  ].flatMap(joined);
}

export function splitForms(word: string): [first: string, second: string][] {
  if (word.length > MAX_SPLIT_LENGTH || !/^[\p{L}\d]+$/u.test(word)) return [];
  const splits = Array.from({ length: word.length - 1 }, (_, at): [string, string] => [
    word.slice(0, at + 1),
    word.slice(at + 1),
  ]);
  return splits.filter(([first, second]) => mayJoin(first, second));
}

function joined(parts: readonly QueryWord[]): string[] {
  const words = parts.map(({ word }) => word);
  const isWhole = words.length > 1 && words.slice(1).every((word, index) => mayJoin(words[index] as string, word));
  return isWhole && /^[\p{L}\d]+$/u.test(words.join('')) ? [words.join('')] : [];
}

/** "1 2" is not "12", nor "a long" "along". */
function mayJoin(first: string, second: string): boolean {
  const isSmall = (word: string): boolean => smallWordsIn(null).has(word.toLowerCase());
  const [endsInDigit, startsWithDigit] = [/\d$/.test(first), /^\d/.test(second)];
  if (isUnspaced(first + second) || isSmall(first)) return false;
  if (endsInDigit || startsWithDigit) return endsInDigit !== startsWithDigit;
  if (isSmall(second)) return first.length > 1 && PARTICLES.has(second.toLowerCase());
  return second.length >= (first.length === 1 ? MIN_AFTER_INITIAL : 2);
}
