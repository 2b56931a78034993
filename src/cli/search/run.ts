import { searchSite } from '../../library/site-search/site-search.js';
import { type LibraryView, viewFor } from '../../library/view.js';
import type { Invocation } from '../action.js';
import { typedUrl } from '../arguments.js';
import { remark } from '../terminal/output.js';
import {
  type LibraryStats,
  renderBacklinks,
  renderFeeds,
  renderResults,
  renderSiteResults,
  renderSites,
  renderStats,
} from './render.js';

export interface Paging {
  readonly offset: number;
  readonly limit: number;
}

export interface SearchFlags extends Paging {
  readonly site?: string;
  readonly newest?: boolean;
}

export async function search(call: Invocation<SearchFlags>, typed: string): Promise<void> {
  const { site, newest, offset, limit } = call.options;
  if (site === undefined) {
    const results = ask(call, ({ index }, window) => index.search(typed, { ...window, newestFirst: newest }));
    return call.report(results, () => renderResults(results, offset));
  }
  const query = newest ? `sort:newest ${typed}` : typed;
  const options = { audience: 'person', offset, limit, signal: call.signal } as const;
  const found = await searchSite(call.core, typedUrl(site), query, options);
  call.report(found, () => renderSiteResults(found, offset));
}

export function backlinks(call: Invocation<Paging>, typed: string): void {
  const url = typedUrl(typed);
  const list = ask(call, ({ index }, window) => index.backlinks(url, window));
  call.report(list, renderBacklinks);
}

export function feeds(call: Invocation<Paging>): void {
  const list = ask(call, ({ index }, window) => index.feeds(window));
  call.report(list, renderFeeds);
}

export function sites(call: Invocation<Paging>): void {
  const list = ask(call, ({ index }, window) => index.sites(window));
  call.report(list, renderSites);
}

export function stats(call: Invocation<object>): void {
  const counts = ask(call, ({ index, storage }): LibraryStats => ({ ...index.stats(), ...storage() }));
  call.report(counts, renderStats);
}

function ask<Result>(
  { core, options: { offset, limit, json } }: Invocation<Partial<Paging>>,
  question: (view: LibraryView, window: Partial<Paging>) => Result,
): Result {
  const view = viewFor(core, 'person');
  if (!json && !view.exists) {
    remark('Your library is empty. Add a site with `porchlight submit URL` or `porchlight crawl URL`.');
  }
  return question(view, { offset, limit });
}
