import { entryFor } from '../../errors/codes.js';
import type { PorchlightError } from '../../errors/error.js';
import { cleanLine } from '../../formats/clean-text.js';
import { GEMINI_PORT } from '../../formats/gemini-url.js';
import { formatAuthority } from '../../formats/host.js';
import { formatDuration } from '../../formats/quantities.js';
import { shellWord } from '../../formats/shell-word.js';
import { type ErrorResult, toErrorResult } from '../../page/results/error.js';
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

/** An error's next step for a person, who sees no fields and has commands in place of tools. */
export function adviceFor(error: ErrorResult['error']): string {
  const { code, next_step, retry_after_seconds: wait, host, port, presented_fingerprint: presented } = error;
  const site = host && port && shellWord(formatAuthority({ host, port }, GEMINI_PORT));
  const facts = {
    wait: wait === undefined ? undefined : formatDuration(wait),
    pin: site && presented ? `${site} ${presented}` : undefined,
  };
  return entryFor(code)?.forPerson?.(facts) ?? next_step;
}
