import { tryParseUrl, withDefaultScheme } from '../../formats/url.js';
import { type Clause, clauseOf, OPERATORS, phraseTest, segmentsOf, siteTest, wordsIn } from './clauses.js';
import { type Language, smallWordsIn } from './languages.js';
import { firstWords, isUnspaced, replaceWords } from './terms.js';

/** What is typed past these limits is ignored. */
const MAX_CHARACTERS = 1000;
const MAX_WORDS = 40;
/** A longer run of Chinese or Japanese is taken for several words. */
const LONGEST_UNSPACED_WORD = 4;

export interface QueryWord {
  readonly word: string;
  /** No page needs to have it. */
  readonly isSmall: boolean;
  /** One more than the last word's, unless the two are alternatives. */
  readonly position: number;
}

export interface Query {
  /** A page must have one clause of each group. A snippet marks their `terms`, which leave out the small words. */
  readonly groups: readonly (readonly Clause[])[];
  readonly excluded: readonly Clause[];
  /** Every word that is looked for, in the order typed. */
  readonly words: readonly QueryWord[];
  readonly isNewestFirst: boolean;
}

export interface QueryContext {
  /** What `after:7d` counts back from. */
  readonly now?: number;
  /** Those that the query may be in, besides English. */
  readonly languages?: readonly Language[];
}

interface Piece {
  readonly whole: string;
  readonly hasDash: boolean;
  readonly operator: string | undefined;
  readonly value: string;
  readonly isQuoted: boolean;
}

const QUOTES = '"“”„«»「」';
// A quote that is never closed runs to the end.
const PIECE = new RegExp(
  String.raw`([\p{Pd}−]?)(?:(${[...OPERATORS.keys(), 'sort'].join('|')}):\s*)?(?:[${QUOTES}]([^${QUOTES}]*)[${QUOTES}]?|([^\s${QUOTES}]+))`,
  'giu',
);
const SITE_URL = /^<?(gemini|gopher):\/\//i;
const HOST_AND_PATH = /^[a-z\d-]+(\.[a-z\d-]+)+(:\d+)?(\/|$)/i;

/** Any text is a query. What is not an operator is words, and punctuation alone is nothing. */
export function parseQuery(typed: string, { now = Date.now(), languages = [] }: QueryContext = {}): Query {
  const all = Array.from(firstWords(typed.slice(0, MAX_CHARACTERS), MAX_WORDS).matchAll(PIECE), pieceOf);
  const pieces = all.filter(({ operator }) => operator !== 'sort');
  const [groups, excluded]: [Clause[][], Clause[]] = [[], []];
  let joiner = '';
  for (const [index, piece] of pieces.entries()) {
    const next = pieces[index + 1]?.whole;
    if (next && (piece.whole === 'NOT' || (groups.length > 0 && /^(OR|AND)$/.test(piece.whole)))) {
      joiner = piece.whole;
      continue;
    }
    const parts = partsOf(piece, now);
    if (parts.length === 0) continue;
    const alternatives = parts.length === 1 ? parts.flat() : [allOf(parts, piece)];
    if (piece.hasDash || joiner === 'NOT') excluded.push(...alternatives);
    else if (joiner === 'OR') groups.at(-1)?.push(...alternatives);
    else groups.push(...(next === 'OR' ? [alternatives] : parts));
    joiner = '';
  }
  const small = smallGroups(groups, languages, /\p{Ll}/u.test(typed));
  return {
    groups: groups.filter((group) => !small.has(group)),
    excluded,
    words: wordsInOrder(groups, small),
    isNewestFirst: all.some(({ operator, value }) => operator === 'sort' && /^(new|date|late|recent)/i.test(value)),
  };
}

/** The query with other words in place of some. Exclusions and filters stay as they are. */
export function respell(typed: string, spellings: ReadonlyMap<string, string>): string {
  return typed.slice(0, MAX_CHARACTERS).replace(PIECE, (...match: string[]) => {
    const { whole, hasDash, operator = 'intitle', value } = pieceOf(match);
    if (hasDash || operator !== 'intitle' || SITE_URL.test(value)) return whole;
    return replaceWords(whole, (word) => spellings.get(word) ?? word);
  });
}

function pieceOf([whole = '', dash, operator, quoted, bare = '']: readonly (string | undefined)[]): Piece {
  return {
    whole,
    // "--verbose" is a word that someone looks for.
    hasDash: Boolean(dash) && !bare.startsWith('-'),
    operator: operator?.toLowerCase(),
    value: quoted ?? bare,
    isQuoted: quoted !== undefined,
  };
}

/** What one piece asks for, as groups. */
function partsOf({ whole, hasDash, operator, value, isQuoted }: Piece, now: number): Clause[][] {
  const text = hasDash ? whole.slice(1) : whole;
  if (operator || isQuoted) {
    const test = operator ? OPERATORS.get(operator)?.(value, now) : phraseTest(value);
    return test ? [[clauseOf(test, text, true)]] : [];
  }
  const address = value.replace(/[.,;!?]$/, '');
  const url = SITE_URL.test(address) || HOST_AND_PATH.test(address) ? tryParseUrl(withDefaultScheme(address)) : null;
  const page = url && clauseOf({ kind: 'page', url: url.href }, address, false);
  if (page && SITE_URL.test(address)) return [[page, clauseOf(siteTest(address), address, true)]];
  const phrases = (page ? [address] : splitAtPunctuation(value)).flatMap((word) => {
    const test = phraseTest(word);
    return test ? clauseOf(test, word.replace(/^[^\p{L}\p{N}]+|[.:'’]+$/gu, ''), false) : [];
  });
  // "example.org" may mean the site, or a page that speaks of it.
  return page ? [[...phrases, page]] : phrases.map((clause) => [clause]);
}

/** What a hyphen, a dot or the like joins stays together, as a phrase. */
function splitAtPunctuation(text: string): string[] {
  return text
    .split(/[,;!?()|—―、。，；！？]/)
    .flatMap((word) => (word.length > LONGEST_UNSPACED_WORD && isUnspaced(word) ? segmentsOf(word) : word));
}

function allOf(parts: readonly Clause[][], { value }: Piece): Clause {
  return clauseOf({ kind: 'all', clauses: parts.flat() }, value, false);
}

/**
 * The groups that are one small word, unless there are no other words. One word does not show that a query is in
 * another language: "die" may be English. Capitals among lower case make a name, such as WHO or US.
 */
function smallGroups(
  groups: readonly Clause[][],
  languages: readonly Language[],
  hasLowerCase: boolean,
): Set<Clause[]> {
  const worded = groups.filter((group) => group.some(({ terms }) => terms.length > 0));
  const smallIn = (language: Language | null): Clause[][] =>
    worded.filter(([clause, other]) => {
      if (!clause || other || clause.isBinding || (hasLowerCase && /^\p{Lu}{2,}$/u.test(clause.text))) return false;
      return smallWordsIn(language).has(clause.text.toLowerCase().replace('’', "'"));
    });
  const foreign = worded.length > 2 ? languages.map(smallIn) : [];
  const small = foreign.reduce((most, next) => (next.length > most.length ? next : most), smallIn(null));
  return new Set(small.length < worded.length ? small : []);
}

function wordsInOrder(groups: readonly Clause[][], small: ReadonlySet<Clause[]>): QueryWord[] {
  let position = 0;
  return groups.flatMap((group) =>
    group.flatMap((clause) => {
      if (group.length > 1) position += MAX_WORDS;
      return wordsIn(clause).map((word) => ({ word, isSmall: small.has(group), position: position++ }));
    }),
  );
}
