import { formatDuration } from '../../formats/quantities.js';
import { parseUrl } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import { problemOf, siteError } from '../../library/problem.js';
import { barredFromWeb } from '../../lint/consent.js';
import { aside, notice, text } from '../document.js';
import type { JobRoute } from '../routes.js';
import { check } from './check.js';
import { explain, JOB_SECONDS, type JobContext, type JobResult, type JobTask } from './job.js';
import { remove } from './remove.js';
import { submit } from './submit.js';

const JOBS = { lint: check, submit, remove };

const AFTER_TIME_LIMIT: Readonly<Record<JobRoute, string>> = {
  lint: 'The site had not even sent its robots.txt. See that its server is running, and ask again.',
  submit:
    'No page was added. If the site is slow or has asked for a pause, ask again later. If the index is large, make one for each folder.',
  remove: 'What was deleted by then stays deleted. Ask again to finish, or ask the operator.',
};

/** Does a job. An error that concerns the site is its result; one that concerns this computer is thrown. */
export async function work(core: Core, task: JobTask, stop: AbortSignal): Promise<JobResult> {
  const timeLimit = new AbortController();
  const timer = setTimeout(() => timeLimit.abort(), task.limitSeconds * 1000);
  const signal = AbortSignal.any([stop, timeLimit.signal]);
  const result = await attempt(core, { ...task, signal }).finally(() => clearTimeout(timer));
  stop.throwIfAborted();
  const barredPages = await barredFromWeb(core, task.reportedPages.map(parseUrl), stop);
  if (barredPages.toAll.length === 0) return { ...result, barredPages };
  const hidden = aside("An earlier check's report is now hidden from the web, since robots.txt bars webproxy.");
  return { ...result, barredPages, blocks: [...result.blocks, hidden] };
}

/** Does a submission that the operator has approved, within the same quotas as any other. */
export function submitApproved(core: Core, url: string, stop: AbortSignal): Promise<JobResult> {
  const task: JobTask = { route: 'submit', url, isForWeb: false, limitSeconds: JOB_SECONDS.submit, reportedPages: [] };
  return work(core, task, stop);
}

async function attempt(core: Core, context: JobContext): Promise<JobResult> {
  const { route, url, signal, limitSeconds } = context;
  try {
    return await JOBS[route](core, parseUrl(url), context);
  } catch (error) {
    if (!signal.aborted) {
      const problem = siteError(error);
      return { hasFailed: true, blocks: explain(problemOf(problem), problem.details.retry_after_seconds) };
    }
    const stopped = `It was stopped after ${formatDuration(limitSeconds)}, which is all that a job may take.`;
    return {
      hasFailed: true,
      invitesRetry: route === 'remove',
      blocks: [notice(stopped), text(AFTER_TIME_LIMIT[route])],
    };
  }
}
