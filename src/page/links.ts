import { eachGemtextLine } from '../formats/gemtext.js';
import { MAY_BE_LINK } from '../formats/gopher-menu.js';
import { resolveLink } from '../formats/resolve-link.js';
import type { Page } from './page.js';

export interface PageLink {
  /** Absolute, of any scheme. */
  readonly url: string;
  /** As it was written. */
  readonly reference: string;
  readonly text: string | null;
  /** Counted from 1. */
  readonly line: number;
}

const MAX_LINKS = 50_000;
/** Each relative link repeats its page's URL, so a long URL and many short links could come to a hundred times the page. */
const MAX_ADDED_CHARACTERS = 2_000_000;

/** Bounds the work that one page's links can cause. */
export class LinkLimit {
  #links = 0;
  #added = 0;

  get isExceeded(): boolean {
    return this.#links > MAX_LINKS || this.#added > MAX_ADDED_CHARACTERS;
  }

  /** Counts a link, and says whether it is within the limit. */
  admits(reference: string, url: string): boolean {
    this.#links++;
    this.#added += Math.max(0, url.length - reference.length);
    return !this.isExceeded;
  }
}

/** The links of a gemtext page or a menu, in order, up to the `LinkLimit`. */
export function linksOf(page: Page): PageLink[] {
  const links: PageLink[] = [];
  const limit = new LinkLimit();
  for (const link of eachLink(page)) {
    if (!limit.admits(link.reference, link.url)) break;
    links.push(link);
  }
  return links;
}

function* eachLink(page: Page): Generator<PageLink> {
  for (const { offset, item } of page.kind === 'menu' ? page.menu.entries(0, { line: MAY_BE_LINK }) : []) {
    if (item.url) yield { url: item.url, reference: item.url, text: item.title, line: offset + 1 };
  }
  let line = 0;
  for (const each of page.kind === 'gemtext' ? eachGemtextLine(page.text) : []) {
    line++;
    if (each.type !== 'link') continue;
    yield { url: resolveLink(page.url, each.target), reference: each.target, text: each.label, line };
  }
}
