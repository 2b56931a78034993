import type { PorchlightError } from '../../errors/error.js';
import { cleanLine } from '../../formats/clean-text.js';
import { type ErrorResult, toErrorResult } from '../../page/results/error.js';
import { adviceFor } from './advice.js';
import { paint, printJson } from './output.js';

/** Says what went wrong and what to do next, and makes the exit status 1. */
export function reportFailure(error: PorchlightError, asJson = false): void {
  reportErrorResult(toErrorResult(error), asJson, error.location);
}

export function reportErrorResult(result: ErrorResult, asJson: boolean, location?: string): void {
  process.exitCode = 1;
  if (asJson) printJson(result);
  const { code, message, meta, presented_fingerprint, pinned_fingerprint } = result.error;
  const headline = `${paint(['red', 'bold'], 'error:', process.stderr)} ${cleanLine(location ? `${location}: ${message}` : message)}`;
  const lines = [
    meta && `The server says: ${JSON.stringify(meta)}`,
    pinned_fingerprint && `Pinned:    ${pinned_fingerprint}${result.error.pin_expired ? ' (expired)' : ''}`,
    presented_fingerprint && `Presented: ${presented_fingerprint}${result.error.same_key ? ' (same key)' : ''}`,
    `${adviceFor(result.error)} ${paint('dim', `[${code}]`, process.stderr)}`,
  ];
  // A bad setting is one line, which is all that an MCP client's log is likely to show.
  process.stderr.write(`${[headline, ...lines.filter(Boolean)].join(code === 'INVALID_SETTING' ? ' ' : '\n  ')}\n`);
}
