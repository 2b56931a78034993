import { reportRatio, timed } from '../support/report.js';
import { visit } from './client.js';
import { type Running, stage } from './servers.js';

const CLIENTS = 16;
const REQUESTS_A_ROUND = 160;
const WARM_UP_ROUNDS = 8;
const ROUNDS = 16;

interface Speed {
  /** Requests a second. */
  readonly rate: number;
  /** Processor ms a request. */
  readonly cost: number;
}

const MOLLY_SKIPPED = 'molly-brown was skipped: it is not installed, or `unshare -n` is not allowed.';

export async function measureThroughput({ withMollyBrown }: { withMollyBrown: boolean }): Promise<void> {
  const { start, clear } = await stage();
  try {
    const names = ['host', 'bare', ...(withMollyBrown ? (['molly-brown'] as const) : [])] as const;
    const [host, bare, molly] = await speedsOf(await Promise.all(names.map(start)));
    if (!host || !bare) return;
    reportRatio('Requests a second, host / bare TLS server', host.rate, bare.rate, { atLeast: 0.8 });
    reportRatio('Processor ms a request, host / bare TLS server', host.cost, bare.cost);
    if (!molly) return console.log(MOLLY_SKIPPED);
    reportRatio('Requests a second, host / molly-brown', host.rate, molly.rate);
    reportRatio('Processor ms a request, host / molly-brown', host.cost, molly.cost);
  } finally {
    clear();
  }
}

/** The same server, asked directly and through `porchlight guard`. */
export async function measureGuard({ withMollyBrown }: { withMollyBrown: boolean }): Promise<void> {
  const { start, guard, clear } = await stage();
  try {
    for (const name of ['bare', ...(withMollyBrown ? (['molly-brown'] as const) : [])] as const) {
      const server = await start(name);
      const [guarded, alone] = await speedsOf([await guard(server), server]);
      if (!guarded || !alone) return;
      const title = name === 'bare' ? 'bare TLS server' : name;
      reportRatio(`Requests a second, ${title} guarded / alone`, guarded.rate, alone.rate, { atLeast: 0.9 });
      reportRatio(`Processor ms a request, guard / ${title}`, guarded.cost, alone.cost);
    }
    if (!withMollyBrown) console.log(MOLLY_SKIPPED);
  } finally {
    clear();
  }
}

/** The servers take turns in short rounds, so that whatever else the computer does falls on them alike. */
async function speedsOf(servers: readonly Running[]): Promise<Speed[]> {
  const totals = servers.map((server) => ({ server, wallMs: 0, cpuMs: 0 }));
  for (const server of servers) for (let n = 0; n < WARM_UP_ROUNDS; n++) await round(server);
  for (let n = 0; n < ROUNDS; n++) {
    for (const total of n % 2 ? totals : totals.toReversed()) {
      const before = total.server.cpuMs();
      total.wallMs += await timed(() => round(total.server));
      total.cpuMs += total.server.cpuMs() - before;
    }
  }
  const requests = ROUNDS * REQUESTS_A_ROUND;
  return totals.map(({ wallMs, cpuMs }) => ({ rate: (1000 * requests) / wallMs, cost: cpuMs / requests }));
}

async function round({ port, urlPort }: Running): Promise<void> {
  const client = async (): Promise<void> => {
    for (let n = 0; n < REQUESTS_A_ROUND / CLIENTS; n++) await visit(port, urlPort);
  };
  await Promise.all(Array.from({ length: CLIENTS }, client));
}
