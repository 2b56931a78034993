import { type CrawledReply, pageOf } from '../crawl/ask.js';
import { hasCode, hasKind, PorchlightError } from '../errors/error.js';
import { originOf, type SiteUrl, tryParseUrl } from '../formats/url.js';
import type { Role } from '../gate/consent.js';
import type { Core } from '../gate/core.js';
import type { Visit } from '../gate/visit.js';
import { failureOf } from '../page/failure.js';
import { Inspection, type LintOptions } from './inspection.js';
import { noteObstacle, notePage, noteRobots, noteWellKnown, wellKnownUrl } from './live/survey.js';
import type { LintReport } from './report.js';
import { emptySite } from './site.js';

export interface PageOptions extends LintOptions {
  readonly roles?: readonly Role[];
}

const MAX_REQUESTS = 5;

class AllowanceSpent extends PorchlightError {
  constructor() {
    super('INVALID_REDIRECT', `There are more redirects than ${MAX_REQUESTS} requests can follow.`);
  }
}

/** Checks one page, robots.txt and security.txt, in five requests at most. Throws if the host cannot be reached. */
export async function checkPage(core: Core, url: SiteUrl, options: PageOptions = {}): Promise<LintReport> {
  const { roles = ['linter'], signal } = options;
  const inspection = new Inspection(emptySite(url, url.href, core.clock.now()), options);
  let left = MAX_REQUESTS;
  const onRequest = (): void => {
    if (left-- <= 0) throw new AllowanceSpent();
  };
  const visit = core.gate.begin(url, { roles, signal, onRequest });
  try {
    noteRobots(inspection, await core.gate.robotsFor(url, visit));
  } catch (error) {
    if (!hasCode(error, 'ROBOTS_UNAVAILABLE')) throw error;
    noteObstacle(inspection, error);
    return inspection.finish();
  }

  await readPage(core, inspection, visit).catch((error: unknown) => {
    if (hasCode(error, 'BLOCKED_BY_ROBOTS')) inspection.omissions.add('barred', url.href);
    else if (error instanceof AllowanceSpent) inspection.omissions.add('allowance');
    else if (hasKind(error, 'malformed')) inspection.targetAt(url).destination = { kind: 'failed', error };
    else throw error;
  });
  try {
    noteWellKnown(inspection, 'security.txt', await fetch(core, wellKnownUrl(url, 'security.txt'), visit));
  } catch (error) {
    if (!(error instanceof PorchlightError)) throw error;
    inspection.omissions.add('securityTxt');
  }
  inspection.omissions.add('onePage');
  return inspection.finish();
}

/** Follows redirects within the site, for as long as the requests last. */
async function readPage(core: Core, inspection: Inspection, visit: Visit): Promise<void> {
  const { root } = inspection.site;
  const asked = new Set<string>();
  for (let url: SiteUrl | null = root; url && !asked.has(url.href); ) {
    if (originOf(url) !== originOf(root)) return inspection.omissions.add('movedAway', url.href);
    asked.add(url.href);
    const answer = await fetch(core, url, visit);
    notePage(inspection, answer);
    url = answer.page.kind === 'redirect' ? tryParseUrl(answer.page.target) : null;
  }
}

async function fetch({ gate }: Core, url: SiteUrl, visit: Visit): Promise<Pick<CrawledReply, 'reply' | 'page'>> {
  const reply = await gate.fetch(url, visit);
  const page = pageOf(reply);
  if (page.kind === 'failure' && reply.heldForMs > 0) throw failureOf(page, reply.heldForMs);
  return { reply, page };
}
