import { type GemtextLine, parseGemtext } from '../../formats/gemtext.js';
import { itemTypeName } from '../../formats/gopher-types.js';
import { essenceOf } from '../../formats/media-type.js';
import { formatBytes } from '../../formats/quantities.js';
import { resolveLink } from '../../formats/resolve-link.js';
import { dayOf } from '../../formats/time.js';
import type { ContentPage, MenuPage, TextPage } from '../../page/page.js';
import { paint } from './output.js';
import { wrapped } from './wrap.js';

/** A whole page for a person: wrapped and coloured on a terminal, plain in a pipe, with its links numbered. */
export function renderPage(page: ContentPage): string {
  switch (page.kind) {
    case 'gemtext':
      return renderGemtext(page);
    case 'menu':
      return renderMenu(page);
    case 'text':
      return page.text;
    case 'binary':
      return `A binary file (${page.mediaType ? essenceOf(page.mediaType) : 'unknown type'}, ${page.incomplete === 'size' ? 'over ' : ''}${formatBytes(page.size)}). Save it with --output FILE.`;
  }
}

/** A post in a list: its day and title, and its URL beneath. */
export function renderEntry(updated: string | null, title: string, url: string | null): string {
  const heading = `${paint('dim', updated ? dayOf(updated) : 'undated   ')}  ${title}`;
  return url ? `${heading}\n${' '.repeat(12)}${paint('cyan', url)}` : heading;
}

function renderGemtext(page: TextPage): string {
  const links = new LinkList();
  const render = (line: GemtextLine): string[] => {
    switch (line.type) {
      case 'link':
        return [links.add(resolveLink(page.url, line.target), line.label ?? line.target)];
      case 'heading':
        return [paint(line.level === 1 ? ['bold', 'magenta'] : 'bold', wrapped(line.content))];
      case 'list':
        return [wrapped(line.text, process.stdout.isTTY ? '• ' : '* ', '  ')];
      case 'quote':
        return [paint('italic', wrapped(line.text, '> ', '> '))];
      case 'fence':
        return [];
      case 'preformatted':
        return [line.content];
      case 'text':
        return [wrapped(line.content)];
    }
  };
  return links.after(parseGemtext(page.text).flatMap(render));
}

function renderMenu({ items }: MenuPage): string {
  const links = new LinkList();
  const lines = items.map(({ type, title, url }) => {
    if (!url) return type === '3' ? paint('red', title) : title;
    return `${links.add(url, title)} ${paint('dim', `(${itemTypeName(type) ?? 'unknown type'})`)}`;
  });
  return links.after(lines);
}

/** Numbers links where they stand, and lists their URLs below the page. */
class LinkList {
  readonly #urls: string[] = [];

  add(url: string, label: string): string {
    const number = `[${this.#urls.push(url)}] `;
    return paint('cyan', wrapped(label, number, ' '.repeat(number.length)));
  }

  after(lines: readonly string[]): string {
    const list = this.#urls.map((url, index) => paint('dim', `[${index + 1}] ${url}`));
    return [...lines, ...(list.length > 0 ? ['', ...list] : [])].join('\n');
  }
}
