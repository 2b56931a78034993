// A real library on disk, filled without a crawl.
import { onTestFinished } from 'vitest';
import { originOf, parseUrl } from '../../../src/formats/url.js';
import { openLibrary } from '../../../src/library/library.js';
import { rememberRobots } from '../../../src/library/remember-robots.js';
import type { Asking } from '../../../src/library/search/searcher.js';
import { type ContentPage, readPage } from '../../../src/page/page.js';
import type { Reply } from '../../../src/page/reply.js';
import { type Env, testCore } from '../../support/core.js';

export const FETCHED_AT = Date.UTC(2026, 8, 2);

/** `a/x` stands for gemini://a/x. */
export const urlOf = (short: string) => parseUrl(short.includes('://') ? short : `gemini://${short}`);

export function replyOf(short: string, text: string, meta = 'text/gemini') {
  const url = urlOf(short);
  const header = url.scheme === 'gemini' ? { status: 20, meta } : null;
  return { url, header, body: Buffer.from(text), incomplete: null } as Reply;
}

export function shelf(pages: Record<string, string> = {}, env: Env = {}) {
  const library = openLibrary(testCore(env), { create: true });
  onTestFinished(() => library.close());
  let robotsReadAt = FETCHED_AT;

  const put = (more: Record<string, string>, meta?: string) =>
    library.search.putAll(
      Object.entries(more).map(([url, text]) => ({
        page: readPage(replyOf(url, text, meta)) as ContentPage,
        fetchedAt: FETCHED_AT,
      })),
    );
  const beginIndex = (index: string, bags: Record<string, string>, title: string | null = null) => {
    const edition = library.search.beginSelfIndex(urlOf(index).href, FETCHED_AT);
    for (const [url, words] of Object.entries(bags)) edition.add({ url: urlOf(url), title, lang: 'en', words });
    return edition;
  };
  const setRobots = (site: string, text: string) => {
    const url = parseUrl(`${originOf(urlOf(site))}/robots.txt`);
    rememberRobots(library, [{ url, folder: '/', text, readAt: ++robotsReadAt, imported: false }]);
  };
  const search = (query: string, asking: Partial<Asking> = {}) =>
    library.searcher.search(query, { audience: 'person', ...asking });
  const find = (query: string, asking: Partial<Asking> = {}) =>
    search(query, asking).results.map(({ url }) => url.replace('gemini://', ''));

  put(pages);
  return { library, index: library.search, searcher: library.searcher, put, beginIndex, setRobots, search, find };
}

export function many(count: number, page: (number: number) => [url: string, text: string]) {
  return Object.fromEntries(Array.from({ length: count }, (_, number) => page(number)));
}
