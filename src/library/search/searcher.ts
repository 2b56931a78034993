import { formatTime } from '../../formats/time.js';
import type { SiteUrl } from '../../formats/url.js';
import type { Clock } from '../../gate/clock.js';
import type { Sqlite } from '../../store/sqlite.js';
import { HIDDEN_FROM } from '../policy.js';
import type { Visibility } from '../visibility.js';
import { distinctAmong } from './arrange.js';
import { scopeAt } from './clauses.js';
import { whyNoMatches } from './empty-reason.js';
import { includes } from './id-list.js';
import { ListingStore, type Slice } from './listing-store.js';
import { MatchStore } from './match-store.js';
import { Matcher } from './matcher.js';
import { parseQuery, respell } from './query.js';
import { type FoundPage, MAX_RESULTS, rank } from './ranking.js';
import type {
  BacklinkList,
  FeedList,
  PageList,
  PostList,
  SearchResult,
  SearchResults,
  SearchStats,
  SiteList,
  SiteSummary,
} from './results.js';
import { SiteListings } from './site-listings.js';
import { snippetMaker } from './snippet.js';
import { type Slip, slipsIn, suggestionFor } from './spelling.js';
import { siteIdOf, tag } from './tags.js';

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
  /** Or only the site that this URL is on. A host's site takes in none of its users' folders. */
  readonly site?: SiteUrl | undefined;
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
      const { matcher, meant, slips } = this.#understand(typed, options);
      const { pages, hasMore } = rank(meant, slice);
      const { total, isEstimate } = distinctAmong(matcher.store, matcher.matches());
      const { notices } = matcher.query;
      return {
        results: pages.map(this.#resultMaker(listings, matcher, meant)),
        suggestion: suggestionFor(matcher, typed, slips),
        empty_reason: total === 0 ? whyNoMatches(matcher, listings.isEmpty()) : null,
        ...(notices.length > 0 && { notice: notices.join(' ') }),
        total,
        next_offset: hasMore ? slice.offset + slice.limit : null,
        total_is_estimate: isEstimate,
      };
    });
  }

  /** How many results can be paged through, with every word or not. */
  lengthOf(typed: string, options: SearchOptions = {}): number {
    return this.#read(
      { limit: MAX_RESULTS },
      (_, slice) => rank(this.#understand(typed, options).meant, slice).pages.length,
    );
  }

  /** The newest few posts of each site, or all those of one, by date. */
  latest({ site, ...window }: LatestOptions = {}): PostList {
    return this.#readSites(window, (sites, slice) => (site ? sites.postsOf(site, slice) : sites.latest(slice)));
  }

  backlinks(target: SiteUrl, window: Partial<Slice> = {}): BacklinkList {
    return this.#read(window, (listings, slice) => listings.backlinks(target, slice));
  }

  feeds(window: Partial<Slice> = {}): FeedList {
    return this.#read(window, (listings, slice) => listings.feeds(slice));
  }

  /** Null if the library has no page of it. */
  site(url: SiteUrl): SiteSummary | null {
    return this.#readSites({}, (sites) => sites.site(url));
  }

  /** `site` is any URL of the site. */
  pages(site: SiteUrl, window: Partial<Slice> = {}): PageList {
    return this.#readSites(window, (sites, slice) => sites.pages(site, slice));
  }

  sites(window: Partial<Slice> = {}): SiteList {
    return this.#readSites(window, (sites, slice) => sites.sites(slice));
  }

  stats(): SearchStats {
    return this.#readSites({}, (sites) => sites.stats());
  }

  /** `meant` is the query with its words that find nothing respelt. It chooses the results. */
  #understand(
    typed: string,
    { within, site, newestFirst }: SearchOptions,
  ): { matcher: Matcher; meant: Matcher; slips: Slip[] } {
    const { database, visibility, clock } = this.#parts;
    const store = new MatchStore(database, visibility, within ? scopeAt(within) : site && tag('site', siteIdOf(site)));
    const matcherOf = (text: string): Matcher => {
      const query = parseQuery(text, { now: clock.now(), languages: store.facts.languages });
      return new Matcher(store, newestFirst ? { ...query, isNewestFirst: true } : query);
    };
    const matcher = matcherOf(typed);
    const slips = slipsIn(matcher);
    const unfound = slips.filter(({ pages }) => pages === 0);
    return { matcher, meant: unfound.length > 0 ? matcherOf(respell(typed, unfound, 'unquoted')) : matcher, slips };
  }

  #resultMaker(listings: ListingStore, matcher: Matcher, meant: Matcher): (found: FoundPage) => SearchResult {
    const compounds = meant.query.groups
      .flat()
      .flatMap((clause) => meant.compoundsOf(clause).map(({ words }) => words));
    const snippetOf = snippetMaker(meant.query, compounds);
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
        missing: matcher.query.groups
          .filter((group) => !includes(matcher.withAny(group), id))
          .map((group) => [...new Set(group.map(({ text }) => text))].join(' OR ')),
      };
    };
  }

  #readSites<Result>(window: Partial<Slice>, work: (sites: SiteListings, slice: Slice) => Result): Result {
    return this.#read(window, (listings, slice) => work(new SiteListings(this.#parts.database, listings), slice));
  }

  #read<Result>(window: Partial<Slice>, work: (listings: ListingStore, slice: Slice) => Result): Result {
    const { database, visibility } = this.#parts;
    const { offset = 0, limit = DEFAULT_LIMIT } = window;
    return database.snapshot(() => work(new ListingStore(database, visibility), { offset, limit }));
  }
}
