import type { CrawledReply } from '../../crawl/ask.js';
import { hasContent } from '../../page/page.js';
import { isCut } from '../../page/reply.js';
import type { Library } from '../library.js';
import { absenceOf, applyAbsence, type Removed } from '../removal.js';
import type { CrawlPlan } from './plan.js';

export interface KeptAnswer {
  readonly isIndexed: boolean;
  readonly isCaptured: boolean;
  readonly removed: Removed;
}

/** Parses and judges one answer. The change that it gives puts it into search and the archive, as far as the rules allow. */
export function prepareAnswer(library: Library, plan: CrawlPlan, { page, reply }: CrawledReply): () => KeptAnswer {
  const { captures, policy, search } = library;
  const judge = policy.newJudge();
  const keptAs = plan.keepsVersions(page.url) ? 'version' : 'copy';
  const isCapturable =
    page.kind === 'failure' ? absenceOf(page) === 'missing' : page.kind !== 'binary' || keptAs === 'version';
  const addToSearch = (): (() => boolean) => {
    if (!hasContent(page) || plan.isSelfIndexed(page.url)) return () => false;
    // A whole page from last time is worth more than a part of today's.
    if (isCut(page) && page.incomplete !== 'size' && search.has(page.url.href)) return () => true;
    const put = search.prepare([{ page, fetchedAt: reply.fetchedAt }], judge);
    return () => !plan.isSelfIndexed(page.url) && put() === 1;
  };
  const index = addToSearch();
  judge.verdictOn(page.url);
  return () => {
    judge.refresh();
    const isIndexed = index();
    const mayCapture = isCapturable && judge.mayKeep(page.url, 'archive');
    return {
      isIndexed,
      isCaptured: mayCapture && captures.keep(reply, reply.fetchedAt, keptAs) === 'added',
      removed: applyAbsence(library, page),
    };
  };
}
