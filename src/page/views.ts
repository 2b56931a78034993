import { shorten } from '../formats/clean-text.js';
import type { MenuItem } from '../formats/gopher-menu.js';
import type { View } from '../settings/table.js';
import { countCodePoints } from './code-points.js';
import { linkingEntriesOf, MAX_LINK_CHARS, type PageEntryLink, type TextOrMenuPage } from './entries.js';
import { matchesOf, placesWithWords } from './find.js';
import { sectionNamed, sectionsOf } from './outline.js';
import type { MenuPage, TextPage } from './page.js';
import { itemAsText, lineAsText, resultLine } from './result-lines.js';
import type { ResultLine, ResultLink, ViewFields } from './results/content.js';
import { before, fill, gemtextWindow, maxLinesFor, textWindow, type Window, type WindowBounds } from './window.js';

export interface ViewOptions extends Omit<WindowBounds, 'end'> {
  readonly view: View;
  readonly find: string | null;
  /** A heading's name. */
  readonly section?: string | null;
  /** The items in a window of a menu; Infinity for no limit. */
  readonly maxItems: number;
}

type BoundedOptions = ViewOptions & WindowBounds;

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

/** Null if the page has no such section. */
export function viewOf(page: TextOrMenuPage, asked: ViewOptions): Viewed | null {
  const section = asked.section ? sectionNamed(page, asked.section, asked.offset) : { offset: 0, length: Infinity };
  if (!section) return null;
  const options = { ...asked, offset: Math.max(asked.offset, section.offset), end: section.offset + section.length };
  const { view, find, offset, maxChars } = options;

  if (find !== null) return findView(page, find, section.offset, options);
  if (view === 'outline') {
    const sections = sectionsOf(page).filter((each) => each.offset >= offset);
    const { items, nextOffset } = listed(sections, options, maxLinesFor(maxChars));
    return { fields: { outline: items }, nextOffset };
  }
  if (view === 'links') return linksView(page, options);
  if (page.kind === 'menu') return menuView(page, options);
  if (page.kind === 'gemtext') return gemtextView(page, options);
  const { text, nextOffset } = textWindow(page, options);
  return { fields: view === 'text' || page.url.scheme === 'gopher' ? { text } : { content: text }, nextOffset };
}

/** Where the phrase is nowhere from `start` on, every window gives the places that have all its words. */
function findView(page: TextOrMenuPage, phrase: string, start: number, options: BoundedOptions): Viewed {
  const { offset, end } = options;
  const exact = listed(matchesOf(page, phrase, offset), options, MAX_MATCHES);
  const isSomewhere =
    exact.items.length > 0 || (offset > start && !before(end, matchesOf(page, phrase, start)).next().done);
  if (isSomewhere) return { fields: { matches: exact.items }, nextOffset: exact.nextOffset };
  const { items, nextOffset } = listed(placesWithWords(page, phrase, offset), options, MAX_MATCHES);
  return { fields: { ...(items.length > 0 && { words_apart: true }), matches: items }, nextOffset };
}

function listed<Item extends { offset: number; text: string }>(
  found: Iterable<Item>,
  { end, maxChars }: WindowBounds,
  most: number,
): Window<Item> {
  const entries = mapped(before(end, found), (item) => ({ offset: item.offset, size: item.text.length, item }));
  return fill(entries, maxChars, most);
}

function gemtextView(page: TextPage, options: BoundedOptions): Viewed {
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

function menuView(page: MenuPage, { view, offset: from, end, maxChars, maxItems }: BoundedOptions): Viewed {
  const longest = Math.max(maxChars, MAX_LINK_CHARS);
  const entries = mapped(before(end, page.menu.entries(from)), ({ offset, item: whole }) => {
    const [selector, url] = [whole.selector, whole.url].map((field) => shorten(field, longest));
    const item = { ...whole, selector, host: shorten(whole.host, MAX_HOST_CHARS), url } as MenuItem;
    const target = Math.max(item.selector.length + item.host.length, item.url.length);
    const size = view === 'text' ? itemAsText(item).length + 1 : Math.max(1, item.title.length + target);
    return { offset, size, item };
  });
  const { items, nextOffset } = fill(entries, maxChars, maxItems);
  if (view === 'text') return { fields: { text: items.map((item) => `${itemAsText(item)}\n`).join('') }, nextOffset };
  return { fields: { items: items.map(({ url, ...item }) => ({ ...item, next_url: url })) }, nextOffset };
}

function linksView(page: TextOrMenuPage, { offset, end, maxChars }: BoundedOptions): Viewed {
  function* found(): Generator<{ offset: number; size: number; item: ResultLink }> {
    for (const entry of before(end, linkingEntriesOf(page, offset))) {
      let [at, passed] = [entry.offset, 0];
      for (const { url, text } of entry.links()) {
        const item = {
          url: shorten(url, MAX_LINK_CHARS),
          ...(text !== null && { text: shorten(text, MAX_LINK_CHARS) }),
        };
        yield { offset: at, size: item.url.length + (item.text?.length ?? 0), item };
        // A line of plain text can hold many links, and a window may begin after any of them.
        const urlEnd = entry.text.indexOf(url, passed) + url.length;
        [at, passed] = [at + countCodePoints(entry.text.slice(passed, urlEnd)), urlEnd];
      }
    }
  }
  const { items, nextOffset } = fill(found(), maxChars, maxLinesFor(maxChars));
  return { fields: { links: items }, nextOffset };
}

function* mapped<From, To>(source: Iterable<From>, convert: (item: From) => To): Generator<To> {
  for (const item of source) yield convert(item);
}
