import { MemoryFrontier } from '../../crawl/frontier.js';
import { walk } from '../../crawl/walk.js';
import { hasKind } from '../../errors/error.js';
import { originOf } from '../../formats/url.js';
import type { Role } from '../../gate/consent.js';
import type { Core } from '../../gate/core.js';
import { destinationOf } from '../destination.js';
import type { LintOptions, LintRun } from '../lint-run.js';
import type { Target } from '../site.js';

export const DEFAULT_MAX_PAGES = 200;
/** A person is waiting, so a longer pause ends the run. */
export const LONGEST_HOLD_SECONDS = 15;
/** A header or an error line tells all that is needed. */
const SAMPLE_BYTES = 4096;

export interface LiveOptions extends LintOptions {
  /** `linter`, and `webproxy` beside it where the report is shown over HTTP. */
  readonly roles: readonly Role[];
  readonly maxPages: number;
  /** Check links to other sites too. */
  readonly external?: boolean;
  /** Send malformed requests. Only the server's owner may ask for this. */
  readonly ownServer?: boolean;
}

export function skipExternalLinks({ omissions }: LintRun, targets: readonly Target[]): void {
  for (const { isOwn, url } of targets) omissions.add(isOwn ? 'outside' : 'external', url.href);
}

/** Asks once for each URL beyond the part that is being checked. Only redirects are followed from there. */
export async function checkExternalLinks(
  core: Core,
  run: LintRun,
  targets: readonly Target[],
  { roles, signal, maxPages, onProgress }: Omit<LiveOptions, 'external'>,
): Promise<void> {
  const { omissions } = run;
  const urls = targets.map(({ url }) => url);
  for (const { href } of urls.slice(maxPages)) omissions.add('limit', href);
  const frontier = new MemoryFrontier(urls.slice(0, maxPages));
  let done = 0;
  const setAside = await walk(core, {
    frontier,
    roles,
    signal,
    longestHoldSeconds: LONGEST_HOLD_SECONDS,
    follows: (_url, _source, by) => by === 'redirect',
    sendOptions: () => ({ maxBytes: SAMPLE_BYTES }),
    commit(outcome, found) {
      frontier.markDone(outcome.queued, found);
      const { url } = outcome.queued;
      run.targetAt(url).destination = destinationOf(outcome);
      if (outcome.kind === 'barred' || outcome.kind === 'action') omissions.add(outcome.kind, url.href);
      if (outcome.kind === 'needs_input') omissions.add('input', url.href);
      onProgress?.(++done, done + frontier.size, url.href);
    },
  });

  for (const { url } of frontier.waiting) {
    const error = setAside.find(({ site }) => site === originOf(url))?.error;
    const cause = error?.cause ?? error;
    // A site that is up, and only will not or may not be asked, has no broken link to its name.
    if (hasKind(cause, 'dns', 'connection')) run.targetAt(url).destination = { kind: 'failed', error: cause };
    else omissions.add('externalHeld', url.href);
  }
}
