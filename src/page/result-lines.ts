import type { MenuItem } from '../formats/gopher-menu.js';
import { itemTypeName } from '../formats/gopher-types.js';
import type { ResultLine } from './results/content.js';
import type { WindowLine } from './window.js';

const LANGUAGES = new Set(
  `awk bash c c# c++ clojure console cpp csharp css diff elixir erlang forth fortran go haskell html ini java javascript
  js json kotlin lisp lua make makefile markdown nim ocaml perl php powershell py python r ruby rust scala scheme sh shell
  sql swift tcl toml ts typescript xml yaml zig zsh`.split(/\s+/),
);

/** A line of gemtext as a result has it. Unless `full`, nothing in it is said twice. */
export function resultLine({ line, url }: WindowLine, full: boolean): ResultLine {
  const { content } = line;
  switch (line.type) {
    case 'link':
      return { type: 'link', content, link: full ? { url, text: line.label } : { url } };
    case 'heading':
      return { type: `heading${line.level}`, content, level: line.level, ...(full && { text: line.text }) };
    case 'list':
    case 'quote':
      return { type: line.type, content, ...(full && { text: line.text }) };
    case 'fence':
      return { type: 'preformat', content, ...captionOf(line.alt, full) };
    case 'preformatted':
      return { type: 'preformat', content };
    case 'text':
      return { type: 'text', content };
  }
}

/** The line as written, but with its link absolute. */
export function lineAsText({ line, url }: WindowLine): string {
  if (line.type !== 'link') return line.content;
  return line.label ? `=> ${url} ${line.label}` : `=> ${url}`;
}

/** A menu item in the manner of gemtext. An info line that looks like a link is indented, so that it is not taken for one. */
export function itemAsText({ type, title, url }: MenuItem): string {
  if (!url) return title.startsWith('=>') ? ` ${title}` : title;
  const note = '01h'.includes(type) ? '' : ` (${itemTypeName(type) ?? 'unknown type'})`;
  return `=> ${url} ${title}${note}`.trimEnd();
}

function captionOf(alt: string, full: boolean): Pick<ResultLine, 'alt_text' | 'language'> {
  if (alt === '') return {};
  const language = alt.toLowerCase();
  if (!LANGUAGES.has(language)) return { alt_text: alt };
  return full ? { alt_text: alt, language } : { language };
}
