import { randomBytes } from 'node:crypto';
import { covers } from '../../formats/scope.js';
import { siteOf } from '../../formats/site.js';
import { parseUrl, type SiteUrl } from '../../formats/url.js';
import type { JobRoute } from '../routes.js';
import { type JobRequest, type JobResult, jobTargetOf } from './job.js';

export interface Job {
  /** Cannot be guessed, so only those who asked for the same target can find it. */
  readonly id: string;
  readonly request: JobRequest;
  readonly target: string;
  readonly host: string;
  state: 'queued' | 'running' | 'done' | 'failed';
  /** The guard's name for whoever asked, until the job ends. */
  visitor: string | null;
  result?: JobResult;
  endedAt?: number;
  /** Its result invites a retry, and has been shown. Before that, asking again is how a visitor looks for the result. */
  mayBeRepeated?: boolean;
  /** The site has since barred `webproxy` from a page that this check tells of. */
  isBarredFromWeb?: boolean;
  /** The same for AI agents. */
  isBarredToAi?: boolean;
}

export interface JobRefusal {
  /** Says why, and when to try again. */
  readonly reason: string;
  readonly waitSeconds: number;
}

export const JOB_LIMITS = {
  /** Of each kind, so that checks never hold up a removal. */
  running: 2,
  unfinished: 20,
  unfinishedEachVisitor: 3,
  /** Of each kind in one cooling-off time, whatever their ports and paths. */
  eachHost: 5,
  held: 500,
  keptMs: 3_600_000,
} as const;

const RETRY_SECONDS = 60;

/** Jobs, in memory alone: a bounded queue, and a cooling-off time for each target. */
export class JobQueue {
  readonly #run: (request: JobRequest) => Promise<JobResult>;
  readonly #coolingMs: number;
  readonly #now: () => number;
  /** Oldest first. */
  #jobs: Job[] = [];

  /** `run` never rejects. */
  constructor(run: (request: JobRequest) => Promise<JobResult>, coolingSeconds: number, now: () => number) {
    this.#run = run;
    this.#coolingMs = coolingSeconds * 1000;
    this.#now = now;
  }

  /** Queues a job, or gives the one that the same URL has had within the cooling-off time, unless that may be repeated. */
  request(route: JobRoute, asked: SiteUrl, isForWeb: boolean, visitor: string | null): Job | JobRefusal {
    const { url, target } = jobTargetOf(route, asked);
    this.#sweep();
    const { warm, hostWaitSeconds } = this.#warmOn(url.host, route);
    const standing = hostWaitSeconds > 0 ? warm : warm.filter((job) => !job.mayBeRepeated);
    const earlier = standing.findLast((job) => job.target === target);
    if (earlier?.request.url === url.href) return earlier;
    // The removal of any page has read the robots.txt and self-indexes of its whole site.
    const isWholeRemoval = route === 'remove' && covers(url, siteOf(url));
    const latest = warm.findLast((job) => siteOf(parseUrl(job.request.url)).href === siteOf(url).href);
    if (isWholeRemoval && latest && standing.includes(latest)) return latest;
    const waitSeconds = earlier ? this.coolingSeconds(earlier) : hostWaitSeconds;
    if (waitSeconds > 0) return { reason: 'That site has just had its turn.', waitSeconds };
    const reason = this.#whyFull(route, visitor);
    if (reason) return { reason, waitSeconds: RETRY_SECONDS };

    const request = { route, url: url.href, isForWeb };
    const job: Job = { id: randomBytes(12).toString('hex'), request, target, host: url.host, state: 'queued', visitor };
    this.#jobs.push(job);
    this.#startNext(route);
    return job;
  }

  get all(): readonly Job[] {
    return this.#jobs;
  }

  inState(route: JobRoute, state: Job['state']): Job[] {
    return this.#jobs.filter((job) => job.request.route === route && job.state === state);
  }

  /** For showing a job to a visitor. */
  find(id: string | undefined): Job | undefined {
    this.#sweep();
    const job = this.#jobs.find((each) => each.id === id);
    if (job?.result?.invitesRetry) job.mayBeRepeated = true;
    return job;
  }

  /** How many queued jobs will start before this one. */
  ahead(job: Job): number {
    return Math.max(0, this.inState(job.request.route, 'queued').indexOf(job));
  }

  /** How long until the job's target may have another. */
  coolingSeconds(job: Job): number {
    if (job.mayBeRepeated) return this.#warmOn(job.host, job.request.route).hostWaitSeconds;
    return this.#warmSeconds(job);
  }

  /** The jobs that count against a host's limit, and how long it is until that leaves room for one more. */
  #warmOn(host: string, route: JobRoute): { warm: Job[]; hostWaitSeconds: number } {
    const warm = this.#jobs.filter(
      (job) => job.host === host && job.request.route === route && this.#warmSeconds(job) > 0,
    );
    const blocker = warm.at(-JOB_LIMITS.eachHost);
    return { warm, hostWaitSeconds: blocker ? this.#warmSeconds(blocker) : 0 };
  }

  #warmSeconds({ endedAt }: Job): number {
    if (endedAt === undefined) return Math.max(1, Math.ceil(this.#coolingMs / 1000));
    return Math.max(0, Math.ceil((endedAt + this.#coolingMs - this.#now()) / 1000));
  }

  /** Drops the jobs that have had their time, and at the cap all that have cooled off. */
  #sweep(): void {
    const oldest = this.#jobs.length < JOB_LIMITS.held ? this.#now() - JOB_LIMITS.keptMs : Infinity;
    this.#jobs = this.#jobs.filter((job) => this.#warmSeconds(job) > 0 || (job.endedAt ?? 0) > oldest);
  }

  #whyFull(route: JobRoute, visitor: string | null): string | null {
    const own = this.#jobs.filter((job) => visitor !== null && job.visitor === visitor);
    if (own.length >= JOB_LIMITS.unfinishedEachVisitor) return 'Your earlier jobs have not ended yet.';
    const unfinished = this.inState(route, 'queued').length + this.inState(route, 'running').length;
    const held = this.#jobs.filter((job) => job.request.route === route).length;
    return unfinished >= JOB_LIMITS.unfinished || held >= JOB_LIMITS.held ? 'The queue is full.' : null;
  }

  #startNext(route: JobRoute): void {
    const [job] = this.inState(route, 'queued');
    if (!job || this.inState(route, 'running').length >= JOB_LIMITS.running) return;
    job.state = 'running';
    void this.#run(job.request).then((result) => {
      job.result = result;
      job.state = result.hasFailed ? 'failed' : 'done';
      job.endedAt = this.#now();
      job.visitor = null;
      this.#startNext(route);
    });
  }
}
