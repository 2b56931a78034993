import { isUnder } from '../formats/scope.js';
import { originOf, type SiteUrl } from '../formats/url.js';
import type { Core } from '../gate/core.js';
import { LintRun } from './lint-run.js';
import { testConformance } from './live/conformance.js';
import { checkExternalLinks, DEFAULT_MAX_PAGES, type LiveOptions, skipExternalLinks } from './live/external-links.js';
import { walkPages } from './live/pages.js';
import { noteRobots, noteRobotsError } from './live/replies.js';
import { askForUnlinkedFiles } from './live/unlinked-files.js';
import type { LintReport } from './report.js';
import { Site, type Target } from './site.js';

/**
 * Checks everything under a live URL. Throws a PorchlightError if the host cannot be reached at all. If the signal
 * aborts once robots.txt has been read, as at a time limit, the report has the findings so far and says that it is
 * incomplete.
 */
export async function lintSite(core: Core, root: SiteUrl, given: Partial<LiveOptions> = {}): Promise<LintReport> {
  const options = { ...given, roles: given.roles ?? ['linter'], maxPages: given.maxPages ?? DEFAULT_MAX_PAGES };
  const run = new LintRun(new Site(root, root.href, core.clock.now()), options);
  try {
    const visit = core.gate.begin(root, { roles: options.roles, signal: options.signal });
    // The owner may have just changed it, and is here to see the result.
    noteRobots(run, await core.gate.robotsFor(root, visit, { fresh: true }));
  } catch (error) {
    noteRobotsError(run, error);
    return run.finish();
  }

  try {
    await checkSite(core, run, options);
  } catch (error) {
    if (!options.signal?.aborted) throw error;
  }
  if (options.signal?.aborted) run.omissions.add('interrupted');
  return run.finish();
}

async function checkSite(core: Core, run: LintRun, options: LiveOptions): Promise<void> {
  const { site, omissions } = run;
  const { root } = site;
  run.targetAt(root);
  const end = await walkPages(core, run, options);
  if (end !== 'stopped') await askForUnlinkedFiles(core, run, options, end === 'finished');
  const outside = [...site.targets.values()].filter(({ url }) => !isUnder(root, url));
  noteOtherName(run, outside);
  if (options.external) await checkExternalLinks(core, run, outside, options);
  else skipExternalLinks(run, outside);
  if (!options.ownServer) omissions.add('conformance');
  else if (end === 'stopped') omissions.add('conformanceCut');
  else await testConformance(core, run, options);
}

/** A Gopher menu names its own host in every item, so by any other name a hole seems to have one page. */
function noteOtherName({ site, pages, omissions }: LintRun, outside: readonly Target[]): void {
  if (site.scheme !== 'gopher' || pages > 1) return;
  const others = outside.filter(({ isOwn, url }) => !isOwn && url.scheme === 'gopher');
  const [first] = others;
  const isOneServer = others.every(({ url }) => url.host === first?.url.host && url.port === site.root.port);
  if (first && isOneServer) omissions.add('otherName', `${originOf(first.url)}/`);
}
