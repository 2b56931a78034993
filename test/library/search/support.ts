// A real library on disk, filled without a crawl.

import { originOf, parseUrl } from '../../../src/formats/url.js';
import { viewFor } from '../../../src/library/view.js';
import { type ContentPage, readPage } from '../../../src/page/page.js';
import type { Reply } from '../../../src/page/reply.js';
import { type Env, testCore } from '../../support/core.js';
import { openLibrary, setRules } from '../../support/library.js';

export const FETCHED_AT = Date.UTC(2026, 8, 2);

/** `a/x` stands for gemini://a/x. */
export const urlOf = (short: string) => parseUrl(short.includes('://') ? short : `gemini://${short}`);

export function replyOf(short: string, text: string, meta = 'text/gemini') {
  const url = urlOf(short);
  const header = url.scheme === 'gemini' ? { status: 20, meta } : null;
  return { url, header, body: Buffer.from(text), incomplete: null } as Reply;
}

export function shelf(pages: Record<string, string> = {}, env: Env = {}) {
  const library = openLibrary(testCore(env));
  let robotsReadAt = FETCHED_AT;

  const put = (more: Record<string, string>, meta?: string, fetchedAt = FETCHED_AT) =>
    library.write(
      library.search.prepare(
        Object.entries(more).map(([url, text]) => ({
          page: readPage(replyOf(url, text, meta)) as ContentPage,
          fetchedAt,
        })),
      ),
    );
  const commit = (staged) => {
    staged.flush();
    return library.write(() => staged.commit());
  };
  const beginIndex = (index: string, bags: Record<string, string>, title: string | null = null) => {
    const staged = library.search.beginSelfIndex(urlOf(index).href, FETCHED_AT);
    for (const [url, words] of Object.entries(bags)) staged.add({ url: urlOf(url), title, lang: 'en', words });
    return { add: (page) => staged.add(page), abort: () => staged.abort(), commit: () => commit(staged) };
  };
  const setRobots = (site: string, text: string) => {
    setRules(library, `${originOf(urlOf(site))}/robots.txt`, text, ++robotsReadAt);
  };
  const redirect = (from: string, to: string) =>
    library.write(() =>
      library.search.redirect({ kind: 'redirect', url: urlOf(from), target: urlOf(to).href, permanent: true }),
    );
  const searcher = (audience = 'person') => viewFor(library.core, audience as 'person').index;
  const search = (query: string, { audience = 'person', ...window } = {}) => searcher(audience).search(query, window);
  const find = (query: string, asking = {}) =>
    search(query, asking).results.map(({ url }) => url.replace('gemini://', ''));
  /** The pages with every word. */
  const whole = (query: string) =>
    search(query).results.flatMap(({ url, missing }) => (missing.length > 0 ? [] : url.replace('gemini://', '')));

  put(pages);
  return {
    library,
    index: library.search,
    searcher,
    commit,
    put,
    beginIndex,
    setRobots,
    redirect,
    search,
    find,
    whole,
  };
}

export function many(count: number, page: (number: number) => [url: string, text: string]) {
  return Object.fromEntries(Array.from({ length: count }, (_, number) => page(number)));
}
