import { searchSite } from '../../library/site-search/site-search.js';
import type { LibraryView } from '../../library/view.js';
import type { Invocation } from '../action.js';
import { typedUrl } from '../arguments.js';
import { upgradedView } from '../terminal/library-changes.js';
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
    const results = await ask(call, ({ index }, window) => index.search(typed, { ...window, newestFirst: newest }));
    return call.report(results, () => renderResults(results, offset));
  }
  await upgradedView(call);
  const query = newest ? `sort:newest ${typed}` : typed;
  const options = { audience: 'person', offset, limit, signal: call.signal } as const;
  const found = await searchSite(call.core, typedUrl(site), query, options);
  call.report(found, () => renderSiteResults(found, offset));
}

export async function backlinks(call: Invocation<Paging>, typed: string): Promise<void> {
  const url = typedUrl(typed);
  const list = await ask(call, ({ index }, window) => index.backlinks(url, window));
  call.report(list, renderBacklinks);
}

export async function feeds(call: Invocation<Paging>): Promise<void> {
  const list = await ask(call, ({ index }, window) => index.feeds(window));
  call.report(list, renderFeeds);
}

export async function sites(call: Invocation<Paging>): Promise<void> {
  const list = await ask(call, ({ index }, window) => index.sites(window));
  call.report(list, renderSites);
}

export async function stats(call: Invocation<object>): Promise<void> {
  const counts = await ask(
    call,
    ({ index, inventory }): LibraryStats => ({ ...index.stats(), ...inventory.storage() }),
  );
  call.report(counts, renderStats);
}

async function ask<Result>(
  call: Invocation<Partial<Paging>>,
  question: (view: LibraryView, window: Partial<Paging>) => Result,
): Promise<Result> {
  const { offset, limit, json } = call.options;
  const view = await upgradedView(call);
  if (!json && !view.exists) {
    remark('Your library is empty. Add a site with `porchlight submit URL` or `porchlight crawl URL`.');
  }
  return question(view, { offset, limit });
}
