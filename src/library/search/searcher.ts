import { siteUrlAt, userFolderOf } from '../../formats/site.js';
import { formatTime } from '../../formats/time.js';
import { originOf, parseUrl, type SiteUrl } from '../../formats/url.js';
import type { Clock } from '../../gate/clock.js';
import type { Sqlite } from '../../store/sqlite.js';
import { HIDDEN_FROM } from '../policy.js';
import type { Visibility } from '../visibility.js';
import { arranged, distinctAmong } from './arrange.js';
import { BestPages } from './best-pages.js';
import { scopeAt } from './clauses.js';
import { whyNoMatches } from './empty-reason.js';
import { includes, intersection, without } from './id-list.js';
import { ListingStore, paged, type Slice } from './listing-store.js';
import { MatchStore } from './match-store.js';
import { Matcher } from './matcher.js';
import { parseQuery, respell } from './query.js';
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
import { type Slip, slipsIn, suggestionFor } from './spelling.js';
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
  lengthOf(typed: string): number {
    return this.#read(
      { limit: MAX_RESULTS },
      (_, slice) => rank(this.#understand(typed, {}).meant, slice).pages.length,
    );
  }

  /** The newest posts. As in a search, no site fills the list while others have any left. */
  latest({ site, ...window }: LatestOptions = {}): PostList {
    return this.#read(window, (listings, slice) => {
      const store = this.#matchStore();
      const lists = [store.postedBetween(-Infinity, Infinity), ...(site ? [store.within(scopeAt(homeOf(site)))] : [])];
      const ids = intersection(lists);
      const best = new BestPages({ signals: [byDate(store.facts, ids)], pairs: [] }, ids, () => true);
      const count = Math.min(slice.offset + slice.limit, MAX_RESULTS);
      const newest = arranged(store, best, { count, isSpread: true }).pages.slice(slice.offset);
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
      const images = store.listOf(tag('type', 'image')).ids;
      const pages = without(store.within(scopeAt(home)), images).length;
      return pages === 0 ? null : { url: home.href, title: listings.siteNameOf(home), pages };
    });
  }

  sites(window: Partial<Slice> = {}): SiteList {
    return this.#read(window, (listings, slice) => listings.sites(slice));
  }

  stats(): SearchStats {
    return this.#read({}, (listings) => listings.stats());
  }

  /** `meant` is the query with its words that find nothing respelt. It chooses the results. */
  #understand(
    typed: string,
    { within, newestFirst }: SearchOptions,
  ): { matcher: Matcher; meant: Matcher; slips: Slip[] } {
    const { database, visibility, clock } = this.#parts;
    const store = new MatchStore(database, visibility, within && scopeAt(within));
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
