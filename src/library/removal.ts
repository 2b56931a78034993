import { parseUrl, type SiteUrl } from '../formats/url.js';
import type { Library } from './library.js';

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

/** Runs deletions as one transaction, and notes that their bytes are still to be erased. */
export function removing(library: Library, work: () => Partial<Removed>): Removed {
  return library.database.transaction(() => {
    const removed = { ...NOTHING_REMOVED, ...work() };
    if (removed.fromSearch + removed.fromArchive > 0) library.sites.oweErasure();
    return removed;
  });
}

/** Deletes every capture of the pages that `isDoomed` picks, and counts the pages. */
export function deleteCaptures({ captures }: Library, origin: string, isDoomed: (url: SiteUrl) => boolean): number {
  let pages = 0;
  for (const url of captures.urls(`${origin}/`)) if (isDoomed(parseUrl(url))) pages += captures.delete({ url }).pages;
  return pages;
}
