import { siteUrlAt, userFolderOf } from '../../formats/site.js';
import { formatTime } from '../../formats/time.js';
import { originOf, parseUrl, type SiteUrl } from '../../formats/url.js';
import type { Clock } from '../../gate/clock.js';
import type { Sqlite } from '../../store/sqlite.js';
import { HIDDEN_FROM } from '../policy.js';
import type { Visibility } from '../visibility.js';
import { suggestionFor, whyNoResults } from './advice.js';
import { arranged, distinctAmong } from './arrange.js';
import { scopeAt } from './clauses.js';
import { intersection, without } from './id-list.js';
import { ListingStore, paged, type Slice } from './listing-store.js';
import { MatchStore } from './match-store.js';
import { Matcher } from './matcher.js';
import { parseQuery, type Query } from './query.js';
import { type FoundPage, MAX_RESULTS, rank } from './ranking.js';
import type {
  BacklinkList,
  FeedList,
  PostList,
  SearchResult,
  SearchResults,
  SearchStats,
  SiteList,
  SiteSummary,
} from './results.js';
import { byDate } from './scorer.js';
import { snippetMaker } from './snippet.js';
import { tag } from './tags.js';

export interface SearcherParts {
  readonly database: Sqlite;
  readonly visibility: Visibility;
  readonly copies: { hasCopy(url: string): boolean };
  readonly clock: Clock;
}

export interface SearchOptions extends Partial<Slice> {
  /** As `sort:newest` in the query does. */
  readonly newestFirst?: boolean | undefined;
  /** Search as if the library held only what lies at or beneath this URL. */
  readonly within?: SiteUrl | undefined;
}

export interface LatestOptions extends Partial<Slice> {
  /** Any URL of the site. */
  readonly site?: SiteUrl | undefined;
}

const DEFAULT_LIMIT = 10;

/**
 * The read side of search. What is barred to an audience is left out before anything is counted or paged. A site is a
 * host, or the user's folder that a URL is in.
 */
export class Searcher {
  readonly #parts: SearcherParts;

  constructor(parts: SearcherParts) {
    this.#parts = parts;
  }

  search(typed: string, options: SearchOptions = {}): SearchResults {
    return this.#read(options, (listings, slice) => {
      const { database, visibility, clock } = this.#parts;
      const { within } = options;
      const store = new MatchStore(database, visibility, within && scopeAt(within));
      const query = parseQuery(typed, { now: clock.now(), languages: store.facts.languages });
      const matcher = new Matcher(store, options.newestFirst ? { ...query, isNewestFirst: true } : query);
      const { matches, nearMatches, total, isEstimate } = rank(matcher, slice);
      const resultOf = this.#resultMaker(listings, query);
      return {
        results: matches.map(resultOf),
        near_matches: nearMatches.map((page) => ({
          ...resultOf(page),
          missing: [...page.missing],
        })),
        suggestion: suggestionFor(matcher, typed, total),
        empty_reason: total === 0 ? whyNoResults(matcher, listings.isEmpty()) : null,
        ...paged(slice, total, MAX_RESULTS),
        total_is_estimate: isEstimate,
      };
    });
  }

  /** The newest posts. As in a search, no site fills the list while others have any left. */
  latest({ site, ...window }: LatestOptions = {}): PostList {
    return this.#read(window, (listings, slice) => {
      const store = this.#matchStore();
      const lists = [store.facts.dated().ids, ...(site ? [store.within(scopeAt(homeOf(site)))] : [])];
      const ids = store.visible(intersection(lists));
      const dates = byDate(store.facts, ids, new Float64Array(ids.length));
      const count = Math.min(slice.offset + slice.limit, MAX_RESULTS);
      const newest = arranged(store, ids, dates, { count, isSpread: true }).slice(slice.offset);
      const posts = newest.map(({ id }) => {
        const page = listings.page(id);
        const home = homeOf(parseUrl(page.url));
        return {
          url: page.url,
          title: listings.titleOf(page),
          published: formatTime(page.published ?? 0),
          site: { url: home.href, title: listings.siteNameOf(home) },
        };
      });
      return { posts, ...paged(slice, distinctAmong(store, ids).total, MAX_RESULTS) };
    });
  }

  backlinks(target: SiteUrl, window: Partial<Slice> = {}): BacklinkList {
    return this.#read(window, (listings, slice) => listings.backlinks(target, slice));
  }

  feeds(window: Partial<Slice> = {}): FeedList {
    return this.#read(window, (listings, slice) => listings.feeds(slice));
  }

  /** Null if the library has no page of it. */
  site(url: SiteUrl): SiteSummary | null {
    return this.#read({}, (listings) => {
      const [store, home] = [this.#matchStore(), homeOf(url)];
      const images = store.postings.listOf(tag('type', 'image')).ids;
      const pages = without(store.visible(store.within(scopeAt(home))), images).length;
      return pages === 0 ? null : { url: home.href, title: listings.siteNameOf(home), pages };
    });
  }

  sites(window: Partial<Slice> = {}): SiteList {
    return this.#read(window, (listings, slice) => listings.sites(slice));
  }

  stats(): SearchStats {
    return this.#read({}, (listings) => listings.stats());
  }

  #resultMaker(listings: ListingStore, query: Query): (found: FoundPage) => SearchResult {
    const snippetOf = snippetMaker(query);
    return ({ id, duplicates }) => {
      const page = listings.page(id);
      return {
        url: page.url,
        title: listings.titleOf(page),
        ...snippetOf(listings.snippetSourceOf(id), page.lang),
        source: page.stagedIndex === null ? 'crawl' : 'self-index',
        type: page.type,
        lang: page.lang,
        date: formatTime(page.fetchedAt),
        published: page.published === null ? null : formatTime(page.published),
        cached: !(page.hiddenFrom & HIDDEN_FROM.archive) && this.#parts.copies.hasCopy(page.url),
        duplicates: page.type === 'image' ? 0 : duplicates,
      };
    };
  }

  #matchStore(): MatchStore {
    return new MatchStore(this.#parts.database, this.#parts.visibility);
  }

  #read<Result>(window: Partial<Slice>, work: (listings: ListingStore, slice: Slice) => Result): Result {
    const { database, visibility } = this.#parts;
    const { offset = 0, limit = DEFAULT_LIMIT } = window;
    return database.snapshot(() => work(new ListingStore(database, visibility), { offset, limit }));
  }
}

function homeOf(url: SiteUrl): SiteUrl {
  const folder = userFolderOf(url);
  return folder ? siteUrlAt(url, folder) : parseUrl(originOf(url));
}
