import { counted, formatDuration } from '../../formats/quantities.js';
import { actions, address, aside, type Block, heading, notice, type PortalPage } from '../document.js';
import type { Job } from '../jobs/queue.js';
import type { JobRoute, Medium } from '../routes.js';
import { minuteOf } from './words.js';

const NAMES: Readonly<Record<JobRoute, string>> = { lint: 'Check', submit: 'Submission', remove: 'Removal' };
const REFRESH_SECONDS = 3;

export interface JobProgress {
  /** How many jobs will start before it. */
  readonly ahead: number;
  /** How long until its target may be asked for again. */
  readonly coolingSeconds: number;
}

export function jobPage(job: Job, { ahead, coolingSeconds }: JobProgress, medium: Medium): PortalPage {
  const { order, state, outcome, endedAt } = job;
  const title = `${NAMES[order.route]}: ${state}`;
  const top = [heading(title, 1), address(order.url)];
  if (!outcome) {
    const progress =
      state === 'queued' ? `It is waiting behind ${counted(ahead + 1, 'other job')}.` : 'It is under way.';
    const again = actions({ to: { route: 'job', segments: [job.id] }, label: 'See how it stands' });
    const pace = aside('The portal asks a site for no more than a page a second, so this may take a while.');
    return { title, refreshSeconds: REFRESH_SECONDS, blocks: [...top, notice(progress), pace, again] };
  }
  const cooling = coolingSeconds > 0 ? ` It can be run again in ${formatDuration(coolingSeconds)}.` : '';
  return { title, blocks: [...top, aside(`Ended ${minuteOf(endedAt ?? 0)}.${cooling}`), ...resultFor(job, medium)] };
}

/** A check made for Gemini or Gopher did not obey `webproxy`, so its report may quote what the web must not see. */
function resultFor({ order, outcome }: Job, medium: Medium): readonly Block[] {
  if (order.route !== 'lint' || order.isForWeb || medium !== 'web') return outcome?.blocks ?? [];
  return [notice('This check was asked for over Gemini or Gopher, and its report is shown only there.')];
}
