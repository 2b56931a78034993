import { PorchlightError } from '../errors/error.js';
import { formatDuration } from '../formats/quantities.js';
import type { Core } from '../gate/core.js';
import { notice, type PortalPage, type RawFile } from './document.js';
import { type Job, JobQueue } from './jobs/queue.js';
import type { JobRequest, JobResult } from './jobs/request.js';
import { aboutPage } from './pages/about.js';
import { BROKEN, BUSY, NO_SUCH_PAGE, refusalPage } from './pages/failure.js';
import { formPage } from './pages/forms.js';
import { HOME } from './pages/home.js';
import { jobPage } from './pages/job.js';
import { urlIn } from './pages/reading.js';
import { type ClientContext, type Rendered, render } from './render/render.js';
import { asksForInput, isJobRoute, type JobRoute, MAX_ARGUMENT_LENGTH, ROBOTS_TXT, type Route } from './routes.js';
import type { WorkerPool } from './workers/pool.js';

export interface RouterOptions {
  /** How to reach the operator. */
  readonly contact?: string;
  readonly coolingOffSeconds: number;
}

const TIME_LIMITS_MS: Readonly<Record<JobRoute, number>> = { lint: 300_000, submit: 600_000, remove: 600_000 };
const TOO_SLOW = refusalPage('unavailable', 'That took too long, and was stopped. Ask for something narrower.');
const MISHAPS = { busy: BUSY, failed: BROKEN, 'too-slow': TOO_SLOW };

/** Answers a route, whatever the protocol. Only its workers touch the library or the network. */
export class Router {
  readonly #pool: WorkerPool;
  readonly #about: PortalPage;
  readonly #jobs: JobQueue;

  constructor({ settings, clock }: Pick<Core, 'settings' | 'clock'>, pool: WorkerPool, options: RouterOptions) {
    this.#pool = pool;
    this.#about = aboutPage(settings, options.contact);
    this.#jobs = new JobQueue(
      (order) => this.#run(order),
      options.coolingOffSeconds,
      () => clock.now(),
    );
  }

  /** Shows a place, and starts nothing. */
  async show(place: Route | null, view: ClientContext, visitor: string | null): Promise<Rendered> {
    if (!place) return render(NO_SUCH_PAGE, null, view);
    const own = this.#ownPage(place, view);
    if (own) return render(own, place, view);
    const read = await this.#pool.read({ kind: 'page', place, view }, visitor);
    return typeof read === 'string' ? render(MISHAPS[read], place, view) : read;
  }

  /** Starts the job that a place names. Gives where its state is shown, or else the page that says why not. */
  order(route: JobRoute, place: Route, view: ClientContext, visitor: string | null): Route | Rendered {
    try {
      const job = this.#jobs.request(route, urlIn(place), view.medium === 'web', visitor);
      if ('id' in job) return { route: 'job', segments: [job.id] };
      const message = `${job.reason} Try again in ${formatDuration(job.waitSeconds)}.`;
      return render(refusalPage('too-soon', message, job.waitSeconds), place, view);
    } catch (error) {
      if (!(error instanceof PorchlightError)) throw error;
      const { failure } = refusalPage('bad-request', error.message);
      const { title, blocks } = formPage(place);
      return render({ title, failure, blocks: blocks.toSpliced(1, 0, notice(error.message)) }, place, view);
    }
  }

  /** For Gemini and Gopher, where to ask for a job's place is to order it. */
  async visit(place: Route | null, view: ClientContext, visitor: string | null): Promise<Rendered> {
    if (!place || !isJobRoute(place.route) || asksForInput(place)) return this.show(place, view, visitor);
    const ordered = this.order(place.route, place, view, visitor);
    return 'route' in ordered ? this.show(ordered, view, visitor) : ordered;
  }

  #ownPage(place: Route, view: ClientContext): PortalPage | RawFile | null {
    const { route, argument, segments = [] } = place;
    if ((argument?.length ?? 0) > MAX_ARGUMENT_LENGTH) return refusalPage('bad-request', 'The input is too long.');
    if (route === '') return HOME;
    if (route === 'about') return this.#about;
    if (route === 'robots.txt') return { mediaType: 'text/plain', body: ROBOTS_TXT };
    if (route === 'job') return this.#jobPage(this.#jobs.find(segments[0]), view);
    return asksForInput(place) || isJobRoute(route) ? formPage(place) : null;
  }

  #jobPage(job: Job | undefined, { medium }: ClientContext): PortalPage {
    if (!job) return refusalPage('not-found', 'There is no such job. Each is forgotten an hour after it ends.');
    return jobPage(job, { ahead: this.#jobs.ahead(job), coolingSeconds: this.#jobs.coolingSeconds(job) }, medium);
  }

  async #run(order: JobRequest): Promise<JobResult> {
    const limitMs = TIME_LIMITS_MS[order.route];
    const outcome = await this.#pool.delegate({ kind: 'job', order }, limitMs).catch(() => 'failed' as const);
    if (typeof outcome !== 'string') return outcome;
    const words = {
      failed: 'Something went wrong at the portal, not at the site. Try again later.',
      'too-slow': `It was stopped after ${formatDuration(limitMs / 1000)}, which is all that a job may take.`,
    };
    return { hasFailed: true, blocks: [notice(words[outcome])] };
  }
}
