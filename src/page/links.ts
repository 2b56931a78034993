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

/** Every link of a gemtext page or a menu, in order. */
export function linksOf(page: Page): PageLink[] {
  const links: PageLink[] = [];
  for (const { offset, item } of page.kind === 'menu' ? page.menu.entries(0, { line: MAY_BE_LINK }) : []) {
    if (item.url) links.push({ url: item.url, reference: item.url, text: item.title, line: offset + 1 });
  }
  let line = 0;
  for (const each of page.kind === 'gemtext' ? eachGemtextLine(page.text) : []) {
    line++;
    if (each.type !== 'link') continue;
    links.push({ url: resolveLink(page.url, each.target), reference: each.target, text: each.label, line });
  }
  return links;
}
