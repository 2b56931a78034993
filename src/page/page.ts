import { PorchlightError } from '../errors/error.js';
import { chooseCharset, decodeText } from '../formats/charset.js';
import { cleanBody, cleanLine, withLineFeeds } from '../formats/clean-text.js';
import { type GeminiHeader, statusClass } from '../formats/gemini-header.js';
import { errorLineOf, Menu, type MenuItem, mayBeErrorLine } from '../formats/gopher-menu.js';
import { unframeText } from '../formats/gopher-text.js';
import { itemKind } from '../formats/gopher-types.js';
import { essenceOf, isTextual, type MediaType, parseMediaType } from '../formats/media-type.js';
import { resolveLink, schemeOf } from '../formats/resolve-link.js';
import { sniffMediaType, startsLikeXml } from '../formats/sniff.js';
import { type SiteUrl, tryParseUrl } from '../formats/url.js';
import { type Incomplete, isCut, type Reply } from './reply.js';

interface PageBase {
  readonly url: SiteUrl;
  /** Bytes received. */
  readonly size: number;
  readonly incomplete: Incomplete | null;
}

export interface TextPage extends PageBase {
  readonly kind: 'gemtext' | 'text';
  readonly mediaType: MediaType;
  readonly charset: string;
  /** Decoded and cleaned, with LF line ends. */
  readonly text: string;
}

export interface MenuPage extends PageBase {
  readonly kind: 'menu';
  readonly charset: string;
  readonly menu: Menu;
  /** One for each line, all parsed at once. `menu` gives some of them for less. */
  readonly items: readonly MenuItem[];
}

export interface BinaryPage extends PageBase {
  readonly kind: 'binary';
  /** Null where Gopher's bytes do not tell. */
  readonly mediaType: MediaType | null;
}

export type ContentPage = TextPage | MenuPage | BinaryPage;

/** A reply that has no content. Its text is the server's own, cleaned. A Gopher error line has a null status. */
export type StatusPage = { readonly url: SiteUrl } & (
  | { readonly kind: 'input'; readonly prompt: string; readonly sensitive: boolean }
  | { readonly kind: 'redirect'; readonly target: string; readonly permanent: boolean }
  | { readonly kind: 'certificate'; readonly status: number; readonly meta: string }
  | { readonly kind: 'failure'; readonly status: number | null; readonly meta: string }
);

export type Page = ContentPage | StatusPage;

const PLAIN_TEXT: MediaType = { type: 'text', subtype: 'plain', charset: null, lang: null };

export function hasContent(page: Page): page is ContentPage {
  return 'size' in page;
}

/** Makes sense of a reply. It throws only INVALID_REDIRECT. */
export function readPage(reply: Reply, charsetOverride: string | null = null): Page {
  const { url, header } = reply;
  if (!header) return gopherPage(reply, url.scheme === 'gopher' ? url.type : '0', charsetOverride);
  const { status } = header;
  const meta = cleanLine(header.meta);
  switch (statusClass(status)) {
    case 'success':
      return geminiContent(reply, header, charsetOverride);
    case 'input':
      return { kind: 'input', url, prompt: meta, sensitive: status === 11 };
    case 'redirect':
      return { kind: 'redirect', url, target: redirectTarget(url, header.meta), permanent: status === 31 };
    case 'certificate':
      return { kind: 'certificate', url, status, meta };
    default:
      return { kind: 'failure', url, status, meta };
  }
}

function geminiContent(reply: Reply, header: GeminiHeader, override: string | null): ContentPage {
  const { url, body, incomplete } = reply;
  const content = { url, size: body.length, incomplete };
  const mediaType = mediaTypeOf(header, body);
  if (!isTextual(mediaType)) return { kind: 'binary', ...content, mediaType };
  const { text, charset } = decodeText(body, { override, declared: mediaType.charset, cut: isCut(reply) });
  const kind = essenceOf(mediaType) === 'text/gemini' ? 'gemtext' : 'text';
  return { kind, ...content, mediaType, charset, text: cleanBody(withLineFeeds(text)) };
}

function gopherPage(reply: Reply, type: string, override: string | null): Page {
  const { url, body } = reply;
  const hints = { override, cut: isCut(reply) };
  const meta = mayBeErrorLine(body) ? errorLineOf(body, chooseCharset(body, hints)) : null;
  if (meta !== null) return { kind: 'failure', url, status: null, meta };

  // The closing dot proves a reply whole, however the connection ended.
  const content = (terminated: boolean): PageBase => ({
    url,
    size: body.length,
    incomplete: terminated ? null : reply.incomplete,
  });
  const sniffed = sniffMediaType(body);
  if (itemKind(type) === 'binary' || (sniffed && body.includes(0))) {
    return { kind: 'binary', ...content(false), mediaType: sniffed ? parseMediaType(sniffed) : null };
  }
  if (itemKind(type) === 'menu') {
    const charset = chooseCharset(body, hints);
    const menu = new Menu(body, { charset, isCut: hints.cut });
    return withMenu({ ...content(menu.terminated), ...(menu.hasMore && { incomplete: 'size' }), charset }, menu);
  }
  const decoded = decodeText(body, hints);
  const { text, terminated } = unframeText(decoded.text);
  const mediaType = type === 'h' ? { ...PLAIN_TEXT, subtype: 'html' } : PLAIN_TEXT;
  const whole = terminated && reply.incomplete !== 'size';
  return { kind: 'text', ...content(whole), mediaType, charset: decoded.charset, text: cleanBody(text) };
}

function redirectTarget(from: SiteUrl, reference: string): string {
  const target = resolveLink(from, reference);
  const parsed = tryParseUrl(target);
  const isOurs = ['gemini', 'gopher'].includes(schemeOf(target) ?? '');
  const isLegible = reference !== '' && cleanLine(reference) === reference;
  if (!isLegible || (isOurs && !parsed) || parsed?.href === from.href) {
    throw new PorchlightError('INVALID_REDIRECT');
  }
  return parsed?.href ?? target;
}

function mediaTypeOf({ meta }: GeminiHeader, body: Buffer): MediaType {
  const stated = parseMediaType(meta);
  if (!stated) return guessMediaType(body);
  // Servers that do not know ".atom" or ".rss" send a feed as bytes.
  const isXml = essenceOf(stated) === 'application/octet-stream' && startsLikeXml(body.toString('utf8', 0, 40));
  return isXml && !body.includes(0) ? { ...stated, subtype: 'xml' } : stated;
}

function guessMediaType(body: Buffer): MediaType {
  const guess = sniffMediaType(body) ?? (body.includes(0) ? 'application/octet-stream' : 'text/plain');
  return parseMediaType(guess) ?? PLAIN_TEXT;
}

/** A page that shows `menu`. Its `items` are parsed only if they are asked for. */
export function withMenu({ url, size, incomplete, charset }: PageBase & { charset: string }, menu: Menu): MenuPage {
  return {
    kind: 'menu',
    url,
    size,
    incomplete,
    charset,
    menu,
    get items() {
      return menu.items;
    },
  };
}
