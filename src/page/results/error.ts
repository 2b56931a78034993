import * as z from 'zod';
import { entryFor } from '../../errors/codes.js';
import type { PorchlightError } from '../../errors/error.js';
import { type RequestInfo, requestFields, untrusted } from './common.js';

export const errorResult = z.object({
  kind: z.literal('error'),
  error: z.object({
    code: z.string(),
    message: z.string(),
    next_step: z.string(),
    status: z.number().optional(),
    temporary: z.boolean().optional(),
    meta: untrusted("the server's own message").optional(),
    retry_after_seconds: z.number().optional(),
    host: untrusted('the host whose certificate changed').optional(),
    port: z.number().optional(),
    presented_fingerprint: z.string().optional(),
    pinned_fingerprint: z.string().optional(),
    same_key: z.boolean().nullable().optional().describe('Null if the pinned key was never seen'),
    pin_expired: z.boolean().optional(),
  }),
  ...requestFields,
});
export type ErrorResult = z.infer<typeof errorResult>;

export function toErrorResult(
  { code, message, nextStep, details }: PorchlightError,
  info: RequestInfo = {},
): ErrorResult {
  return { kind: 'error', error: { code, message, next_step: nextStep, ...details }, request_info: info };
}

/** Whether an archived copy is worth offering. A server that asks for a pause is not down. */
export function meansSiteIsDown({ code, status }: ErrorResult['error']): boolean {
  const kind = entryFor(code)?.kind;
  return kind === 'dns' || kind === 'connection' || (kind === 'temporary' && status !== 44);
}
