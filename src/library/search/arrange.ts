// Puts scored pages in the order in which they are shown: best first, duplicates folded, and no site filling the page.
import type { BestPages, ScoredPage } from './best-pages.js';
import { type IdList, intersection, without } from './id-list.js';
import type { MatchStore, PageIdentity } from './match-store.js';
import { tag } from './tags.js';

/** Of each ten results, one site has at most three, for as long as other sites have fair ones to offer. */
const SCREEN = 10;
const PER_SITE = 3;
/** A page may take the place of a better one only if it has this share of that one's score. */
const FAIR_SHARE = 0.7;
/** Telling duplicates apart takes a look at each one's row, so past this many the total is an estimate. */
const MAX_TWINS_COUNTED = 2000;

export type RankedPage = ScoredPage & PageIdentity;

export interface Arrangement {
  readonly count: number;
  /** False to let one site have any number of places. */
  readonly isSpread: boolean;
}

/** The first pages, and whether any follow. Their order does not depend on `count`. */
export function arranged(
  store: MatchStore,
  best: BestPages,
  { count, isSpread }: Arrangement,
): { pages: RankedPage[]; hasMore: boolean } {
  const seen = new Set<number>();
  const ranked: RankedPage[] = [];
  const pagesOf = new Map<number, number>();
  const share = isSpread ? PER_SITE : SCREEN;
  for (let size = count + SCREEN / 2; ; size *= 2) {
    const taken = best.take(size);
    for (const [index, page] of store.identities(taken.map(({ id }) => id)).entries()) {
      if (seen.size === seen.add(page.fingerprint).size) continue;
      ranked.push({ ...page, ...(taken[index] as ScoredPage) });
      pagesOf.set(page.site, (pagesOf.get(page.site) ?? 0) + 1);
    }
    const isLast = taken.length < size;
    const pages = spreadOverSites(ranked, count, share, isLast ? 0 : (taken.at(-1)?.score ?? 0));
    const hasMore = ranked.length > count;
    if (isLast || (hasMore && pages.length === count)) return { pages, hasMore };
    for (const [site, pages] of pagesOf) {
      if (pages <= count) continue;
      // It could fill every place already, so the next look is at other sites alone. Its duplicates stay in, or their
      // copies on a mirror would be shown for one `count` and folded away for another.
      best.leaveOut(without(store.listOf(tag('site', site)).ids, store.facts.twins));
      pagesOf.delete(site);
    }
  }
}

/** How many pages there are, if duplicates count once. */
export function distinctAmong(store: MatchStore, ids: IdList): { total: number; isEstimate: boolean } {
  const twins = intersection([ids, store.facts.twins]);
  const counted = Array.from(twins.subarray(0, MAX_TWINS_COUNTED));
  if (counted.length === 0) return { total: ids.length, isEstimate: false };
  const share = new Set(store.identities(counted).map(({ fingerprint }) => fingerprint)).size / counted.length;
  return { total: ids.length - Math.round(twins.length * (1 - share)), isEstimate: counted.length < twins.length };
}

/** It stops short where a page that is not ranked yet, and may score up to `unranked`, could take the next place. */
function spreadOverSites(ranked: readonly RankedPage[], count: number, share: number, unranked: number): RankedPage[] {
  const shown: RankedPage[] = [];
  const waiting = [...ranked];
  const placesOf = new Map<number, number>();
  for (let best = waiting[0]; best && shown.length < count; best = waiting[0]) {
    if (shown.length % SCREEN === 0) placesOf.clear();
    const least = best.score * FAIR_SHARE;
    const next = waiting.findIndex(({ site, score }) => score >= least && (placesOf.get(site) ?? 0) < share);
    if (next < 0 && unranked >= least) break;
    const [page] = waiting.splice(Math.max(next, 0), 1) as [RankedPage];
    placesOf.set(page.site, (placesOf.get(page.site) ?? 0) + 1);
    shown.push(page);
  }
  return shown;
}
