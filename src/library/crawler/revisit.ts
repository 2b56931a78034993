import { createHash } from 'node:crypto';
import type { UrlOutcome } from '../../crawl/site-walk.js';
import { statusClass } from '../../formats/gemini-header.js';
import { isCut } from '../../page/reply.js';
import type { QueuedUrlRow } from './crawl-store.js';
import { LONGEST_REST_MS } from './crawl-store.js';

type VisitHistory = Pick<QueuedUrlRow, 'answer' | 'unchangedSince'>;

export const PROMPT = 'prompt';

/**
 * When a page is next due. It rests for half as long as it has been seen unchanged, so one that changes often is read at
 * every run, and one that never does about once a month.
 */
export function nextVisit(
  before: VisitHistory | undefined,
  outcome: UrlOutcome,
  now: number,
): VisitHistory & { dueAt: number } {
  const known = { answer: before?.answer ?? null, unchangedSince: before?.unchangedSince ?? null };
  if (outcome.kind === 'trapped') return { ...known, dueAt: now + LONGEST_REST_MS };
  const answer = answerOf(outcome);
  if (answer === null) return { ...known, dueAt: now };
  const unchangedSince = (answer === known.answer ? known.unchangedSince : null) ?? now;
  const restMs = Math.min(LONGEST_REST_MS, (now - unchangedSince) / 2);
  return { answer, unchangedSince, dueAt: now + Math.max(1, Math.round(restMs)) };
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
