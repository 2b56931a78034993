import { PorchlightError } from '../errors/error.js';
import { statusClass } from '../formats/gemini-header.js';
import type { StatusPage } from './page.js';

const MEANINGS: Readonly<Record<number, readonly [meaning: string, nextStep?: string]>> = {
  41: ['the server is unavailable'],
  42: ['a script on the server failed'],
  43: ['a proxy failed'],
  44: ['slow down', 'Leave this host alone for retry_after_seconds. Nothing will be sent to it before then.'],
  51: ['not found'],
  52: ['gone for good', 'Do not ask for this page again.'],
  53: ['this server does not serve that host', 'Check the host name and port in the URL.'],
  59: ['bad request', 'Check the URL and the input.'],
};

/** The error that a failing status or a Gopher error line amounts to. The server's words go in `meta` alone. */
export function failureOf({ status, meta }: StatusPage & { kind: 'failure' }, heldForMs = 0): PorchlightError {
  if (status === null) return new PorchlightError('GOPHER_ERROR', undefined, { details: { meta } });
  const temporary = statusClass(status) === 'temporary';
  const [meaning = `a ${temporary ? 'temporary' : 'permanent'} failure`, nextStep] = MEANINGS[status] ?? [];
  const details = {
    status,
    temporary,
    meta,
    ...(heldForMs > 0 && { retry_after_seconds: Math.ceil(heldForMs / 1000) }),
  };
  const message = `The capsule answered with status ${status}: ${meaning}.`;
  return new PorchlightError(temporary ? 'TEMPORARY_ERROR' : 'PERMANENT_ERROR', message, { nextStep, details });
}
