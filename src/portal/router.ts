import { PorchlightError } from '../errors/error.js';
import { parseRobots } from '../formats/robots.js';
import { type Scheme, type SiteUrl, tryParseUrl } from '../formats/url.js';
import type { Core } from '../gate/core.js';
import { signalReader } from '../serve/request-signals.js';
import type { RequestSignals } from '../serve/surge-guard.js';
import type { PortalDocument } from './document.js';
import type { Jobs } from './jobs/jobs.js';
import type { Metrics } from './metrics.js';
import { aboutPage } from './pages/about.js';
import { NO_SUCH_PAGE, refusalPage } from './pages/failure.js';
import { formPage, TIPS } from './pages/forms.js';
import { HOME } from './pages/home.js';
import { NO_SUCH_JOB } from './pages/job.js';
import { type ClientContext, type Rendered, render } from './render/render.js';
import { ICON } from './render/web-page.js';
import { robotsTxt } from './robots.js';
import {
  asksForInput,
  isForAssistants,
  isForPrograms,
  isJobRoute,
  type JobRoute,
  MAX_ARGUMENT_LENGTH,
  type Medium,
  ROUTES,
  type Route,
  type RouteName,
  urlIn,
} from './routes.js';
import type { WorkerPool } from './workers/pool.js';

/** A protocol's sign of a person: a prompt or a form in use, or a web browser's word that a link was followed. */
type SignOfPerson = 'typing' | 'click' | null;

export interface RouterOptions {
  readonly pool: WorkerPool;
  readonly jobs: Jobs;
  /** How to reach the operator. */
  readonly contact?: string;
  /** Opens the routes for assistants, on Gemini and Gopher. */
  readonly assistants?: boolean;
  /** There are none unless the operator names some, since the portal's own links lead a person to every page. */
  readonly botPaths?: readonly string[];
  readonly metrics?: Metrics;
}

const TOO_LONG = refusalPage('bad-request', `The input is longer than ${MAX_ARGUMENT_LENGTH} characters.`);
const WORKER_FAILURES = {
  busy: refusalPage('unavailable', 'The portal is busy. Try again in a moment.'),
  failed: refusalPage('unavailable', 'The library cannot be read. Try again later.'),
  'too-slow': refusalPage('unavailable', 'That took too long, and was stopped. Ask for something narrower.'),
};

/** Answers a route, whatever the protocol. Only its workers touch the library or the network. */
export class Router {
  readonly #options: RouterOptions;
  readonly #judge: (url: SiteUrl) => RequestSignals;
  readonly #fixedPages: Partial<Record<RouteName, PortalDocument>>;

  constructor({ settings }: Pick<Core, 'settings'>, options: RouterOptions) {
    this.#options = options;
    // The most open of the three files, so that nobody is banned for what their own allows.
    const groups = parseRobots(robotsTxt(options.assistants ? 'gemini' : null));
    this.#judge = signalReader(() => groups, options.botPaths);
    this.#fixedPages = {
      '': HOME,
      about: aboutPage(settings, options),
      tips: TIPS,
      'favicon.ico': ICON,
    };
  }

  /** What a request tells the surge guard. */
  signalsOf(url: SiteUrl, route: Route | null, sign: SignOfPerson): RequestSignals {
    // robots.txt keeps crawlers out of the API, not the programs that it is for.
    if (isForPrograms(route)) return {};
    // A job's page reloads itself.
    if (route?.route === 'job') return { isLight: true };
    const isLight = sign === 'click' || (route !== null && ROUTES[route.route].comesInBursts);
    const byHand =
      sign === 'click' || (sign === 'typing' && (route?.route === 'search' || route?.route === 'search-in'));
    return { ...this.#judge(url), isLight, byHand };
  }

  /** Shows a route, and starts nothing. */
  async show(route: Route | null, client: ClientContext, visitor: string | null): Promise<Rendered> {
    const began = performance.now();
    const shown = await this.#render(route, client, visitor);
    const seconds = (performance.now() - began) / 1000;
    this.#options.metrics?.countPageView(client.medium, route?.route ?? null, shown.failure?.status ?? 'ok', seconds);
    return shown;
  }

  /** Starts the job that a route names. Gives where its state is shown, or else the page that says why not. */
  async startJob(
    job: JobRoute,
    route: Route,
    client: ClientContext,
    visitor: string | null,
  ): Promise<Route | Rendered> {
    try {
      const url = await this.#urlOfJob(route, client, visitor);
      const started = await this.#options.jobs.start(job, url, client.medium, visitor);
      if ('route' in started) return started;
      return render(refusalPage('too-soon', started.reason, started.waitSeconds), route, client);
    } catch (error) {
      if (!(error instanceof PorchlightError)) throw error;
      return render(refusalPage('bad-request', error.message), route, client);
    }
  }

  /** For Gemini and Gopher, where to ask for a job's route is to start it. */
  async visit(route: Route | null, client: ClientContext, visitor: string | null): Promise<Rendered> {
    if (!route || !isJobRoute(route.route) || asksForInput(route)) return this.show(route, client, visitor);
    const started = await this.startJob(route.route, route, client, visitor);
    return 'route' in started ? this.show(started, client, visitor) : started;
  }

  /** The library knows whether an address with no scheme is a hole's. If it cannot be asked, the job goes on without it. */
  async #urlOfJob(route: Route, client: ClientContext, visitor: string | null): Promise<SiteUrl> {
    const usual = urlIn(route);
    if (tryParseUrl(route.argument ?? '')) return usual;
    const held = await this.#options.pool.read({ kind: 'heldUrl', route, client }, visitor);
    return typeof held === 'string' ? usual : held;
  }

  async #render(route: Route | null, client: ClientContext, visitor: string | null): Promise<Rendered> {
    if (!route || !this.#serves(route, client.medium)) return render(NO_SUCH_PAGE, null, client);
    const { jobs, pool } = this.#options;
    const own =
      route.route === 'job' ? ((await jobs.page(route, client)) ?? NO_SUCH_JOB) : this.#ownPage(route, client.medium);
    if (own) return render(own, route, client);
    const read = await pool.read({ kind: 'page', route, client }, visitor);
    return typeof read === 'string' ? render(WORKER_FAILURES[read], route, client) : read;
  }

  #serves(route: Route, medium: Medium): boolean {
    if (isForAssistants(route)) return this.#admitsAssistantsOn(medium) !== null;
    return medium === 'web' || !isForPrograms(route);
  }

  #admitsAssistantsOn(medium: Medium): Scheme | null {
    return this.#options.assistants && medium !== 'web' ? medium : null;
  }

  /** Null for a page that is read from the library. */
  #ownPage(route: Route, medium: Medium): PortalDocument | null {
    if (route.route === 'robots.txt')
      return { mediaType: 'text/plain', body: robotsTxt(this.#admitsAssistantsOn(medium)) };
    if ((route.argument?.length ?? 0) > MAX_ARGUMENT_LENGTH) return TOO_LONG;
    if (asksForInput(route) || isJobRoute(route.route)) return formPage(route);
    return this.#fixedPages[route.route] ?? null;
  }
}
