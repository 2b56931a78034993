import { statSync } from 'node:fs';
import { type Library, openLibrary } from '../../library/library.js';
import type { Asking } from '../../library/search/searcher.js';
import { libraryExists } from '../../store/library/database.js';
import type { Invocation } from '../action.js';
import { typedUrl } from '../arguments.js';
import { remark } from '../terminal/output.js';
import { type LibraryStats, renderBacklinks, renderFeeds, renderResults, renderSites, renderStats } from './render.js';

export interface Paging {
  readonly offset: number;
  readonly limit: number;
}

export function search(call: Invocation<Paging>, query: string): void {
  const results = ask(call, ({ searcher }, asking) => searcher.search(query, asking));
  call.report(results, () => renderResults(results, call.options.offset));
}

export function backlinks(call: Invocation<Paging>, typed: string): void {
  const url = typedUrl(typed);
  const list = ask(call, ({ searcher }, asking) => searcher.backlinks(url, asking));
  call.report(list, renderBacklinks);
}

export function feeds(call: Invocation<Paging>): void {
  const list = ask(call, ({ searcher }, asking) => searcher.feeds(asking));
  call.report(list, renderFeeds);
}

export function sites(call: Invocation<Paging>): void {
  const list = ask(call, ({ searcher }, asking) => searcher.sites(asking));
  call.report(list, renderSites);
}

export function stats(call: Invocation<object>): void {
  const counts = ask(call, ({ searcher, captures, core }, asking): LibraryStats => {
    const file = core.settings.places.libraryFile;
    const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    return { ...searcher.stats(asking), archive: captures.count({ prefix: '' }), file, file_size: size };
  });
  call.report(counts, renderStats);
}

function ask<Result>(
  { core, options: { offset, limit, json } }: Invocation<Partial<Paging>>,
  question: (library: Library, asking: Asking) => Result,
): Result {
  if (!json && !libraryExists(core.settings.places)) {
    remark('Your library is empty. Add a site with `porchlight submit URL` or `porchlight crawl URL`.');
  }
  const library = openLibrary(core, { create: false });
  try {
    return question(library, { audience: 'person', offset, limit });
  } finally {
    library.close();
  }
}
