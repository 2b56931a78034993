import { entryFor } from '../../errors/codes.js';
import { GEMINI_PORT } from '../../formats/gemini-url.js';
import { formatAuthority } from '../../formats/host.js';
import { formatDuration } from '../../formats/quantities.js';
import { shellWord } from '../../formats/shell-word.js';
import type { ErrorResult } from '../../page/results/error.js';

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
