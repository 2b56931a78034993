import type { CrawledReply } from '../../crawl/ask.js';
import { hasContent } from '../../page/page.js';
import { isCut } from '../../page/reply.js';
import type { Library } from '../library.js';
import { absenceOf, noteOutcome } from '../outcome.js';
import type { Removed } from '../removal.js';
import type { CrawlPlan } from './plan.js';

export interface Kept {
  readonly isIndexed: boolean;
  readonly isCaptured: boolean;
  readonly removed: Removed;
}

/** Puts one answer into search and the archive, each as far as the kept rules allow. Call it within a transaction. */
export function keepAnswer(library: Library, plan: CrawlPlan, answer: CrawledReply): Kept {
  return {
    isIndexed: addToSearch(library, plan, answer),
    isCaptured: addToArchive(library, plan, answer),
    removed: noteOutcome(library, answer.page),
  };
}

function addToSearch({ search }: Library, plan: CrawlPlan, { page, reply }: CrawledReply): boolean {
  if (!hasContent(page) || plan.isSelfIndexed(page.url)) return false;
  // A whole page from last time is worth more than a part of today's.
  if (isCut(page) && page.incomplete !== 'size' && search.has(page.url.href)) return true;
  return search.put(page, reply.fetchedAt);
}

function addToArchive(
  { captures, consent, forgotten }: Library,
  plan: CrawlPlan,
  { page, reply }: CrawledReply,
): boolean {
  if (forgotten.covers(page.url) || !consent.allows(page.url, ['archive'])) return false;
  if (page.kind === 'failure' && absenceOf(page) !== 'missing') return false;
  const as = plan.keepsVersions(page.url) ? 'version' : 'copy';
  return (as === 'version' || page.kind !== 'binary') && captures.keep(reply, reply.fetchedAt, as) === 'added';
}
