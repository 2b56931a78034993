import { originOf, parseUrl } from '../formats/url.js';
import type { RobotsFile } from '../gate/visit.js';
import type { KeptRobots } from '../store/library/robots-store.js';
import type { Library } from './library.js';
import { deleteCaptures, NOTHING_REMOVED, type Removed, removing, totalRemoved } from './removal.js';
import { withdrawIndex } from './self-index/withdraw.js';

export function asKept({ url, folder, text, reply }: RobotsFile): KeptRobots {
  return { url, folder, text, readAt: reply.fetchedAt, imported: false };
}

/** Keeps newly read files and deletes what they bar, both or neither. Call `erase` when the command's work is done. */
export function rememberRobots(library: Library, files: readonly KeptRobots[]): Removed {
  const news = files.filter((file) => !library.robots.holds(file));
  if (news.length === 0) return NOTHING_REMOVED;
  return removing(library, () => {
    const changed = new Set<string>();
    for (const file of news) {
      if (!file.imported) library.sites.markReached(originOf(file.url), file.readAt);
      if (library.robots.keep(file)) changed.add(originOf(file.url));
    }
    return totalRemoved([...changed].map((origin) => enforceRules(library, origin)));
  });
}

/** A no to `indexer` and a no to `archiver` each act alone. Other rules only change who is shown a page. */
function enforceRules(library: Library, origin: string): Removed {
  const { consent, search, selfIndexes } = library;
  const barredIndexes = selfIndexes.on(origin).filter(({ url }) => !consent.allows(parseUrl(url), ['search']));
  const withdrawn = barredIndexes.map((index) => withdrawIndex(library, index));
  // What the last rules barred may be welcome now.
  selfIndexes.outdate(origin);
  library.crawls.makeDue(origin);
  return totalRemoved([
    ...withdrawn,
    { fromSearch: search.rejudge(origin) },
    { fromArchive: deleteCaptures(library, origin, (url) => !consent.allows(url, ['archive'])) },
  ]);
}
