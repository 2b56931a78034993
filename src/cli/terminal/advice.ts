import { GEMINI_PORT } from '../../formats/gemini-url.js';
import { formatAuthority } from '../../formats/host.js';
import { formatDuration } from '../../formats/quantities.js';
import type { ErrorResult } from '../../page/results/error.js';
import { shellWord } from './shell-word.js';

/** An error's next step for a person, who sees no fields and has commands in place of tools. */
export function adviceFor(error: ErrorResult['error']): string {
  const { code, next_step, retry_after_seconds: wait, host, port, presented_fingerprint: presented } = error;
  if (code !== 'CERTIFICATE_CHANGED')
    return next_step.replace('retry_after_seconds', wait === undefined ? 'a while' : formatDuration(wait));
  if (!host || !port || !presented)
    return 'Run `porchlight fetch` on that site to see both certificates, and how to accept the new one.';
  const site = shellWord(formatAuthority({ host, port }, GEMINI_PORT));
  return `This is a renewal or an interception. If you accept it, run: porchlight trust pin ${site} ${presented}`;
}
