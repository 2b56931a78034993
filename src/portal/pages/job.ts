import { formatDuration } from '../../formats/quantities.js';
import { actions, address, aside, type Block, heading, notice, type PortalPage, text, titled } from '../document.js';
import type { Job } from '../jobs/queue.js';
import { REVIEW_LIMITS, type Submission, submissionIdOf } from '../jobs/review.js';
import type { JobRoute } from '../routes.js';
import { refusalPage } from './failure.js';
import { minuteOf } from './words.js';

const NAMES: Readonly<Record<JobRoute, string>> = { lint: 'Check', submit: 'Submission', remove: 'Removal' };
const REFRESH_SECONDS = 3;

/** What a web visitor is told in place of a result. */
const HIDDEN = {
  // Such a check did not obey `webproxy`, so its report may quote what the web must not see.
  elsewhere: 'This check was asked for over Gemini or Gopher, and its report is shown only there.',
  barred: "The site's robots.txt now bars webproxy, so this report is shown only over Gemini and Gopher.",
  barredToAi: "The site's robots.txt bars AI agents from pages that this report tells of.",
  forOwner: "Its result is for the site's owner, and is not shown to AI agents. Open this page in a web browser.",
  unknown: 'The report cannot be shown just now. Load this page again in a moment.',
};

export type ReportHidden = keyof typeof HIDDEN;

const lost = refusalPage(
  'not-found',
  'There is no such job. A restart of the portal loses its jobs, and each is forgotten an hour after it ends. Submit it again.',
);
export const NO_SUCH_JOB: PortalPage = {
  ...lost,
  blocks: [
    ...lost.blocks,
    actions(
      { to: { route: 'lint' }, label: 'Check a site' },
      { to: { route: 'submit' }, label: 'Add a site' },
      { to: { route: 'remove' }, label: 'Remove a site' },
    ),
  ],
};

export interface JobTiming {
  /** How long until its target may be asked for again. */
  readonly coolingSeconds: number;
  /** The visitor asked for it anew, and was given the one that had already ended. */
  readonly isEarlier: boolean;
  readonly now: number;
}

/** `ahead` is how many jobs will start before it. */
export function jobPage(job: Job, timing: JobTiming & { ahead: number }, hidden: ReportHidden | null): PortalPage {
  const { id, request, state, result, endedAt = 0 } = job;
  if (result) {
    const path = aside(`Ask the portal for /job/${id} there.`);
    const blocks = hidden
      ? [notice(HIDDEN[hidden]), ...(hidden === 'elsewhere' || hidden === 'barred' ? [path] : [])]
      : result.blocks;
    return page(request, state, ended(endedAt, timing, blocks));
  }
  const progress = state === 'queued' ? `It is number ${timing.ahead + 1} in the queue.` : 'It is under way.';
  const pace = aside('The portal asks a site for no more than a page a second, so this may take a while.');
  return { ...page(request, state, [notice(progress), pace, lookAgain(id)]), refreshSeconds: REFRESH_SECONDS };
}

/** For a portal whose operator reviews submissions. */
export function submissionPage(
  { url, submittedAt, decision }: Submission,
  timing: JobTiming,
  hidden: ReportHidden | null,
): PortalPage {
  const request = { route: 'submit', url } as const;
  if (!decision) {
    return page(request, 'waiting', [
      notice("It is waiting for the operator's approval. Nothing is fetched from the site until then."),
      text('Keep the link below, which will show the result. You need not submit it again.'),
      aside(
        `Submitted ${minuteOf(submittedAt)}. With no decision, it is dropped after ${REVIEW_LIMITS.waitingDays} days.`,
      ),
      lookAgain(submissionIdOf(url)),
    ]);
  }
  const { at, result } = decision;
  if (result) {
    const blocks = hidden ? [notice(HIDDEN[hidden])] : result.blocks;
    return page(request, result.hasFailed ? 'failed' : 'done', ended(at, timing, blocks));
  }
  return page(request, 'declined', [
    notice('The operator has declined it, and nothing was fetched from the site.'),
    text(`The About page says how to ask why. It can be submitted again ${REVIEW_LIMITS.decidedDays} days after that.`),
    aside(`Declined ${minuteOf(at)}.`),
  ]);
}

function page({ route, url }: { route: JobRoute; url: string }, state: string, blocks: readonly Block[]): PortalPage {
  return titled(`${NAMES[route]}: ${state}`, [address(url), ...blocks]);
}

function ended(at: number, { coolingSeconds, isEarlier, now }: JobTiming, result: readonly Block[]): Block[] {
  const when = coolingSeconds > 0 ? `in ${formatDuration(coolingSeconds)}` : 'now';
  if (!isEarlier) return [...result, aside(`Ended ${minuteOf(at)}. It can be run again ${when}.`)];
  const age = formatDuration(Math.max(1, (now - at) / 1000));
  return [
    notice(`The site was not read again. This is the result of an earlier request, which ended ${age} ago.`),
    text(`If you have changed anything since, ask again ${when}.`),
    heading(`The result of ${minuteOf(at)}`),
    ...result,
  ];
}

function lookAgain(id: string): Block {
  return actions({ to: { route: 'job', segments: [id] }, label: 'See how it stands' });
}
