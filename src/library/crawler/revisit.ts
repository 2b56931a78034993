import { createHash } from 'node:crypto';
import type { UrlOutcome } from '../../crawl/site-walk.js';
import { statusClass } from '../../formats/gemini-header.js';
import { DAY_MS } from '../../formats/time.js';
import { logOf } from '../../page/feed.js';
import type { Page } from '../../page/page.js';
import { isCut } from '../../page/reply.js';
import { LONGEST_REST_MS, type VisitHistory } from './crawl-store.js';

export const PROMPT = 'prompt';

export interface NextVisit extends VisitHistory {
  readonly dueAt: number;
  /** Until then it is not due in a crawl that was given no URL. */
  readonly restsUntil: number;
}

/**
 * When a page is next due. It rests for half as long as it has been seen unchanged, so one that never changes is read
 * about once a month. New posts show up on logs and on the page where a crawl starts, so those rest for a day at most.
 */
export function nextVisit(
  before: VisitHistory | undefined,
  outcome: UrlOutcome,
  now: number,
  isStart: boolean,
): NextVisit {
  const known = {
    answer: before?.answer ?? null,
    unchangedSince: before?.unchangedSince ?? null,
    size: before?.size ?? 0,
  };
  const isWatched = isStart || (outcome.kind === 'answered' && isLog(outcome.page));
  const restsUntil = isWatched ? now : now + DAY_MS;
  const answer = answerOf(outcome);
  if (answer === null) return { ...known, restsUntil, dueAt: outcome.kind === 'trapped' ? now + LONGEST_REST_MS : now };
  const unchangedSince = Math.min(now, (answer === known.answer ? known.unchangedSince : null) ?? now);
  const size = outcome.kind === 'answered' ? outcome.reply.body.length : 0;
  const restMs = Math.min(isWatched ? DAY_MS : LONGEST_REST_MS, Math.round((now - unchangedSince) / 2));
  return { answer, unchangedSince, size, restsUntil, dueAt: now + Math.max(1, restMs) };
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
