// What a search says beside its results: another spelling to try, and why there are none. Both go by visible pages alone.
import editDistance from 'damerau-levenshtein';
import { cleanLine, shorten } from '../../formats/clean-text.js';
import type { Clause } from './clauses.js';
import { fold, isSpelling, SPELLING } from './fold.js';
import { type IdList, union, where } from './id-list.js';
import { Matcher } from './matcher.js';
import type { PostingStore } from './posting-store.js';
import { parseQuery, respell } from './query.js';

/** A word in no more pages than this may be a slip that an author made too. */
const FEW_PAGES = 2;
/** Then another spelling must be in this many times more pages. */
const MORE_COMMON = 5;
/** A shorter word that some page has is one slip from too many others. */
const MIN_LETTERS_TO_DOUBT = 5;
const MIN_LETTERS_FOR_TWO_SLIPS = 7;
const MAX_WORDS_RESPELT = 4;
const MAX_SPELLINGS_COUNTED = 50;
const MAX_QUOTED = 80;

/** The query with each word that finds nothing or little respelt, or null. */
export function suggestionFor(matcher: Matcher, typed: string, total: number): string | null {
  const spellings = new Map<string, string>();
  const words = matcher.query.words.filter(({ word, isSmall }) => !isSmall && isSpelling(word));
  const rare = [...new Set(words.map(({ word }) => word))]
    .map((word) => ({ word, pages: fewPagesWith(matcher, word) }))
    .filter(({ word, pages }) => pages === 0 || (pages <= FEW_PAGES && word.length >= MIN_LETTERS_TO_DOUBT))
    .sort((a, b) => a.pages - b.pages);
  for (const { word, pages } of rare.slice(0, MAX_WORDS_RESPELT)) {
    const spelling = bestSpelling(matcher, word, pages);
    if (spelling) spellings.set(word, spelling);
  }
  if (spellings.size === 0) return null;
  const suggestion = cleanLine(respell(typed, spellings));
  if (total === 0) return suggestion;
  // Words that are found together are likely right, however rare.
  const { store } = matcher;
  const found = new Matcher(store, parseQuery(suggestion, { languages: store.facts.languages })).matches();
  return found.length >= total * MORE_COMMON ? suggestion : null;
}

/** A sentence or two. They hold parts of the query, and no page's words. */
export function whyNoResults(matcher: Matcher, isLibraryEmpty: boolean): string {
  const { store, query } = matcher;
  const isNone = (ids: IdList): boolean => store.visible(ids).length === 0;
  if (isLibraryEmpty) return 'The library has no pages.';
  if (query.groups.length === 0) return 'The query has no word or filter to look for.';
  const unmatched = query.groups.filter((group) => isNone(matcher.withAny(group)));
  if (unmatched.length > 0) {
    const [words, filters] = [unmatched.filter(isWords), unmatched.filter((group) => !isWords(group))];
    const sentences = filters.map((group) => whyUnmatched(matcher, group));
    return [...sentences, ...(words.length > 0 ? [`No page has ${listed(words, 'disjunction')}.`] : [])].join(' ');
  }
  if (!isNone(matcher.withAll(query.groups))) {
    return `Every page that matches is left out by ${listed(
      query.excluded.map((clause) => [clause]),
      'disjunction',
    )}.`;
  }
  const [words, filters] = [query.groups.filter(isWords), query.groups.filter((group) => !isWords(group))];
  if (words.length > 0 && filters.length > 0 && !isNone(matcher.withAll(words))) {
    const blocking = filters.filter((filter) => isNone(matcher.withAll([...words, filter])));
    return `Some pages have the words, but none of them matches ${listed(blocking.length > 0 ? blocking : filters)}.`;
  }
  return `No one page matches all of ${listed(words.length > 1 ? words : query.groups)}.`;
}

/** Exact up to `FEW_PAGES`. */
function fewPagesWith(matcher: Matcher, word: string): number {
  const { ids } = matcher.word(word);
  const atLeast = matcher.store.visible(ids.subarray(0, FEW_PAGES * 10)).length;
  return atLeast > FEW_PAGES ? atLeast : matcher.store.visible(union([ids, matcher.linkedBy(word).ids])).length;
}

/** The nearest spelling, and of those the one in most pages. */
function bestSpelling({ store }: Matcher, typed: string, pagesAsTyped: number): string | null {
  const [lower, folded] = [typed.toLowerCase(), fold(typed)];
  // A word that some page has is more likely right, so it is given less room.
  const slips = lower.length >= MIN_LETTERS_FOR_TWO_SLIPS && pagesAsTyped === 0 ? 2 : 1;
  const near = termsNear(store.postings, lower, slips).flatMap((term) => {
    const word = term.startsWith(SPELLING) ? term.slice(SPELLING.length) : term;
    const { steps } = editDistance(folded, fold(word));
    return steps > 0 && steps <= slips ? { term, word, steps } : [];
  });
  const counted = near
    .sort((a, b) => a.steps - b.steps)
    .slice(0, MAX_SPELLINGS_COUNTED)
    .map(({ term, word, steps }) => {
      const list = store.postings.listOf(term);
      return { word, steps, pages: store.visible(where(list.ids, (_, index) => list.isSpelling(index))).length };
    })
    .filter(({ pages }) => pages >= Math.max(1, pagesAsTyped * MORE_COMMON));
  return counted.sort((a, b) => a.steps - b.steps || b.pages - a.pages)[0]?.word ?? null;
}

/** Words of about the same length that begin with the same two letters, and those that one slip in these two gives. */
function termsNear(postings: PostingStore, word: string, slips: number): string[] {
  const code = word.charCodeAt(0);
  const alphabet = Array.from({ length: 64 }, (_, index) => String.fromCharCode(code - 32 + index)).filter((letter) =>
    /\p{Ll}|\p{Lo}/u.test(letter),
  );
  const slipped = [0, 1].flatMap((at) => {
    const [start, rest] = [word.slice(0, at), word.slice(at)];
    const changed = alphabet.flatMap((letter) => [letter + rest, letter + rest.slice(1)]);
    return [rest.slice(1), rest.charAt(1) + rest.charAt(0) + rest.slice(2), ...changed].map((end) => start + end);
  });
  return ['', SPELLING].flatMap((mark) => {
    const { length } = mark + word;
    const others = slipped.map((each) => mark + each);
    return postings.termsLike(mark + word.slice(0, 2), [length - slips, length + slips], others);
  });
}

function isWords(group: readonly Clause[]): boolean {
  return group.some(({ kind }) => kind === 'phrase' || kind === 'all');
}

function whyUnmatched({ store }: Matcher, group: readonly Clause[]): string {
  const last = group.at(-1);
  if (last?.kind === 'invalid') return `${listed([group])} needs ${last.expected}.`;
  if (last?.kind === 'dates') return `No page with a known date matches ${listed([group])}.`;
  if (last?.kind !== 'site' || group.some(({ text }) => text !== last.text))
    return `No page matches ${listed([group])}.`;
  const isSiteHeld = store.visible(store.within({ ...last.scope, path: null })).length > 0;
  return isSiteHeld
    ? `The library has that site, but no page of it matches ${listed([group])}.`
    : `The site ${last.scope.host}${last.scope.port === null ? '' : `:${last.scope.port}`} is not in the library.`;
}

function listed(groups: readonly (readonly Clause[])[], type: Intl.ListFormatType = 'conjunction'): string {
  const quoted = ({ text }: Clause): string => `"${shorten(cleanLine(text.replace(/^"|"$/g, '')), MAX_QUOTED)}"`;
  return new Intl.ListFormat('en', { type }).format(
    groups.map((group) => [...new Set(group.map(quoted))].join(' or ')),
  );
}
