import { LRUCache } from 'lru-cache';
import { PorchlightError } from '../../errors/error.js';
import { formatDuration } from '../../formats/quantities.js';
import { covers } from '../../formats/scope.js';
import { siteOf } from '../../formats/site.js';
import { DAY_MS } from '../../formats/time.js';
import { parseUrl, type SiteUrl } from '../../formats/url.js';
import type { Core } from '../../gate/core.js';
import { notice, type PortalPage, text } from '../document.js';
import type { Metrics } from '../metrics.js';
import { jobPage, type ReportHidden, submissionPage } from '../pages/job.js';
import type { ClientContext } from '../render/render.js';
import type { JobRoute, Medium, Route } from '../routes.js';
import type { WorkerPool } from '../workers/pool.js';
import { JOB_SECONDS, type JobRequest, type JobResult, jobTargetOf } from './job.js';
import { type Job, JobQueue, type JobRefusal } from './queue.js';
import { ReviewQueue, submissionIdOf } from './review.js';

export interface JobsOptions {
  /** Seconds after a job before its target may have another. */
  readonly coolingOff: number;
  /** Seconds that a job of any kind may take, in place of each kind's own limit. */
  readonly jobTimeout?: number;
  /** Submissions wait for the operator. */
  readonly review?: boolean;
  readonly metrics?: Metrics;
}

/** A job stops itself at its time limit, and has this long to save and say what it has. */
const WRAP_UP_SECONDS = 60;
/** Follows the id of a job that had already ended when it was asked for. */
const EARLIER = '.earlier';
const HOUR_SECONDS = 3600;
const SUBMISSIONS_EACH_HOUR = 5;

const PORTAL_FAULT: JobResult = {
  hasFailed: true,
  blocks: [
    notice('Something went wrong at the portal, not at the site.'),
    text('Try again later. If it happens again, tell the operator. The About page says how.'),
  ],
};

const NO_ROOM = {
  host: 'Several submissions of that host are already waiting for the operator.',
  full: 'Too many submissions are waiting for the operator.',
};

/** Starts the jobs that visitors ask for, and shows how each stands. */
export class Jobs {
  readonly queue: JobQueue;
  readonly submissions: ReviewQueue;
  readonly #core: Core;
  readonly #pool: WorkerPool;
  readonly #options: JobsOptions;
  /** By the guard's name for a visitor, and in memory alone. */
  readonly #submittedLately = new LRUCache<string, number>({ max: 10_000, ttl: HOUR_SECONDS * 1000 });

  constructor(core: Core, pool: WorkerPool, options: JobsOptions) {
    this.#core = core;
    this.#pool = pool;
    this.#options = options;
    this.submissions = new ReviewQueue(core);
    this.queue = new JobQueue(
      (request) => this.#run(request),
      options.coolingOff,
      () => core.clock.now(),
    );
  }

  /** Gives the route of the job's page, or else why it cannot start now. */
  async start(route: JobRoute, url: SiteUrl, medium: Medium, visitor: string | null): Promise<Route | JobRefusal> {
    const started =
      route === 'submit' && this.#options.review
        ? await this.#holdForReview(jobTargetOf(route, url).url, visitor)
        : this.#enqueue(route, url, medium, visitor);
    if (typeof started === 'string') return { route: 'job', segments: [started] };
    this.#options.metrics?.countJob(route, 'refused');
    return { ...started, reason: `${started.reason} Try again in ${formatDuration(started.waitSeconds)}.` };
  }

  /** The page at a route that `start` gave. Null if there is no such job. */
  async page({ segments: [segment = ''] = [] }: Route, client: ClientContext): Promise<PortalPage | null> {
    const isAi = client.medium === 'web' && client.isAi;
    const isEarlier = segment.endsWith(EARLIER);
    const id = isEarlier ? segment.slice(0, -EARLIER.length) : segment;
    const now = this.#core.clock.now();
    const job = this.queue.find(id);
    if (job) {
      const hidden = client.medium === 'web' ? await this.#whyHiddenFromWeb(job, isAi) : null;
      const coolingSeconds = this.queue.coolingSeconds(job);
      return jobPage(job, { ahead: this.queue.ahead(job), coolingSeconds, isEarlier, now }, hidden);
    }
    const submission = await this.submissions.find(id).catch((error) => this.#logged(error));
    if (!submission) return null;
    const coolingSeconds = Math.max(0, ((submission.decision?.at ?? 0) - now) / 1000 + this.#options.coolingOff);
    return submissionPage(submission, { coolingSeconds, isEarlier, now }, isAi ? 'forOwner' : null);
  }

  #enqueue(route: JobRoute, url: SiteUrl, medium: Medium, visitor: string | null): string | JobRefusal {
    const job = this.queue.request(route, url, medium === 'web', visitor);
    return 'id' in job ? job.id + (job.result ? EARLIER : '') : job;
  }

  async #holdForReview(url: SiteUrl, visitor: string | null): Promise<string | JobRefusal> {
    const id = submissionIdOf(url.href);
    try {
      const known = await this.submissions.find(id);
      // A refusal stands for as long as it is kept.
      if (known && !known.decision?.result) return id;
      if (this.#core.clock.now() < (known?.decision?.at ?? 0) + this.#options.coolingOff * 1000) return id + EARLIER;
      if (visitor !== null) {
        const count = this.#submittedLately.get(visitor) ?? 0;
        if (count >= SUBMISSIONS_EACH_HOUR)
          return { reason: 'You have submitted several sites.', waitSeconds: HOUR_SECONDS };
        this.#submittedLately.set(visitor, count + 1);
      }
      const outcome = await this.submissions.add(url);
      return outcome === 'added' ? id : { reason: NO_ROOM[outcome], waitSeconds: DAY_MS / 1000 };
    } catch (error) {
      this.#logged(error);
      return { reason: 'The portal could not save the submission.', waitSeconds: HOUR_SECONDS };
    }
  }

  /** A no counts whoever read it: a later job, or anything that has saved the site's robots.txt in the library. */
  async #whyHiddenFromWeb(job: Job, isAi: boolean): Promise<ReportHidden | null> {
    const { request, result } = job;
    if (!result) return null;
    // The other jobs count and name what the library holds of a site, whoever may see it.
    if (request.route !== 'lint') return isAi ? 'forOwner' : null;
    if (!request.isForWeb) return result.hasFailed ? null : 'elsewhere';
    if (!result.reportedPages) return null;
    const barred = isAi ? 'barredToAi' : 'barred';
    if (job.isBarredFromWeb || (isAi && (result.isBarredToAi || job.isBarredToAi))) return barred;
    const isBarred = await this.#pool.read({ kind: 'isBarredFromWeb', urls: result.reportedPages, isAi }, null);
    return isBarred === false ? null : isBarred === true ? barred : 'unknown';
  }

  async #run(request: JobRequest): Promise<JobResult> {
    const site = siteOf(parseUrl(request.url));
    const reports = this.queue.all.filter((job) => job.request !== request && covers(site, parseUrl(job.request.url)));
    const reportedPages = [...new Set(reports.flatMap(pagesOnWeb))];
    const limitSeconds = this.#options.jobTimeout ?? JOB_SECONDS[request.route];
    const task = { kind: 'job', job: { ...request, limitSeconds, reportedPages } } as const;
    const limitMs = (limitSeconds + WRAP_UP_SECONDS) * 1000;
    const outcome = await this.#pool.delegate(task, limitMs).catch(() => 'failed' as const);
    const result = typeof outcome === 'string' ? PORTAL_FAULT : outcome;
    const [barred, barredToAi] = [new Set(result.barredPages?.toAll), new Set(result.barredPages?.toAi)];
    for (const job of reports) {
      job.isBarredToAi ||= pagesOnWeb(job).some((url) => barredToAi.has(url));
      job.isBarredFromWeb ||= pagesOnWeb(job).some((url) => barred.has(url));
    }
    this.#options.metrics?.countJob(request.route, result.hasFailed ? 'failed' : 'done');
    return result;
  }

  /** The operator is told of trouble with the data folder, and the visitor is not told where that is. */
  #logged(error: unknown): null {
    if (!(error instanceof PorchlightError)) throw error;
    this.#core.log('ERROR', `${error.message} ${error.nextStep}`, { code: error.code, file: error.location });
    return null;
  }
}

/** The pages that a check tells the web of, or is about to. */
function pagesOnWeb({ request, state, result, isBarredFromWeb }: Job): readonly string[] {
  if (request.route !== 'lint' || !request.isForWeb || isBarredFromWeb) return [];
  return result?.reportedPages ?? (state === 'running' ? [request.url] : []);
}
