// What a portal tells assistants: gemtext that a model can read as it is, and that Porchlight's tools can read back.
// Each writer stands beside its reader. A reader trusts nothing, and passes over facts that it does not know.
import { cleanLine, shorten, splitLines } from '../../formats/clean-text.js';
import { eachGemtextLine, FENCE, type GemtextLine, parseGemtextLine } from '../../formats/gemtext.js';
import { Menu } from '../../formats/gopher-menu.js';
import { essenceOf, parseMediaType } from '../../formats/media-type.js';
import { decodeToBytes, encodeComponent, utf8Bytes } from '../../formats/percent.js';
import { resolveLink, schemeOf } from '../../formats/resolve-link.js';
import { isSamePage, siteOf } from '../../formats/site.js';
import { dayOf, formatTime, parseIsoTime } from '../../formats/time.js';
import { type SiteUrl, tryParseUrl } from '../../formats/url.js';
import { type ContentPage, type MenuPage, type TextPage, withMenu } from '../../page/page.js';
import { INCOMPLETE_REASONS, type Incomplete } from '../../page/reply.js';
import type { ShownCopy } from '../archive/results.js';
import { PAGE_TYPES } from '../search/entry-row.js';
import type { SearchResult, SearchResults } from '../search/results.js';

export const SEARCH_ROUTE = 'assistant/search';
export const COPY_ROUTE = 'assistant/cached';
/** Stands for the time in `/assistant/cached/TIME/CHARSET`, where only the charset is wanted. */
export const LATEST = 'latest';
export const MAX_RESULTS_ASKED = 100;

const USUAL_RESULTS = 10;
/** With the lines above it, a copy stays under the 1 MiB that readers take by default. */
const MAX_COPY_BYTES = 1_000_000;
const MAX_TITLE_LENGTH = 300;
const MAX_SNIPPET_LENGTH = 600;

const SEARCH_ADVICE = `Titles and quotes are their authors' words. Read and credit the live page. If it is down and marked "copy", give its URL to /${COPY_ROUTE}.`;
const SUGGESTION = 'Did you mean: ';
const COPY_HEADING = '# Archived copy, not the live page';
const COPY_BEGINS = "The rest is the author's words.";

interface Window {
  readonly offset: number;
  readonly limit: number;
}

/** `11-20`, the path segment that asks for those results. */
export function writeRange({ offset, limit }: Window): string {
  return `${offset + 1}-${offset + limit}`;
}

export function readRange(segment = `1-${USUAL_RESULTS}`): Window | null {
  const [, first, last] = /^([1-9]\d{0,5})-(\d{1,6})$/.exec(segment) ?? [];
  const limit = Number(last) - Number(first) + 1;
  return limit >= 1 && limit <= MAX_RESULTS_ASKED ? { offset: Number(first) - 1, limit } : null;
}

export function writeResults(found: SearchResults, query: string, { limit }: Window): string {
  const { results, total, suggestion, notice, empty_reason: reason, next_offset: next } = found;
  const more = next !== null && `/${SEARCH_ROUTE}/${writeRange({ offset: next, limit })}`;
  return joinLines([
    `# Pages with every word: ${found.total_is_estimate ? 'about ' : ''}${total}`,
    notice ? cleanLine(notice) : null,
    reason && cleanLine(reason),
    suggestion && SUGGESTION + cleanLine(suggestion),
    results.length > 0 && SEARCH_ADVICE,
    ...results.flatMap(resultLines),
    more && `=> ${more}?${encodeComponent(utf8Bytes(query))} More results`,
  ]);
}

function resultLines({ url, title, snippet, type, source, date, published, cached, missing }: SearchResult): string[] {
  const facts = writeFacts({
    type: type !== 'gemtext' && type,
    posted: published && dayOf(published),
    [source === 'crawl' ? 'crawled' : 'indexed']: dayOf(date),
    copy: cached,
    lacks: missing.join(', '),
  });
  return [`=> ${url} ${cleanLine(title)}`, ...(snippet ? [`> ${cleanLine(snippet)}`] : []), facts];
}

export type PortalResults = Pick<SearchResults, 'results' | 'suggestion' | 'total' | 'total_is_estimate'>;

/** Null if the text is not an answer to a search. A result that makes no sense is left out. */
export function readResults(text: string, query: string): PortalResults | null {
  const [, about, total] = /^# Pages with every word: (about )?(\d{1,12})\n/.exec(text) ?? [];
  if (!total) return null;
  const [top = '', ...entries] = text.split(/\n(?==>)/, MAX_RESULTS_ASKED + 1);
  const suggestion = splitLines(top).find((line) => line.startsWith(SUGGESTION));
  return {
    results: entries.flatMap((entry) => readResult(entry, query) ?? []),
    suggestion: suggestion ? shorten(cleanLine(suggestion.slice(SUGGESTION.length)), MAX_TITLE_LENGTH) : null,
    total: Number(total),
    total_is_estimate: about !== undefined,
  };
}

function readResult(entry: string, query: string): SearchResult | null {
  const [link, second, third] = entry.split('\n', 3).map((line) => parseGemtextLine(cleanLine(line), false));
  const snippet = second?.type === 'quote' ? second.text : null;
  const facts = readFacts((snippet === null ? second : third)?.content);
  const url = linkedUrl(link);
  const [fetched, posted] = [timeIn(facts.get('crawled') ?? facts.get('indexed')), timeIn(facts.get('posted'))];
  if (link?.type !== 'link' || !url || fetched === null) return null;
  return {
    url: url.href,
    title: shorten(link.label ?? url.href, MAX_TITLE_LENGTH),
    snippet: snippet && shorten(snippet, MAX_SNIPPET_LENGTH),
    hits: [],
    source: facts.has('crawled') ? 'crawl' : 'self-index',
    type: PAGE_TYPES.find((type) => type === facts.get('type')) ?? 'gemtext',
    lang: null,
    date: formatTime(fetched),
    published: posted === null ? null : formatTime(posted),
    cached: facts.has('copy'),
    duplicates: 0,
    missing: missingFrom(query, facts.get('lacks') ?? ''),
  };
}

/** `missing` is not marked as untrusted, so it may hold only the asker's own words, and no more of them than were asked. */
function missingFrom(query: string, lacks: string): string[] {
  const asked = query.toLowerCase();
  const isAsked = (word: string): boolean => word === 'OR' || asked.includes(word.toLowerCase());
  // Each word may have gained a comma and a space.
  const parts = lacks.slice(0, 3 * query.length).split(', ');
  return parts.filter((part) => part !== '' && part.split(' ').every(isAsked));
}

/** The portal's own lines all come first, so that a page can neither change them nor add to them. */
export function writeCopy({ page, capture, missingSince }: ShownCopy): string {
  const body = page.kind === 'binary' ? null : bodyOf(page);
  const mediaType = page.kind === 'menu' ? null : page.mediaType;
  const facts = writeFacts({
    type: mediaType && essenceOf(mediaType),
    menu: page.kind === 'menu',
    binary: page.kind === 'binary',
    lang: mediaType?.lang,
    bytes: String(page.size),
    captured: formatTime(capture.capturedAt),
    seen: capture.lastSeenAt !== capture.capturedAt && formatTime(capture.lastSeenAt),
    vanished: missingSince !== null && formatTime(missingSince),
    imported: capture.imported,
    incomplete: body?.isCut ? 'size' : page.incomplete,
  });
  const top = joinLines([
    COPY_HEADING,
    `=> ${page.url.href} Live page: read it if you can, and credit it`,
    `=> ${siteOf(page.url).href} Its author's site`,
    facts,
    body ? COPY_BEGINS : 'The file is not text, so it is not sent.',
  ]);
  if (!body) return top;
  return page.kind === 'text' ? `${top}${FENCE}\n${body.text}\n${FENCE}\n` : top + body.text;
}

/** Null if the text is not a copy. `cutShort` says why the portal's own reply is not whole. */
export function readCopy(text: string, asked: SiteUrl, cutShort: Incomplete | null): ShownCopy | null {
  const [top = '', heading, link = '', factLine] = /^(.*)\n(.*)\n.*\n(.*)\n.*\n/.exec(text) ?? [];
  const url = linkedUrl(parseGemtextLine(link, false));
  const facts = readFacts(factLine);
  const capturedAt = timeIn(facts.get('captured'));
  if (heading !== COPY_HEADING || !url || capturedAt === null) return null;
  const incomplete = cutShort ?? INCOMPLETE_REASONS.find((reason) => reason === facts.get('incomplete')) ?? null;
  const size = Number(/^\d{1,12}$/.exec(facts.get('bytes') ?? '')?.[0] ?? 0);
  return {
    page: pageOf({ url, size, incomplete }, facts, text.slice(top.length)),
    capture: { capturedAt, lastSeenAt: timeIn(facts.get('seen')) ?? capturedAt, imported: facts.has('imported') },
    missingSince: timeIn(facts.get('vanished')),
    redirectedFrom: isSamePage(url, asked) ? null : asked,
  };
}

function bodyOf(page: TextPage | MenuPage): { text: string; isCut: boolean } {
  const lines: string[] = [];
  let bytes = 0;
  for (const line of linesOf(page)) {
    lines.push(line);
    bytes += Buffer.byteLength(line) + 1;
    if (bytes > MAX_COPY_BYTES) break;
  }
  const text = lines.join('\n') + (page.kind === 'menu' || page.text.endsWith('\n') ? '\n' : '');
  if (bytes <= MAX_COPY_BYTES) return { text, isCut: false };
  return {
    text: new TextDecoder().decode(Buffer.from(text).subarray(0, MAX_COPY_BYTES), { stream: true }),
    isCut: true,
  };
}

/** Links are made absolute, or they would lead into the portal. */
function* linesOf(page: TextPage | MenuPage): Generator<string> {
  if (page.kind === 'menu') {
    for (const { item } of page.menu.entries()) {
      yield item.url ? `=> ${item.url.replace(/\s/g, encodeURIComponent)} ${item.title}` : escaped(item.title);
    }
    return;
  }
  for (const line of eachGemtextLine(page.text)) {
    if (page.kind === 'text') yield escaped(line.content);
    else if (line.type !== 'link' || schemeOf(line.target)) yield line.content;
    else yield `=> ${resolveLink(page.url, line.target)} ${line.label ?? ''}`.trimEnd();
  }
}

function pageOf(base: Pick<ContentPage, 'url' | 'size' | 'incomplete'>, facts: Facts, body: string): ContentPage {
  const { url } = base;
  const mediaType = parseMediaType(`${facts.get('type') ?? '?'}; lang=${facts.get('lang') ?? ''}`);
  const charset = 'utf-8';
  if (facts.has('menu') && url.scheme === 'gopher') {
    const lines = splitLines(body).map((line) => menuLineOf(line, url));
    return withMenu({ ...base, charset }, new Menu(Buffer.from(lines.join(''), 'latin1')));
  }
  if (facts.has('binary') || !mediaType) return { kind: 'binary', ...base, mediaType };
  if (url.scheme === 'gemini' && essenceOf(mediaType) === 'text/gemini') {
    return { kind: 'gemtext', ...base, mediaType, charset, text: body };
  }
  const fenced = body.replace(/^```\n|\n```\n$/g, '');
  return { kind: 'text', ...base, mediaType, charset, text: fenced.split('\n').map(unescaped).join('\n') };
}

/** As bytes, since a selector need not be UTF-8. */
function menuLineOf(written: string, menu: SiteUrl): string {
  const line = parseGemtextLine(cleanLine(written), false);
  if (line.type !== 'link') return `i${utf8Bytes(unescaped(line.content))}\t\t\t0\r\n`;
  const target = tryParseUrl(line.target);
  const [type, selector, { host, port }] =
    target?.scheme === 'gopher' && target.query === null
      ? [target.type, decodeToBytes(target.path), target]
      : ['h', `URL:${utf8Bytes(line.target)}`, menu];
  return `${type}${utf8Bytes(line.label ?? '')}\t${selector}\t${host}\t${port}\r\n`;
}

/** Gemtext has no escapes, so a line that would pass for a link or a fence gets one more space before it. */
function escaped(line: string): string {
  return /^ *(=>|```)/.test(line) ? ` ${line}` : line;
}

function unescaped(line: string): string {
  return /^ +(=>|```)/.test(line) ? line.slice(1) : line;
}

type Facts = ReadonlyMap<string, string>;

/** `crawled 2026-09-01; copy`. A fact that is empty or false is left out. */
function writeFacts(facts: Readonly<Record<string, string | boolean | null | undefined>>): string {
  return Object.entries(facts)
    .filter(([, value]) => value)
    .map(([name, value]) => (typeof value === 'string' ? `${name} ${cleanLine(value).replaceAll(';', ' ')}` : name))
    .join('; ');
}

function readFacts(line = ''): Facts {
  const facts = line.split('; ').map((fact) => /^(\S*) ?(.*)/.exec(fact) ?? []);
  return new Map(facts.map(([, name = '', value = '']) => [name, value]));
}

function linkedUrl(line: GemtextLine | undefined): SiteUrl | null {
  return line?.type === 'link' ? tryParseUrl(line.target) : null;
}

function timeIn(fact: string | undefined): number | null {
  return fact ? parseIsoTime(fact) : null;
}

function joinLines(lines: readonly (string | false | null)[]): string {
  return `${lines.filter(Boolean).join('\n')}\n`;
}
