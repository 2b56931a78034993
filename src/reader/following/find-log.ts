import { hasKind, PorchlightError } from '../../errors/error.js';
import { isPlainLink } from '../../formats/action-link.js';
import type { Feed } from '../../formats/feed.js';
import { isFrontPage, userFolderOf } from '../../formats/site.js';
import { DAY_MS, type Period } from '../../formats/time.js';
import { originOf, type SiteUrl, tryParseUrl } from '../../formats/url.js';
import { MAX_REDIRECTS } from '../../gate/redirects.js';
import type { TextOrMenuPage } from '../../page/entries.js';
import { failureOf } from '../../page/failure.js';
import { feedOf } from '../../page/feed.js';
import { hasContent, type StatusPage } from '../../page/page.js';
import { type LabelledLink, type LogLink, linksOn, logLinksAmong } from '../log-links.js';
import type { Reader } from '../reader.js';

/** The page on which a site's posts are listed, or failing that the page to watch. */
export interface LogPage {
  /** Where to ask for it next time: past any permanent redirect, and before any temporary one. */
  readonly address: SiteUrl;
  readonly page: TextOrMenuPage;
  readonly links: readonly LabelledLink[];
  /** Null if the page is no feed. */
  readonly feed: Feed | null;
}

export interface FoundLog extends LogPage {
  /** The URL that was given, past any permanent redirect. */
  readonly site: SiteUrl;
  /** Links that sounded like a log, and need not be tried again. */
  readonly ruledOut: readonly string[];
  /** Why such a link could not be read. It may have been the log. */
  readonly missed: PorchlightError | null;
}

export interface LogSearch {
  readonly signal: AbortSignal;
  readonly refresh: boolean;
  /** A later window of a result, which should come from the same downloads. */
  readonly offset: number;
  /** The oldest time of interest, for a log that has a page for each year. */
  readonly from: number | null;
  /** What the caller asked for by date. The pages of those years are read, however old they are. */
  readonly period?: Period;
  isRuledOut?(link: string): boolean;
}

type YearLink = LogLink & { readonly year: number };

/** Beyond those for the URL that was given. Redirects count. */
const MAX_MORE_REQUESTS = 3;
/** A front page with no more posts than this may only be showing the latest of a log. */
const MAX_TEASERS = 5;

/** Reads a URL, and if it is not itself a log, the links on it that sound like one. */
export function findLog(reader: Reader, url: SiteUrl, search: LogSearch): Promise<FoundLog> {
  return new LogFinder(reader, search).find(url);
}

class LogFinder {
  readonly #reader: Reader;
  readonly #search: LogSearch;
  readonly #asked = new Set<string>();
  readonly #ruledOut = new Set<string>();
  #missed: PorchlightError | null = null;
  #requestsLeft = 1 + MAX_REDIRECTS;

  constructor(reader: Reader, search: LogSearch) {
    this.#reader = reader;
    this.#search = search;
  }

  async find(url: SiteUrl): Promise<FoundLog> {
    const first = await this.#open(url);
    this.#requestsLeft = MAX_MORE_REQUESTS;
    const log = await this.#bestFrom(first);
    return { ...log, site: first.address, ruledOut: [...this.#ruledOut], missed: this.#missed };
  }

  async #bestFrom(here: LogPage): Promise<LogPage> {
    const links = logLinksAmong(here.links).filter(({ url }) => isSameSite(url, here.page.url));
    const { period, from } = this.#search;
    if (isSurelyLog(here)) return this.#withYears(here, yearsWithin(links, period && periodBefore(here, period)));
    const named = links.filter(({ url, year }) => year === null && !this.#search.isRuledOut?.(url.href));
    let toWatch: LogPage | undefined;
    for (const { url, isSure, isOld } of named) {
      this.#ruledOut.add(url.href);
      const opened = isOld && postCount(here) > 0 ? null : await this.#try(url);
      const there = opened && (await this.#bestFrom(opened));
      if (there && isBetter(there, here)) {
        this.#ruledOut.delete(url.href);
        return there;
      }
      // A log whose posts have no dates is still the page on which they appear.
      if (there && isSure && (there.feed || ownLinkCount(there) > 1)) toWatch ??= there;
    }
    const asked = yearsWithin(links, period);
    const withYears = await (asked.length > 0
      ? this.#withYears(here, asked)
      : this.#withYears(here, currentYears(here, links), from ?? Infinity));
    return postCount(withYears) > 0 ? withYears : (postCount(here) === 0 && toWatch) || here;
  }

  /**
   * Adds the posts of these years, the latest first, until a page reaches back to `from`. The page that lists the years
   * stays the log, since next year's will join it.
   */
  async #withYears(here: LogPage, years: readonly YearLink[], from = -Infinity): Promise<LogPage> {
    let feed = postCount(here) > 0 ? here.feed : null;
    for (const { url, year } of years.toSorted((a, b) => b.year - a.year)) {
      const found = (await this.#try(url))?.feed;
      if (!found) continue;
      const known = new Set(feed?.entries.map((entry) => entry.url));
      const more = found.entries.filter((entry) => !known.has(entry.url));
      feed = { format: found.format, title: found.title, entries: [...(feed?.entries ?? []), ...more] };
      if (Date.UTC(year) <= from) break;
    }
    return feed ? { ...here, feed } : here;
  }

  async #try(url: SiteUrl): Promise<LogPage | null> {
    if (this.#requestsLeft === 0 || this.#asked.has(url.href)) return null;
    try {
      return await this.#open(url);
    } catch (error) {
      this.#search.signal.throwIfAborted();
      if (!(error instanceof PorchlightError)) throw error;
      if (hasKind(error, 'robots')) this.#requestsLeft++;
      if (error.kind !== 'permanent' && error.kind !== 'request') {
        this.#missed ??= error;
        this.#ruledOut.delete(url.href);
      }
      return null;
    }
  }

  async #open(start: SiteUrl): Promise<LogPage> {
    const { refresh, offset, signal } = this.#search;
    for (let [url, address] = [start, start]; ; ) {
      this.#requestsLeft--;
      this.#asked.add(url.href);
      const { page, provenance } = await this.#reader.open(url, { refresh, offset }, signal);
      if (page.kind === 'binary') throw new PorchlightError('NOT_A_FEED');
      if (hasContent(page)) return { address, page, links: linksOn(page), feed: feedOf(page) };
      if (page.kind !== 'redirect') throw errorFor(page, provenance.heldForMs);
      const next = await this.#targetOf(page);
      if (page.permanent && address === url) address = next;
      url = next;
    }
  }

  /** A site may move to another host. It may not send its readers into an action, or to where they are signed in. */
  async #targetOf({ url, target }: StatusPage & { kind: 'redirect' }): Promise<SiteUrl> {
    const next = tryParseUrl(target);
    if (next && (this.#asked.has(next.href) || this.#requestsLeft === 0))
      throw new PorchlightError('INVALID_REDIRECT', 'The redirects go round in a loop, or there are too many.');
    const isElsewhere = next?.scheme === 'gemini' && originOf(next) !== originOf(url);
    const isSignedIn = isElsewhere && (await this.#reader.core.identities.forUrl(next)) !== null;
    if (next && !isSignedIn && (isPlainLink(next) || next.href === `${url.href}/`)) return next;
    throw new PorchlightError('INVALID_REDIRECT', 'The page redirects to a URL that is not visited unasked.', {
      nextStep: 'If that is where the site now is, give that URL instead.',
      details: { meta: target.replace(/\?.*/, '') },
    });
  }
}

function errorFor(page: Exclude<StatusPage, { kind: 'redirect' }>, heldForMs: number | undefined): PorchlightError {
  if (page.kind === 'failure') return failureOf(page, heldForMs);
  if (page.kind === 'input')
    return new PorchlightError('NOT_FOLLOWABLE', 'The page asks a question, and has no posts.');
  return new PorchlightError('NOT_FOLLOWABLE', 'The page is only shown to an identity that the capsule accepts.', {
    nextStep: 'Fetch the page to see what it asks for.',
    details: { status: page.status },
  });
}

/** Not counting the files of a bare folder listing, which any folder has. */
function postCount({ feed }: LogPage): number {
  return feed && !feed.isListing ? feed.entries.length : 0;
}

function newestIn({ feed }: LogPage): number {
  return feed?.entries.reduce((newest, { updated }) => Math.max(newest, updated ?? 0), 0) ?? 0;
}

function isYearLink(link: LogLink): link is YearLink {
  return link.year !== null;
}

/** The years that may hold posts as new as the page's own. */
function currentYears(log: LogPage, links: readonly LogLink[]): YearLink[] {
  const newest = postCount(log) > 0 ? newestIn(log) : 0;
  return links.filter(isYearLink).filter(({ year }) => Date.UTC(year + 1) > newest);
}

/** None, where no dates were asked for. */
function yearsWithin(links: readonly LogLink[], period: Period | undefined): YearLink[] {
  if (!period || (period.since === null && period.until === null)) return [];
  const [since, until] = [period.since ?? -Infinity, period.until ?? Infinity];
  return links.filter(isYearLink).filter(({ year }) => Date.UTC(year + 1) > since && Date.UTC(year) <= until);
}

/** The part of a period that lies before a log's oldest post, if there is one. */
function periodBefore({ feed }: LogPage, { since, until }: Period): Period | undefined {
  const oldest = feed?.entries.reduce((time, { updated }) => Math.min(time, updated ?? time), Infinity) ?? Infinity;
  const start = since ?? until;
  return start !== null && start < oldest ? { since, until: Math.min(until ?? oldest, oldest) } : undefined;
}

function ownLinkCount({ links, page }: LogPage): number {
  return links.filter(({ url }) => url.startsWith(originOf(page.url))).length;
}

function isSurelyLog(log: LogPage): boolean {
  return postCount(log) > (isFrontPage(log.page.url) ? MAX_TEASERS : 0);
}

function isBetter(there: LogPage, here: LogPage): boolean {
  if (postCount(here) === 0) return (there.feed?.entries.length ?? 0) > 0;
  if (postCount(there) < postCount(here)) return false;
  // One dated link may be anything, but a list of newer posts shows that the other log is no longer kept.
  const isUpToDate = newestIn(there) > newestIn(here) - DAY_MS;
  return isUpToDate || (postCount(here) === 1 && postCount(there) > 1);
}

/** A neighbour's log, on another host or in another user's folder, is not this site's. */
function isSameSite(link: SiteUrl, page: SiteUrl): boolean {
  return originOf(link) === originOf(page) && userFolderOf(link) === userFolderOf(page);
}
