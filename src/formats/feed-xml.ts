import { cleanLine } from './clean-text.js';
import { type Feed, type FeedEntry, withoutRepeats } from './feed.js';
import { parseFeedTime } from './feed-dates.js';
import { followLink, resolveLink, schemeOf } from './resolve-link.js';
import type { SiteUrl } from './url.js';
import { childrenNamed, localName, parseXml, type XmlElement } from './xml.js';

/** Reads Atom, of any version, or RSS. Null for other XML. */
export function parseXmlFeed(text: string, base: SiteUrl): Feed | null {
  const { root } = parseXml(text.trimStart());
  if (root && localName(root) === 'feed') {
    const entries = childrenNamed(root, 'entry').map((entry) => atomEntry(entry, rebased(rebased(base, root), entry)));
    return { format: 'atom', title: textOf(root, 'title'), entries: withoutRepeats(entries) };
  }
  const [channel] = root && ['rss', 'RDF'].includes(localName(root)) ? childrenNamed(root, 'channel') : [];
  if (!root || !channel) return null;
  // RSS 1.0 has its items beside the channel, and 2.0 within it.
  const items = [channel, root].flatMap((parent) => childrenNamed(parent, 'item'));
  return {
    format: 'rss',
    title: textOf(channel, 'title'),
    entries: withoutRepeats(items.map((item) => rssEntry(item, base))),
  };
}

function atomEntry(entry: XmlElement, base: SiteUrl): FeedEntry {
  const urls = childrenNamed(entry, 'link')
    .filter(({ attributes: { rel = 'alternate', href } }) => rel === 'alternate' && href?.trim())
    .map((link) => resolveLink(rebased(base, link), cleanLine(link.attributes.href ?? '').trim()));
  const url = urls.find((each) => schemeOf(each) === base.scheme) ?? urls[0] ?? permalink(textOf(entry, 'id'));
  return { title: textOf(entry, 'title'), url, updated: timeOf(entry, ['updated', 'published', 'modified', 'issued']) };
}

function rssEntry(item: XmlElement, base: SiteUrl): FeedEntry {
  const link = textOf(item, 'link');
  const url = link ? resolveLink(base, link) : permalink(textOf(item, 'guid'));
  return { title: textOf(item, 'title'), url, updated: timeOf(item, ['pubDate', 'date', 'updated']) };
}

function textOf(parent: XmlElement, name: string): string | null {
  const element = childrenNamed(parent, name).find(({ text }) => text.trim() !== '');
  if (!element) return null;
  const text = element.attributes.type === 'html' ? withoutMarkup(element.text) : element.text;
  // Cleaned again, because a character reference can spell a control code.
  return cleanLine(text).replace(/ +/g, ' ').trim() || null;
}

function withoutMarkup(html: string): string {
  return parseXml(`<p type="xhtml">${html}</p>`).root?.text ?? html;
}

function timeOf(parent: XmlElement, names: readonly string[]): number | null {
  return names.map((name) => parseFeedTime(textOf(parent, name) ?? '')).find((time) => time !== null) ?? null;
}

function permalink(id: string | null): string | null {
  return id && /^(gemini|gopher|https?):\/\//i.test(id) ? id : null;
}

function rebased(base: SiteUrl, { attributes }: XmlElement): SiteUrl {
  return (attributes['xml:base'] && followLink(base, attributes['xml:base'])) || base;
}
