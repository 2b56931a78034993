import { decodeHTMLStrict } from 'entities/decode';
import { cleanLine } from './clean-text.js';
import { type Feed, type FeedEntry, withoutRepeats } from './feed.js';
import { parseFeedTime } from './feed-dates.js';
import { type LinkBase, resolveLink, schemeOf } from './resolve-link.js';
import type { SiteUrl } from './url.js';
import { childrenNamed, localName, parseXml, type XmlElement } from './xml.js';

/** As long as a Gemini URL may be. A longer `xml:base` is passed over, since every link would repeat it. */
const MAX_BASE_CHARS = 1024;

/** Reads Atom, of any version, or RSS. Null for other XML. */
export function parseXmlFeed(text: string, page: SiteUrl): Feed | null {
  const root = parseXml(text);
  if (!root) return null;
  const base = rebased(page, root);
  if (localName(root) === 'feed') {
    const entries = childrenNamed(root, 'entry').map((entry) => atomEntry(entry, rebased(base, entry), page));
    return { format: 'atom', title: childText(root, 'title'), entries: distinct(entries) };
  }
  if (!['rss', 'RDF'].includes(localName(root))) return null;
  const [channel = root] = childrenNamed(root, 'channel');
  const channelBase = rebased(base, channel);
  // RSS 1.0 has its items beside the channel, and 2.0 within it.
  const items = [...new Set([channel, root])].flatMap((parent) => childrenNamed(parent, 'item'));
  const entries = items.map((item) => rssEntry(item, rebased(channelBase, item)));
  return { format: 'rss', title: childText(channel, 'title'), entries: distinct(entries) };
}

function atomEntry(entry: XmlElement, base: LinkBase, page: SiteUrl): FeedEntry {
  const urls = childrenNamed(entry, 'link')
    .filter(({ attributes: { rel = 'alternate', href } }) => rel === 'alternate' && href?.trim())
    .map((link) => resolveLink(rebased(base, link), cleanLine(link.attributes.href ?? '').trim()));
  const url = urls.find((each) => schemeOf(each) === page.scheme) ?? urls[0];
  return entryOf(entry, url, childText(entry, 'id'), ['updated', 'published', 'modified', 'issued']);
}

function rssEntry(item: XmlElement, base: LinkBase): FeedEntry {
  const link = childText(item, 'link');
  const url = link ? resolveLink(base, link) : undefined;
  return entryOf(item, url, childText(item, 'guid'), ['pubDate', 'date', 'updated']);
}

function entryOf(element: XmlElement, url: string | undefined, id: string | null, times: readonly string[]): FeedEntry {
  const permalink = id && /^(gemini|gopher|https?):\/\//i.test(id) ? id : null;
  return {
    title: childText(element, 'title'),
    url: url ?? permalink,
    updated: timeOf(element, times),
    ...(id && { id }),
  };
}

/** Short posts often all link to one page, so a shared link alone makes no repeat. */
function distinct(entries: readonly FeedEntry[]): FeedEntry[] {
  return withoutRepeats(entries, ({ id, title, updated }) => `${id ?? updated} ${title}`);
}

function childText(parent: XmlElement, name: string): string | null {
  const element = childrenNamed(parent, name).find(({ text }) => text.trim() !== '');
  if (!element) return null;
  const text = element.attributes.type === 'html' ? withoutMarkup(element.text) : element.text;
  // Cleaned again, because a character reference can spell a control code.
  return cleanLine(text).replace(/ +/g, ' ').trim() || null;
}

function withoutMarkup(html: string): string {
  return decodeHTMLStrict(html.replace(/<[/!]?[a-z-][^<>]*>/gi, ''));
}

function timeOf(parent: XmlElement, names: readonly string[]): number | null {
  for (const name of names) {
    const text = childText(parent, name);
    const time = text === null ? null : parseFeedTime(text);
    if (time !== null) return time;
  }
  return null;
}

function rebased(base: LinkBase, { attributes }: XmlElement): LinkBase {
  const written = attributes['xml:base'];
  if (!written || written.length > MAX_BASE_CHARS) return base;
  const resolved = resolveLink(base, cleanLine(written).trim());
  const [, origin, scheme, path = '/'] = /^(([a-z][a-z\d+.-]*):\/\/[^/?#]+)(\/[^?#]*)?/i.exec(resolved) ?? [];
  return origin && scheme && resolved.length <= MAX_BASE_CHARS ? { scheme, origin, path } : base;
}
