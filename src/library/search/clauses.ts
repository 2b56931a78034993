import { parseSince } from '../../formats/time.js';
import { type Scheme, type SiteUrl, tryParseUrl, withDefaultScheme } from '../../formats/url.js';
import { formsOf } from './fold.js';
import { tag, urlTags } from './tags.js';
import { isUnspaced, termsOf, wordsOf } from './terms.js';

/** A part of the small internet. What is null may be anything. */
export interface Scope {
  readonly host: string;
  readonly port: number | null;
  readonly scheme: Scheme | null;
  /** Null for a host with its subdomains. */
  readonly path: string | null;
}

export type Test =
  /** The words side by side. A self-indexed page has no order, and needs each of `parts` instead. */
  | { readonly kind: 'phrase'; readonly words: readonly string[]; readonly parts: readonly (readonly string[])[] }
  | { readonly kind: 'title'; readonly words: readonly string[] }
  /** These tags, in order. */
  | { readonly kind: 'tags'; readonly tags: readonly string[] }
  | { readonly kind: 'site'; readonly scope: Scope }
  | { readonly kind: 'page'; readonly url: string }
  | { readonly kind: 'dates'; readonly from: number; readonly to: number }
  | { readonly kind: 'all'; readonly clauses: readonly Clause[] }
  /** An operator's value that cannot be read. Nothing passes. */
  | { readonly kind: 'invalid'; readonly expected: string };

/** One thing that a page may or may not have. */
export type Clause = Test & {
  /** As it was typed. */
  readonly text: string;
  /** The terms of the words that it looks for, in order. A filter has none. */
  readonly terms: readonly string[];
  /** Whether every result must have it. */
  readonly isBinding: boolean;
};

const TYPE_NAMES = new Map(
  Object.entries({ gmi: 'gemtext', gemini: 'gemtext', txt: 'text', plain: 'text', gophermap: 'menu', images: 'image' }),
);
const NO_DATE: Test = { kind: 'invalid', expected: 'a date such as 2026-03-01, 2026-03 or 2026, or a span such as 7d' };

type Operator = (value: string, now: number) => Test | null;

export const OPERATORS: ReadonlyMap<string, Operator> = new Map<string, Operator>([
  ['site', siteTest],
  ['intitle', (value) => (termsOf(value).length > 0 ? { kind: 'title', words: searchable(value) } : null)],
  ['inurl', (value) => tagsTest(urlTags(value))],
  ['type', typeTest],
  ['lang', (value) => tagsTest([tag('lang', value)])],
  ['protocol', (value) => tagsTest([tag('protocol', value.replace(/:\/{0,2}$/, ''))])],
  ['after', (value, now) => datesTest(timeOf(value, now), Infinity)],
  ['before', (value, now) => datesTest(-Infinity, timeOf(value, now))],
]);

export function clauseOf(test: Test, text: string, isBinding: boolean): Clause {
  return { ...test, text, terms: wordsIn(test).map((word) => formsOf(word).term), isBinding };
}

/** The words that a test looks for, as they were typed. */
export function wordsIn(test: Test): readonly string[] {
  return test.kind === 'all' ? test.clauses.flatMap(wordsIn) : 'words' in test ? test.words : [];
}

export function phraseTest(text: string): Test | null {
  const words = searchable(text);
  const parts = isUnspaced(text) ? segmentsOf(text).map(searchable) : words.map((word) => [word]);
  return words.length === 0 ? null : { kind: 'phrase', words, parts: parts.filter(({ length }) => length > 0) };
}

/** Splits text that has no spaces into its words, by the dictionary that Node carries. */
export function segmentsOf(text: string): string[] {
  return Array.from(new Intl.Segmenter('en', { granularity: 'word' }).segment(text), ({ segment }) => segment);
}

/** Just what lies at or beneath the URL. */
export function scopeAt({ host, port, scheme, path }: SiteUrl): Scope {
  return { host, port, scheme, path };
}

/** A port or a scheme counts only if it was typed. */
export function siteTest(value: string): Test {
  const typed = value.replace(/^\*?\./, '');
  const url = tryParseUrl(withDefaultScheme(typed));
  if (!url) return { kind: 'invalid', expected: 'a host such as example.org, or a gemini:// or gopher:// URL' };
  const rest = typed.replace(/^<?\w+:\/\//, '');
  const scope = {
    host: url.host,
    port: /^[^/]*:\d+(\/|$)/.test(rest) ? url.port : null,
    scheme: rest === typed ? null : url.scheme,
    path: url.path.length > 1 || (rest !== typed && rest.includes('/')) ? url.path : null,
  };
  return { kind: 'site', scope };
}

function searchable(text: string): string[] {
  return wordsOf(text).filter((word) => formsOf(word).term !== '');
}

function tagsTest(tags: readonly string[]): Test | null {
  return tags.length > 0 ? { kind: 'tags', tags } : null;
}

function typeTest(value: string): Test | null {
  const name = value.toLowerCase().replace(/^text\/|^\./, '');
  return tagsTest([tag('type', TYPE_NAMES.get(name) ?? name)]);
}

function datesTest(from: number | null, to: number | null): Test {
  return from === null || to === null ? NO_DATE : { kind: 'dates', from, to };
}

/** A year or a month stands for its first day. */
function timeOf(value: string, now: number): number | null {
  const [, year, month = '1', day = '1'] = /^(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?$/.exec(value) ?? [];
  return parseSince(year ? `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}` : value, now);
}
