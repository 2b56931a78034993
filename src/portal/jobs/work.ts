import { ERRORS } from '../../errors/codes.js';
import { counted } from '../../formats/quantities.js';
import { parseUrl, type SiteUrl } from '../../formats/url.js';
import { invitesLinter, type Role, refusalOf } from '../../gate/consent.js';
import type { Core } from '../../gate/core.js';
import { blockedByRobots } from '../../gate/gate.js';
import { problemOf, type SiteProblem, siteError } from '../../library/problem.js';
import { recheck } from '../../library/recheck/recheck.js';
import { submitIndex } from '../../library/self-index/submit.js';
import { checkPage } from '../../lint/check-page.js';
import { invitesFullLint } from '../../lint/invitation.js';
import { lintSite } from '../../lint/lint-site.js';
import { type Block, list, notice, text } from '../document.js';
import { lintBlocks } from '../pages/lint-report.js';
import type { JobRequest, JobResult } from './request.js';

const MAX_LINT_PAGES = 100;

/** Does a job. An error that concerns the site is its outcome; one that concerns this computer is thrown. */
export async function work(core: Core, order: JobRequest, signal: AbortSignal): Promise<JobResult> {
  const url = parseUrl(order.url);
  try {
    if (order.route === 'lint') return { hasFailed: false, blocks: await check(core, url, order.isForWeb, signal) };
    const task = order.route === 'submit' ? submit : remove;
    return await task(core, url, signal);
  } catch (error) {
    return { hasFailed: true, blocks: explain(problemOf(siteError(error))) };
  }
}

async function check(core: Core, url: SiteUrl, isForWeb: boolean, signal: AbortSignal): Promise<Block[]> {
  const options = { roles: (isForWeb ? ['linter', 'webproxy'] : ['linter']) satisfies Role[], signal };
  const isInvited = await invitesFullLint(core, url, options);
  if (isForWeb) {
    // The linter would skip a barred page and still report on the site around it.
    const files = await core.gate.robotsFor(url, core.gate.begin(url, options));
    const refusal = refusalOf(files, url, files.some(invitesLinter) ? options.roles : ['webproxy']);
    if (refusal) throw blockedByRobots(refusal);
  }
  if (!isInvited) return lintBlocks(await checkPage(core, url, options), false);
  return lintBlocks(await lintSite(core, url, { ...options, maxPages: MAX_LINT_PAGES }), true);
}

async function submit(core: Core, url: SiteUrl, signal: AbortSignal): Promise<JobResult> {
  const { submitSiteQuota: siteBytes, submitTotalQuota: totalBytes } = core.settings.library;
  const { pages, dropped } = await submitIndex(core, url, { signal, quota: { siteBytes, totalBytes } });
  const reasons = {
    outside: "outside the index's own folder",
    barred: 'barred by robots.txt',
    forgotten: 'taken out by the operator',
    invalid: 'with a URL that is not valid',
    duplicate: 'listed twice',
  };
  const left = Object.entries(reasons).flatMap(([reason, words]) => {
    const count = dropped[reason as keyof typeof reasons];
    return count > 0 ? `${counted(count, 'line')} ${words}` : [];
  });
  const remarks = left.length > 0 ? [text('Left out:'), list(...left)] : [];
  return { hasFailed: false, blocks: [notice(`${counted(pages, 'page')} can now be found.`), ...remarks] };
}

async function remove(core: Core, url: SiteUrl, signal: AbortSignal): Promise<JobResult> {
  // No pages are asked for: anyone may start this, and it must cost the site next to nothing.
  const [site] = (await recheck(core, { urls: [url], pagesPerSite: 0, signal })).sites;
  if (!site || site.state === 'not_held') {
    return { hasFailed: false, blocks: [notice('The library holds nothing of that site.')] };
  }
  const { removed_from_search: fromSearch, removed_from_archive: fromArchive } = site;
  const tally = `Deleted: ${counted(fromSearch, 'page')} from search, and ${counted(fromArchive, 'page')} from the archive.`;
  const problem = site.error ?? site.self_indexes.find((index) => index.state === 'failed')?.error;
  if (problem) return { hasFailed: true, blocks: [...explain(problem), text(tally)] };
  const hint = text('Its robots.txt and self-index bar nothing that is kept. Change them first, then ask again.');
  return { hasFailed: false, blocks: [notice(tally), ...(fromSearch + fromArchive === 0 ? [hint] : [])] };
}

function explain({ code, message, next_step }: SiteProblem): Block[] {
  return [notice(message), text(ERRORS[code].forVisitor ?? next_step)];
}
