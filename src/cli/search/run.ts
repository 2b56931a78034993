import { cleanLine } from '../../formats/clean-text.js';
import { counted, formatBytes, formatCount } from '../../formats/quantities.js';
import { dayOf } from '../../formats/time.js';
import { heldUrlOf } from '../../library/held-url.js';
import {
  type SearchResults,
  type SiteList,
  siteNameOf,
  splitAtHits,
  totalInWords,
} from '../../library/search/results.js';
import type { SiteSearchResults } from '../../library/site-search/results.js';
import { searchSite } from '../../library/site-search/site-search.js';
import type { LibraryView } from '../../library/view.js';
import { typedUrl } from '../arguments.js';
import type { Invocation } from '../command.js';
import { upgradedView } from '../terminal/library-changes.js';
import { paint, remark } from '../terminal/output.js';
import { renderEntry } from '../terminal/page.js';
import { withProgress } from '../terminal/progress.js';
import { table } from '../terminal/table.js';
import { wrapped } from '../terminal/wrap.js';

export interface Paging {
  readonly offset: number;
  readonly limit: number;
}

export interface SiteFlags extends Paging {
  readonly site?: string;
}

export interface SearchFlags extends SiteFlags {
  readonly newest?: boolean;
}

export async function search(call: Invocation<SearchFlags>, typed: string): Promise<void> {
  const { site, newest, offset, limit } = call.options;
  if (site === undefined) {
    const results = (await libraryFor(call)).index.search(typed, { offset, limit, newestFirst: newest });
    return call.report(results, () => renderResults(results, offset));
  }
  await upgradedView(call);
  const query = newest ? `sort:newest ${typed}` : typed;
  const options = { audience: 'person', offset, limit, signal: call.signal } as const;
  const found = await withProgress((progress) => {
    const onProgress = (done: number, most: number): void =>
      progress.update(`Asking for page ${done} of at most ${most}`, done / most);
    return searchSite(call.core, typedUrl(site), query, { ...options, onProgress });
  });
  call.report(found, () => renderSiteResults(found, offset));
}

export async function backlinks(call: Invocation<Paging>, typed: string): Promise<void> {
  const url = typedUrl(typed);
  const list = (await libraryFor(call)).index.backlinks(url, call.options);
  const rows = list.backlinks.map(({ url, title, text }) => [url, title, text ?? '']);
  call.report(list, () => listing(table(['Page', 'Title', 'Link text'], rows), list, 'backlink'));
}

export async function latest(call: Invocation<SiteFlags>): Promise<void> {
  const { site, offset, limit } = call.options;
  const view = await libraryFor(call);
  const list = view.index.latest({ offset, limit, site: site === undefined ? site : heldUrlOf(view, site) });
  const posts = list.posts.map((post) => {
    const title = site === undefined ? `${siteNameOf(post.site)}: ${post.title}` : post.title;
    return renderEntry(post.published, title, post.url);
  });
  const share = list.per_site ? `: up to ${list.per_site} of the newest from each site` : '';
  const end = footer(counted(list.total, 'post') + share, list.next_offset);
  call.report(list, () => [posts.join('\n'), end].filter(Boolean).join('\n\n'));
}

export async function feeds(call: Invocation<Paging>): Promise<void> {
  const list = (await libraryFor(call)).index.feeds(call.options);
  const rows = list.feeds.map(({ url, format, last_post: at, title }) => [url, format, at ? dayOf(at) : '', title]);
  call.report(list, () => listing(table(['Feed', 'Format', 'Last post', 'Title'], rows), list, 'feed'));
}

export async function sites(call: Invocation<Paging>): Promise<void> {
  const list = (await libraryFor(call)).index.sites(call.options);
  const rows = list.sites.map(({ url, pages, source, date, title }) => [url, pages, source, dayOf(date), title ?? '']);
  call.report(list, () => listing(table(['Site', 'Pages', 'Source', 'Fetched', 'Title'], rows), list, 'site'));
}

export async function stats(call: Invocation): Promise<void> {
  const { index, inventory } = await libraryFor(call);
  const stats = { ...index.stats(), ...inventory.storage() };
  const { archive } = stats;
  const lines = {
    Sites: `${formatCount(stats.sites)} (${formatCount(stats.gemini_sites)} Gemini, ${formatCount(stats.gopher_sites)} Gopher)`,
    Pages: `${formatCount(stats.pages)} (${formatCount(stats.crawled_pages)} crawled, ${formatCount(stats.self_indexed_pages)} self-indexed)`,
    Images: formatCount(stats.images),
    Feeds: formatCount(stats.feeds),
    Updated: stats.updated_at ?? 'never',
    Archive: `${counted(archive.captures, 'capture')} of ${counted(archive.pages, 'page')}, ${formatBytes(archive.bytes)}`,
    File: `${stats.file}, ${formatBytes(stats.file_size)}`,
  };
  call.report(stats, () => Object.entries(lines).map(([name, value]) => `${paint('bold', name.padEnd(8))} ${value}`));
}

async function libraryFor(call: Invocation): Promise<LibraryView> {
  const view = await upgradedView(call);
  if (!call.options.json && !view.exists) {
    remark('Your library is empty. Add a site with `porchlight submit URL` or `porchlight crawl URL`.');
  }
  return view;
}

function renderResults(found: SearchResults, offset: number): string {
  const { results, notice, suggestion, empty_reason, total, next_offset } = found;
  const notes = [
    notice && wrapped(notice),
    empty_reason && wrapped(empty_reason),
    suggestion && `Did you mean: ${paint('bold', suggestion)}`,
  ];
  const shown = results.map((result, index) => renderResult(result, offset + index + 1));
  const end = (total > 0 || next_offset !== null) && footer(totalInWords(found), next_offset);
  return [notes.filter(Boolean).join('\n'), ...shown, end].filter(Boolean).join('\n\n');
}

function renderSiteResults(found: SiteSearchResults, offset: number): string {
  const links = found.search_links?.map(({ url, text }) => `  ${paint('cyan', url)}${text ? `  ${text}` : ''}`);
  return [
    found.searched !== 'nothing' && renderResults(found, offset),
    found.searched === 'self-index' && paint('dim', "Searched the site's self-index, and kept nothing."),
    found.message && wrapped(found.message),
    links?.join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function renderResult(result: SiteSearchResults['results'][number], place: number): string {
  const { url, title, snippet, hits, source, type, date, published, cached, duplicates, read } = result;
  const facts = [
    type === 'image' && 'image',
    published && `posted ${dayOf(published)}`,
    read === undefined && `${source === 'crawl' ? 'crawled' : 'self-indexed'} ${dayOf(date)}`,
    read === false && 'judged by its link',
    cached && 'cached copy',
    duplicates > 0 && counted(duplicates, 'duplicate'),
  ];
  const marked = splitAtHits(snippet ?? '', hits).map(({ text, isHit }) => (isHit ? markedHit(text) : text));
  const indent = ' '.repeat(`${place}. `.length);
  return [
    `${place}. ${paint('bold', title)}`,
    indent + paint('cyan', url),
    ...(snippet ? [wrapped(marked.join(''), indent, indent)] : []),
    ...(result.missing.length > 0 ? [wrapped(`Missing: ${cleanLine(result.missing.join(', '))}`, indent, indent)] : []),
    ...(facts.some(Boolean) ? [indent + paint('dim', facts.filter(Boolean).join(', '))] : []),
  ].join('\n');
}

/** Asterisks stand in where there is no colour. */
function markedHit(text: string): string {
  const painted = paint(['bold', 'yellow'], text);
  return painted === text ? `*${text}*` : painted;
}

function listing(rows: string, { total, next_offset }: Pick<SiteList, 'total' | 'next_offset'>, noun: string): string {
  return `${rows && `${rows}\n\n`}${footer(counted(total, noun), next_offset)}`;
}

function footer(count: string, nextOffset: number | null): string {
  return paint('dim', nextOffset === null ? `${count}.` : `${count}. For more, add --offset ${nextOffset}.`);
}
