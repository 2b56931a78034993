import type { ErrorKind } from './codes/entry.js';
import { ERRORS, type ErrorCode } from './codes.js';

/** Facts that go into an error result under these names. Only `meta` and `host` may hold a server's words. */
export interface ErrorDetails {
  readonly status?: number;
  readonly temporary?: boolean;
  readonly meta?: string;
  readonly retry_after_seconds?: number;
  /** Whose certificate changed. After a redirect of robots.txt, that need not be the host that was asked for. */
  readonly host?: string;
  readonly port?: number;
  readonly presented_fingerprint?: string;
  readonly pinned_fingerprint?: string;
  readonly same_key?: boolean | null;
  readonly pin_expired?: boolean;
}

export interface ErrorOptions {
  readonly nextStep?: string;
  readonly details?: ErrorDetails;
  /** The local file concerned. It is shown in a terminal and in the log, never to a model or a visitor. */
  readonly location?: string;
  readonly cause?: unknown;
}

/** A failure with a code from the table. Its message and next step never quote a server. */
export class PorchlightError extends Error {
  override readonly name = 'PorchlightError';
  readonly code: ErrorCode;
  readonly kind: ErrorKind;
  readonly nextStep: string;
  readonly details: ErrorDetails;
  readonly location: string | undefined;

  constructor(code: ErrorCode, message: string = ERRORS[code].message, options: ErrorOptions = {}) {
    super(message, { cause: options.cause });
    this.code = code;
    this.kind = ERRORS[code].kind;
    this.nextStep = options.nextStep ?? ERRORS[code].nextStep;
    this.details = options.details ?? {};
    this.location = options.location;
  }
}

export function hasCode(error: unknown, code: ErrorCode): error is PorchlightError {
  return error instanceof PorchlightError && error.code === code;
}

export function hasKind(error: unknown, ...kinds: ErrorKind[]): error is PorchlightError {
  return error instanceof PorchlightError && kinds.includes(error.kind);
}
