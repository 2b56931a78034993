import { PorchlightError } from '../errors/error.js';
import type { Core } from '../gate/core.js';
import { notice, type PortalPage, type RawFile, type Status } from './document.js';
import type { Jobs } from './jobs/jobs.js';
import { aboutPage } from './pages/about.js';
import { BROKEN, BUSY, NO_SUCH_PAGE, refusalPage } from './pages/failure.js';
import { formPage } from './pages/forms.js';
import { HOME } from './pages/home.js';
import { urlIn } from './pages/reading.js';
import { type ClientContext, type Rendered, render } from './render/render.js';
import {
  asksForInput,
  isJobRoute,
  type JobRoute,
  MAX_ARGUMENT_LENGTH,
  type Medium,
  ROBOTS_TXT,
  type Route,
  type RouteName,
} from './routes.js';
import type { WorkerPool } from './workers/pool.js';

/** What the metrics learn of a page that was shown. It holds nothing that a visitor typed. */
export interface PageView {
  readonly medium: Medium;
  readonly route: RouteName | null;
  readonly status: Status;
  readonly seconds: number;
}

export interface RouterOptions {
  readonly pool: WorkerPool;
  readonly jobs: Jobs;
  /** How to reach the operator. */
  readonly contact?: string;
  readonly onPageView?: (view: PageView) => void;
}

const TOO_SLOW = refusalPage('unavailable', 'That took too long, and was stopped. Ask for something narrower.');
const NO_SUCH_JOB = refusalPage('not-found', 'There is no such job. Each is forgotten an hour after it ends.');
const MISHAPS = { busy: BUSY, failed: BROKEN, 'too-slow': TOO_SLOW };

/** Answers a route, whatever the protocol. Only its workers touch the library or the network. */
export class Router {
  readonly #options: RouterOptions;
  readonly #about: PortalPage;

  constructor({ settings }: Pick<Core, 'settings'>, options: RouterOptions) {
    this.#options = options;
    this.#about = aboutPage(settings, options.contact);
  }

  /** Shows a place, and starts nothing. */
  async show(place: Route | null, view: ClientContext, visitor: string | null): Promise<Rendered> {
    const began = performance.now();
    const shown = await this.#render(place, view, visitor);
    this.#options.onPageView?.({
      medium: view.medium,
      route: place?.route ?? null,
      status: shown.failure?.status ?? 'ok',
      seconds: (performance.now() - began) / 1000,
    });
    return shown;
  }

  /** Starts the job that a place names. Gives where its state is shown, or else the page that says why not. */
  async startJob(
    route: JobRoute,
    place: Route,
    view: ClientContext,
    visitor: string | null,
  ): Promise<Route | Rendered> {
    try {
      const started = await this.#options.jobs.start(route, urlIn(place), view.medium, visitor);
      if ('route' in started) return started;
      return render(refusalPage('too-soon', started.reason, started.waitSeconds), place, view);
    } catch (error) {
      if (!(error instanceof PorchlightError)) throw error;
      const { failure } = refusalPage('bad-request', error.message);
      const { title, blocks } = formPage(place);
      return render({ title, failure, blocks: blocks.toSpliced(1, 0, notice(error.message)) }, place, view);
    }
  }

  /** For Gemini and Gopher, where to ask for a job's place is to start it. */
  async visit(place: Route | null, view: ClientContext, visitor: string | null): Promise<Rendered> {
    if (!place || !isJobRoute(place.route) || asksForInput(place)) return this.show(place, view, visitor);
    const started = await this.startJob(place.route, place, view, visitor);
    return 'route' in started ? this.show(started, view, visitor) : started;
  }

  async #render(place: Route | null, view: ClientContext, visitor: string | null): Promise<Rendered> {
    if (!place) return render(NO_SUCH_PAGE, null, view);
    const { jobs, pool } = this.#options;
    if (place.route === 'job') return render((await jobs.page(place, view.medium)) ?? NO_SUCH_JOB, place, view);
    const own = this.#ownPage(place);
    if (own) return render(own, place, view);
    const read = await pool.read({ kind: 'page', place, view }, visitor);
    return typeof read === 'string' ? render(MISHAPS[read], place, view) : read;
  }

  #ownPage(place: Route): PortalPage | RawFile | null {
    const { route, argument } = place;
    if ((argument?.length ?? 0) > MAX_ARGUMENT_LENGTH) return refusalPage('bad-request', 'The input is too long.');
    if (route === '') return HOME;
    if (route === 'about') return this.#about;
    if (route === 'robots.txt') return { mediaType: 'text/plain', body: ROBOTS_TXT };
    return asksForInput(place) || isJobRoute(route) ? formPage(place) : null;
  }
}
