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
  /** How many are hidden, to be deleted from search or the archive when a changed certificate is accepted. */
  readonly hidden_until_accepted: number;
}

/** Pages that are still kept, and that this audience was shown until now. */
export interface NewlyHidden {
  /** From everyone, by a no that came under a certificate with another key. These are not counted again below. */
  readonly hidden_until_accepted: number;
  readonly hidden_from_web: number;
  readonly hidden_from_assistants: number;
}

interface Holding {
  readonly isInSearch: boolean;
  readonly isInArchive: boolean;
  /** The audiences that are shown neither its search result nor a copy, as `HIDDEN_FROM` bits. */
  readonly hiddenFrom: number;
  readonly awaitsDeletion: boolean;
}

const AUDIENCES = HIDDEN_FROM.web | HIDDEN_FROM.model;

/** By URL. */
export type SiteHoldings = ReadonlyMap<string, Holding>;

export function holdingsOf({ captures, database, policy }: Library, origin: string): SiteHoldings {
  const holdings = new Map<string, Holding>();
  for (const { url, parent, hiddenFrom: bits } of new PageStore(database).under(`${origin}/`)) {
    if (parent !== null || bits & HIDDEN_FROM.everyone) continue;
    const awaitsDeletion = (bits & HIDDEN_FROM.searchUnverified) !== 0;
    const hiddenFrom = awaitsDeletion ? AUDIENCES : bits;
    holdings.set(url, { isInSearch: true, isInArchive: false, hiddenFrom, awaitsDeletion });
  }
  const judge = policy.newJudge();
  for (const url of captures.urls(`${origin}/`)) {
    const hasCopy = (mask: number): boolean =>
      captures.finder(mask).contentAtOrBefore(url, Number.MAX_SAFE_INTEGER) !== null;
    if (!hasCopy(0)) continue;
    const bits = judge.verdictOn(url).hiddenFrom;
    const isCopyBarred = (bits & HIDDEN_FROM.archiveUnverified) !== 0;
    const hidden = (bit: number): number => (isCopyBarred || bits & bit || !hasCopy(bit) ? bit : 0);
    const result = holdings.get(url);
    const hiddenFrom = (hidden(HIDDEN_FROM.web) | hidden(HIDDEN_FROM.model)) & (result?.hiddenFrom ?? ~0);
    const awaitsDeletion = isCopyBarred || Boolean(result?.awaitsDeletion);
    holdings.set(url, { isInSearch: result !== undefined, isInArchive: true, hiddenFrom, awaitsDeletion });
  }
  return holdings;
}

/** Whether a page is beneath one of the URLs, or is one of them by any of its names. */
export function isInScope(url: SiteUrl, scopes: readonly SiteUrl[]): boolean {
  return scopes.some((scope) => covers(scope, url) || isSamePage(scope, url));
}

export function countKept(holdings: SiteHoldings, scopes: readonly SiteUrl[]): KeptPages {
  const kept = { pages: 0, in_search: 0, in_archive: 0, on_web: 0, for_assistants: 0, hidden_until_accepted: 0 };
  for (const [url, { isInSearch, isInArchive, hiddenFrom, awaitsDeletion }] of holdings) {
    if (!isInScope(parseUrl(url), scopes)) continue;
    kept.pages++;
    if (isInSearch) kept.in_search++;
    if (isInArchive) kept.in_archive++;
    if (!(hiddenFrom & HIDDEN_FROM.web)) kept.on_web++;
    if (!(hiddenFrom & HIDDEN_FROM.model)) kept.for_assistants++;
    if (awaitsDeletion) kept.hidden_until_accepted++;
  }
  return kept;
}

export function countNewlyHidden(before: SiteHoldings, after: SiteHoldings): NewlyHidden {
  const hidden = { hidden_from_web: 0, hidden_from_assistants: 0, hidden_until_accepted: 0 };
  for (const [url, { hiddenFrom, awaitsDeletion }] of before) {
    if (!awaitsDeletion && after.get(url)?.awaitsDeletion) {
      hidden.hidden_until_accepted++;
      continue;
    }
    const added = (after.get(url)?.hiddenFrom ?? 0) & ~hiddenFrom;
    if (added & HIDDEN_FROM.web) hidden.hidden_from_web++;
    if (added & HIDDEN_FROM.model) hidden.hidden_from_assistants++;
  }
  return hidden;
}
