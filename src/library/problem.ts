import type { ErrorCode } from '../errors/codes.js';
import { hasKind, PorchlightError } from '../errors/error.js';

/** A failure at one site, as a report lists it. */
export interface SiteProblem {
  readonly code: ErrorCode;
  readonly message: string;
  readonly next_step: string;
  readonly retry_after_seconds?: number;
}

export function problemOf({ code, message, nextStep, details }: PorchlightError): SiteProblem {
  const wait = details.retry_after_seconds;
  return { code, message, next_step: nextStep, ...(wait !== undefined && { retry_after_seconds: wait }) };
}

/** Gives back an error that concerns one site. One that would stop all work, such as a full disk, is thrown on. */
export function siteError(error: unknown): PorchlightError {
  if (error instanceof PorchlightError && !hasKind(error, 'store', 'locked', 'system')) return error;
  throw error;
}

/** Whether nothing answered at all. A refusal, a hold or a changed certificate shows that somebody is there. */
export function meansUnreachable(error: PorchlightError): boolean {
  const fault = error.code === 'ROBOTS_UNAVAILABLE' ? error.cause : error;
  return hasKind(fault, 'dns', 'connection');
}
