// What a run of a crawl reports, and how each URL counts in that.
import type { CrawledReply } from '../../crawl/ask.js';
import type { QueuedUrl } from '../../crawl/frontier.js';
import type { UrlOutcome } from '../../crawl/site-walk.js';
import { PorchlightError } from '../../errors/error.js';
import { originOf } from '../../formats/url.js';
import { failureOf } from '../../page/failure.js';
import { hasContent } from '../../page/page.js';
import { problemOf, type SiteProblem } from '../problem.js';
import type { CrawlPlan } from './plan.js';

export type SkipReason = keyof CrawlReport['skipped'];

/** What one run did. URLs in it are the sites' own words. */
export class CrawlReport {
  resumed = false;
  /** False after Ctrl-C. */
  finished = false;
  /** Pages that answered with content. */
  read = 0;
  /** Of those, how many are in search. */
  indexed = 0;
  /** New copies and versions. */
  captured = 0;
  failed = 0;
  /** Known pages that were left alone, since they seldom change or were read lately. */
  not_due = 0;
  /** URLs left for the next run. */
  waiting = 0;
  removed_from_search = 0;
  removed_from_archive = 0;
  skipped = {
    barred: 0,
    forgotten: 0,
    self_indexed: 0,
    not_text: 0,
    needs_input: 0,
    action: 0,
    trapped: 0,
    over_quota: 0,
  };
  readonly self_indexes: { readonly url: string; readonly pages: number }[] = [];
  readonly traps: { readonly shape: string; readonly url: string }[] = [];
  /** `error` is null where the site's budget ran out. */
  readonly set_aside: { readonly site: string; readonly error: SiteProblem | null }[] = [];
  /** The URLs given that led to no page. */
  readonly refused: { readonly url: string; readonly error: SiteProblem }[] = [];
  /** The first thousand of the pages that `failed` counts. */
  readonly failures: { readonly url: string; readonly linked_from: string | null; readonly error: SiteProblem }[] = [];
  /** The URLs given whose links lead to another host name, and to nothing under themselves. */
  readonly links_elsewhere: { readonly url: string; readonly site: string }[] = [];
  /** Invited sites whose robots.txt no longer says yes. They were taken off the list. */
  readonly uninvited: string[] = [];
}

/** What became of a URL in the walk, or why the run did not ask for it. */
export type CrawlOutcome = UrlOutcome | { readonly queued: QueuedUrl; readonly kind: SkipReason };

const MAX_LISTED_FAILURES = 1000;

const SKIPPED_AT_START: Partial<Record<SkipReason, () => PorchlightError>> = {
  barred: () => new PorchlightError('BLOCKED_BY_ROBOTS'),
  forgotten: () => new PorchlightError('FORGOTTEN'),
  needs_input: () =>
    new PorchlightError('INVALID_REQUEST', 'It takes input or an identity, and a crawl gives neither.', {
      nextStep: 'Give the URL of a public page or menu.',
    }),
  action: () =>
    new PorchlightError('INVALID_REDIRECT', 'A redirect leads there, and asking for it may change something.', {
      nextStep: 'If it is only a page, crawl it by that URL.',
    }),
  not_text: () =>
    new PorchlightError('INVALID_REQUEST', 'It is not text, so there is nothing to search.', {
      nextStep: 'Keep the file with `porchlight archive save`, or add a self-index with `porchlight submit`.',
    }),
};

/** Counts a URL once. If the crawl was given it and it led to no page, the report also says why. */
export function countOutcome(report: CrawlReport, plan: CrawlPlan, outcome: CrawlOutcome): void {
  const { url, from } = outcome.queued;
  const isStart = plan.isStart(outcome.queued);
  const whyNoPage = whyNoPageAt(outcome);
  const refuse = (error?: PorchlightError): void => {
    if (error && isStart) report.refused.push({ url: url.href, error: problemOf(error) });
  };
  if (typeof whyNoPage === 'string') {
    report.skipped[whyNoPage]++;
    refuse(SKIPPED_AT_START[whyNoPage]?.());
  } else if (whyNoPage) {
    if (++report.failed <= MAX_LISTED_FAILURES)
      report.failures.push({ url: url.href, linked_from: from, error: problemOf(whyNoPage) });
    refuse(whyNoPage);
  }
  if (whyNoPage || outcome.kind !== 'answered') return;
  if (hasContent(outcome.page)) report.read++;
  if (!isStart || outcome.targets.some((target) => target.href !== url.href && plan.reaches(target, url))) return;
  const site = hasContent(outcome.page) && mostLinkedSite(outcome);
  if (site && site !== originOf(url)) report.links_elsewhere.push({ url: url.href, site: `${site}/` });
  if (outcome.page.kind !== 'redirect') return;
  const nextStep = 'See where with `porchlight fetch`, and crawl that URL.';
  refuse(new PorchlightError('INVALID_REDIRECT', 'It redirects to no other page under the URLs given.', { nextStep }));
}

/** Null for content or a redirect. */
function whyNoPageAt(outcome: CrawlOutcome): SkipReason | PorchlightError | null {
  if (outcome.kind === 'failed') return outcome.error.code === 'CONTENT_FILTERED' ? 'not_text' : outcome.error;
  if (outcome.kind !== 'answered') return outcome.kind;
  const { page } = outcome;
  if (page.kind === 'failure') return failureOf(page);
  return page.kind === 'input' || page.kind === 'certificate' ? 'needs_input' : null;
}

/** Where over half of a page's links lead. Often it is the same site under another host name. */
function mostLinkedSite({ page, targets }: CrawledReply): string | undefined {
  const onward = targets.filter(({ href }) => href !== page.url.href).map(originOf);
  const counts = new Map<string, number>();
  for (const origin of onward) counts.set(origin, (counts.get(origin) ?? 0) + 1);
  return [...counts].find(([, count]) => count > onward.length / 2)?.[0];
}
