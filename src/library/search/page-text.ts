import { cleanLine } from '../../formats/clean-text.js';
import type { FeedFormat } from '../../formats/feed.js';
import { parseMenuFeed, parseTwtxt } from '../../formats/feed-lines.js';
import { type GemtextLine, parseGemtext } from '../../formats/gemtext.js';
import { startsLikeXml } from '../../formats/sniff.js';
import type { MenuPage, TextPage } from '../../page/page.js';

/** What a person reads on a page, without its marks and URLs. */
export interface PageText {
  /** Null unless the page names itself. */
  readonly title: string | null;
  readonly headings: readonly string[];
  /** All but the title. */
  readonly lines: readonly string[];
  readonly feed: FeedFormat | null;
}

const ENTITIES: Readonly<Record<string, string>> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };

export function textOf(page: TextPage | MenuPage): PageText {
  if (page.kind === 'menu') return menu(page);
  if (page.kind === 'gemtext') return gemtext(page.text);
  const isMarkup = /html|xml/.test(page.mediaType.subtype) || startsLikeXml(page.text);
  if (isMarkup) return markup(page.text);
  const isTwtxt = page.url.path.endsWith('twtxt.txt') && parseTwtxt(page.text, page.url) !== null;
  return { title: null, headings: [], lines: page.text.split('\n'), feed: isTwtxt ? 'twtxt' : null };
}

/** Many a menu has a date in one title and is no phlog. */
function menu({ items }: MenuPage): PageText {
  const isPhlog = parseMenuFeed(items).entries.length > 1;
  return { title: null, headings: [], lines: items.map(({ title }) => title), feed: isPhlog ? 'menu' : null };
}

function gemtext(text: string): PageText {
  const all = parseGemtext(text);
  const [title, ...headings] = all.filter((line) => line.type === 'heading' && line.text !== '');
  const hasDatedLink = all.some((line) => line.type === 'link' && /^\d{4}-\d\d-\d\d/.test(line.label ?? ''));
  return {
    title: title ? wordsOn(title) : null,
    headings: headings.map(wordsOn),
    lines: all.filter((line) => line !== title).map(wordsOn),
    feed: hasDatedLink ? 'gemtext' : null,
  };
}

function wordsOn(line: GemtextLine): string {
  if (line.type === 'link') return line.label ?? '';
  if (line.type === 'fence') return line.alt;
  return 'text' in line ? line.text : line.content;
}

/** Only the words are wanted, so a file that no XML parser would take is read as well as any. */
function markup(written: string): PageText {
  const text = written.replace(/<!\[CDATA\[|\]\]>/g, '');
  const root = /<([a-z][\w:]*)/i.exec(text)?.[1]?.toLowerCase();
  const title = /<title(?:\s[^<>]{0,200})?>([^<]*)/i.exec(text)?.[1];
  return {
    title: title ? unescaped(title).trim() || null : null,
    headings: [],
    lines: text.split(/<[^<>]*>/).map(unescaped),
    feed: root === 'feed' ? 'atom' : root === 'rss' || root === 'rdf:rdf' ? 'rss' : null,
  };
}

function unescaped(text: string): string {
  const decoded = text.replace(/&(?:#(\d{1,6}|x[\da-f]{1,5})|([a-z]{2,8}));/gi, (_, code?: string, name = '') =>
    code ? String.fromCodePoint(Number(`0${code}`)) : Object.hasOwn(ENTITIES, name) ? `${ENTITIES[name]}` : ' ',
  );
  return cleanLine(decoded);
}
