import { type Clause, OPERATORS, phrase, segmentsOf, wordsClause } from './clauses.js';
import { firstWords, isUnspaced } from './terms.js';

/** What is typed past these limits is ignored. */
const MAX_CHARACTERS = 1000;
const MAX_WORDS = 40;
/** A longer run of Chinese or Japanese is taken for several words. */
const LONGEST_UNSPACED_WORD = 4;

export interface Query {
  /** A page must have one clause of each group. A snippet marks their `terms`, and no word that is not among them. */
  readonly groups: readonly (readonly Clause[])[];
  readonly excluded: readonly Clause[];
}

// A quote that is never closed runs to the end.
const PIECE = /(-?)(?:([a-z]+):(?=\S))?(?:["“”„«»「]([^"“”«»」]*)["“”«»」]?|([^\s"“”„«»「]+))/gi;

/** Any text is a query. What is not an operator is words, and punctuation alone is nothing. */
export function parseQuery(typed: string): Query {
  const [groups, excluded]: [Clause[][], Clause[]] = [[], []];
  const pieces = [...firstWords(typed.slice(0, MAX_CHARACTERS), MAX_WORDS).matchAll(PIECE)];
  let joinsLast = false;
  for (const [index, [whole, minus, operator, quoted, bare = '']] of pieces.entries()) {
    const isBetweenTwo = groups.length > 0 && index < pieces.length - 1;
    if (isBetweenTwo && (whole === 'OR' || whole === 'AND')) {
      joinsLast = whole === 'OR';
      continue;
    }
    const clauses = clausesOf(operator, quoted ?? bare, quoted !== undefined);
    if (clauses.length === 0) continue;
    // "--verbose" is a word that someone looks for.
    if (minus && !bare.startsWith('-')) excluded.push(allOf(clauses));
    else if (joinsLast) groups.at(-1)?.push(allOf(clauses));
    else if (pieces[index + 1]?.[0] === 'OR') groups.push([allOf(clauses)]);
    else groups.push(...clauses.map((clause) => [clause]));
    joinsLast = false;
  }
  return { groups, excluded };
}

/** The query in FTS5's language. It must have at least one group. */
export function matchOf({ groups, excluded }: Query): string {
  const anyOf = (clauses: readonly Clause[]): string => `(${clauses.map(({ match }) => match).join(' OR ')})`;
  const wanted = groups.map(anyOf).join(' AND ');
  return excluded.length === 0 ? wanted : `(${wanted}) NOT ${anyOf(excluded)}`;
}

/** The term of a query that is one word and nothing else. */
export function onlyTermOf({ groups, excluded }: Query): string | null {
  const [clause, ...others] = [...groups.flat(), ...excluded];
  const term = clause?.terms[0];
  return term !== undefined && others.length === 0 && clause?.match === phrase([term]) ? term : null;
}

function clausesOf(operator: string | undefined, value: string, isQuoted: boolean): Clause[] {
  const operate = OPERATORS.get(operator?.toLowerCase() ?? '');
  const text = operator ? `${operator}:${value}` : value;
  const clauses = operate ? [operate(value)] : (isQuoted ? [text] : wordsIn(text)).map(wordsClause);
  return clauses.filter((clause) => clause !== null);
}

/** What a hyphen, a dot or the like joins stays together, as a phrase. */
function wordsIn(text: string): string[] {
  return text
    .split(/[,;!?()|、。，；！？]/)
    .flatMap((word) => (word.length > LONGEST_UNSPACED_WORD && isUnspaced(word) ? segmentsOf(word) : word));
}

function allOf(clauses: readonly Clause[]): Clause {
  return {
    match: `(${clauses.map(({ match }) => match).join(' AND ')})`,
    terms: clauses.flatMap(({ terms }) => terms),
  };
}
