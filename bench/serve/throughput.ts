import { reportRatio, timed } from '../support/report.js';
import { visit } from './client.js';
import { type Running, stage } from './servers.js';

const CLIENTS = 16;
const REQUESTS_A_ROUND = 160;
const WARM_UP_ROUNDS = 8;
const ROUNDS = 16;

/** The servers take turns in short rounds, so that whatever else the computer does falls on them alike. */
export async function measureThroughput({ withMollyBrown }: { withMollyBrown: boolean }): Promise<void> {
  const { start, clear } = await stage();
  try {
    const names = ['host', 'bare', ...(withMollyBrown ? (['molly-brown'] as const) : [])] as const;
    const servers = await Promise.all(names.map(async (name) => ({ ...(await start(name)), wallMs: 0, warmCpuMs: 0 })));
    for (const server of servers) {
      for (let n = 0; n < WARM_UP_ROUNDS; n++) await round(server);
      server.warmCpuMs = server.cpuMs();
    }
    for (let n = 0; n < ROUNDS; n++) {
      for (const server of n % 2 ? servers : servers.toReversed()) server.wallMs += await timed(() => round(server));
    }

    const requests = ROUNDS * REQUESTS_A_ROUND;
    const [host, bare, molly] = servers.map(({ wallMs, cpuMs, warmCpuMs }) => ({
      rate: (1000 * requests) / wallMs,
      cost: (cpuMs() - warmCpuMs) / requests,
    }));
    if (!host || !bare) return;
    reportRatio('Requests a second, host / bare TLS server', host.rate, bare.rate, { atLeast: 0.8 });
    reportRatio('Processor ms a request, host / bare TLS server', host.cost, bare.cost);
    if (!molly) return console.log('molly-brown was skipped: it is not installed, or `unshare -n` is not allowed.');
    reportRatio('Requests a second, host / molly-brown', host.rate, molly.rate);
    reportRatio('Processor ms a request, host / molly-brown', host.cost, molly.cost);
  } finally {
    clear();
  }
}

async function round({ port }: Running): Promise<void> {
  const client = async (): Promise<void> => {
    for (let n = 0; n < REQUESTS_A_ROUND / CLIENTS; n++) await visit(port);
  };
  await Promise.all(Array.from({ length: CLIENTS }, client));
}
