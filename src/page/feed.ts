// Whether a page is a log or a feed, and what its posts are.
import type { Feed } from '../formats/feed.js';
import { parseGemtextFeed, parseMenuFeed, parseTwtxt } from '../formats/feed-lines.js';
import { parseXmlFeed } from '../formats/feed-xml.js';
import { withQuery } from '../formats/url.js';
import type { TextOrMenuPage } from './entries.js';

/** Null if the page is no feed. */
export function feedOf(page: TextOrMenuPage): Feed | null {
  const feed = parseFeed(page);
  return feed && isFeed(feed) ? feed : null;
}

/** Goes by the content: servers label feeds with all sorts of types, and Gopher with none. */
export function parseFeed(page: TextOrMenuPage): Feed | null {
  if (page.kind === 'menu') return parseMenuFeed(page.items);
  const url = withQuery(page.url, null);
  const other = page.text.trimStart().startsWith('<') ? parseXmlFeed(page.text, url) : parseTwtxt(page.text, url);
  if (other && other.format !== 'twtxt') return other;
  const gemtext = parseGemtextFeed(page.text, url);
  if (gemtext.entries.length > (other?.entries.length ?? 0)) return gemtext;
  return other ?? (page.kind === 'gemtext' ? gemtext : null);
}

/** Atom with no entries is still a feed, but any page can be read as gemtext or a menu. */
export function isFeed({ format, entries }: Feed): boolean {
  return entries.length > 0 || (format !== 'gemtext' && format !== 'menu');
}
