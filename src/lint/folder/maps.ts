import { geminiUrl } from '../../formats/gemini-url.js';
import { itemKind, itemTypeName } from '../../formats/gopher-types.js';
import { GOPHER_PORT } from '../../formats/gopher-url.js';
import { absoluteSelector, type GophermapLine, parseMap } from '../../formats/gophermap.js';
import { parsePort } from '../../formats/host.js';
import { decodeToText, encodePath, utf8Bytes } from '../../formats/percent.js';
import { resolveLink } from '../../formats/resolve-link.js';
import { type SiteUrl, tryParseUrl } from '../../formats/url.js';
import { type LintDocument, type LintLink, sourceOf } from '../document.js';

type MapItem = GophermapLine & { readonly kind: 'item' };

/** Reads a text as the source of a menu. Its relative selectors start from the folder of its `url`. */
export function asMap(document: LintDocument, syntax: 'gophermap' | 'gph', ownPort = GOPHER_PORT): LintDocument {
  const [gophermap, links]: [GophermapLine[], LintLink[]] = [[], []];
  for (const line of parseMap(sourceOf(document), syntax)) {
    if (line.content.trim() !== '') gophermap.push(line);
    if (!isFollowable(line)) continue;
    const { type, title: label, selector: reference, host } = line;
    // A server passes on the selector of an item that names a host as it is.
    const from = host ? geminiUrl(document.url, '/') : document.url;
    const href = hrefOf(line, from, ownPort);
    links.push({ at: document.at, from, line: line.line, reference, label, type, href, syntax });
  }
  return { ...document, lines: [], gophermap, links };
}

/** The URL of a selector on the site itself, in the form that the folder's tree knows. */
export function hrefOfSelector(map: SiteUrl, selector: string): string {
  const folder = decodeToText(map.path.slice(0, map.path.lastIndexOf('/') + 1));
  const [path = '', ...query] = absoluteSelector(selector.trimEnd(), folder).split('?');
  const reference = encodePath(utf8Bytes(path)).replace(/^\/+/, '/') + (query.length > 0 ? `?${query.join('?')}` : '');
  return resolveLink(geminiUrl(map, '/'), reference);
}

function isFollowable(line: GophermapLine): line is MapItem {
  return (
    line.kind === 'item' &&
    itemTypeName(line.type) !== null &&
    line.type !== '3' &&
    itemKind(line.type) !== 'interactive'
  );
}

function hrefOf({ type, selector, host, port: written }: MapItem, from: SiteUrl, ownPort: number): string {
  if (/^\/?URL:/i.test(selector)) return selector.replace(/^\/?URL:/i, '').trim();
  const port = written ?? String(GOPHER_PORT);
  if (host && (host.toLowerCase() !== from.host || parsePort(port) !== ownPort)) {
    const href = `gopher://${host}:${port}/${encodePath(utf8Bytes(type + selector))}`;
    return tryParseUrl(href)?.href ?? href;
  }
  return hrefOfSelector(from, type === '7' && !selector.includes('?') ? `${selector}?` : selector);
}
