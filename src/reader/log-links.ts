// Which links of a page may lead to a log, and in what order to try them. Only the page itself can say that it is one.
import { isPlainLink } from '../formats/action-link.js';
import { kindByName } from '../formats/feed.js';
import { monthNamed } from '../formats/feed-dates.js';
import { pathOfLink } from '../formats/feed-log.js';
import { barePath, pageNameOf, withoutIndexFile } from '../formats/site.js';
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
  readonly isNamed: boolean;
  /** Higher is likelier. */
  readonly rank: number;
}

export interface YearLink {
  readonly url: SiteUrl;
  readonly year: number;
  /** From 0, if the link leads to only one month of the year. */
  readonly month?: number;
}

/** The most links, and the most entries, that are looked at on one page. */
export const MAX_LINKS = 5000;
/** The least rank of a link whose name hints at a log. */
export const HINTED_RANK = 2;
const MAX_LOG_LINKS = 100;
/** Thirty years of months. */
const MAX_YEAR_LINKS = 360;
const MAX_NAME_CHARS = 200;
const MAX_NAME_WORDS = 3;

/** Its posts are old, or are not the owner's. */
const SIDE_LOG = /(?<![a-z])(?:old|older|archived|comments|commits)(?![a-z])/i;
const PAGE_FILE = /(?:^|\/)[^./]*$|\.(?:gmi|gemini|gph|txt|xml|atom|rss)$/i;
const FOLDER = /(?:^|\/)[^./]*$/;
/** The end of a path such as `2026/05`, `2026/05-may`, `2026/may.gmi` or `2026-05.gmi`. */
const YEAR_AND_MONTH = /(?:^|\/)(20\d\d)([-_/])(?:(\d\d?)[-_]?)?([a-z]{3,12})?(\.\w+)?$/i;

/** The first links of a page, each URL once. */
export function linksOn(page: TextOrMenuPage): LabelledLink[] {
  const links = new Map<string, LabelledLink>();
  for (const { url, text } of linksOf(page).slice(0, MAX_LINKS)) {
    if (!links.has(url)) links.set(url, { url, label: text?.trim() ?? '' });
  }
  return [...links.values()];
}

/** The links that may be opened on a guess, the likeliest to be a log first. */
export function logLinksAmong(links: readonly LabelledLink[]): LogLink[] {
  return links
    .filter((link) => yearOf(link) === null)
    .map((link) => ({ link, ...soundOf(link) }))
    .sort((a, b) => b.rank - a.rank)
    .slice(0, MAX_LOG_LINKS)
    .flatMap(({ link, ...sound }) => pageAt(link).map((url) => ({ url, ...sound })));
}

/** The links to the posts of one year or one month. */
export function yearLinksAmong(links: readonly LabelledLink[]): YearLink[] {
  return links
    .flatMap((link) => {
      const time = yearOf(link);
      return time ? { link, time } : [];
    })
    .sort((a, b) => spanOf(b.time).end - spanOf(a.time).end)
    .slice(0, MAX_YEAR_LINKS)
    .flatMap(({ link, time }) => pageAt(link).map((url) => ({ url, ...time })));
}

export function isYearLink(link: LabelledLink): boolean {
  return yearOf(link) !== null && pageAt(link).length > 0;
}

/** From the first moment of a year or a month to that of the next. */
export function spanOf({ year, month }: Omit<YearLink, 'url'>): { start: number; end: number } {
  return { start: Date.UTC(year, month ?? 0), end: Date.UTC(year, (month ?? 11) + 1) };
}

export function isFolderLink(url: string): boolean {
  return !/^gopher:\/\/[^/]*\/[^1]/.test(url) && FOLDER.test(withoutIndexFile(pathOf(url)));
}

function soundOf({ url, label }: LabelledLink): Omit<LogLink, 'url'> {
  const name = pageNameOf(pathOf(url));
  // A longer name is the title of a post, whatever words it has.
  const words = name.split(/[-_ ]/).length > MAX_NAME_WORDS ? '' : `${label.slice(0, MAX_NAME_CHARS)} ${name}`;
  const kind = kindByName(words);
  const isNamed = kind === 'log';
  const isHinted = isNamed || kind === 'writings' || name.endsWith('.xml');
  // A file's name counts for more than a label, which may be a sentence that only mentions a blog.
  const isFileNamed = isNamed && kindByName(name) === 'log';
  const isUnlikely = SIDE_LOG.test(words) || kindByName(name) === 'page' || kind === 'page';
  const forLog = HINTED_RANK * Number(isHinted) + Number(isNamed) + Number(isFileNamed) + Number(isFolderLink(url));
  return { isNamed, rank: forLog - Number(isUnlikely) };
}

/** Nothing, unless the link leads to a page that may be opened on a guess. */
function pageAt({ url: href, label }: LabelledLink): SiteUrl[] {
  const url = tryParseUrl(href);
  if (!url || !isPlainLink(url, label.slice(0, MAX_NAME_CHARS))) return [];
  if (url.scheme === 'gemini') return PAGE_FILE.test(url.path) ? [url] : [];
  // Some holes list their Atom feed as HTML.
  return url.type === '1' || (['0', 'h'].includes(url.type) && PAGE_FILE.test(url.path)) ? [url] : [];
}

function yearOf({ url, label }: LabelledLink): Omit<YearLink, 'url'> | null {
  const path = pathOf(url);
  const year = /^20\d\d(?=(?:\.\w+)?$)/.exec(pageNameOf(path)) ?? /^20\d\d$/.exec(label);
  if (year) return { year: Number(year[0]) };
  const [, inYear, separator, number, name, extension] = YEAR_AND_MONTH.exec(barePath(path)) ?? [];
  // `2026/10.gmi` is likelier to be the year's tenth post.
  if (!inYear || (separator === '/' && extension && !name)) return null;
  const month = name ? monthNamed(name.toLowerCase()) : Number(number);
  return month >= 1 && month <= 12 && month === Number(number ?? month)
    ? { year: Number(inYear), month: month - 1 }
    : null;
}

function pathOf(url: string): string {
  return pathOfLink(url).slice(-MAX_NAME_CHARS);
}
