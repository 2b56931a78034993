import { bestFirst, type Scored } from './scorer.js';

/** Of each ten results, one site has at most three, for as long as other sites have any to offer. */
export const BLOCK = 10;
const PER_SITE = 3;

export interface Ranked extends Scored {
  readonly duplicates: number;
}

/** Best first, with each set of duplicates folded into its best member. */
export function folded(pages: Iterable<Scored>): Ranked[] {
  const kept = new Map<number, Ranked>();
  for (const page of [...pages].sort(bestFirst)) {
    const first = kept.get(page.fingerprint);
    kept.set(page.fingerprint, { ...(first ?? page), duplicates: first ? first.duplicates + 1 : 0 });
  }
  return [...kept.values()];
}

/** The first `count` pages, in the order in which they are shown. */
export function spreadOverSites(ranked: readonly Ranked[], count: number): Ranked[] {
  const shown: Ranked[] = [];
  for (let waiting = ranked; shown.length < count && waiting.length > 0; ) {
    const block = nextBlock(waiting);
    shown.push(...block);
    waiting = waiting.filter((page) => !block.has(page));
  }
  return shown.slice(0, count);
}

/** The sites that would have to take more than their share of `count` places, for want of pages from others. */
export function crowdingSites(ranked: readonly Ranked[], count: number): number[] {
  const share = (count / BLOCK) * PER_SITE;
  const pagesOf = new Map<number, number>();
  for (const { site } of ranked) pagesOf.set(site, (pagesOf.get(site) ?? 0) + 1);
  const fairlyFilled = [...pagesOf.values()].reduce((sum, pages) => sum + Math.min(pages, share), 0);
  return fairlyFilled >= count ? [] : [...pagesOf].flatMap(([site, pages]) => (pages >= share ? site : []));
}

function nextBlock(waiting: readonly Ranked[]): Set<Ranked> {
  const block = new Set<Ranked>();
  const taken = new Map<number, number>();
  for (const allowance of [PER_SITE, BLOCK]) {
    for (const page of waiting) {
      if (block.size === BLOCK) return block;
      const places = taken.get(page.site) ?? 0;
      if (places >= allowance || block.has(page)) continue;
      taken.set(page.site, places + 1);
      block.add(page);
    }
  }
  return block;
}
