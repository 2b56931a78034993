import { posix } from 'node:path';
import { splitLines } from './clean-text.js';

/** One line of a gophermap source file, which a server such as Gophernicus turns into a menu. */
export type GophermapLine = { readonly line: number; readonly content: string } & (
  | { readonly kind: 'info' | 'title'; readonly text: string }
  | { readonly kind: 'comment' | 'listing' | 'directive' }
  | {
      readonly kind: 'item';
      readonly type: string;
      readonly title: string;
      /** The title, if none was written. It may be relative to the gophermap's folder. */
      readonly selector: string;
      /** Null where the server fills in its own. */
      readonly host: string | null;
      readonly port: string | null;
    }
);

/** As deep as Gophernicus follows includes. */
export const MAX_INCLUDE_DEPTH = 4;

/** Reads cleaned text, up to a line that holds only `.`, or only `*`, which asks for a listing of the folder. */
export function parseGophermap(text: string): GophermapLine[] {
  const lines: GophermapLine[] = [];
  for (const [index, content] of splitLines(text).entries()) {
    if (content === '.') break;
    lines.push(parseLine(content, index + 1));
    if (content === '*') break;
  }
  return lines;
}

/** Reads the cleaned text of a geomyidae menu, whose items are `[type|title|selector|host|port]`. */
export function parseGph(text: string): GophermapLine[] {
  return splitLines(text).map((content, index) => parseGphLine(content, index + 1));
}

export function parseMap(text: string, syntax: 'gophermap' | 'gph'): GophermapLine[] {
  return syntax === 'gph' ? parseGph(text) : parseGophermap(text);
}

/** The file that a line such as `=parts/head` includes, as it is written; null for any other line. */
export function includeOn({ kind, content }: GophermapLine): string | null {
  return kind === 'directive' && content.startsWith('=') ? content.slice(1).trim() : null;
}

/**
 * Where an included file is in the site, or null if it is above the root. `folder` starts and ends with a slash. It is
 * the menu's own, however deep the include: so are the relative selectors in the included file.
 */
export function includedPath(written: string, folder: string): string | null {
  const path = posix.join('.', written.startsWith('/') ? '' : folder, written);
  return path.startsWith('..') ? null : `/${path}`;
}

/** The selector that a server sends for an item of its own. `folder` starts and ends with a slash. */
export function absoluteSelector(selector: string, folder: string): string {
  return /^(\/|URL:)/.test(selector) ? selector : folder + selector;
}

function parseLine(content: string, line: number): GophermapLine {
  if (content.startsWith('#')) return { line, content, kind: 'comment' };
  if (content === '*') return { line, content, kind: 'listing' };
  const [first = '', selector, host, port] = content.split('\t', 4);
  if (selector === undefined) {
    if (content.startsWith('!')) return { line, content, kind: 'title', text: content.slice(1) };
    // A rule drawn with dashes or equals signs is text; "-name" hides a file and "=name" includes one.
    const isDirective = /^([~%]$|[-=:][\w./])/.test(content);
    return isDirective ? { line, content, kind: 'directive' } : { line, content, kind: 'info', text: content };
  }
  const [type, title] = [first.charAt(0), first.slice(1)];
  if (type === 'i' || type === '') return { line, content, kind: 'info', text: title };
  const where = {
    selector: selector || (given(host, '+') ? '' : host?.trim() ? '/' : title),
    host: given(host, '+'),
    port: given(port, '+'),
  };
  return { line, content, kind: 'item', type, title, ...where };
}

function parseGphLine(content: string, line: number): GophermapLine {
  const inner = /^\[([^|]\|.*)\]$/.exec(content.trimEnd())?.[1];
  const fields = inner?.split(/(?<!\\)\|/).map((field) => field.replaceAll('\\|', '|')) ?? [];
  // Text that would pass for an item is escaped: with "[|" now, and with "t" in older holes.
  if (fields.length < 5) return { line, content, kind: 'info', text: content.replace(/^(\[\||t(?=[[t]))/, '') };
  const [type = '', ...titleParts] = fields.slice(0, -3);
  const [selector = '', host, port] = fields.slice(-3);
  const title = titleParts.join('|');
  if (type === 'i') return { line, content, kind: 'info', text: title };
  const where = { host: given(host, 'server'), port: given(port, 'port') };
  return { line, content, kind: 'item', type, title, selector: selector || (where.host ? '' : '/'), ...where };
}

/** Null if a field is empty, or holds the word that stands for the server's own host or port. */
function given(field: string | undefined, own: string): string | null {
  const text = field?.trim();
  return text && text !== own ? text : null;
}
