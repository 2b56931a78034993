import { geminiUrl } from '../../formats/gemini-url.js';
import { itemKind, itemTypeName } from '../../formats/gopher-types.js';
import { GOPHER_PORT } from '../../formats/gopher-url.js';
import { absoluteSelector, type GophermapLine, parseMap } from '../../formats/gophermap.js';
import { parsePort } from '../../formats/host.js';
import { decodeToText, encodePath, utf8Bytes } from '../../formats/percent.js';
import { resolveLink } from '../../formats/resolve-link.js';
import { type SiteUrl, tryParseUrl } from '../../formats/url.js';
import { type LintDocument, type LintLink, textOf } from '../document.js';

/** Reads a text as the source of a menu. Its relative selectors start from the folder of its `url`. */
export function asMap(document: LintDocument, syntax: 'gophermap' | 'gph', ownPort = GOPHER_PORT): LintDocument {
  const gophermap = parseMap(textOf(document), syntax);
  const links = gophermap.flatMap((line) => linkOf(line, document, ownPort) ?? []);
  return { ...document, lines: [], gophermap, links: links.map((link) => ({ ...link, syntax })) };
}

/** The URL of a selector on the site itself, in the form that the folder's tree knows. */
export function hrefOfSelector(map: SiteUrl, selector: string): string {
  const folder = decodeToText(map.path.slice(0, map.path.lastIndexOf('/') + 1));
  const [path = '', ...query] = absoluteSelector(selector.trimEnd(), folder).split('?');
  const reference = encodePath(utf8Bytes(path)).replace(/^\/+/, '/') + (query.length > 0 ? `?${query.join('?')}` : '');
  return resolveLink(geminiUrl(map, '/'), reference);
}

function linkOf(item: GophermapLine, { at, url: map }: LintDocument, ownPort: number): LintLink | null {
  if (item.kind !== 'item' || !itemTypeName(item.type) || item.type === '3' || itemKind(item.type) === 'interactive')
    return null;
  const { type, title, selector, host, line } = item;
  // A server passes on the selector of an item that names a host as it is.
  const from = host ? geminiUrl(map, '/') : map;
  const link = { at, from, line, reference: selector, label: title, type };
  if (/^\/?URL:/i.test(selector)) return { ...link, href: selector.replace(/^\/?URL:/i, '').trim() };
  const port = item.port ?? String(GOPHER_PORT);
  if (host && (host.toLowerCase() !== map.host || parsePort(port) !== ownPort)) {
    const href = `gopher://${host}:${port}/${encodePath(utf8Bytes(type + selector))}`;
    return { ...link, href: tryParseUrl(href)?.href ?? href };
  }
  return { ...link, href: hrefOfSelector(from, type === '7' && !selector.includes('?') ? `${selector}?` : selector) };
}
