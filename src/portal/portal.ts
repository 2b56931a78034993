import { formatAuthority } from '../formats/host.js';
import { reachOf } from '../gate/address-guard.js';
import type { Core } from '../gate/core.js';
import { viewFor } from '../library/view.js';
import { listenHttp } from '../serve/http-listener.js';
import { type Listening, type Server, type ServerOptions, startServer } from '../serve/server.js';
import { geminiFront } from './fronts/gemini.js';
import { gopherFront } from './fronts/gopher.js';
import { portalSignals } from './fronts/request-signals.js';
import { webFront } from './fronts/web.js';
import { Jobs } from './jobs/jobs.js';
import { keepRechecking } from './jobs/schedule.js';
import { Router } from './router.js';
import { WorkerPool } from './workers/pool.js';
import type { StartWorker } from './workers/worker.js';

export interface PortalOptions extends ServerOptions {
  readonly httpPort: number | false;
  readonly startWorker: StartWorker;
  /** How to reach the operator, for /about. */
  readonly contact?: string;
  /** Seconds after a job before its target may have another. */
  readonly coolingOff: number;
  /** Seconds that reading one page from the library may take. */
  readonly queryTimeout: number;
}

export interface Portal extends Server {
  readonly http: Listening | null;
}

/** Serves search, the archive and the linter over Gemini, Gopher and HTTP until it is closed. */
export async function startPortal(core: Core, options: PortalOptions): Promise<Portal> {
  // A damaged library is reported now, to the operator, and not later to a visitor.
  viewFor(core, 'person');
  warnOfOpenNetwork(core, options);
  const pool = new WorkerPool(options.startWorker, options.queryTimeout * 1000);
  const router = new Router(core, { pool, jobs: new Jobs(core, pool, options), contact: options.contact });
  const judge = portalSignals(options.botPaths);
  const closing = new AbortController();
  let server: Server | undefined;
  const close = async (): Promise<void> => {
    closing.abort();
    await Promise.all([server?.close(), pool.close()]);
  };

  try {
    server = await startServer(core, options, {
      gemini: geminiFront(router, judge),
      gopher: gopherFront(router, judge),
    });
    const { limiter, hostnames, gemini, gopher } = server;
    const front = webFront(router, judge, hostnames, { gemini: gemini?.url ?? null, gopher: gopher?.url ?? null });
    const port = options.httpPort === false ? null : await listenHttp(limiter, options.httpPort, front);
    const http = port === null ? null : { port, url: `http://${formatAuthority({ host: hostnames[0], port }, 80)}` };
    void keepRechecking(core, async () => (await pool.delegate({ kind: 'recheck' })) === true, closing.signal);
    return { ...server, http, close };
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
