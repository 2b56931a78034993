import { isUnder } from '../crawl/scope.js';
import { originOf, type SiteUrl } from '../formats/url.js';
import type { Role } from '../gate/consent.js';
import type { Core } from '../gate/core.js';
import { Inspection, type LintOptions } from './inspection.js';
import { checkElsewhere, DEFAULT_MAX_PAGES, type LiveOptions, noteElsewhere } from './live/elsewhere.js';
import { Extras } from './live/extras.js';
import { walkPages } from './live/pages.js';
import { noteObstacle, noteRobots } from './live/survey.js';
import { tryServer } from './live/trials.js';
import type { LintReport } from './report.js';
import { emptySite, type Target } from './site.js';

export interface SiteOptions extends LintOptions {
  /** `linter`, and `webproxy` beside it where the report is shown over HTTP. */
  readonly roles?: readonly Role[];
  readonly maxPages?: number;
  /** Check links to other sites too. */
  readonly external?: boolean;
  /** Send malformed requests. Only the server's owner may ask for this. */
  readonly ownServer?: boolean;
}

/**
 * Checks everything under a live URL. Throws a PorchlightError if the host cannot be reached at all. If the signal
 * aborts once a page has been read, the report covers what was read.
 */
export async function lintSite(core: Core, root: SiteUrl, given: SiteOptions = {}): Promise<LintReport> {
  const options = { ...given, roles: given.roles ?? ['linter'], maxPages: given.maxPages ?? DEFAULT_MAX_PAGES };
  const inspection = new Inspection(emptySite(root, root.href, core.clock.now()), options);
  try {
    const visit = core.gate.begin(root, { roles: options.roles, signal: options.signal });
    // The owner may have just changed it, and is here to see the result.
    noteRobots(inspection, await core.gate.robotsFor(root, visit, { fresh: true }));
  } catch (error) {
    noteObstacle(inspection, error);
    return inspection.finish();
  }

  try {
    await survey(core, inspection, options);
  } catch (error) {
    if (!options.signal?.aborted || inspection.pages === 0) throw error;
    inspection.omissions.add('interrupted');
  }
  return inspection.finish();
}

async function survey(core: Core, inspection: Inspection, options: SiteOptions & LiveOptions): Promise<void> {
  const { site, omissions } = inspection;
  const { root } = site;
  inspection.targetAt(root);
  const end = await walkPages(core, inspection, options);
  if (end !== 'stopped') await askForExtras(new Extras(core, inspection, options), inspection, options, end);
  const elsewhere = [...site.targets.values()].filter(({ url }) => !isUnder(root, url));
  noteOtherName(inspection, elsewhere);
  if (options.external) await checkElsewhere(core, inspection, elsewhere, options);
  else noteElsewhere(inspection, elsewhere);
  if (!options.ownServer) omissions.add('conformance');
  else if (end === 'stopped') omissions.add('trialsCut');
  else await tryServer(core, inspection, options);
}

/** A run that has used up its pages asks for security.txt and no more. */
async function askForExtras(
  extras: Extras,
  { site, omissions, pages }: Inspection,
  { ownServer, maxPages }: SiteOptions & LiveOptions,
  end: 'finished' | 'limit',
): Promise<void> {
  const hasPagesToSpare = end === 'finished' && pages + 3 <= maxPages;
  if (hasPagesToSpare) await extras.selfIndex();
  if (!extras.coversHost) return omissions.add('hostFiles');
  const hasSecurityTxt = await extras.wellKnown('security.txt');
  if (hasSecurityTxt === null) omissions.add('securityTxt');
  if (ownServer) await extras.repository();
  if (!hasPagesToSpare) return;
  if (site.scheme === 'gopher') await extras.wellKnown('caps.txt');
  else if (hasSecurityTxt === false) await extras.wellKnown('old security.txt');
  await extras.otherFamily();
}

/** A Gopher menu names its own host in every item, so by any other name a hole seems to have one page. */
function noteOtherName({ site, pages, omissions }: Inspection, elsewhere: readonly Target[]): void {
  if (site.scheme !== 'gopher' || pages > 1) return;
  const others = elsewhere.filter(({ isOwn, url }) => !isOwn && url.scheme === 'gopher');
  const [first] = others;
  const isOneServer = others.every(({ url }) => url.host === first?.url.host && url.port === site.root.port);
  if (first && isOneServer) omissions.add('otherName', `${originOf(first.url)}/`);
}
