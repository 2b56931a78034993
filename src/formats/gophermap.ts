import { posix } from 'node:path';
import { eachLine } from './clean-text.js';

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
  return [...parseMap(text, 'gophermap')];
}

/** One line at a time. A geomyidae menu, or gph, has items such as `[type|title|selector|host|port]` and no end mark. */
export function* parseMap(text: string, syntax: 'gophermap' | 'gph'): Generator<GophermapLine> {
  let line = 0;
  for (const content of eachLine(text)) {
    if (syntax === 'gophermap' && content === '.') return;
    const parsed = (syntax === 'gph' ? parseGphLine : parseLine)(content, ++line);
    yield parsed;
    if (parsed.kind === 'listing') return;
  }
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
  if (!content.includes('\t')) {
    if (content.startsWith('!')) return { line, content, kind: 'title', text: content.slice(1) };
    // A rule drawn with dashes or equals signs is text; "-name" hides a file and "=name" includes one.
    const isDirective = /^([~%]$|[-=:][\w./])/.test(content);
    return isDirective ? { line, content, kind: 'directive' } : { line, content, kind: 'info', text: content };
  }
  const [first = '', selector = '', host, port] = content.split('\t', 4);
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
