import { eachGemtextLine } from '../formats/gemtext.js';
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
  let line = 0;
  for (const { url, title } of page.kind === 'menu' ? page.items : []) {
    line++;
    if (url) links.push({ url, reference: url, text: title, line });
  }
  for (const each of page.kind === 'gemtext' ? eachGemtextLine(page.text) : []) {
    line++;
    if (each.type !== 'link') continue;
    links.push({ url: resolveLink(page.url, each.target), reference: each.target, text: each.label, line });
  }
  return links;
}
