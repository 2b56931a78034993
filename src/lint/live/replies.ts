import { type CrawledReply, pageOf } from '../../crawl/ask.js';
import { hasKind, PorchlightError } from '../../errors/error.js';
import { siteUrlAt } from '../../formats/site.js';
import type { SiteUrl } from '../../formats/url.js';
import type { RobotsFile } from '../../gate/visit.js';
import { destinationOfAnswer } from '../destination.js';
import { documentOf, type LintDocument } from '../document.js';
import { looksLikeMenu } from '../gopher-items.js';
import type { LintRun } from '../lint-run.js';
import type { WellKnown } from '../site.js';

// What a whole walk and the check of one page both do with a reply.

type ProbeReply = Pick<CrawledReply, 'reply' | 'page'>;

const PATHS: Readonly<Record<WellKnown, string>> = {
  'security.txt': '/.well-known/security.txt',
  'old security.txt': '/security.txt',
  'caps.txt': 'caps.txt',
};
/** Past this, a long reply may be only a slow line. */
const SMALL_REPLY_BYTES = 65_536;

export function wellKnownUrl(site: SiteUrl, name: WellKnown): SiteUrl {
  return siteUrlAt(site, PATHS[name], '0');
}

export function noteRobots(run: LintRun, files: readonly RobotsFile[]): void {
  const { robots } = run.site;
  for (const { url, folder, text, groups, reply } of files) {
    if (robots.some((known) => known.folder === folder)) continue;
    robots.push({ at: url.href, folder, text, groups, body: text === '' ? null : reply.body, reply });
    if (groups.length > 0) run.check({ ...documentOf(url.href, pageOf(reply), reply.body, reply), lines: [] });
  }
}

export function notePage(run: LintRun, answer: ProbeReply): LintDocument {
  const { reply, page } = answer;
  const target = run.targetAt(reply.url);
  const whole = documentOf(reply.url.href, page, reply.body, reply);
  // The rows of a table that is read as a menu are no links.
  const document = page.kind === 'menu' && !looksLikeMenu(reply.body) ? { ...whole, links: [] } : whole;
  target.destination = destinationOfAnswer(answer);
  if (reply.size <= SMALL_REPLY_BYTES && reply.incomplete !== 'time') target.elapsedMs = reply.elapsedMs;
  if (target.destination.kind === 'sign-in') run.omissions.add('signIn', reply.url.href);
  if (target.destination.kind === 'page') run.read(document);
  else if (reply.header) run.check(document);
  return document;
}

/** Its links are left alone: on a server that answers anything, they would lead into a trap. */
export function noteWellKnown(run: LintRun, name: WellKnown, answer: ProbeReply): void {
  const { reply, page } = answer;
  const document = { ...documentOf(reply.url.href, page, reply.body, reply), lines: [], links: [] };
  const { kind } = destinationOfAnswer(answer);
  run.site.wellKnown.set(name, kind === 'page' ? document : null);
  if (reply.header && !run.site.targets.has(reply.url.href)) run.check(document);
}

/** Keeps a failure that tells the owner something about their site. One that only says "no answer" is thrown. */
export function noteRobotsError({ site, omissions }: LintRun, error: unknown): void {
  if (!(error instanceof PorchlightError)) throw error;
  if (hasKind(error.cause, 'connection')) throw error.cause;
  if (!/^(ROBOTS_UNAVAILABLE|CERTIFICATE_(CHANGED|EXPIRED|NOT_YET_VALID))$/.test(error.code)) throw error;
  site.robotsError = error;
  omissions.add('unreachable');
}
