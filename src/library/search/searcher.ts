import { formatTime } from '../../formats/time.js';
import type { SiteUrl } from '../../formats/url.js';
import { BARS } from '../../store/library/search-entry.js';
import { ListingStore, type Slice } from '../../store/library/search-listings.js';
import { MatchStore } from '../../store/library/search-matches.js';
import type { Sqlite } from '../../store/sqlite.js';
import { type Audience, barsAgainst } from './permissions.js';
import { parseQuery } from './query.js';
import { MAX_RESULTS, Ranking } from './ranking.js';
import type { BacklinkList, FeedList, SearchResult, SearchResults, SearchStats, SiteList } from './results.js';
import { snippetMaker } from './snippet.js';

export interface Asking extends Partial<Slice> {
  readonly audience: Audience;
}

export interface Copies {
  hasCopy(url: string): boolean;
}

const DEFAULT_LIMIT = 10;

/** The read side of search. What is barred to an audience is left out before anything is counted or paged. */
export class Searcher {
  readonly #database: Sqlite;
  readonly #copies: Copies;

  constructor(database: Sqlite, copies: Copies) {
    this.#database = database;
    this.#copies = copies;
  }

  search(typed: string, asking: Asking): SearchResults {
    const query = parseQuery(typed);
    if (query.groups.length === 0) return { results: [], total: 0, total_is_estimate: false, next_offset: null };
    return this.#read(asking, (listings, { offset, limit }) => {
      const ranking = new Ranking(new MatchStore(this.#database, barsAgainst(asking.audience)), query);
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
          cached: !(bars & BARS.archive) && this.#copies.hasCopy(url),
          duplicates: type === 'image' ? 0 : duplicates,
        };
      });
      const reachable = Math.min(total, MAX_RESULTS);
      return { results, total, total_is_estimate: isEstimate, next_offset: nextOffset({ offset, limit }, reachable) };
    });
  }

  backlinks(target: SiteUrl, asking: Asking): BacklinkList {
    return this.#read(asking, (listings, slice) => {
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

  feeds(asking: Asking): FeedList {
    return this.#read(asking, (listings, slice) => {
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

  sites(asking: Asking): SiteList {
    return this.#read(asking, (listings, slice) => {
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

  stats(asking: Asking): SearchStats {
    const counts = this.#read(asking, (listings) => listings.counts());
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

  /** A savepoint takes no lock, and holds one view of the file while a crawl writes to it. */
  #read<Result>(asking: Asking, work: (listings: ListingStore, slice: Slice) => Result): Result {
    const { audience, offset = 0, limit = DEFAULT_LIMIT } = asking;
    this.#database.run('SAVEPOINT reading');
    try {
      return work(new ListingStore(this.#database, barsAgainst(audience)), { offset, limit });
    } finally {
      this.#database.run('RELEASE reading');
    }
  }
}

function nextOffset({ offset, limit }: Slice, total: number): number | null {
  return offset + limit < total ? offset + limit : null;
}
