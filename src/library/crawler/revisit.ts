import { createHash } from 'node:crypto';
import type { UrlOutcome } from '../../crawl/site-walk.js';
import { statusClass } from '../../formats/gemini-header.js';
import { DAY_MS } from '../../formats/time.js';
import { isCut } from '../../page/reply.js';
import type { QueuedUrlRow } from '../../store/library/crawl-store.js';

type Memory = Pick<QueuedUrlRow, 'answer' | 'unchangedSince'>;

export const PROMPT = 'prompt';
const LONGEST_REST_MS = 30 * DAY_MS;

/**
 * When a page is next due. It rests for half as long as it has been seen unchanged, so one that changes often is read at
 * every run, and one that never does about once a month.
 */
export function nextVisit(before: Memory | undefined, outcome: UrlOutcome, now: number): Memory & { dueAt: number } {
  const known = { answer: before?.answer ?? null, unchangedSince: before?.unchangedSince ?? null };
  if (outcome.kind === 'trapped') return { ...known, dueAt: now + LONGEST_REST_MS };
  const answer = answerOf(outcome);
  if (answer === null) return { ...known, dueAt: now };
  const unchangedSince = (answer === known.answer ? known.unchangedSince : null) ?? now;
  const isGone = outcome.kind === 'answered' && outcome.reply.header?.status === 52;
  const restMs = isGone ? LONGEST_REST_MS : Math.min(LONGEST_REST_MS, (now - unchangedSince) / 2);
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
