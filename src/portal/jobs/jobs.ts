import { formatDuration } from '../../formats/quantities.js';
import type { SiteUrl } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import { notice, type PortalPage } from '../document.js';
import { jobPage } from '../pages/job.js';
import type { JobRoute, Medium, Route } from '../routes.js';
import type { WorkerPool } from '../workers/pool.js';
import { JobQueue, type JobRefusal } from './queue.js';
import type { JobRequest, JobResult } from './request.js';

export interface JobsOptions {
  /** Seconds after a job before its target may have another. */
  readonly coolingOff: number;
}

const TIME_LIMITS_MS: Readonly<Record<JobRoute, number>> = { lint: 300_000, submit: 600_000, remove: 600_000 };

/** Starts the jobs that visitors ask for, and shows how each stands. */
export class Jobs {
  readonly #pool: WorkerPool;
  readonly #queue: JobQueue;

  constructor({ clock }: Pick<Core, 'clock'>, pool: WorkerPool, options: JobsOptions) {
    this.#pool = pool;
    this.#queue = new JobQueue(
      (request) => this.#run(request),
      options.coolingOff,
      () => clock.now(),
    );
  }

  /** Gives the route of the job's page, or else why it cannot start now. */
  async start(route: JobRoute, url: SiteUrl, medium: Medium, visitor: string | null): Promise<Route | JobRefusal> {
    const job = this.#queue.request(route, url, medium === 'web', visitor);
    if ('id' in job) return { route: 'job', segments: [job.id] };
    return { ...job, reason: `${job.reason} Try again in ${formatDuration(job.waitSeconds)}.` };
  }

  /** The page at a route that `start` gave. Null if there is no such job. */
  async page({ segments = [] }: Route, medium: Medium): Promise<PortalPage | null> {
    const job = this.#queue.find(segments[0]);
    if (!job) return null;
    return jobPage(job, { ahead: this.#queue.ahead(job), coolingSeconds: this.#queue.coolingSeconds(job) }, medium);
  }

  async #run(request: JobRequest): Promise<JobResult> {
    const limitMs = TIME_LIMITS_MS[request.route];
    const outcome = await this.#pool.delegate({ kind: 'job', order: request }, limitMs).catch(() => 'failed' as const);
    if (typeof outcome !== 'string') return outcome;
    const words = {
      failed: 'Something went wrong at the portal, not at the site. Try again later.',
      'too-slow': `It was stopped after ${formatDuration(limitMs / 1000)}, which is all that a job may take.`,
    };
    return { hasFailed: true, blocks: [notice(words[outcome])] };
  }
}
