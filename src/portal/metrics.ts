import { once } from 'node:events';
import { stat } from 'node:fs/promises';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import { listenError } from '../errors/system.js';
import { formatAuthority } from '../formats/host.js';
import type { Core } from '../gate/core.js';
import { logFault } from '../serve/exchange.js';
import type { Listening } from '../serve/server.js';
import type { SurgeGuard } from '../serve/surge-guard.js';
import type { Status } from './document.js';
import { JOB_SECONDS } from './jobs/job.js';
import type { JobQueue } from './jobs/queue.js';
import type { ReviewQueue } from './jobs/review.js';
import type { JobRoute, Medium, RouteName } from './routes.js';
import type { WorkerPool } from './workers/pool.js';

/** What is asked for its state at each scrape. */
export interface MetricSources {
  readonly pool: WorkerPool;
  readonly jobs: { readonly queue: JobQueue; readonly submissions: ReviewQueue };
  readonly guard: SurgeGuard;
}

/** The portal's figures for Prometheus. Every label is one of a few fixed words, so none can hold an address or a query. */
export class Metrics {
  readonly #core: Core;
  readonly #registry = new Registry();
  readonly #views = new Counter(this.#named('page_views_total', 'Pages shown.', 'protocol', 'route', 'status'));
  readonly #seconds = new Histogram(this.#named('page_seconds', 'Time taken to make a page.', 'route'));
  readonly #ended = new Counter(this.#named('jobs_total', 'Jobs that ended or were refused.', 'kind', 'outcome'));
  readonly #runs = new Counter(this.#named('scheduled_runs_total', 'Rechecks and recrawls.', 'kind', 'outcome'));
  readonly #unfinished = new Gauge(this.#named('jobs', 'Jobs that have not ended.', 'kind', 'state'));
  readonly #submissions = new Gauge(this.#named('submissions_waiting', 'Submissions that wait for review.'));
  readonly #workers = new Gauge(this.#named('workers', 'Worker processes.'));
  readonly #waiting = new Gauge(this.#named('reads_waiting', 'Requests that wait for a worker.'));
  readonly #bans = new Gauge(this.#named('bans', 'Addresses that are banned now.'));
  readonly #isReadable = new Gauge(this.#named('library_up', '1 if the library could be read for this scrape.'));
  readonly #pages = new Gauge(this.#named('library_pages', 'Pages in search.'));
  readonly #sites = new Gauge(this.#named('library_sites', 'Sites in search.'));
  readonly #bytes = new Gauge(this.#named('library_bytes', 'The size of library.db.'));
  #server: http.Server | undefined;

  constructor(core: Core) {
    this.#core = core;
    collectDefaultMetrics({ register: this.#registry });
  }

  countPageView(medium: Medium, route: RouteName | null, status: Status, seconds: number): void {
    const name = route === null ? 'none' : `/${route}`;
    this.#views.inc({ protocol: medium, route: name, status });
    this.#seconds.observe({ route: name }, seconds);
  }

  countJob(kind: JobRoute, outcome: 'done' | 'failed' | 'refused'): void {
    this.#ended.inc({ kind, outcome });
  }

  countScheduledRun(kind: string, isDone: boolean): void {
    this.#runs.inc({ kind, outcome: isDone ? 'done' : 'failed' });
  }

  /** Serves them at /metrics, outside the surge guard. */
  async listen(host: string, wantedPort: number, sources: MetricSources): Promise<Listening> {
    this.#server = http.createServer(async ({ url = '' }, response) => {
      if (url.split('?')[0] !== '/metrics') return void response.writeHead(404).end('Ask for /metrics.\n');
      try {
        const body = await this.#scrape(sources);
        response.writeHead(200, { 'Content-Type': this.#registry.contentType }).end(body);
      } catch (error) {
        logFault(this.#core.log, error);
        response.writeHead(500).end();
      }
    });
    await once(this.#server.listen(wantedPort, host), 'listening').catch((error) => {
      throw listenError(error, host, wantedPort, '--metrics-port');
    });
    const { port } = this.#server.address() as AddressInfo;
    return { port, url: `http://${formatAuthority({ host, port }, 80)}` };
  }

  async close(): Promise<void> {
    if (!this.#server?.listening) return;
    const closed = once(this.#server.close(), 'close');
    this.#server.closeAllConnections();
    await closed;
  }

  async #scrape({ pool, jobs, guard }: MetricSources): Promise<string> {
    for (const kind of Object.keys(JOB_SECONDS) as JobRoute[]) {
      for (const state of ['queued', 'running'] as const)
        this.#unfinished.set({ kind, state }, jobs.queue.inState(kind, state).length);
    }
    this.#workers.set(pool.load.workers);
    this.#waiting.set(pool.load.waiting);
    this.#bans.set(guard.bans().filter(({ endsAt }) => endsAt > this.#core.clock.now()).length);
    this.#submissions.set((await jobs.submissions.waiting().catch(() => null))?.length ?? Number.NaN);
    const size = await pool.read({ kind: 'size' }, null);
    this.#isReadable.set(typeof size === 'string' ? 0 : 1);
    if (typeof size !== 'string') {
      this.#pages.set(size.pages);
      this.#sites.set(size.sites);
    }
    this.#bytes.set((await stat(this.#core.settings.places.libraryFile).catch(() => null))?.size ?? 0);
    return this.#registry.metrics();
  }

  #named<Label extends string>(name: string, help: string, ...labelNames: Label[]) {
    return { name: `porchlight_${name}`, help, labelNames, registers: [this.#registry] };
  }
}
