import type { CrawledReply } from '../../crawl/ask.js';
import type { UrlOutcome } from '../../crawl/site-walk.js';
import { PorchlightError } from '../../errors/error.js';
import { originOf } from '../../formats/url.js';
import { failureOf } from '../../page/failure.js';
import { hasContent } from '../../page/page.js';
import type { CrawlPlan } from './plan.js';
import type { SkipReason } from './report.js';

const NEXT_STEP = 'Give the URL of a public page or menu.';

/** Why a URL that the crawl was given led to no page, or null if all is well. */
export function failureAtStart(plan: CrawlPlan, outcome: UrlOutcome): PorchlightError | null {
  if (outcome.kind === 'failed')
    return outcome.error.code === 'CONTENT_FILTERED' ? passedAtStart('not_text') : outcome.error;
  if (outcome.kind !== 'answered') return passedAtStart(outcome.kind === 'skipped' ? 'needs_input' : outcome.kind);
  const { page, targets } = outcome;
  if (page.kind === 'failure') return failureOf(page);
  if (page.kind === 'input' || page.kind === 'certificate') return passedAtStart('needs_input');
  if (page.kind !== 'redirect' || targets.some((target) => plan.reaches(target, page.url))) return null;
  return new PorchlightError('INVALID_REDIRECT', 'It redirects to a place that is not under the URLs given.', {
    nextStep: 'See where with `porchlight fetch`, and crawl that URL.',
  });
}

export function passedAtStart(reason: SkipReason): PorchlightError | null {
  switch (reason) {
    case 'barred':
      return new PorchlightError('BLOCKED_BY_ROBOTS');
    case 'forgotten':
      return new PorchlightError('FORGOTTEN');
    case 'needs_input':
      return new PorchlightError('INVALID_REQUEST', 'It takes input or an identity, and a crawl gives neither.', {
        nextStep: NEXT_STEP,
      });
    case 'not_text':
      return new PorchlightError('INVALID_REQUEST', 'It is not text, so there is nothing to search.', {
        nextStep: 'Keep the file with `porchlight archive save`, or add a self-index with `porchlight submit`.',
      });
    default:
      return null;
  }
}

/** The other host name that a start page's links lead to, if none leads further into the site. Often it is the site's own. */
export function otherHostOf(plan: CrawlPlan, { page, targets }: CrawledReply): string | null {
  const onward = targets.filter(({ href }) => href !== page.url.href);
  if (!hasContent(page) || onward.some((target) => plan.reaches(target, page.url))) return null;
  const counts = new Map<string, number>();
  for (const origin of onward.map(originOf)) counts.set(origin, (counts.get(origin) ?? 0) + 1);
  const [origin, count = 0] = [...counts].sort((a, b) => b[1] - a[1])[0] ?? [];
  return origin && origin !== originOf(page.url) && count > onward.length / 2 ? `${origin}/` : null;
}
