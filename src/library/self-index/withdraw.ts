import type { SelfIndexRecord } from '../../store/library/self-index-store.js';
import type { Library } from '../library.js';
import { type Removed, removing } from '../removal.js';

/** Takes a self-index and all its pages out of search. */
export function withdrawIndex(library: Library, index: SelfIndexRecord): Removed {
  return removing(library, () => {
    library.selfIndexes.remove(index);
    // An index further up may list the pages that this one spoke for.
    library.selfIndexes.outdate(index.origin);
    library.crawls.makeDue(index.origin);
    return { fromSearch: library.search.removeSelfIndex(index.url) };
  });
}
