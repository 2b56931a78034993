import { soundsTemporary } from '../formats/gopher-trouble.js';
import type { Page } from '../page/page.js';
import type { Library } from './library.js';
import { NOTHING_REMOVED, type Removed, removing } from './removal.js';

/** `gone` is a 52. `missing` is a 51 or its like on Gopher. Any other failure says nothing of the page. */
export function absenceOf(page: Page): 'gone' | 'missing' | null {
  if (page.kind !== 'failure') return null;
  if (page.status === null) return soundsTemporary(page.meta) ? null : 'missing';
  return page.status === 52 ? 'gone' : page.status === 51 ? 'missing' : null;
}

/** Applies what one reply means for retention. A missing page keeps its copies until `recheck` finds their time up. */
export function noteOutcome(library: Library, page: Page): Removed {
  const absence = absenceOf(page);
  // What has moved for good, or now asks for an identity, is no longer what a search result would lead to.
  const isClosed = page.kind === 'certificate' || (page.kind === 'redirect' && page.permanent);
  if (!absence && !isClosed) return NOTHING_REMOVED;
  const url = page.url.href;
  return removing(library, () => {
    const fromSearch = absence || library.search.has(url) ? library.search.remove(url) : 0;
    return { fromSearch, fromArchive: absence === 'gone' ? library.captures.delete({ url }).pages : 0 };
  });
}
