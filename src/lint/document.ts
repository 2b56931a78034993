import { xmlFormatOf } from '../formats/feed.js';
import { parseXmlFeed } from '../formats/feed-xml.js';
import { type GemtextLine, parseGemtext } from '../formats/gemtext.js';
import { MAY_BE_LINK } from '../formats/gopher-menu.js';
import type { GophermapLine } from '../formats/gophermap.js';
import { resolveLink } from '../formats/resolve-link.js';
import { INDEX_NAME, UNPACKED_INDEX_NAME } from '../formats/self-index.js';
import { startsLikeXml } from '../formats/sniff.js';
import { type SiteUrl, tryParseUrl } from '../formats/url.js';
import type { Fetched } from '../gate/visit.js';
import { LinkLimit } from '../page/links.js';
import type { Page } from '../page/page.js';

/** Gives a line of a file as it should be. Neither has its line end. */
export type Mend = (line: string) => string;

export interface LintLink {
  /** The URL or file that holds it. */
  readonly at: string;
  /** What it is relative to. */
  readonly from: SiteUrl;
  readonly line: number | null;
  /** As it was written. */
  readonly reference: string;
  readonly label: string | null;
  /** Absolute, of any scheme, without its fragment. */
  readonly href: string;
  /** Its Gopher item type, in a menu or a gophermap. */
  readonly type?: string;
  /** How its line is written, if that line can be mended. */
  readonly syntax?: 'gemtext' | 'gophermap' | 'gph';
}

/** One reply or file, parsed once for all the rules. */
export interface LintDocument {
  readonly at: string;
  readonly url: SiteUrl;
  /** Of a file that is not text, perhaps only the start. */
  readonly body: Buffer;
  readonly page: Page;
  /** Null in a folder. */
  readonly reply: Fetched | null;
  /** Empty unless it is gemtext. */
  readonly lines: readonly GemtextLine[];
  /** Null unless it is a gophermap's source. Blank lines are left out. */
  readonly gophermap: readonly GophermapLine[] | null;
  readonly links: readonly LintLink[];
  /** Its later links were past the `LinkLimit`. */
  readonly hasMoreLinks: boolean;
}

export function documentOf(at: string, page: Page, body: Buffer, reply: Fetched | null): LintDocument {
  const lines =
    page.kind === 'gemtext' && !startsLikeXml(page.text) && !isSelfIndex(page.url) ? parseGemtext(page.text) : [];
  const limit = new LinkLimit();
  const links =
    lines.length > 0 ? gemtextLinks(at, page.url, lines, reply ? undefined : 'gemtext', limit) : otherLinks(at, page);
  return { at, url: page.url, body, page, reply, lines, gophermap: null, links, hasMoreLinks: limit.isExceeded };
}

/** The text of a document; empty if it has none. */
export function sourceOf({ page }: Pick<LintDocument, 'page'>): string {
  return page.kind === 'gemtext' || page.kind === 'text' ? page.text : '';
}

/** Whether its lines end as on an old Mac, which makes them all one line. */
export function hasBareCrs({ body }: LintDocument): boolean {
  return !body.includes('\n') && body.subarray(0, -2).includes('\r');
}

export function isSelfIndex({ path }: SiteUrl): boolean {
  return [INDEX_NAME, UNPACKED_INDEX_NAME].includes(path.slice(path.lastIndexOf('/') + 1));
}

/** Puts another reference in a link's line. `labelPart` is the start of its label, if that is replaced too. */
export function mendLink({ syntax, reference }: LintLink, replacement: string, labelPart = ''): Mend | undefined {
  if (!syntax) return undefined;
  const lead = { gemtext: /^=>\s*/, gophermap: /^[^\t]*\t/, gph: /^\[.\|(\\\||[^|])*\|/ }[syntax];
  const written = reference + labelPart;
  return (line) => {
    const before = lead.exec(line)?.[0] ?? '';
    const after = line.slice(before.length + written.length);
    if (!before || !line.startsWith(before + written) || !/^([\s|]|$)/.test(after)) return line;
    // A link with no label shows its URL, which would no longer be readable.
    const needsLabel = syntax === 'gemtext' && !after.trim() && replacement.includes('%') && !written.includes('%');
    return before + replacement + (needsLabel ? ` ${written}` : '') + after;
  };
}

function gemtextLinks(
  at: string,
  base: SiteUrl,
  lines: readonly GemtextLine[],
  syntax: LintLink['syntax'],
  limit: LinkLimit,
): LintLink[] {
  const links: LintLink[] = [];
  lines.forEach((line, index) => {
    if (line.type !== 'link' || limit.isExceeded) return;
    const url = resolveLink(base, line.target);
    if (!limit.admits(line.target, url)) return;
    const href = withoutFragment(url);
    links.push({ at, from: base, line: index + 1, reference: line.target, label: line.label, href, syntax });
  });
  return links;
}

function otherLinks(at: string, page: Page): LintLink[] {
  if (page.kind === 'menu') {
    const links: LintLink[] = [];
    for (const { offset, item } of page.menu.entries(0, { line: MAY_BE_LINK })) {
      const { url, title: label, type, selector: reference } = item;
      if (!url) continue;
      const href = tryParseUrl(url)?.href ?? url;
      links.push({ at, from: page.url, line: offset + 1, reference, label, href, type });
    }
    return links;
  }
  const text = sourceOf({ page });
  const entries = (xmlFormatOf(text) && parseXmlFeed(text, page.url)?.entries) || [];
  return entries.flatMap(({ url, title }) => {
    if (!url) return [];
    const reference = withoutUnknownHost(url);
    return { at, from: page.url, line: null, reference, label: title ?? '', href: withoutFragment(url) };
  });
}

/** Stands for the host of a folder whose address was not given. */
export const UNKNOWN_HOST = 'folder.invalid';

export function withoutUnknownHost(url: string): string {
  return url.replace(`gemini://${UNKNOWN_HOST}`, '');
}

function withoutFragment(url: string): string {
  const mark = url.indexOf('#');
  return mark < 0 ? url : url.slice(0, mark);
}
