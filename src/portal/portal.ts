import { formatAuthority } from '../formats/host.js';
import { reachOf } from '../gate/address-guard.js';
import type { Core } from '../gate/core.js';
import { listenHttp } from '../serve/http-listener.js';
import { type Listening, type Server, type ServerOptions, startServer } from '../serve/server.js';
import { geminiFront } from './fronts/gemini.js';
import { gopherFront } from './fronts/gopher.js';
import { webFront } from './fronts/web.js';
import { Jobs, type JobsOptions } from './jobs/jobs.js';
import { keepRechecking, keepRecrawling } from './jobs/schedule.js';
import { Router } from './router.js';
import { WorkerPool } from './workers/pool.js';
import type { StartWorker } from './workers/worker.js';

export interface PortalOptions extends ServerOptions, Omit<JobsOptions, 'metrics'> {
  readonly httpPort: number | false;
  readonly startWorker: StartWorker;
  /** How to reach the operator, for /about. */
  readonly contact?: string;
  /** Lets assistants search and read copies, on Gemini and Gopher. */
  readonly assistants?: boolean;
  /** Seconds that reading one page from the library may take. */
  readonly queryTimeout: number;
  /** Minutes between crawls of what is due. Without it, nothing is crawled again. */
  readonly recrawl?: number;
  readonly metricsPort?: number | false;
  /** The default is 127.0.0.1, whatever address the portal itself listens on. */
  readonly metricsHost?: string;
}

export interface Portal extends Server {
  readonly http: Listening | null;
  readonly metrics: Listening | null;
}

/** Serves search, the archive and the linter over Gemini, Gopher and HTTP until it is closed. */
export async function startPortal(core: Core, options: PortalOptions): Promise<Portal> {
  warnOfOpenNetwork(core, options);
  const { startWorker, contact, assistants, botPaths, metricsPort = false, metricsHost = '127.0.0.1' } = options;
  const metrics = metricsPort === false ? undefined : new (await import('./metrics.js')).Metrics(core);
  const pool = new WorkerPool({
    startWorker,
    queryLimitMs: options.queryTimeout * 1000,
    libraryFile: core.settings.places.libraryFile,
    log: core.log,
  });
  const jobs = new Jobs(core, pool, { ...options, metrics });
  const router = new Router(core, { pool, jobs, metrics, contact, assistants, botPaths });
  const closing = new AbortController();
  let server: Server | undefined;
  const close = async (): Promise<void> => {
    closing.abort();
    await Promise.all([server?.close(), pool.close(), metrics?.close()]);
  };
  const runScheduled = async (kind: 'recheck' | 'recrawl'): Promise<boolean> => {
    const isDone = (await pool.delegate({ kind })) === true;
    metrics?.countScheduledRun(kind, isDone);
    return isDone;
  };

  try {
    // A damaged library is reported now, to the operator, and not later to a visitor.
    await pool.open();
    server = await startServer(core, options, { gemini: geminiFront(router), gopher: gopherFront(router) });
    const { limiter, hostnames, gemini, gopher } = server;
    const front = webFront(router, hostnames, { gemini: gemini?.url ?? null, gopher: gopher?.url ?? null });
    const port = options.httpPort === false ? null : await listenHttp(limiter, options.httpPort, front);
    const http = port === null ? null : { port, url: `http://${formatAuthority({ host: hostnames[0], port }, 80)}` };
    const scraped = await metrics?.listen(metricsHost, metricsPort || 0, { pool, jobs, guard: limiter.guard });
    void keepRechecking(core, () => runScheduled('recheck'), closing.signal);
    if (options.recrawl) void keepRecrawling(core, options.recrawl, () => runScheduled('recrawl'), closing.signal);
    return { ...server, http, metrics: scraped ?? null, close };
  } catch (error) {
    await close();
    throw error;
  }
}

function warnOfOpenNetwork({ settings, log }: Core, { host = '127.0.0.1', trustProxy = [] }: PortalOptions): void {
  const isPublic = trustProxy.length > 0 || (host !== 'localhost' && reachOf(host) !== 'loopback');
  if (isPublic && (settings.gemini.allowLocalHosts || settings.gopher.allowLocalHosts)) {
    log('WARNING', 'ALLOW_LOCAL_HOSTS is set, so any visitor can aim a job at your own network');
  }
}
