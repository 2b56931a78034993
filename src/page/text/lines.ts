// Reads gemtext, menus, plain text, Markdown and HTML into one kind of line.
import { Tokenizer } from 'htmlparser2';
import { cleanLine } from '../../formats/clean-text.js';
import { parseGemtext } from '../../formats/gemtext.js';
import type { MenuItem } from '../../formats/gopher-menu.js';

export interface PageLine {
  readonly kind: 'text' | 'heading' | 'link' | 'listed' | 'preformatted' | 'alt';
  /** Without its mark or URL, but with its indentation. */
  readonly text: string;
  /** Of a heading. */
  readonly level?: number;
}

const HEADING = /^(#{1,6})[ \t]+(?=\S)/;
const MARKDOWN_LINK = /!?\[([^[\]]{0,300})\]\([^()\s]{0,500}\)/g;
const EMPHASIS = /(?<![\w*])(\*\*?|__?|`)(?=[^\s*_])([^*`_]{1,200})\1(?![\w*])/g;
/** A word may go on across these tags. */
const INLINE_TAG = /^(?:b|i|u|em|strong|code|abbr|small|span|sub|sup|mark|font|wbr)$/;
/** These stand side by side on a line, often with no space between them. */
const CELL_TAG = /^(?:a|td|th)$/;

export function gemtextLines(text: string): PageLine[] {
  return parseGemtext(text).map((line): PageLine => {
    if (line.type === 'heading') return { kind: 'heading', text: line.text, level: line.level };
    if (line.type === 'link') return { kind: 'link', text: line.label ?? '' };
    if (line.type === 'fence') return { kind: 'alt', text: line.alt };
    return 'text' in line ? { kind: 'listed', text: line.text } : { kind: line.type, text: line.content };
  });
}

/** Servers mark a menu's title with the selector TITLE. */
export function menuLines(items: readonly MenuItem[]): PageLine[] {
  return items.map(({ type, title, selector }) => {
    if (type !== 'i') return { kind: 'link', text: title };
    return selector === 'TITLE' ? { kind: 'heading', text: title, level: 1 } : plainLine(title);
  });
}

/** Much plain text is Markdown or gemtext, which Gopher has no way to say. */
export function plainLines(text: string): PageLine[] {
  let isPreformatted = false;
  return text.split('\n').map((line) => {
    if (!line.startsWith('```')) return isPreformatted ? { kind: 'preformatted', text: line } : plainLine(line);
    isPreformatted = !isPreformatted;
    return { kind: 'alt', text: line.slice(3) };
  });
}

/** HTML or XML. Only the words are wanted, so tags are not paired, which on deep nesting takes quadratic time. */
export function htmlLines(source: string): { title: string | null; lines: PageLine[] } {
  const html = source.replace(/<!\[CDATA\[|\]\]>/g, '');
  const lines: PageLine[] = [];
  let [title, tag, pending] = [null as string | null, '', ''];
  const endLine = (nextTag: string): void => {
    const [text, level] = [cleanLine(pending).trim(), Number(/^h([1-6])$/.exec(tag)?.[1])];
    if (tag === 'title' && title === null) title = text;
    else if (text && level) lines.push({ kind: 'heading', text, level });
    else if (text && tag !== 'script' && tag !== 'style') lines.push({ kind: 'text', text });
    [tag, pending] = [nextTag, ''];
  };
  const onTag = (isOpening: boolean) => (start: number, end: number) => {
    const name = html.slice(start, end).toLowerCase();
    if (CELL_TAG.test(name)) pending += isOpening ? ' ' : '';
    else if (!INLINE_TAG.test(name)) endLine(isOpening ? name : '');
  };
  const ignore = (): void => {};
  const tokenizer = new Tokenizer(
    { recognizeSelfClosing: true },
    {
      onopentagname: onTag(true),
      onclosetag: onTag(false),
      ontext: (start, end) => (pending += html.slice(start, end)),
      ontextentity: (codePoint) => (pending += String.fromCodePoint(codePoint)),
      onend: () => endLine(''),
      onopentagend: ignore,
      onselfclosingtag: ignore,
      onattribname: ignore,
      onattribdata: ignore,
      onattribentity: ignore,
      onattribend: ignore,
      oncdata: ignore,
      oncomment: ignore,
      ondeclaration: ignore,
      onprocessinginstruction: ignore,
    },
  );
  tokenizer.write(html);
  tokenizer.end();
  return { title, lines };
}

/** Without the Markdown and HTML that leak into pages of every kind. */
export function withoutMarkup(text: string): string {
  if (!/[<[*`_]/.test(text)) return text;
  return text
    .replace(
      /<\/?(?:a|b|i|p|br|hr|em|strong|div|span|img|pre|code|center|h\d|ul|li|iframe|script)(?:[ /][^<>]{0,500})?>/gi,
      ' ',
    )
    .replace(MARKDOWN_LINK, '$1')
    .replace(EMPHASIS, '$2');
}

function plainLine(text: string): PageLine {
  const [mark, hashes] = HEADING.exec(text) ?? [];
  return mark && hashes
    ? { kind: 'heading', text: text.slice(mark.length), level: hashes.length }
    : { kind: 'text', text };
}
