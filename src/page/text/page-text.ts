import { findDate } from '../../formats/feed-dates.js';
import { parseTwtxt } from '../../formats/feed-lines.js';
import { MAX_FRONT_MATTER_LINES, readFrontMatter } from '../../formats/front-matter.js';
import { isFrontPage } from '../../formats/site.js';
import { startsLikeXml } from '../../formats/sniff.js';
import { textOf } from '../entries.js';
import type { MenuPage, TextPage } from '../page.js';
import { readHead } from './head.js';
import { gemtextLines, htmlLines, menuLines, type PageLine, plainLines, withoutMarkup } from './lines.js';
import { type OwnTitle, titleFromText } from './title.js';
import { isGeneric, wordsOn } from './wording.js';

/** What a person reads on a page, without its marks and URLs. */
export interface PageText extends OwnTitle {
  /** What it is called if its title turns out to be the site's name. */
  readonly subtitle: string | null;
  readonly headings: readonly string[];
  /** The words to index: all but the names in front matter, and a stated title. */
  readonly lines: readonly string[];
  /** The lines that are fit for a snippet: no front matter, banners, rules or labels. */
  readonly prose: readonly string[];
  /** Of a front page, where it may name its site with no title: the alt text of its banner, and its first words of prose. */
  readonly opening?: { readonly alt: string; readonly prose: string };
  /** When the page itself says that it was published. */
  readonly published: number | null;
  /** That date is from front matter. */
  readonly isDateStated?: boolean;
}

/** A page's lines, and what it declares outside them. */
interface Parts {
  readonly lines: readonly PageLine[];
  readonly title?: string | null;
  readonly date?: string | null;
  /** To be found by, but not shown. */
  readonly otherText?: string;
  /** In twtxt, what looks like a heading is a comment. */
  readonly hasNoHead?: boolean;
}

/** Later words are found, but not shown in a snippet. */
const MAX_PROSE_LENGTH = 100_000;
const MAX_LINES = 50_000;
const MAX_START_LENGTH = 2 ** 20;
const MAX_LATER_WORDS = 200_000;
/** Enough for front matter, a banner and a title. */
const TOP_LENGTH = 16_000;
const OPENING_LINES = 40;
const OPENING_LENGTH = 160;
/** An address alone, with or without the number of a footnote, or a stray letter of a drawing. */
const NO_PROSE = /^(?:\[?\d{1,3}[\]:] ?)?[a-z]{2,10}:\/\/\S+$|^[!-/:-@[-`{-~]{0,9}[a-z][!-/:-@[-`{-~]{1,9}$/i;

export function readPageText(page: TextPage | MenuPage): PageText {
  const { start, laterWords } = splitLongText(textOf(page));
  return textFrom(page, start, laterWords);
}

/** What a page calls itself, where its site's other pages are not at hand. Null if it offers no more than a first sentence. */
export function titleOfPage(page: TextPage | MenuPage): string | null {
  const own = textFrom(page, textOf(page).slice(0, TOP_LENGTH), []);
  return own.titleConfidence === 'guess'
    ? null
    : titleFromText({ ...own, url: page.url, labels: () => [], namesakes: [] });
}

/** The dates that a page gives itself, the surest first: in its front matter, in its file's name, in its text. */
export function ownDatesOf(text: Pick<PageText, 'published' | 'isDateStated'>, inName: number | null): number[] {
  return (text.isDateStated ? [text.published, inName] : [inName, text.published]).filter((date) => date !== null);
}

/** Lines and words cost many times their bytes. So past a very long page's start, each word is taken only once. */
function splitLongText(text: string): { start: string; laterWords: string[] } {
  let end = 0;
  for (let lines = 0; lines < MAX_LINES && end < Math.min(text.length, MAX_START_LENGTH); lines++) {
    end = text.indexOf('\n', end) + 1 || text.length;
  }
  if (end > MAX_START_LENGTH) end = text.lastIndexOf(' ', MAX_START_LENGTH) + 1 || MAX_START_LENGTH;
  const words = new Set<string>();
  for (const [word] of text.slice(end).matchAll(/\S{1,200}/g)) if (words.add(word).size === MAX_LATER_WORDS) break;
  return { start: text.slice(0, end), laterWords: [...words] };
}

function textFrom(page: TextPage | MenuPage, start: string, laterWords: readonly string[]): PageText {
  const { lines: all, title: declared, date, otherText = '', hasNoHead } = partsOf(page, start);
  const head = readHead(hasNoHead ? [] : all, page.url);
  const { title, titleConfidence }: OwnTitle = declared ? { title: declared, titleConfidence: 'stated' } : head;
  const statedDate = findDate(date ?? '');
  const titleLine = head.title === title ? head.titleLine : null;
  const lines = titleConfidence === 'stated' ? all.filter((line) => line !== titleLine) : all;
  return {
    title,
    titleConfidence,
    subtitle: head.title !== title && head.titleConfidence === 'stated' ? head.title : head.subtitle,
    headings: lines.filter(({ kind }) => kind === 'heading').map(({ text }) => text),
    lines: [otherText, ...lines.map(({ text }) => text), ...laterWords],
    prose: proseAmong(all.filter((line) => line !== titleLine && !head.labelLines.has(line))),
    ...(isFrontPage(page.url) && { opening: openingOf(lines) }),
    published: statedDate?.time ?? head.published,
    isDateStated: statedDate !== null,
  };
}

/** `start` is as much of the page's text as is to be read. */
function partsOf(page: TextPage | MenuPage, start: string): Parts {
  if (page.kind === 'text' && (/html|xml/.test(page.mediaType.subtype) || startsLikeXml(start)))
    return htmlLines(start);
  const twtxt = page.kind === 'text' && start.startsWith('#') && parseTwtxt(start.slice(0, TOP_LENGTH), page.url);
  if (twtxt) return { title: twtxt.title, lines: plainLines(start), hasNoHead: true };
  const top = start.split('\n', MAX_FRONT_MATTER_LINES);
  const { lineCount = 0, ...declared } = readFrontMatter(top) ?? {};
  if (page.kind === 'menu') {
    const items = page.menu.first(start.split('\n').length).slice(lineCount);
    const shortened = items.map((item) =>
      item.title.length > start.length ? { ...item, title: item.title.slice(0, start.length) } : item,
    );
    return { ...declared, lines: menuLines(shortened) };
  }
  const body = start.slice(top.slice(0, lineCount).reduce((length, line) => length + line.length + 1, 0));
  return { ...declared, lines: page.kind === 'text' ? plainLines(body) : gemtextLines(body) };
}

function openingOf(lines: readonly PageLine[]): NonNullable<PageText['opening']> {
  const top = lines.slice(0, OPENING_LINES);
  const start = top.findIndex(({ kind, text }) => kind === 'text' && wordsOn(text.slice(0, OPENING_LENGTH)) !== '');
  const [before, rest] = start < 0 ? [top, []] : [top.slice(0, start), top.slice(start)];
  const prose = rest.flatMap(({ kind, text }) => (kind === 'text' && wordsOn(text.slice(0, OPENING_LENGTH))) || []);
  return {
    alt: before.find(({ kind, text }) => kind === 'alt' && text !== '')?.text.slice(0, OPENING_LENGTH) ?? '',
    prose: prose.join(' ').slice(0, OPENING_LENGTH),
  };
}

function proseAmong(lines: readonly PageLine[]): string[] {
  const prose: string[] = [];
  let length = 0;
  for (const { kind, text } of lines) {
    if (length >= MAX_PROSE_LENGTH) break;
    const words = kind === 'alt' ? '' : wordsOn(withoutMarkup(text.slice(0, MAX_PROSE_LENGTH)));
    if (words === '' || (kind === 'link' && isGeneric(words)) || NO_PROSE.test(words)) continue;
    prose.push(words);
    length += words.length + 1;
  }
  return prose;
}
