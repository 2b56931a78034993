// Which links of a page may lead to the site's log.
import { baseOf, resolveAgainst } from '../formats/feed.js';
import { findPostDate } from '../formats/feed-post.js';
import { parseGemtext } from '../formats/gemtext.js';
import { decodeToText } from '../formats/percent.js';
import { type SiteUrl, tryParseUrl } from '../formats/url.js';
import type { TextOrMenuPage } from '../page/entries.js';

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
const ACTION = anyOf(
  'search find query (?:log|sign).?(?:in|out|up) register delete remove edit add create submit compose reply ' +
    '(?:up|down)?vote (?:un)?like (?:un)?follow unsubscribe clear reset cgi-bin',
);
const ACTION_LABEL =
  /\bsearch\b|^\W*(?:log ?(?:in|out)|sign|submit|add|create|write|post|edit|delete|new (?:post|entry))\b/i;
const FORM = /\/(?:new|post|comment|sign|subscribe|write)$/i;
const FEED_FILE = /\.(?:xml|atom|rss)$/i;
const PAGE_FILE = /(?:^|\/)[^./]*$|\.(?:gmi|gemini|gph|txt|xml|atom|rss)$/i;
/** Some servers give a page's feed at such a query. Any other may be a search, or the answer to a prompt. */
const FEED_QUERY = /^(?:(?:format|type|view|feed)=)?(?:feed|atom|rss|tinylog|twtxt)$/i;

/** The first links of a page, each URL once. */
export function linksOn(page: TextOrMenuPage): LabelledLink[] {
  const links = new Map<string, LabelledLink>();
  for (const link of firstLinks(page)) if (!links.has(link.url)) links.set(link.url, link);
  return [...links.values()];
}

/** The links that sound like a log or a feed, on any site, the likeliest first. */
export function logLinksAmong(links: readonly LabelledLink[]): LogLink[] {
  const found = links
    .map(({ url, label }) => ({ url, label: label.slice(0, MAX_NAME_CHARS), name: lastNameIn(url) }))
    .filter(
      ({ label, name }) =>
        yearIn(label, name) || [LOG, PERHAPS_LOG, FEED_FILE].some((words) => words.test(`${label} ${name}`)),
    )
    .filter(({ url, label }) => findPostDate(label) === null && findPostDate(url.slice(-MAX_NAME_CHARS)) === null)
    .slice(0, MAX_LOG_LINKS)
    .flatMap(({ url: href, label, name }) => {
      const url = tryParseUrl(href);
      if (
        !url ||
        mayAct(url) ||
        FORM.test(url.path) ||
        !isPage(url) ||
        (ACTION_LABEL.test(label) && !FEED_FILE.test(name))
      )
        return [];
      const [isSure, isOld] = [LOG.test(`${label} ${name}`), OLD.test(`${label} ${name}`)];
      // A name counts for more than a label, which may be a sentence that only mentions a blog.
      const rank = Number(isSure) + Number(LOG.test(name)) - 2 * Number(isOld);
      return { url, isSure, isOld, year: yearIn(label, name), rank };
    });
  return found.sort((a, b) => b.rank - a.rank);
}

/** Whether it carries a search or the answer to a prompt. */
export function isQuestion(url: SiteUrl): boolean {
  if (url.scheme === 'gopher') return url.type === '7' || url.query !== null;
  return url.query !== null && !FEED_QUERY.test(url.query);
}

/** Whether asking for a URL that a site suggests might search or change something there. */
export function mayAct(url: SiteUrl): boolean {
  return isQuestion(url) || url.path.includes('%3F') || ACTION.test(url.path);
}

function isPage(url: SiteUrl): boolean {
  if (url.scheme === 'gopher') return url.type === '1' || (url.type === '0' && PAGE_FILE.test(url.path));
  return PAGE_FILE.test(url.path);
}

function firstLinks(page: TextOrMenuPage): LabelledLink[] {
  if (page.kind === 'menu') {
    const items = page.items.filter(({ url }) => url !== '').slice(0, MAX_LINKS);
    return items.map(({ url, title }) => ({ url, label: title.trim() }));
  }
  if (page.kind !== 'gemtext') return [];
  const base = baseOf(page.url);
  return parseGemtext(page.text)
    .filter((line) => line.type === 'link')
    .slice(0, MAX_LINKS)
    .map(({ target, label }) => ({ url: resolveAgainst(base, target, page.url), label: label ?? '' }));
}

/** The last segment of a URL's path, or the one before an index file. */
function lastNameIn(url: string): string {
  const path = url.replace(/^gopher:\/\/[^/]*\/.|^\w+:\/\/[^/]*/, '').slice(-MAX_NAME_CHARS);
  const inFolder = path.replace(/\/(?:index\.gmi)?$/, '');
  return decodeToText(inFolder.slice(inFolder.lastIndexOf('/') + 1));
}

function yearIn(label: string, name: string): number | null {
  const [year] = /^20\d\d(?=(?:\.\w+)?$)/.exec(name) ?? /^20\d\d$/.exec(label) ?? [];
  return year ? Number(year) : null;
}
