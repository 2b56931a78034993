import { tryParseUrl, withDefaultScheme } from '../../formats/url.js';
import { type Clause, clauseOf, OPERATORS, phraseTest, segmentsOf, siteTest, wordsIn } from './clauses.js';
import { FRAMING_WORDS, type Language, smallWordsIn } from './languages.js';
import { firstWords, isUnspaced, replaceWords, wordsOf } from './terms.js';

/** What is typed past these limits is ignored. */
const MAX_CHARACTERS = 1000;
const MAX_WORDS = 40;
/** More words than this are taken for a sentence, even with no small word among them. */
const MAX_KEYWORDS = 3;
/** A longer run of Chinese or Japanese is taken for several words. */
const LONGEST_UNSPACED_WORD = 4;

export interface QueryWord {
  readonly word: string;
  /** In "I want to read about cats", "I" is small, "want" is framing, and "cats" is the topic. */
  readonly role: 'topic' | 'framing' | 'small';
  readonly clause: Clause;
  /** One more than the last word's, unless the two are alternatives. */
  readonly position: number;
}

export interface Query {
  /** A whole match has one clause of each group. Small words are left out, and so are the framing words of a sentence. */
  readonly groups: readonly (readonly Clause[])[];
  readonly excluded: readonly Clause[];
  /** Every word that is looked for, in the order typed. */
  readonly words: readonly QueryWord[];
  /** Whether it is so short that each word is taken for a keyword. */
  readonly isKeywords: boolean;
  readonly isNewestFirst: boolean;
  /** Sentences about what was not read as it may have been meant. */
  readonly notices: readonly string[];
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
  /** Such as `filetype:`, where the piece starts so. */
  readonly unknownOperator?: string | undefined;
}

/** The groups that are not the topic. */
type Roles = Map<readonly Clause[], QueryWord['role']>;

const QUOTES = '"“”„«»「」';
const OPERATOR_NAMES = [...OPERATORS.keys(), 'sort'];
// A quote that is never closed runs to the end.
const QUOTED = `[${QUOTES}]([^${QUOTES}]*)[${QUOTES}]?`;
// The mark in 3.5" means inches.
const BARE = String.raw`([^\s${QUOTES}]+)(?:(?<=\p{N})["”])?`;
const PIECE = new RegExp(String.raw`([\p{Pd}−]?)(?:(${OPERATOR_NAMES.join('|')}):\s*)?(?:${QUOTED}|${BARE})`, 'giu');
export const LIKE_AN_OPERATOR: RegExp = /^[\p{Pd}−]?([a-z]{2,15}:)[^\s:/]/iu;
const JOINER = /^(OR|AND|NOT)$/;
const SITE_URL = /^<?(gemini|gopher):\/\//i;
const HOST_AND_PATH = /^[a-z\d-]+(\.[a-z\d-]+)+(:\d+)?(\/|$)/i;

/** Any text is a query. What is not an operator is words, and punctuation alone is nothing. */
export function parseQuery(typed: string, { now = Date.now(), languages = [] }: QueryContext = {}): Query {
  const { pieces: all, isCut } = piecesOf(typed);
  const pieces = all.filter(({ operator }) => operator !== 'sort');
  const { groups, excluded } = clausesOf(pieces, now);
  const roles = rolesOf(groups, languages, /\p{Ll}/u.test(typed));
  const isKeywords = groups.filter(hasWords).length <= MAX_KEYWORDS;
  const isSentence = !isKeywords || [...roles.values()].includes('small');
  const sorts = all.filter(({ operator }) => operator === 'sort');
  const isNewest = ({ value }: Piece): boolean => /^(new|date|late|recent)/i.test(value);
  return {
    groups: isSentence ? groups.filter((group) => !roles.has(group)) : groups,
    excluded,
    words: wordsInOrder(groups, roles),
    isKeywords,
    isNewestFirst: sorts.some(isNewest),
    notices: [
      ...unknownOperatorsIn(pieces),
      ...(sorts.every(isNewest) ? [] : ['"sort:" takes only "newest", so it was ignored.']),
      ...(isCut ? [`Only the first ${MAX_WORDS} words and ${MAX_CHARACTERS} characters of a query are read.`] : []),
    ],
  };
}

/** False for a filter. */
export function hasWords(group: readonly Clause[]): boolean {
  return group.some(({ terms }) => terms.length > 0);
}

/** The query with other words in place of some. Exclusions and filters stay as they are. */
export function respell(
  typed: string,
  spellings: readonly { readonly word: string; readonly spelling: string }[],
  where: 'anywhere' | 'unquoted',
): string {
  return typed.slice(0, MAX_CHARACTERS).replace(PIECE, (...match: string[]) => {
    const { whole, hasDash, operator, value, isQuoted } = pieceOf(match);
    const isKept = where === 'unquoted' ? isQuoted || operator : operator && operator !== 'intitle';
    if (isKept || hasDash || SITE_URL.test(value)) return whole;
    return replaceWords(whole, (word) => spellings.find((each) => each.word === word)?.spelling ?? word);
  });
}

/** Past the limits, a query ends with its last whole piece. A filter counts as one word, and OR as none. */
function piecesOf(typed: string): { pieces: Piece[]; isCut: boolean } {
  const pieces: Piece[] = [];
  let isCut = typed.length > MAX_CHARACTERS;
  let room = MAX_WORDS;
  for (const match of typed.slice(0, MAX_CHARACTERS).matchAll(PIECE)) {
    const piece = pieceOf(match);
    const unknownOperator = piece.operator ? undefined : LIKE_AN_OPERATOR.exec(typed.slice(match.index))?.[1];
    const isFilter = piece.operator !== undefined && !['intitle', 'inurl'].includes(piece.operator);
    room -= isFilter ? 1 : JOINER.test(piece.whole) ? 0 : wordsOf(piece.value).length;
    if (room < 0 || (isCut && match.index + piece.whole.length === MAX_CHARACTERS)) {
      if (pieces.length === 0) pieces.push({ ...piece, value: firstWords(piece.value, MAX_WORDS) });
      isCut = true;
      break;
    }
    pieces.push({ ...piece, unknownOperator });
  }
  while (isCut && JOINER.test(pieces.at(-1)?.whole ?? '')) pieces.pop();
  return { pieces, isCut };
}

function clausesOf(pieces: readonly Piece[], now: number): { groups: Clause[][]; excluded: Clause[] } {
  const [groups, excluded]: [Clause[][], Clause[]] = [[], []];
  let joiner = '';
  for (const [index, piece] of pieces.entries()) {
    const next = pieces[index + 1]?.whole;
    if (next && JOINER.test(piece.whole) && (piece.whole === 'NOT' || groups.length > 0)) {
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
  return { groups, excluded };
}

function unknownOperatorsIn(pieces: readonly Piece[]): string[] {
  const names = new Set(pieces.flatMap(({ unknownOperator }) => unknownOperator ?? []));
  if (names.size === 0) return [];
  return [
    ...Array.from(names, (name) => `"${name}" is not an operator, and was looked for as a word.`),
    `The operators are ${OPERATOR_NAMES.map((name) => `${name}:`).join(' ')}`,
  ];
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
 * The groups that are one small or framing word, unless that would leave no topic. One word does not show that a query
 * is in another language: "die" may be English. Capitals among lower case make a name, such as WHO or US.
 */
function rolesOf(groups: readonly Clause[][], languages: readonly Language[], hasLowerCase: boolean): Roles {
  const worded = groups.filter(hasWords);
  const among = (words: ReadonlySet<string>): Clause[][] =>
    worded.filter(([clause, other]) => {
      if (!clause || other || clause.isBinding || (hasLowerCase && /^\p{Lu}{2,}$/u.test(clause.text))) return false;
      return words.has(clause.text.toLowerCase().replace('’', "'"));
    });
  const small = [null, ...(worded.length > 2 ? languages : [])]
    .map((language) => among(smallWordsIn(language)))
    .reduce((most, next) => (next.length > most.length ? next : most));
  const roles: Roles = new Map(small.length < worded.length ? small.map((group) => [group, 'small']) : []);
  const framing = among(FRAMING_WORDS).filter((group) => !roles.has(group));
  if (small.length + framing.length < worded.length) for (const group of framing) roles.set(group, 'framing');
  return roles;
}

function wordsInOrder(groups: readonly Clause[][], roles: Roles): QueryWord[] {
  let position = 0;
  return groups.flatMap((group) =>
    group.flatMap((clause) => {
      if (group.length > 1) position += MAX_WORDS;
      const role = roles.get(group) ?? 'topic';
      return wordsIn(clause).map((word) => ({ word, role, clause, position: position++ }));
    }),
  );
}
