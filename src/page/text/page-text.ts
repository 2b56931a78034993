import { cleanLine } from '../../formats/clean-text.js';
import { findDate } from '../../formats/feed-dates.js';
import { readFrontMatter } from '../../formats/front-matter.js';
import { startsLikeXml } from '../../formats/sniff.js';
import type { SiteUrl } from '../../formats/url.js';
import type { MenuPage, TextPage } from '../page.js';
import { readHead } from './head.js';
import { gemtextLines, menuLines, type PageLine, plainLines, withoutMarkup } from './lines.js';
import { type OwnTitle, wordsOfName } from './title.js';
import { isGeneric, wordsOn } from './wording.js';

/** What a person reads on a page, without its marks and URLs. */
export interface PageText extends OwnTitle {
  readonly headings: readonly string[];
  /** The words to index: all but the names in front matter, and a stated title. */
  readonly lines: readonly string[];
  /** The lines that are fit for a snippet: no front matter, banners, rules or labels. */
  readonly prose: readonly string[];
  /** When the page itself says that it was published. */
  readonly published: number | null;
}

/** What is known of a page before its lines are read. */
interface Declared {
  readonly title?: string | null;
  readonly published?: number | null;
  /** To be found by, but not shown. */
  readonly keywords?: readonly string[];
  readonly laterWords?: readonly string[];
}

/** Later words are found, but not shown in a snippet. */
const MAX_PROSE_LENGTH = 100_000;
const MAX_LINES = 50_000;
const MAX_START_LENGTH = 2 ** 20;
const MAX_LATER_WORDS = 200_000;
const MAX_FRONT_MATTER_LINES = 100;
const FIELD_NAME = /(?<![^ ])[\w-]{1,40} ?[:=](?= |$)/g;
const DATE_FIELD = /(?<!\S)(?:date|published|pub_?date|created) ?[:=] ?["']?(.*)/im;
/** An address alone, with or without the number of a footnote, or a stray letter of a drawing. */
const NO_PROSE = /^(?:\[?\d{1,3}[\]:] ?)?[a-z]{2,10}:\/\/\S+$|^[!-/:-@[-`{-~]{0,9}[a-z][!-/:-@[-`{-~]{1,9}$/i;
const ENTITIES: Readonly<Record<string, string>> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };

export function readPageText(whole: TextPage | MenuPage): PageText {
  const { url } = whole;
  if (whole.kind === 'menu') {
    const { start, laterWords } = splitLongText(whole.menu.titles);
    const first = whole.menu.first(start.split('\n').length);
    const items = first.map((item) =>
      item.title.length > start.length ? { ...item, title: item.title.slice(0, start.length) } : item,
    );
    const { lineCount, declared } = splitFrontMatter(start);
    return textOfLines(menuLines(items.slice(lineCount)), url, { ...declared, laterWords });
  }
  const { start, laterWords } = splitLongText(whole.text);
  const page = { ...whole, text: start };
  if (page.kind === 'text' && (/html|xml/.test(page.mediaType.subtype) || startsLikeXml(page.text)))
    return markup(page, laterWords);
  const { body, declared } = splitFrontMatter(page.text);
  const lines = page.kind === 'text' ? plainLines(body) : gemtextLines(body);
  return textOfLines(lines, url, { ...declared, laterWords });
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

function textOfLines(all: readonly PageLine[], url: SiteUrl, declared: Declared): PageText {
  const head = readHead(all, wordsOfName(url) ?? '');
  const { title, titleConfidence }: OwnTitle = declared.title
    ? { title: declared.title, titleConfidence: 'stated' }
    : head;
  const titleLine = head.title === title ? head.titleLine : null;
  const lines = titleConfidence === 'stated' ? all.filter((line) => line !== titleLine) : all;
  return {
    title,
    titleConfidence,
    headings: lines.filter(({ kind }) => kind === 'heading').map(({ text }) => text),
    lines: [...(declared.keywords ?? []), ...lines.map(({ text }) => text), ...(declared.laterWords ?? [])],
    prose: proseAmong(all.filter((line) => line !== titleLine && !head.labelLines.has(line))),
    published: declared.published ?? head.published,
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

function splitFrontMatter(text: string): { body: string; lineCount: number; declared: Declared } {
  const top = text.split('\n', MAX_FRONT_MATTER_LINES);
  const found = readFrontMatter(top);
  if (!found) return { body: text, lineCount: 0, declared: {} };
  const fields = top.slice(0, found.lineCount).join('\n');
  const declared = {
    title: found.title,
    published: findDate(DATE_FIELD.exec(fields)?.[1] ?? '')?.time ?? null,
    keywords: fields
      .replace(found.title ?? '', '')
      .split('\n')
      .map((line) => line.replace(FIELD_NAME, '')),
  };
  return { body: text.slice(fields.length + 1), lineCount: found.lineCount, declared };
}

/** Only the words are wanted, so a file that no XML parser would take is read as well as any. */
function markup(page: TextPage, laterWords: readonly string[]): PageText {
  const text = page.text.replace(/<!\[CDATA\[|\]\]>/g, '');
  const title = unescaped(/<title(?:\s[^<>]{0,200})?>([^<]*)/i.exec(text)?.[1] ?? '').trim();
  // What follows one of these tags is the title or code, and no part of the text.
  const parts = text
    .replace(/<title(?:\s[^<>]{0,200})?>[^<]*/i, '')
    .replace(/<(?:script|style)\b[^<>]{0,200}>[^<]*/gi, '');
  const lines = parts.split(/<[^<>]*>/).map((part): PageLine => ({ kind: 'text', text: unescaped(part) }));
  return textOfLines(lines, page.url, { title, laterWords });
}

function unescaped(text: string): string {
  const decoded = text.replace(/&(?:#(\d{1,6}|x[\da-f]{1,5})|([a-z]{2,8}));/gi, (_, code?: string, name = '') =>
    code ? String.fromCodePoint(Number(`0${code}`)) : Object.hasOwn(ENTITIES, name) ? `${ENTITIES[name]}` : ' ',
  );
  return cleanLine(decoded);
}
