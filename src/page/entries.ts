import { MAY_BE_LINK, type MenuClues } from '../formats/gopher-menu.js';
import { resolveLink } from '../formats/resolve-link.js';
import type { MenuPage, TextPage } from './page.js';
import { rowsOf } from './rows.js';

export type TextOrMenuPage = TextPage | MenuPage;

export interface PageEntryLink {
  readonly url: string;
  readonly text: string | null;
}

/** A line of text or an item of a menu, as the views that span a whole page see both. */
export interface PageEntry {
  /** Code points into a text, or items into a menu. */
  readonly offset: number;
  readonly text: string;
  /** Where it begins in `textOf(page)`. */
  readonly index: number;
  /** Set where the format itself says that this is a heading. */
  readonly heading?: { readonly level: number; readonly text: string };
  readonly isPreformatted?: boolean;
  links(): PageEntryLink[];
}

/** A result cuts a longer URL or label short. */
export const MAX_LINK_CHARS = 2048;

const URL_IN_TEXT = /\b(?:(?:gemini|gopher|https?|misfin):\/\/|mailto:|misfin:)[^\s<>"]*[^\s<>"'.,;:!?)\]]/gi;

const LINK_LINE = /^=>[^\S\n]*\S/gm;

/** All that a reader sees of a page, with a line for each entry. */
export function textOf(page: TextOrMenuPage): string {
  return page.kind === 'menu' ? page.menu.titles : page.text;
}

/** The entries that may have links. */
export function linkingEntriesOf(page: TextOrMenuPage, from: number): Generator<PageEntry> {
  if (page.kind === 'menu') return itemEntriesOf(page, from, { line: MAY_BE_LINK });
  return entriesOf(page, from, page.kind === 'gemtext' ? LINK_LINE : URL_IN_TEXT);
}

/** The entries in whose text a match of `clue`, a global pattern, begins. The others are passed over unparsed. */
export function entriesOf(page: TextOrMenuPage, from: number, clue: RegExp): Generator<PageEntry> {
  return page.kind === 'menu' ? itemEntriesOf(page, from, { title: clue }) : lineEntriesOf(page, from, clue);
}

export function* itemEntriesOf({ menu }: MenuPage, from: number, clues: MenuClues): Generator<PageEntry> {
  for (const { offset, titleAt, item } of menu.entries(from, clues)) {
    const { title, url } = item;
    yield { offset, index: titleAt, text: title, links: () => (url ? [{ url, text: title }] : []) };
  }
}

function* lineEntriesOf(page: TextPage, from: number, clue: RegExp): Generator<PageEntry> {
  for (const { offset, index, line } of rowsOf(page, from, clue)) {
    const links = (): PageEntryLink[] => {
      if (line.type === 'link') return [{ url: resolveLink(page.url, line.target), text: line.label }];
      // Plain text has no link lines, so its authors write URLs out.
      return page.kind === 'text' ? (line.content.match(URL_IN_TEXT) ?? []).map((url) => ({ url, text: null })) : [];
    };
    const heading = line.type === 'heading' ? line : undefined;
    yield { offset, index, text: line.content, heading, isPreformatted: line.type === 'preformatted', links };
  }
}
