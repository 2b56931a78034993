import { parseGemtext } from '../formats/gemtext.js';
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
  if (page.kind === 'menu') {
    return page.items.flatMap(({ url, title }, index) =>
      url ? { url, reference: url, text: title, line: index + 1 } : [],
    );
  }
  if (page.kind !== 'gemtext') return [];
  return parseGemtext(page.text).flatMap((line, index) =>
    line.type === 'link'
      ? { url: resolveLink(page.url, line.target), reference: line.target, text: line.label, line: index + 1 }
      : [],
  );
}
