import { type CrawledReply, pageOf } from '../crawl/ask.js';
import { hasCode, hasKind, PorchlightError } from '../errors/error.js';
import { isActionLink } from '../formats/action-link.js';
import { originOf, type SiteUrl, tryParseUrl } from '../formats/url.js';
import type { Core } from '../gate/core.js';
import type { Visit } from '../gate/visit.js';
import { failureOf } from '../page/failure.js';
import { LintRun } from './lint-run.js';
import type { LiveOptions } from './live/external-links.js';
import { notePage, noteRobots, noteRobotsError, noteWellKnown, wellKnownUrl } from './live/replies.js';
import type { LintReport } from './report.js';
import { Site } from './site.js';

const MAX_REQUESTS = 5;

class TooManyRequests extends PorchlightError {
  constructor() {
    super('INVALID_REDIRECT', `There are more redirects than ${MAX_REQUESTS} requests can follow.`);
  }
}

/**
 * Checks one page, robots.txt and security.txt, in five requests at most. Throws if the host cannot be reached. If the
 * signal aborts once robots.txt has been read, the report has the findings so far.
 */
export async function checkPage(core: Core, url: SiteUrl, options: Partial<LiveOptions> = {}): Promise<LintReport> {
  const { roles = ['linter'], signal } = options;
  const run = new LintRun(new Site(url, url.href, core.clock.now()), options);
  let left = MAX_REQUESTS;
  const onRequest = (): void => {
    if (left-- <= 0) throw new TooManyRequests();
  };
  const visit = core.gate.begin(url, { roles, signal, onRequest });
  try {
    noteRobots(run, await core.gate.robotsFor(url, visit));
  } catch (error) {
    if (!hasCode(error, 'ROBOTS_UNAVAILABLE')) throw error;
    noteRobotsError(run, error);
    return run.finish();
  }

  await readPage(core, run, visit).catch((error: unknown) => {
    if (signal?.aborted) run.omissions.add('interrupted');
    else if (hasCode(error, 'BLOCKED_BY_ROBOTS')) run.omissions.add('barred', url.href);
    else if (error instanceof TooManyRequests) run.omissions.add('requestLimit');
    else if (hasKind(error, 'malformed')) run.targetAt(url).destination = { kind: 'failed', error };
    else throw error;
  });
  try {
    noteWellKnown(run, 'security.txt', await fetch(core, wellKnownUrl(url, 'security.txt'), visit));
  } catch (error) {
    if (!(error instanceof PorchlightError) && !signal?.aborted) throw error;
    run.omissions.add('securityTxt');
  }
  run.omissions.add('onePage');
  return run.finish();
}

/** Follows redirects within the site, for as long as the requests last. */
async function readPage(core: Core, run: LintRun, visit: Visit): Promise<void> {
  const { root } = run.site;
  const asked = new Set<string>();
  for (let url: SiteUrl | null = root; url && !asked.has(url.href); ) {
    if (originOf(url) !== originOf(root)) return run.omissions.add('movedAway', url.href);
    if (url !== root && isActionLink(url)) return run.omissions.add('action', url.href);
    asked.add(url.href);
    const answer = await fetch(core, url, visit);
    notePage(run, answer);
    url = answer.page.kind === 'redirect' ? tryParseUrl(answer.page.target) : null;
  }
}

async function fetch({ gate }: Core, url: SiteUrl, visit: Visit): Promise<Pick<CrawledReply, 'reply' | 'page'>> {
  const reply = await gate.fetch(url, visit);
  const page = pageOf(reply);
  if (page.kind === 'failure' && reply.heldForMs > 0) throw failureOf(page, reply.heldForMs);
  return { reply, page };
}
