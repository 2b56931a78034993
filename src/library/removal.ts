import { soundsTemporary } from '../formats/gopher-trouble.js';
import { otherNamesOf } from '../formats/site.js';
import type { Page } from '../page/page.js';
import type { Library } from './library.js';
import type { SelfIndexRecord } from './self-index/index-store.js';

/** Counted in pages. */
export interface Removed {
  readonly fromSearch: number;
  readonly fromArchive: number;
}

export const NOTHING_REMOVED: Removed = { fromSearch: 0, fromArchive: 0 };

export function totalRemoved(parts: readonly Partial<Removed>[]): Removed {
  const sum = (key: keyof Removed): number => parts.reduce((total, part) => total + (part[key] ?? 0), 0);
  return { fromSearch: sum('fromSearch'), fromArchive: sum('fromArchive') };
}

/** `gone` is a 52. `missing` is a 51 or its like on Gopher. Any other failure says nothing of the page. */
export function absenceOf(page: Page): 'gone' | 'missing' | null {
  if (page.kind !== 'failure') return null;
  if (page.status === null) return soundsTemporary(page.meta) ? null : 'missing';
  return page.status === 52 ? 'gone' : page.status === 51 ? 'missing' : null;
}

/** Applies what one reply means for retention. A missing page keeps its copies until `recheck` finds their time up. */
export function applyAbsence(library: Library, page: Page): Removed {
  if (page.kind === 'redirect') return { fromSearch: library.search.redirect(page), fromArchive: 0 };
  const absence = absenceOf(page);
  // A page that now asks for an identity is no longer what a search result would lead to.
  if (!absence && page.kind !== 'certificate') return NOTHING_REMOVED;
  const url = page.url.href;
  if (absence !== 'gone') {
    return { fromSearch: absence || library.search.has(url) ? library.search.remove(url) : 0, fromArchive: 0 };
  }
  const twins = otherNamesOf(page.url).filter((other) => library.isSameContent(page.url, other));
  return totalRemoved([page.url, ...twins].map(({ href }) => removeForGood(library, href)));
}

function removeForGood({ captures, core, crawls, search }: Library, url: string): Removed {
  crawls.markGone(url, core.clock.now());
  return { fromSearch: search.remove(url), fromArchive: captures.delete({ url }).pages };
}

/** Takes a self-index and all its pages out of search. */
export function withdrawIndex({ crawls, search, selfIndexes }: Library, index: SelfIndexRecord): Removed {
  selfIndexes.remove(index);
  // An index further up may list the pages that this one spoke for.
  selfIndexes.outdate(index.origin);
  crawls.makeDue(index.origin);
  return { fromSearch: search.removeSelfIndex(index.url), fromArchive: 0 };
}
