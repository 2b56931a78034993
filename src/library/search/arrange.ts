// Puts scored pages in the order in which they are shown: best first, duplicates folded, and no site filling the page.
import { type IdList, intersection, overlapOf, where } from './id-list.js';
import type { MatchStore, PageIdentity } from './match-store.js';
import { tag } from './tags.js';

/** Of each ten results, one site has at most three, for as long as other sites have any to offer. */
const BLOCK = 10;
const PER_SITE = 3;
/** Telling duplicates apart takes a look at each one's row, so past this many the total is an estimate. */
const MAX_TWINS_COUNTED = 2000;
const TAKEN = -1;

export interface RankedPage extends PageIdentity {
  readonly id: number;
}

export interface Arrangement {
  readonly count: number;
  /** False to let one site have any number of places. */
  readonly isSpread: boolean;
  /** The fingerprints of pages that are shown elsewhere. */
  readonly shown?: readonly number[];
}

/** The first pages. Their order does not depend on `count`. `scores` is used up. */
export function arranged(store: MatchStore, ids: IdList, scores: Float64Array, how: Arrangement): RankedPage[] {
  const places = Math.ceil(how.count / BLOCK) * BLOCK;
  const seen = new Set(how.shown);
  const ranked: RankedPage[] = [];
  const pagesOf = new Map<number, number>();
  for (let size = places + BLOCK / 2; ; size *= 2) {
    const best = takeBest(scores, size).map((place) => ids[place] as number);
    for (const [index, page] of store.identities(best).entries()) {
      if (seen.size === seen.add(page.fingerprint).size) continue;
      ranked.push({ ...page, id: best[index] as number });
      pagesOf.set(page.site, (pagesOf.get(page.site) ?? 0) + 1);
    }
    const { shown, isFair } = spreadOverSites(ranked, places, how.isSpread ? PER_SITE : BLOCK);
    if (isFair || best.length < size) return shown.slice(0, how.count);
    for (const [site, pages] of pagesOf) {
      if (pages < places) continue;
      // It could fill every place already, so the next look is at other sites alone.
      for (const place of overlapOf(store.postings.listOf(tag('site', site)).ids, ids).right) scores[place] = TAKEN;
      pagesOf.delete(site);
    }
  }
}

/** How many pages there are, if duplicates count once. */
export function distinctAmong(store: MatchStore, ids: IdList): { total: number; isEstimate: boolean } {
  const twins = where(ids, (id) => store.facts.hasTwin(id));
  const counted = Array.from(twins.subarray(0, MAX_TWINS_COUNTED));
  if (counted.length === 0) return { total: ids.length, isEstimate: false };
  const share = new Set(store.identities(counted).map(({ fingerprint }) => fingerprint)).size / counted.length;
  return { total: ids.length - Math.round(twins.length * (1 - share)), isEstimate: counted.length < twins.length };
}

/** How many of `ids` were folded into a page. */
export function duplicatesOf(store: MatchStore, ids: IdList, { id, fingerprint }: RankedPage): number {
  return store.facts.hasTwin(id) ? intersection([ids, store.withFingerprint(fingerprint)]).length - 1 : 0;
}

/** The places of the best scores that are left, in order. Of equal pages the older comes first. */
function takeBest(scores: Float64Array, count: number): number[] {
  const best: number[] = [];
  const trim = (): void => {
    best.sort((a, b) => (scores[b] as number) - (scores[a] as number) || a - b).splice(count);
  };
  for (let place = 0, least = TAKEN; place < scores.length; place++) {
    if ((scores[place] as number) <= least || best.push(place) < count * 3) continue;
    trim();
    least = scores[best.at(-1) as number] as number;
  }
  trim();
  for (const place of best) scores[place] = TAKEN;
  return best;
}

/** It is fair if every place was filled, and no site had to be given more than its share. */
function spreadOverSites(
  ranked: readonly RankedPage[],
  places: number,
  share: number,
): { shown: RankedPage[]; isFair: boolean } {
  const shown: RankedPage[] = [];
  let isFair = ranked.length >= places;
  for (let waiting = ranked; shown.length < places && waiting.length > 0; ) {
    const block = new Set<RankedPage>();
    const taken = new Map<number, number>();
    for (const page of waiting) {
      taken.set(page.site, (taken.get(page.site) ?? 0) + 1);
      if ((taken.get(page.site) as number) <= share && block.add(page).size === BLOCK) break;
    }
    isFair &&= block.size === BLOCK;
    for (let next = 0; block.size < BLOCK && next < waiting.length; next++) block.add(waiting[next] as RankedPage);
    shown.push(...block);
    waiting = waiting.filter((page) => !block.has(page));
  }
  return { shown, isFair };
}
