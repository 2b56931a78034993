import { createHash } from 'node:crypto';
import type { UrlOutcome } from '../../crawl/site-walk.js';
import { statusClass } from '../../formats/gemini-header.js';
import { DAY_MS } from '../../formats/time.js';
import { logOf } from '../../page/feed.js';
import type { Page } from '../../page/page.js';
import { isCut } from '../../page/reply.js';
import { LONGEST_REST_MS, type VisitHistory } from './crawl-store.js';

export const PROMPT = 'prompt';

export interface VisitFacts {
  readonly now: number;
  /** The URL was named, so new pages are likely to be linked from it. */
  readonly isStart: boolean;
  /** Nobody asked for this run: it is one of many that the portal starts. */
  readonly isScheduled: boolean;
}

/**
 * When a page is next due. It rests for half as long as it has been seen unchanged, so one that changes often is read at
 * every run, and one that never does about once a month. A feed rests for a day at most.
 */
export function nextVisit(
  before: VisitHistory | undefined,
  outcome: UrlOutcome,
  { now, isStart, isScheduled }: VisitFacts,
): VisitHistory & { dueAt: number } {
  const known = {
    answer: before?.answer ?? null,
    unchangedSince: before?.unchangedSince ?? null,
    size: before?.size ?? 0,
  };
  if (outcome.kind === 'trapped') return { ...known, dueAt: now + LONGEST_REST_MS };
  const answer = answerOf(outcome);
  const isWatched = isStart || (outcome.kind === 'answered' && isLog(outcome.page));
  // A feed's readers expect a new post within a day. Another page is not worth more than a daily request on a schedule.
  const [shortest, longest] = isWatched ? [1, DAY_MS] : [isScheduled ? DAY_MS : 1, LONGEST_REST_MS];
  if (answer === null) return { ...known, dueAt: isScheduled ? now + shortest : now };
  const unchangedSince = Math.min(now, (answer === known.answer ? known.unchangedSince : null) ?? now);
  const size = outcome.kind === 'answered' ? outcome.reply.body.length : 0;
  const restMs = Math.max(shortest, Math.min(longest, Math.round((now - unchangedSince) / 2)));
  return { answer, unchangedSince, size, dueAt: now + restMs };
}

function isLog(page: Page): boolean {
  return (page.kind === 'menu' || page.kind === 'gemtext' || page.kind === 'text') && logOf(page) !== null;
}

/** Null where nothing was learnt of the page. */
function answerOf(outcome: UrlOutcome): string | null {
  if (outcome.kind === 'failed' && outcome.error.code === 'CONTENT_FILTERED') return 'not text';
  if (outcome.kind !== 'answered') return null;
  const { reply, page } = outcome;
  if (page.kind === 'input') return PROMPT;
  if (reply.header && statusClass(reply.header.status) === 'temporary') return null;
  if (isCut(reply) && reply.incomplete !== 'size') return null;
  return createHash('sha256')
    .update(reply.header?.raw ?? '')
    .update(reply.body)
    .digest('base64')
    .slice(0, 16);
}
