import { type SiteUrl, tryParseUrl, withDefaultScheme } from '../../formats/url.js';
import { tag, UNORDERED, urlTags } from './tags.js';
import { isUnspaced, termsOf } from './terms.js';

/** One thing that a page may or may not have. */
export interface Clause {
  /** In FTS5's query language. Terms and tags hold no quote, so nothing typed can become syntax. */
  readonly match: string;
  /** The words that it looks for, in order. A filter has none. */
  readonly terms: readonly string[];
}

const NOTHING = filter(phrase([tag('is', 'nothing')]));
const TYPE_NAMES = new Map(
  Object.entries({ gmi: 'gemtext', gemini: 'gemtext', txt: 'text', plain: 'text', gophermap: 'menu', images: 'image' }),
);

export const OPERATORS: ReadonlyMap<string, (value: string) => Clause | null> = new Map([
  ['site', siteClause],
  ['intitle', titleClause],
  ['inurl', urlClause],
  ['type', typeClause],
  ['lang', (value) => filter(phrase([tag('lang', value)]))],
  ['protocol', (value) => filter(phrase([tag('protocol', value.replace(/:\/{0,2}$/, ''))]))],
]);

export function phrase(terms: readonly string[]): string {
  return `"${terms.join(' ')}"`;
}

/** Words in this order, or in any order on a self-indexed page. */
export function wordsClause(text: string): Clause | null {
  const terms = termsOf(text);
  if (terms.length <= 1) return terms.length === 0 ? null : { match: phrase(terms), terms };
  const words = isUnspaced(text) ? segmentsOf(text).map(termsOf) : terms.map((term) => [term]);
  const unordered = [[UNORDERED], ...words.filter((word) => word.length > 0)].map(phrase).join(' AND ');
  return { match: `(${phrase(terms)} OR (${unordered}))`, terms };
}

/** Splits text that has no spaces into its words, by the dictionary that Node carries. */
export function segmentsOf(text: string): string[] {
  return Array.from(new Intl.Segmenter('en', { granularity: 'word' }).segment(text), ({ segment }) => segment);
}

function titleClause(value: string): Clause | null {
  const terms = termsOf(value);
  return terms.length === 0 ? null : { match: `title : ${phrase(terms)}`, terms };
}

function urlClause(value: string): Clause | null {
  const tags = urlTags(value);
  return tags.length === 0 ? null : filter(phrase(tags));
}

function typeClause(value: string): Clause {
  const name = value.toLowerCase().replace(/^text\/|^\./, '');
  return filter(phrase([tag('type', TYPE_NAMES.get(name) ?? name)]));
}

/** A host with its subdomains, or with a port or a path. A scheme counts only if it was typed. */
function siteClause(value: string): Clause {
  const url = tryParseUrl(withDefaultScheme(value.replace(/^\*?\./, '')));
  if (!url) return NOTHING;
  const parts = [phrase([tag('host', url.host)])];
  if (value.includes('://')) parts.push(phrase([tag('protocol', url.scheme)]));
  const starts = startsOf(url).map((start) => `tags : ^ ${phrase(urlTags(start))}`);
  if (starts.length > 0) parts.push(`(${starts.join(' OR ')})`);
  return filter(`(${parts.join(' AND ')})`);
}

/** How the URLs under this one begin, where that says more than the host. On Gopher an item type comes before the path. */
function startsOf({ href, host, path }: SiteUrl): string[] {
  const authority = href.split('/')[2] ?? '';
  if (path.length <= 1) return authority === host ? [] : [authority];
  return ['', '/0', '/1', '/I', '/g'].map((type) => `${authority}${type}/${path}`);
}

function filter(match: string): Clause {
  return { match, terms: [] };
}
