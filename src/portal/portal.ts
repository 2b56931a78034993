import { formatAuthority } from '../formats/host.js';
import { reachOf } from '../gate/address-guard.js';
import type { Core } from '../gate/core.js';
import { listenHttp } from '../serve/http-listener.js';
import { type Listening, type Server, type ServerOptions, startServer } from '../serve/server.js';
import { openLibraryDatabase } from '../store/library/database.js';
import type { StartClerk } from './clerks/clerk.js';
import { Staff } from './clerks/staff.js';
import { Desk } from './desk.js';
import { portalJudge } from './fronts/conduct.js';
import { geminiFront } from './fronts/gemini.js';
import { gopherFront } from './fronts/gopher.js';
import { webFront } from './fronts/web.js';
import { keepRechecking } from './jobs/schedule.js';

export interface PortalOptions extends ServerOptions {
  readonly httpPort: number | false;
  readonly startClerk: StartClerk;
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
  openLibraryDatabase(core.settings.places, { create: false }).close();
  warnOfOpenNetwork(core, options);
  const staff = new Staff(options.startClerk, options.queryTimeout * 1000);
  const desk = new Desk(core, staff, { contact: options.contact, coolingOffSeconds: options.coolingOff });
  const judge = portalJudge(options.botPaths);
  const closing = new AbortController();
  let server: Server | undefined;
  const close = async (): Promise<void> => {
    closing.abort();
    await Promise.all([server?.close(), staff.close()]);
  };

  try {
    server = await startServer(core, options, { gemini: geminiFront(desk, judge), gopher: gopherFront(desk, judge) });
    const { doorway, hostnames, gemini, gopher } = server;
    const front = webFront(desk, judge, hostnames, { gemini: gemini?.url ?? null, gopher: gopher?.url ?? null });
    const port = options.httpPort === false ? null : await listenHttp(doorway, options.httpPort, front);
    const http = port === null ? null : { port, url: `http://${formatAuthority({ host: hostnames[0], port }, 80)}` };
    void keepRechecking(core, async () => (await staff.delegate({ kind: 'recheck' })) === true, closing.signal);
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
