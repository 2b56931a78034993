import { resolveLink } from '../formats/resolve-link.js';
import type { MenuPage, TextPage } from './page.js';
import { rowsOf } from './rows.js';

export type ReadablePage = TextPage | MenuPage;

export interface PageEntryLink {
  readonly url: string;
  readonly text: string | null;
}

/** A line of text or an item of a menu, as the views that span a whole page see both. */
export interface PageEntry {
  /** Code points into a text, or items into a menu. */
  readonly offset: number;
  readonly text: string;
  /** Set where the format itself says that this is a heading. */
  readonly heading?: { readonly level: number; readonly text: string };
  readonly isPreformatted?: boolean;
  links(): PageEntryLink[];
}

/** A result cuts a longer URL or label short. */
export const MAX_LINK_CHARS = 2048;

const URL_IN_TEXT = /\b(?:(?:gemini|gopher|https?|misfin):\/\/|mailto:|misfin:)[^\s<>"]*[^\s<>"'.,;:!?)\]]/gi;

export function* entriesOf(page: ReadablePage, from: number): Generator<PageEntry> {
  if (page.kind === 'menu') {
    for (let offset = from, item = page.items[offset]; item; item = page.items[++offset]) {
      const { title, url } = item;
      yield { offset, text: title, links: () => (url ? [{ url, text: title }] : []) };
    }
    return;
  }
  for (const { offset, line } of rowsOf(page, from)) {
    const links = (): PageEntryLink[] => {
      if (line.type === 'link') return [{ url: resolveLink(page.url, line.target), text: line.label }];
      // Plain text has no link lines, so its authors write URLs out.
      return page.kind === 'text' ? (line.content.match(URL_IN_TEXT) ?? []).map((url) => ({ url, text: null })) : [];
    };
    const heading = line.type === 'heading' ? line : undefined;
    yield { offset, text: line.content, heading, isPreformatted: line.type === 'preformatted', links };
  }
}
