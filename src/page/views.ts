import { shorten } from '../formats/clean-text.js';
import type { MenuItem } from '../formats/gopher-menu.js';
import type { View } from '../settings/table.js';
import { countCodePoints } from './code-points.js';
import { linkingEntriesOf, MAX_LINK_CHARS, type PageEntryLink, type TextOrMenuPage } from './entries.js';
import { matchesOf } from './find.js';
import { headingsOf } from './outline.js';
import type { MenuPage, TextPage } from './page.js';
import { itemAsText, lineAsText, resultLine } from './result-lines.js';
import type { ResultLine, ViewFields } from './results/content.js';
import { fill, gemtextWindow, maxLinesFor, textWindow, type Window, type WindowBounds } from './window.js';

export interface ViewOptions extends WindowBounds {
  readonly view: View;
  readonly find: string | null;
  /** The items in a window of a menu; Infinity for no limit. */
  readonly maxItems: number;
}

export type ResultItem = Omit<MenuItem, 'url'> & { next_url: string };

/** One window of one view: the field that carries it, and where the next begins. */
export interface Viewed {
  readonly fields: ViewFields & {
    content?: string;
    items?: ResultItem[];
    document?: { lines: ResultLine[]; links?: PageEntryLink[] };
  };
  readonly nextOffset: number | null;
  readonly isPartial?: boolean;
}

const MAX_MATCHES = 50;
const MAX_HOST_CHARS = 255;

export function viewOf(page: TextOrMenuPage, options: ViewOptions): Viewed {
  const { view, find, offset, maxChars } = options;
  const listed = <Item extends { offset: number; text: string }>(found: Iterable<Item>, most: number): Window<Item> =>
    fill(
      mapped(found, (item) => ({ offset: item.offset, size: item.text.length, item })),
      maxChars,
      most,
    );

  if (find !== null) {
    const { items, nextOffset } = listed(matchesOf(page, find, offset), MAX_MATCHES);
    return { fields: { matches: items }, nextOffset };
  }
  if (view === 'outline') {
    const { items, nextOffset } = listed(headingsOf(page, offset), maxLinesFor(maxChars));
    return { fields: { outline: items }, nextOffset };
  }
  if (view === 'links') return linksView(page, options);
  if (page.kind === 'menu') return menuView(page, options);
  if (page.kind === 'gemtext') return gemtextView(page, options);
  const { text, nextOffset } = textWindow(page, options);
  return { fields: view === 'text' || page.url.scheme === 'gopher' ? { text } : { content: text }, nextOffset };
}

function gemtextView(page: TextPage, options: ViewOptions): Viewed {
  const { view, maxChars } = options;
  const { items, nextOffset, isPartial } = gemtextWindow(page, options, view === 'text' ? 0 : maxChars);
  if (view === 'text') {
    const endsInLineFeed = items.length > 0 && !isPartial && (nextOffset !== null || page.text.endsWith('\n'));
    return { fields: { text: items.map(lineAsText).join('\n') + (endsInLineFeed ? '\n' : '') }, nextOffset, isPartial };
  }
  const lines = items.map((item) => resultLine(item, view === 'full'));
  if (view !== 'full') return { fields: { document: { lines } }, nextOffset, isPartial };
  const links = items.flatMap(({ line, url }) => (line.type === 'link' ? { url, text: line.label } : []));
  return { fields: { document: { lines, links } }, nextOffset, isPartial };
}

function menuView(page: MenuPage, { view, offset: from, maxChars, maxItems }: ViewOptions): Viewed {
  const longest = Math.max(maxChars, MAX_LINK_CHARS);
  const entries = mapped(page.menu.entries(from), ({ offset, item: whole }) => {
    const [title, selector, url] = [whole.title, whole.selector, whole.url].map((field) => shorten(field, longest));
    const item = { ...whole, title, selector, host: shorten(whole.host, MAX_HOST_CHARS), url } as MenuItem;
    const target = Math.max(item.selector.length + item.host.length, item.url.length);
    const size = view === 'text' ? itemAsText(item).length + 1 : Math.max(1, item.title.length + target);
    return { offset, size, item };
  });
  const { items, nextOffset } = fill(entries, maxChars, maxItems);
  if (view === 'text') return { fields: { text: items.map((item) => `${itemAsText(item)}\n`).join('') }, nextOffset };
  return { fields: { items: items.map(({ url, ...item }) => ({ ...item, next_url: url })) }, nextOffset };
}

function linksView(page: TextOrMenuPage, { offset, maxChars }: ViewOptions): Viewed {
  function* found(): Generator<{ offset: number; size: number; item: PageEntryLink }> {
    for (const entry of linkingEntriesOf(page, offset)) {
      let [at, passed] = [entry.offset, 0];
      for (const { url, text } of entry.links()) {
        const item = { url: shorten(url, MAX_LINK_CHARS), text: text && shorten(text, MAX_LINK_CHARS) };
        yield { offset: at, size: item.url.length + (item.text?.length ?? 0), item };
        // A line of plain text can hold many links, and a window may begin after any of them.
        const end = entry.text.indexOf(url, passed) + url.length;
        [at, passed] = [at + countCodePoints(entry.text.slice(passed, end)), end];
      }
    }
  }
  const { items, nextOffset } = fill(found(), maxChars, maxLinesFor(maxChars));
  return { fields: { links: items }, nextOffset };
}

function* mapped<From, To>(source: Iterable<From>, convert: (item: From) => To): Generator<To> {
  for (const item of source) yield convert(item);
}
