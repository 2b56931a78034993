import { formatTime } from '../../formats/time.js';
import type { SiteUrl } from '../../formats/url.js';
import type { Sqlite } from '../../store/sqlite.js';
import { HIDDEN_FROM } from '../policy.js';
import type { Visibility } from '../visibility.js';
import { ListingStore, type Slice } from './listing-store.js';
import { MatchStore } from './match-store.js';
import { parseQuery } from './query.js';
import { MAX_RESULTS, Ranking } from './ranking.js';
import type { BacklinkList, FeedList, SearchResult, SearchResults, SearchStats, SiteList } from './results.js';
import { snippetMaker } from './snippet.js';

interface Copies {
  hasCopy(url: string): boolean;
}

const DEFAULT_LIMIT = 10;

/** The read side of search. What is barred to an audience is left out before anything is counted or paged. */
export class Searcher {
  readonly #database: Sqlite;
  readonly #visibility: Visibility;
  readonly #copies: Copies;

  constructor(database: Sqlite, visibility: Visibility, copies: Copies) {
    this.#visibility = visibility;
    this.#database = database;
    this.#copies = copies;
  }

  search(typed: string, window: Partial<Slice> = {}): SearchResults {
    const query = parseQuery(typed);
    if (query.groups.length === 0) return { results: [], total: 0, total_is_estimate: false, next_offset: null };
    return this.#read(window, (listings, { offset, limit }) => {
      const ranking = new Ranking(new MatchStore(this.#database, this.#visibility), query);
      const ranked = ranking.first(offset + limit);
      const isAll = ranked.length < Math.min(offset + limit, MAX_RESULTS);
      const { total, isEstimate } = isAll ? { total: ranked.length, isEstimate: false } : ranking.candidates.total();
      const snippetOf = snippetMaker(query);
      const results = ranked.slice(offset).map(({ id, duplicates }): SearchResult => {
        const { url, title, text, edition, type, lang, fetchedAt, bars } = listings.page(id);
        return {
          url,
          title,
          ...snippetOf(text),
          source: edition === null ? 'crawl' : 'self-index',
          type,
          lang,
          date: formatTime(fetchedAt),
          cached: !(bars & HIDDEN_FROM.archive) && this.#copies.hasCopy(url),
          duplicates: type === 'image' ? 0 : duplicates,
        };
      });
      const reachable = Math.min(total, MAX_RESULTS);
      return { results, total, total_is_estimate: isEstimate, next_offset: nextOffset({ offset, limit }, reachable) };
    });
  }

  backlinks(target: SiteUrl, window: Partial<Slice> = {}): BacklinkList {
    return this.#read(window, (listings, slice) => {
      const { rows, total } = listings.backlinks(target.href, slice);
      const backlinks = rows.map(({ url, title, text, fromSite }) => ({
        url,
        title,
        text,
        same_site: fromSite === null,
      }));
      return { url: target.href, backlinks, total, next_offset: nextOffset(slice, total) };
    });
  }

  feeds(window: Partial<Slice> = {}): FeedList {
    return this.#read(window, (listings, slice) => {
      const { rows, total } = listings.feeds(slice);
      const feeds = rows.map(({ url, title, format, fetchedAt }) => ({
        url,
        title,
        format,
        date: formatTime(fetchedAt),
      }));
      return { feeds, total, next_offset: nextOffset(slice, total) };
    });
  }

  sites(window: Partial<Slice> = {}): SiteList {
    return this.#read(window, (listings, slice) => {
      const { rows, total } = listings.sites(slice);
      const sites = rows.map(({ origin, crawled, selfIndexed, fetchedAt }): SiteList['sites'][number] => ({
        url: `${origin}/`,
        title: listings.titleOf(`${origin}/`),
        pages: crawled + selfIndexed,
        source: selfIndexed === 0 ? 'crawl' : crawled === 0 ? 'self-index' : 'both',
        date: formatTime(fetchedAt),
      }));
      return { sites, total, next_offset: nextOffset(slice, total) };
    });
  }

  stats(): SearchStats {
    const counts = this.#read({}, (listings) => listings.counts());
    return {
      pages: counts.crawled + counts.selfIndexed,
      crawled_pages: counts.crawled,
      self_indexed_pages: counts.selfIndexed,
      images: counts.images,
      feeds: counts.feeds,
      sites: counts.geminiSites + counts.gopherSites,
      gemini_sites: counts.geminiSites,
      gopher_sites: counts.gopherSites,
      updated_at: counts.fetchedAt === null ? null : formatTime(counts.fetchedAt),
    };
  }

  #read<Result>(window: Partial<Slice>, work: (listings: ListingStore, slice: Slice) => Result): Result {
    const { offset = 0, limit = DEFAULT_LIMIT } = window;
    return this.#database.snapshot(() => work(new ListingStore(this.#database, this.#visibility), { offset, limit }));
  }
}

function nextOffset({ offset, limit }: Slice, total: number): number | null {
  return offset + limit < total ? offset + limit : null;
}
