import { cleanLine } from '../../formats/clean-text.js';
import { counted, formatBytes } from '../../formats/quantities.js';
import { dayOf } from '../../formats/time.js';
import type { CaptureTally } from '../../library/archive/capture-store.js';
import type {
  BacklinkList,
  FeedList,
  NearMatch,
  SearchResult,
  SearchResults,
  SearchStats,
  SiteList,
} from '../../library/search/results.js';
import { splitAtHits } from '../../library/search/results.js';
import type { SiteSearchResults } from '../../library/site-search/results.js';
import { paint } from '../terminal/output.js';
import { table } from '../terminal/table.js';
import { wrapped } from '../terminal/wrap.js';

export interface LibraryStats extends SearchStats {
  readonly archive: CaptureTally;
  readonly file: string;
  readonly file_size: number;
}

export function renderResults(found: SearchResults, offset: number): string {
  const { results, near_matches, suggestion, empty_reason, total, total_is_estimate, next_offset } = found;
  const count = total_is_estimate
    ? `About ${counted(Number(total.toPrecision(2)), 'result')}`
    : counted(total, 'result');
  const notes = [
    empty_reason && wrapped(empty_reason, '', ''),
    suggestion && `Did you mean: ${paint('bold', suggestion)}`,
  ];
  const shown = [...results, ...near_matches].map((result, index) => renderResult(result, offset + index + 1));
  if (near_matches.length > 0) shown.splice(results.length, 0, 'Pages with some of the words:');
  const end = total > 0 && footer(near_matches.length > 0 ? `${count} with every word` : count, next_offset);
  return [notes.filter(Boolean).join('\n'), ...shown, end].filter(Boolean).join('\n\n');
}

export function renderSiteResults(found: SiteSearchResults, offset: number): string {
  const links = found.search_links?.map(({ url, text }) => `  ${paint('cyan', url)}${text ? `  ${text}` : ''}`);
  return [
    found.searched !== 'nothing' && renderResults(found, offset),
    found.searched === 'self-index' && paint('dim', "Searched the site's self-index, and kept nothing."),
    found.message && wrapped(found.message, '', ''),
    links?.join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function renderBacklinks({ backlinks, total, next_offset }: BacklinkList): string {
  const rows = backlinks.map(({ url, title, text }) => [url, title, text ?? '']);
  return listing(['Page', 'Title', 'Link text'], rows, footer(counted(total, 'backlink'), next_offset));
}

export function renderFeeds({ feeds, total, next_offset }: FeedList): string {
  const rows = feeds.map(({ url, format, last_post, title }) => [
    url,
    format,
    last_post ? dayOf(last_post) : '',
    title,
  ]);
  return listing(['Feed', 'Format', 'Last post', 'Title'], rows, footer(counted(total, 'feed'), next_offset));
}

export function renderSites({ sites, total, next_offset }: SiteList): string {
  const rows = sites.map(({ url, pages, source, date, title }) => [url, pages, source, dayOf(date), title ?? '']);
  return listing(['Site', 'Pages', 'Source', 'Fetched', 'Title'], rows, footer(counted(total, 'site'), next_offset));
}

export function renderStats(stats: LibraryStats): string {
  const { archive } = stats;
  const number = (count: number): string => count.toLocaleString('en');
  const lines = {
    Sites: `${number(stats.sites)} (${number(stats.gemini_sites)} Gemini, ${number(stats.gopher_sites)} Gopher)`,
    Pages: `${number(stats.pages)} (${number(stats.crawled_pages)} crawled, ${number(stats.self_indexed_pages)} self-indexed)`,
    Images: number(stats.images),
    Feeds: number(stats.feeds),
    Updated: stats.updated_at ?? 'never',
    Archive: `${counted(archive.captures, 'capture')} of ${counted(archive.pages, 'page')}, ${formatBytes(archive.bytes)}`,
    File: `${stats.file}, ${formatBytes(stats.file_size)}`,
  };
  return Object.entries(lines)
    .map(([name, value]) => `${paint('bold', name.padEnd(8))} ${value}`)
    .join('\n');
}

function renderResult(result: SearchResult | NearMatch, place: number): string {
  const { url, title, snippet, hits, source, type, date, published, cached, duplicates } = result;
  const facts = [
    type === 'image' && 'image',
    published && `posted ${dayOf(published)}`,
    `${source === 'crawl' ? 'crawled' : 'self-indexed'} ${dayOf(date)}`,
    cached && 'cached copy',
    duplicates > 0 && counted(duplicates, 'duplicate'),
  ];
  const marked = splitAtHits(snippet ?? '', hits).map(({ text, isHit }) => (isHit ? markedHit(text) : text));
  const indent = ' '.repeat(`${place}. `.length);
  return [
    `${place}. ${paint('bold', title)}`,
    indent + paint('cyan', url),
    ...(snippet ? [wrapped(marked.join(''), indent, indent)] : []),
    ...('missing' in result ? [wrapped(`Missing: ${cleanLine(result.missing.join(', '))}`, indent, indent)] : []),
    indent + paint('dim', facts.filter(Boolean).join(', ')),
  ].join('\n');
}

/** Asterisks stand in where there is no colour. */
function markedHit(text: string): string {
  const painted = paint(['bold', 'yellow'], text);
  return painted === text ? `*${text}*` : painted;
}

function listing(head: readonly string[], rows: readonly (readonly (string | number)[])[], end: string): string {
  return rows.length === 0 ? end : `${table(head, rows)}\n\n${end}`;
}

function footer(count: string, nextOffset: number | null): string {
  return paint('dim', nextOffset === null ? `${count}.` : `${count}. For more, add --offset ${nextOffset}.`);
}
