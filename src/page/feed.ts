// Whether a page is a log or a feed, and what its posts are.
import { type Feed, xmlFormatOf } from '../formats/feed.js';
import { parseGemtextFeed, parseMenuFeed, parseTwtxt } from '../formats/feed-lines.js';
import { parseXmlFeed } from '../formats/feed-xml.js';
import { pageNameOf } from '../formats/site.js';
import { withQuery } from '../formats/url.js';
import type { TextOrMenuPage } from './entries.js';

const MAX_MENU_LINES = 50_000;

/** Null if the page is no feed. A server's listing of a folder is one, since its new files can be followed. */
export function feedOf(page: TextOrMenuPage): Feed | null {
  const feed = mayHavePosts(page) ? parseFeed(page) : null;
  return feed && isFeed(feed) ? feed : null;
}

/** As `feedOf`, but null for a listing whose only dates are when its files changed, which any folder has. */
export function logOf(page: TextOrMenuPage): Feed | null {
  const feed = feedOf(page);
  if (!feed || feed.isListing) return null;
  // Dated sections of the page itself may be the comments on a post, so they count only if its name says otherwise.
  const hasOnlySections = feed.format === 'gemtext' && feed.entries.every(({ url }) => url === page.url.href);
  return hasOnlySections && !/(log|journal|diary|news)(\.\w+)?$/i.test(pageNameOf(page.url.path)) ? null : feed;
}

/** Goes by the content: servers label feeds with all sorts of types, and Gopher with none. */
export function parseFeed(page: TextOrMenuPage): Feed | null {
  if (page.kind === 'menu') return parseMenuFeed(page.menu.first(MAX_MENU_LINES));
  const url = withQuery(page.url, null);
  if (xmlFormatOf(page.text)) return parseXmlFeed(page.text, url);
  const twtxt = parseTwtxt(page.text, url);
  const gemtext = parseGemtextFeed(page.text, url);
  if (gemtext.entries.length > (twtxt?.entries.length ?? 0)) return gemtext;
  return twtxt ?? (page.kind === 'gemtext' ? gemtext : null);
}

/** Atom with no entries is still a feed, but any page can be read as gemtext or a menu. */
export function isFeed({ format, entries }: Feed): boolean {
  return entries.length > 0 || (format !== 'gemtext' && format !== 'menu');
}

/** Every crawled page is asked about, and this rules out most without splitting them into lines. */
function mayHavePosts(page: TextOrMenuPage): boolean {
  if (page.kind === 'menu' || xmlFormatOf(page.text)) return true;
  return /^(?:=>|#|\d{4}-)/m.test(page.text) && /\d{4}|^# ?nick\b/m.test(page.text);
}
