import type { AskOptions } from '../crawl/ask.js';
import { PorchlightError } from '../errors/error.js';
import { type SiteUrl, tryParseUrl } from '../formats/url.js';
import { type FolderRules, invitesLinter, type Refusal, type Role, refusalOf } from '../gate/consent.js';
import type { Core } from '../gate/core.js';
import { blockedByRobots } from '../gate/gate.js';
import { placesOf } from './findings.js';
import type { LintReport } from './report.js';

// What a site allows the portal: a full check, and a report that is shown over HTTP.

export const WEB_LINT_ROLES: readonly Role[] = ['linter', 'webproxy'];

/** The URLs that are barred to every web visitor, and those that are barred only to AI agents. */
export interface BarredPages {
  readonly toAll: string[];
  readonly toAi: string[];
}

/** An invitation to the linter lifts the rules for `*`, and never those for `webproxy`. An AI agent is bound as the reader is, too. */
export function refusalOfWebReport(files: readonly FolderRules[], url: SiteUrl, { isAi = false } = {}): Refusal | null {
  const refusal = refusalOf(files, url, files.some(invitesLinter) ? WEB_LINT_ROLES : ['webproxy']);
  return refusal ?? (isAi ? refusalOf(files, url, ['reader']) : null);
}

/** Throws if the URL is barred. The linter itself would skip that page, and still report on the site around it. */
export async function permitWebReport(core: Core, url: SiteUrl, signal: AbortSignal): Promise<void> {
  const refusal = refusalOfWebReport(await currentRules(core, url, signal), url);
  if (refusal) throw blockedByRobots(refusal);
}

/** Those of one site's URLs that its robots.txt now bars. It stops at a robots.txt that cannot be read. */
export async function barredFromWeb(core: Core, urls: readonly SiteUrl[], signal: AbortSignal): Promise<BarredPages> {
  const barred: BarredPages = { toAll: [], toAi: [] };
  try {
    for (const url of urls) {
      const files = await currentRules(core, url, signal);
      if (refusalOfWebReport(files, url)) barred.toAll.push(url.href);
      else if (refusalOfWebReport(files, url, { isAi: true })) barred.toAi.push(url.href);
    }
  } catch (error) {
    if (!(error instanceof PorchlightError) && !signal.aborted) throw error;
  }
  return barred;
}

/** The pages that a report tells of. */
export function pagesIn({ target, findings }: LintReport): SiteUrl[] {
  const places = findings.flatMap(placesOf);
  return [...new Set([target, ...places.map(({ url }) => url)])].flatMap((url) => tryParseUrl(url) ?? []);
}

function currentRules({ gate }: Core, url: SiteUrl, signal: AbortSignal): Promise<FolderRules[]> {
  return gate.robotsFor(url, gate.begin(url, { roles: WEB_LINT_ROLES, signal }));
}

/** Whether the robots.txt of the site, or of the user's folder that the URL is in, has a group for the linter. */
export async function invitesFullLint({ gate }: Core, url: SiteUrl, asking: AskOptions): Promise<boolean> {
  const files = await gate.robotsFor(url, gate.begin(url, asking), { fresh: true });
  return files.some(invitesLinter);
}
