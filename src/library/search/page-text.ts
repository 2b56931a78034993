import { cleanLine } from '../../formats/clean-text.js';
import type { FeedFormat } from '../../formats/feed.js';
import { findDate } from '../../formats/feed-dates.js';
import { parseMenuFeed, parseTwtxt } from '../../formats/feed-lines.js';
import { type GemtextLine, parseGemtext } from '../../formats/gemtext.js';
import { startsLikeXml } from '../../formats/sniff.js';
import type { MenuPage, TextPage } from '../../page/page.js';
import type { OwnTitle } from './title.js';

/** What a person reads on a page, without its marks and URLs. */
export interface PageText extends OwnTitle {
  readonly headings: readonly string[];
  /** The words to index: all but front matter and a stated title. */
  readonly lines: readonly string[];
  /** The lines that are fit for a snippet: no front matter, banners, rules or labels. */
  readonly prose: readonly string[];
  /** When the page itself says that it was published. */
  readonly published: number | null;
  readonly feed: FeedFormat | null;
}

const ENTITIES: Readonly<Record<string, string>> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };

export function textOf(page: TextPage | MenuPage): PageText {
  const { title, headings, lines, feed } =
    page.kind === 'menu' ? menu(page) : page.kind === 'gemtext' ? gemtext(page.text) : plain(page);
  const prose = lines.filter((line) => /\p{L}{2}/u.test(line));
  const published =
    prose
      .slice(0, 3)
      .map((line) => findDate(line)?.time)
      .find(Boolean) ?? null;
  const titleConfidence = title ? 'stated' : 'guess';
  return { title, titleConfidence, headings, lines, prose, published, feed };
}

type Parts = Pick<PageText, 'title' | 'headings' | 'lines' | 'feed'>;

function plain(page: TextPage): Parts {
  const isMarkup = /html|xml/.test(page.mediaType.subtype) || startsLikeXml(page.text);
  if (isMarkup) return markup(page.text);
  const isTwtxt = page.url.path.endsWith('twtxt.txt') && parseTwtxt(page.text, page.url) !== null;
  return { title: null, headings: [], lines: page.text.split('\n'), feed: isTwtxt ? 'twtxt' : null };
}

/** Many a menu has a date in one title and is no phlog. */
function menu({ items }: MenuPage): Parts {
  const isPhlog = parseMenuFeed(items).entries.length > 1;
  return { title: null, headings: [], lines: items.map(({ title }) => title), feed: isPhlog ? 'menu' : null };
}

function gemtext(text: string): Parts {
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
function markup(written: string): Parts {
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
