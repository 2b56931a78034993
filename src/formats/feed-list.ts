// Lists of subscriptions, as feed readers exchange them.
import { cleanBody, withLineFeeds } from './clean-text.js';
import { parseGemtext } from './gemtext.js';
import { escapeHtml } from './html.js';
import { parseXml, type XmlElement } from './xml.js';

export interface Subscription {
  readonly url: string;
  /** Where its feed is, if that is somewhere else. */
  readonly feed?: string;
}

const TITLE = 'Followed sites';
const BARE_URL = /^(?:[*-] +)?([a-z]+:\/\/\S+)/i;

/** The URLs in OPML, in the links of gemtext, or at the start of the lines of plain text. They may be of any scheme. */
export function parseFeedList(written: string): string[] {
  const text = cleanBody(withLineFeeds(written)).trimStart();
  if (/^<[?!a-z]/i.test(text)) return urlsIn(parseXml(text));
  return parseGemtext(text).flatMap((line) => {
    if (line.type === 'link') return line.target;
    return line.type === 'preformatted' ? [] : (BARE_URL.exec(line.content.trim())?.[1] ?? []);
  });
}

export function formatOpml(subscriptions: readonly Subscription[]): string {
  const outlines = subscriptions.map(({ url, feed = url }) => {
    const site = escapeHtml(url);
    return `    <outline type="rss" text="${site}" xmlUrl="${escapeHtml(feed)}" htmlUrl="${site}"/>\n`;
  });
  const head = `<?xml version="1.0" encoding="UTF-8"?>\n<opml version="2.0">\n  <head><title>${TITLE}</title></head>\n`;
  return `${head}  <body>\n${outlines.join('')}  </body>\n</opml>\n`;
}

export function formatLinkList(subscriptions: readonly Subscription[]): string {
  return `# ${TITLE}\n\n${subscriptions.map(({ url }) => `=> ${url}\n`).join('')}`;
}

/** Outlines may be nested in folders, and readers differ on the case of an attribute's name. */
function urlsIn(element: XmlElement | null): string[] {
  if (!element) return [];
  const values = new Map(Object.entries(element.attributes).map(([name, value]) => [name.toLowerCase(), value.trim()]));
  const [text, feed, site] = ['text', 'xmlurl', 'htmlurl'].map((name) => values.get(name));
  // An outline that is named after its site's URL was written by `formatOpml`, and the site is what was followed.
  const url = (text === site && site) || feed || values.get('url') || site;
  return [...(url && element.name.toLowerCase() === 'outline' ? [url] : []), ...element.children.flatMap(urlsIn)];
}
