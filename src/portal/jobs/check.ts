import { formatDuration } from '../../formats/quantities.js';
import { originOf, type SiteUrl } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import { checkPage } from '../../lint/check-page.js';
import { barredFromWeb, invitesFullLint, pagesIn, permitWebReport, WEB_LINT_ROLES } from '../../lint/consent.js';
import { lintSite } from '../../lint/lint-site.js';
import { text } from '../document.js';
import { HOW_TO_INVITE } from '../pages/forms.js';
import { lintBlocks } from '../pages/lint-report.js';
import type { JobContext, JobResult } from './job.js';

const MAX_PAGES = 100;
const SHOWN = { findings: 100, lines: 1000, placeCharacters: 500_000 };

/** Checks one page, or the whole site where its robots.txt invites the linter. */
export async function check(core: Core, url: SiteUrl, context: JobContext): Promise<JobResult> {
  const { isForWeb, limitSeconds, signal } = context;
  const options = { roles: isForWeb ? WEB_LINT_ROLES : (['linter'] as const), signal, withoutFlags: true };
  const isWhole = await invitesFullLint(core, url, options);
  if (isForWeb) await permitWebReport(core, url, signal);
  const report = await (isWhole
    ? lintSite(core, url, { ...options, maxPages: MAX_PAGES })
    : checkPage(core, url, options));

  const limit = signal.aborted
    ? `A check may take ${formatDuration(limitSeconds)} here.`
    : report.pages >= MAX_PAGES && `A check reads up to ${MAX_PAGES} pages here.`;
  const more = 'For the rest, check one folder at a time, or run `porchlight lint` on your own computer.';
  const blocks = lintBlocks(report, limit ? [text(`${limit} ${more}`)] : [], SHOWN);
  if (!isWhole) blocks.push(text('To have the whole site checked, add to its robots.txt:'), HOW_TO_INVITE);
  if (!isForWeb) return { hasFailed: false, blocks };

  // A finding may name a barred page that an open one links to. That is no reason to hide the report later.
  const pages = pagesIn(report).filter((page) => originOf(page) === originOf(url));
  const barred = await barredFromWeb(core, pages, signal);
  const reportedPages = pages.map(({ href }) => href).filter((href) => !barred.toAll.includes(href));
  // The report of a walk also counts pages, and quotes links, that no finding names.
  const isOpenToAi = !isWhole || report.robots.find(({ robot }) => robot === 'ai')?.access === 'everything';
  return { hasFailed: false, blocks, reportedPages, isBarredToAi: !isOpenToAi || barred.toAi.length > 0 };
}
