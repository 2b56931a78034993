import { MemoryFrontier, type QueuedUrl } from '../../crawl/frontier.js';
import type { UrlOutcome } from '../../crawl/site-walk.js';
import { walk } from '../../crawl/walk.js';
import { mediaTypeOfFile } from '../../formats/file-types.js';
import { itemKind } from '../../formats/gopher-types.js';
import { isUnder } from '../../formats/scope.js';
import { siteFolderOf } from '../../formats/site.js';
import { type SiteUrl, tryParseUrl } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import type { SendOptions } from '../../gate/send.js';
import { destinationOf } from '../destination.js';
import { isSelfIndex } from '../document.js';
import type { LintRun } from '../lint-run.js';
import { type LiveOptions, LONGEST_HOLD_SECONDS } from './external-links.js';
import { notePage, noteRobots } from './replies.js';

/** Enough of a picture or an archive to tell what it is. The rest would only cost its owner bandwidth. */
const SAMPLE_BYTES = 65_536;
const LEFT_OUT = { barred: 'uninvited', needs_input: 'input', action: 'action', trapped: 'trapped' } as const;

/** Reads the pages under the site's root. Says how that ended. */
export async function walkPages(
  core: Core,
  run: LintRun,
  options: LiveOptions,
): Promise<'finished' | 'limit' | 'stopped'> {
  const { site, omissions } = run;
  const { roles, signal, maxPages, onProgress } = options;
  const frontier = new MemoryFrontier([site.root]);
  const follows = (url: SiteUrl): boolean => isUnder(site.root, url);
  let [done, closesPromptly] = [0, true];

  const commit = async (outcome: UrlOutcome, found: readonly QueuedUrl[]): Promise<void> => {
    frontier.markDone(outcome.queued, found);
    const { url } = outcome.queued;
    onProgress?.(++done, done + frontier.size, url.href);
    if (outcome.kind === 'failed') run.targetAt(url).destination = destinationOf(outcome);
    else if (outcome.kind !== 'answered') omissions.add(LEFT_OUT[outcome.kind], url.href);
    if (outcome.kind !== 'answered') return;
    if (outcome.reply.incomplete === 'time' && !('size' in outcome.page)) closesPromptly = false;
    if (outcome.page.kind === 'redirect') for (const next of outcome.targets) run.targetAt(next);
    const { links } = notePage(run, outcome);
    // The walker follows gemtext and menus. A feed's entries are for the linter to add.
    const entries = outcome.targets.length === 0 ? links.flatMap(({ href }) => tryParseUrl(href) ?? []) : [];
    frontier.add(entries.filter(follows).map((entry) => ({ url: entry, from: url.href, via: [] })));
    if (site.robots.every(({ folder }) => folder !== siteFolderOf(url)))
      noteRobots(run, await core.gate.robotsFor(url, core.gate.begin(url, { roles, signal })));
  };

  const sendOptions = (url: SiteUrl): SendOptions => ({
    toClose: url.scheme === 'gemini' && closesPromptly,
    ...(isLikelyBinary(url) && { maxBytes: SAMPLE_BYTES }),
    onHeader(header) {
      if (header.status === 44) site.slowDowns.push({ at: url.href, meta: header.meta });
    },
  });

  const [left] = await walk(core, {
    frontier,
    roles,
    signal,
    follows,
    commit,
    named: new Set([site.root.href]),
    sendOptions,
    onTrap: (trap) => site.traps.push(trap),
    pagesAt: () => maxPages,
    longestHoldSeconds: LONGEST_HOLD_SECONDS,
  });
  if (site.traps.some(({ shape }) => shape !== 'redirects')) omissions.add('trapped');
  if (!left) return 'finished';
  if (left.error && done === 0 && site.slowDowns.length === 0) throw left.error;
  const reason = !left.error ? 'limit' : left.error.code === 'SLOW_DOWN' ? 'held' : 'stopped';
  for (const { url } of frontier.waiting) omissions.add(reason, url.href);
  return left.error ? 'stopped' : 'limit';
}

function isLikelyBinary(url: SiteUrl): boolean {
  if (isSelfIndex(url)) return false;
  if (url.scheme === 'gopher') return itemKind(url.type) === 'binary';
  return /^(image|audio|video)\/|^application\/(pdf|g?zip|epub|x-|octet)/.test(mediaTypeOfFile(url.path) ?? '');
}
