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
  const where = { selector: selector || (host ? '' : title), host: host?.trim() || null, port: port?.trim() || null };
  return { line, content, kind: 'item', type, title, ...where };
}
