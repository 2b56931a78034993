// Whether a page is a log or a feed, and what its posts are.
import { type Feed, xmlFormatOf } from '../formats/feed.js';
import { parseGemtextFeed, parseMenuFeed, parseTwtxt } from '../formats/feed-lines.js';
import { parseXmlFeed } from '../formats/feed-xml.js';
import { withQuery } from '../formats/url.js';
import type { TextOrMenuPage } from './entries.js';
import { titleOfPage } from './text/page-text.js';

export const MAX_MENU_LINES = 50_000;

/** A crawl asks about each page for its next visit, and again for search. */
const logs = new WeakMap<TextOrMenuPage, Feed | null>();

/** For someone who asks for this page's posts, and so gives it the benefit of a doubt. Null if it has none. */
export function feedOf(page: TextOrMenuPage): Feed | null {
  const feed = mayHavePosts(page) ? readFeed(page) : null;
  return feed && isFeed(feed) ? feed : null;
}

/** For a page that nobody said was a log. */
export function logOf(page: TextOrMenuPage): Feed | null {
  if (!logs.has(page)) logs.set(page, asLog(feedOf(page)));
  return logs.get(page) ?? null;
}

/** The days on which a folder's files changed are not those of its posts. */
function asLog(feed: Feed | null): Feed | null {
  if (!feed || feed.isUnsure) return null;
  return feed.isListing ? { ...feed, entries: feed.entries.map((entry) => ({ ...entry, updated: null })) } : feed;
}

/** As `feedOf`, but with a title where the format gives none, and also for a page that has no posts. */
export function parseFeed(page: TextOrMenuPage): Feed | null {
  const feed = readFeed(page);
  return feed && { ...feed, title: titleOfFeed(feed, page) };
}

export function titleOfFeed({ format, title }: Feed, page: TextOrMenuPage): string | null {
  return title ?? (format === 'gemtext' || format === 'menu' ? titleOfPage(page) : null);
}

/** Goes by the content: servers label feeds with all sorts of types, and Gopher with none. */
function readFeed(page: TextOrMenuPage): Feed | null {
  if (page.kind === 'menu') return parseMenuFeed(page.menu.first(MAX_MENU_LINES), page.url);
  const url = withQuery(page.url, null);
  if (xmlFormatOf(page.text)) return parseXmlFeed(page.text, url);
  const twtxt = parseTwtxt(page.text, url);
  const gemtext = parseGemtextFeed(page.text, url);
  if (gemtext.entries.length > (twtxt?.entries.length ?? 0)) return gemtext;
  return twtxt ?? (page.kind === 'gemtext' ? gemtext : null);
}

/** Atom with no entries is still a feed, but any page can be read as gemtext or a menu. */
function isFeed({ format, entries }: Feed): boolean {
  return entries.length > 0 || (format !== 'gemtext' && format !== 'menu');
}

/** Every crawled page is asked about, and this rules out most without splitting them into lines. */
function mayHavePosts(page: TextOrMenuPage): boolean {
  if (page.kind === 'menu' || xmlFormatOf(page.text)) return true;
  return /^(?:=>|#|\d{4}-)/m.test(page.text) && /\d{4}|^# ?nick\b/m.test(page.text);
}
