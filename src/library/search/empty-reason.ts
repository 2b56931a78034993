import { cleanLine, shorten } from '../../formats/clean-text.js';
import type { Clause } from './clauses.js';
import type { IdList } from './id-list.js';
import type { Matcher } from './matcher.js';

const MAX_QUOTED = 80;

/** Why no page has all of a query, in a sentence or two. They hold parts of the query, and no page's words. */
export function whyNoMatches(matcher: Matcher, isLibraryEmpty: boolean): string {
  const { query } = matcher;
  const isNone = ({ length }: IdList): boolean => length === 0;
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

function isWords(group: readonly Clause[]): boolean {
  return group.some(({ kind }) => kind === 'phrase' || kind === 'all');
}

function whyUnmatched({ store }: Matcher, group: readonly Clause[]): string {
  const last = group.at(-1);
  if (last?.kind === 'invalid') return `${listed([group])} needs ${last.expected}.`;
  if (last?.kind === 'dates') return `No page with a known date matches ${listed([group])}.`;
  if (last?.kind !== 'site' || group.some(({ text }) => text !== last.text))
    return `No page matches ${listed([group])}.`;
  const isSiteHeld = store.within({ ...last.scope, path: null }).length > 0;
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
