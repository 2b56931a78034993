// What the library holds of one site, and who is shown it.

import { covers } from '../../formats/scope.js';
import { isSamePage } from '../../formats/site.js';
import { parseUrl, type SiteUrl } from '../../formats/url.js';
import type { Library } from '../library.js';
import { HIDDEN_FROM } from '../policy.js';
import { PageStore } from '../search/page-store.js';

/** Counted in pages. */
export interface KeptPages {
  readonly pages: number;
  readonly in_search: number;
  readonly in_archive: number;
  /** Of `pages`, how many are shown over HTTP. */
  readonly on_web: number;
  readonly for_assistants: number;
}

/** Pages that are still kept, and that this audience was shown until now. */
export interface NewlyHidden {
  readonly hidden_from_web: number;
  readonly hidden_from_assistants: number;
}

interface Holding {
  readonly isInSearch: boolean;
  readonly isInArchive: boolean;
  /** The audiences that are shown neither its search result nor a copy, as `HIDDEN_FROM` bits. */
  readonly hiddenFrom: number;
}

/** By URL. */
export type SiteHoldings = ReadonlyMap<string, Holding>;

export function holdingsOf({ captures, database, policy }: Library, origin: string): SiteHoldings {
  const holdings = new Map<string, Holding>();
  for (const { url, parent, hiddenFrom } of new PageStore(database).under(`${origin}/`)) {
    const isLivePage = parent === null && !(hiddenFrom & HIDDEN_FROM.everyone);
    if (isLivePage) holdings.set(url, { isInSearch: true, isInArchive: false, hiddenFrom });
  }
  const judge = policy.newJudge();
  for (const url of captures.urls(`${origin}/`)) {
    const hasCopy = (mask: number): boolean =>
      captures.finder(mask).contentAtOrBefore(url, Number.MAX_SAFE_INTEGER) !== null;
    if (!hasCopy(0)) continue;
    const hidden = (bit: number): number => (judge.verdictOn(url).hiddenFrom & bit || !hasCopy(bit) ? bit : 0);
    const result = holdings.get(url);
    const hiddenFrom = (hidden(HIDDEN_FROM.web) | hidden(HIDDEN_FROM.model)) & (result?.hiddenFrom ?? ~0);
    holdings.set(url, { isInSearch: result !== undefined, isInArchive: true, hiddenFrom });
  }
  return holdings;
}

/** Whether a page is beneath one of the URLs, or is one of them by any of its names. */
export function isInScope(url: SiteUrl, scopes: readonly SiteUrl[]): boolean {
  return scopes.some((scope) => covers(scope, url) || isSamePage(scope, url));
}

export function countKept(holdings: SiteHoldings, scopes: readonly SiteUrl[]): KeptPages {
  const kept = { pages: 0, in_search: 0, in_archive: 0, on_web: 0, for_assistants: 0 };
  for (const [url, { isInSearch, isInArchive, hiddenFrom }] of holdings) {
    if (!isInScope(parseUrl(url), scopes)) continue;
    kept.pages++;
    if (isInSearch) kept.in_search++;
    if (isInArchive) kept.in_archive++;
    if (!(hiddenFrom & HIDDEN_FROM.web)) kept.on_web++;
    if (!(hiddenFrom & HIDDEN_FROM.model)) kept.for_assistants++;
  }
  return kept;
}

export function countNewlyHidden(before: SiteHoldings, after: SiteHoldings): NewlyHidden {
  const hidden = { hidden_from_web: 0, hidden_from_assistants: 0 };
  for (const [url, { hiddenFrom }] of before) {
    const added = (after.get(url)?.hiddenFrom ?? 0) & ~hiddenFrom;
    if (added & HIDDEN_FROM.web) hidden.hidden_from_web++;
    if (added & HIDDEN_FROM.model) hidden.hidden_from_assistants++;
  }
  return hidden;
}
