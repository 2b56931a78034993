import { ERRORS } from '../../errors/codes.js';
import { hasCode, hasKind, type PorchlightError } from '../../errors/error.js';
import { counted, formatDuration } from '../../formats/quantities.js';
import { INDEX_NAME } from '../../formats/self-index.js';
import { siteOf } from '../../formats/site.js';
import type { SiteUrl } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import { crawlInvited } from '../../library/crawler/crawl.js';
import type { CrawlReport } from '../../library/crawler/report.js';
import type { SubmitReport } from '../../library/self-index/install.js';
import { quotaFrom } from '../../library/self-index/limits.js';
import { submitIndex } from '../../library/self-index/submit.js';
import { viewFor } from '../../library/view.js';
import { actions, type Block, list, notice, text } from '../document.js';
import { HOW_TO_WELCOME } from '../pages/forms.js';
import { describeFindable, explain, type JobContext, type JobResult, robotsFileOf } from './job.js';

const DROPPED: Readonly<Record<keyof SubmitReport['dropped'], string>> = {
  outside: "outside the index's own folder. If you meant them, build the index again with the right --base",
  barred: 'barred by robots.txt',
  forgotten: 'taken out by the operator',
  invalid: 'with a URL that is not valid',
  duplicate: 'listed twice',
};

const SKIPPED: Partial<Record<keyof CrawlReport['skipped'], string>> = {
  barred: 'barred by robots.txt',
  forgotten: 'taken out by the operator',
  over_quota: 'past the room that one site has here. Ask the operator for more',
  trapped: 'among links that have no end',
};

/** Takes in the self-index at a URL or in its folder. Where there is none, it crawls a site that invites the crawler. */
export async function submit(core: Core, url: SiteUrl, context: JobContext): Promise<JobResult> {
  try {
    const report = await submitIndex(core, url, { signal: context.signal, quota: quotaFrom(core.settings) });
    return { hasFailed: false, blocks: describeIndex(report, url) };
  } catch (error) {
    if (url.path.endsWith('.gz') || !mayBeNoIndex(error)) throw error;
    return crawlInstead(core, url, error, context);
  }
}

/** A site may answer any URL with a page. An error with a remedy of its own is about a real index, and is shown alone. */
function mayBeNoIndex(error: unknown): error is PorchlightError {
  if (hasCode(error, 'INVALID_INDEX')) return error.nextStep === ERRORS.INVALID_INDEX.nextStep;
  return hasKind(error, 'permanent');
}

function describeIndex(report: SubmitReport, url: SiteUrl): Block[] {
  const { pages, hidden_from_web: hidden, removed, dropped, shortened, unchanged } = report;
  const none = [
    notice('The self-index was read, but no page can be found through it.'),
    text('If you did not mean that, build it again, publish it, and submit it again.'),
  ];
  const facts = [
    report.url !== url.href && `The self-index is at ${report.url}.`,
    unchanged && 'The file is the same as last time. If you have built a new one, publish it and submit it again.',
    removed > 0 && `Search has dropped ${counted(removed, 'page')} that the index does not list.`,
    shortened > 0 && `Only part of the words of ${counted(shortened, 'very long page')} went into search.`,
  ];
  return [
    ...(pages === 0 ? none : describeFindable({ pages, on_web: pages - hidden })),
    ...facts.flatMap((fact) => (fact ? text(fact) : [])),
    ...leftOut('line', dropped, DROPPED),
    text('When your pages change, publish a new index at the same URL. To leave, delete it and use Remove.'),
    ...(pages > hidden ? [siteLink(url)] : []),
  ];
}

function describeUninvited(url: SiteUrl, noIndex: PorchlightError): Block[] {
  return [
    notice('Nothing was added: no self-index could be taken from that URL, and the site does not invite the crawler.'),
    text(noIndex.message),
    text(`To invite the crawler, add these lines to ${robotsFileOf(url)} and ask again:`),
    HOW_TO_WELCOME,
    text(`Or build a self-index with \`porchlight index\`, publish it as ${INDEX_NAME}, and submit that.`),
  ];
}

async function crawlInstead(
  core: Core,
  url: SiteUrl,
  noIndex: PorchlightError,
  { signal, limitSeconds }: JobContext,
): Promise<JobResult> {
  const report = await crawlInvited(core, url, { signal }).catch((error: unknown) => {
    if (!hasCode(error, 'NOT_INVITED')) throw error;
  });
  if (!report) return { hasFailed: true, blocks: describeUninvited(url, noIndex) };
  const found = viewFor(core, 'person').inventory.findableUnder(siteOf(url));
  const problem = report.refused[0]?.error ?? report.set_aside.find(({ error }) => error)?.error;
  if (problem && report.read === 0) return { hasFailed: true, blocks: explain(problem) };
  const waiting = counted(report.waiting, 'link is', 'links are');
  const facts = [
    `The crawler was invited by your robots.txt, and read ${counted(report.read, 'page')}.`,
    noIndex.code === 'INVALID_INDEX' && url.path.endsWith('/') && `It took no self-index. ${noIndex.message}`,
    report.not_due > 0 && `It left ${counted(report.not_due, 'page')} alone that it had read lately.`,
    report.failed > 0 &&
      `${counted(report.failed, 'link')} led to no page. A check of the whole site lists such links.`,
    !report.finished && `It stopped after ${formatDuration(limitSeconds)}, which is all that a job may take.`,
    problem && `It stopped early. ${problem.message}`,
    report.waiting > 0 && `${waiting} still to be read. Submit the site again to go on from there.`,
    report.links_elsewhere.length > 0 &&
      "The front page's links all lead to another host name. If that is your site's name, submit it by that name.",
  ];
  const blocks = [
    ...(found.pages > 0 ? describeFindable(found) : [notice('No page of the site can be found yet.')]),
    ...facts.flatMap((fact) => (fact ? text(fact) : [])),
    ...leftOut('page', report.skipped, SKIPPED),
    text('The crawler may come back for as long as robots.txt invites it. To leave, bar it there and use Remove.'),
    ...(found.on_web > 0 ? [siteLink(url)] : []),
  ];
  return { hasFailed: found.pages === 0, blocks };
}

function leftOut<Reason extends string>(
  noun: string,
  counts: Readonly<Record<Reason, number>>,
  reasons: Partial<Record<Reason, string>>,
): Block[] {
  const items = (Object.keys(reasons) as Reason[])
    .filter((reason) => counts[reason] > 0)
    .map((reason) => `${counted(counts[reason], noun)} ${reasons[reason]}`);
  return items.length > 0 ? [text('Left out:'), list(...items)] : [];
}

function siteLink(url: SiteUrl): Block {
  return actions({ to: { route: 'site', argument: siteOf(url).href }, label: "See the site's page" });
}
