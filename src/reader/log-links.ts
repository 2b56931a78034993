// Which links of a page may lead to the site's log.
import { isPlainLink } from '../formats/action-link.js';
import { pathOfLink } from '../formats/feed-log.js';
import { findPostDate } from '../formats/feed-post.js';
import { pageNameOf } from '../formats/site.js';
import { type SiteUrl, tryParseUrl } from '../formats/url.js';
import type { TextOrMenuPage } from '../page/entries.js';
import { linksOf } from '../page/links.js';

export interface LabelledLink {
  readonly url: string;
  readonly label: string;
}

export interface LogLink {
  readonly url: SiteUrl;
  /** Its name says "gemlog" or the like, where others only say "news" or "notes". */
  readonly isSure: boolean;
  /** It is called old, or an archive. */
  readonly isOld: boolean;
  /** Set where it leads to the posts of one year. */
  readonly year: number | null;
}

/** The most links, and the most entries, that are looked at on one page. */
export const MAX_LINKS = 5000;
const MAX_LOG_LINKS = 100;
const MAX_NAME_CHARS = 200;

const anyOf = (words: string): RegExp => new RegExp(`(?<![a-z])(?:${words.replaceAll(' ', '|')})(?![a-z])`, 'i');
const LOG = anyOf('(?:gem|ph|g|b|web|tiny|micro|microb)?logs? posts journal diary twtxt atom rss feed gemfeed');
const PERHAPS_LOG = anyOf('news articles writings? notes updates entries essays thoughts musings archives? billets');
const OLD = anyOf('old older archives? archived comments commits');
const PAGE_FILE = /(?:^|\/)[^./]*$|\.(?:gmi|gemini|gph|txt|xml|atom|rss)$/i;

/** The first links of a page, each URL once. */
export function linksOn(page: TextOrMenuPage): LabelledLink[] {
  const links = new Map<string, LabelledLink>();
  for (const { url, text } of linksOf(page).slice(0, MAX_LINKS)) {
    if (!links.has(url)) links.set(url, { url, label: text?.trim() ?? '' });
  }
  return [...links.values()];
}

/** The links that sound like a log or a feed, on any site, the likeliest first. */
export function logLinksAmong(links: readonly LabelledLink[]): LogLink[] {
  const found = links
    .map(({ url, label }) => ({
      url,
      label: label.slice(0, MAX_NAME_CHARS),
      name: pageNameOf(pathOfLink(url).slice(-MAX_NAME_CHARS)),
    }))
    .filter(
      ({ label, name }) =>
        yearIn(label, name) ||
        name.endsWith('.xml') ||
        [LOG, PERHAPS_LOG].some((words) => words.test(`${label} ${name}`)),
    )
    .filter(({ url, label }) => findPostDate(label) === null && findPostDate(url.slice(-MAX_NAME_CHARS)) === null)
    .slice(0, MAX_LOG_LINKS)
    .flatMap(({ url: href, label, name }) => {
      const url = tryParseUrl(href);
      if (!url || !isPlainLink(url, label) || !isPage(url)) return [];
      const [isSure, isOld] = [LOG.test(`${label} ${name}`), OLD.test(`${label} ${name}`)];
      // A name counts for more than a label, which may be a sentence that only mentions a blog.
      const rank = Number(isSure) + Number(LOG.test(name)) - 2 * Number(isOld);
      return { url, isSure, isOld, year: yearIn(label, name), rank };
    });
  return found.sort((a, b) => b.rank - a.rank);
}

function isPage(url: SiteUrl): boolean {
  if (url.scheme === 'gopher') return url.type === '1' || (url.type === '0' && PAGE_FILE.test(url.path));
  return PAGE_FILE.test(url.path);
}

function yearIn(label: string, name: string): number | null {
  const [year] = /^20\d\d(?=(?:\.\w+)?$)/.exec(name) ?? /^20\d\d$/.exec(label) ?? [];
  return year ? Number(year) : null;
}
