import type { PortalOptions } from '../portal/portal.js';
import type { StartWorker } from '../portal/workers/worker.js';
import { wholeNumber } from './arguments.js';
import type { Command } from './command.js';
import { BIN } from './package-files.js';
import { addReviewCommands } from './review.js';
import {
  addressList,
  checkAnyPortIsOn,
  portOrOff,
  type ServerFlags,
  serveUntilStopped,
  withServerOptions,
} from './server-options.js';

interface PortalFlags extends ServerFlags, Omit<PortalOptions, 'hostnames' | 'recrawl' | 'startWorker'> {
  readonly recrawl?: number | true;
  readonly envFrom?: string;
}

const WORKER = 'portal-worker';
const RECRAWL_MINUTES = 60;

/** The workers are this same command, with these arguments and this environment. */
export async function workerStarter(args: readonly string[], env = process.env): Promise<StartWorker> {
  const { fork } = await import('node:child_process');
  return () =>
    fork(BIN, [WORKER, ...args], { env, serialization: 'advanced', stdio: ['ignore', 'ignore', 'inherit', 'ipc'] });
}

export function addPortalCommands(program: Command): void {
  const command = program.command('portal').description('serve search, the archive and the linter to visitors');
  withServerOptions(command)
    .option('--http-port <port>', 'a port, or "off"', portOrOff, 8080)
    .option('--trust-proxy <addresses>', 'web proxies whose X-Forwarded-For is believed', addressList)
    .option('--contact <address>', 'how to reach you, shown on /about')
    .option(
      '--cooling-off <seconds>',
      'the pause before a site can have the same job again',
      wholeNumber(1, 86_400),
      300,
    )
    .option('--query-timeout <seconds>', 'how long a search or a copy may take', wholeNumber(1, 600), 5)
    .option(
      '--job-timeout <seconds>',
      'how long a job may take (default: 300 for a check, else 600)',
      wholeNumber(1, 86_400),
    )
    .option(
      '--recrawl [minutes]',
      `crawl what is due of the remembered sites, every ${RECRAWL_MINUTES} minutes unless given`,
      wholeNumber(1, 10_080),
    )
    .option('--assistants', 'let AI assistants search and read copies, as far as each owner allows')
    .option('--review', 'let submissions wait for your approval with `porchlight review`')
    .option('--metrics-port <port>', 'serve Prometheus metrics on this port (default: off)', portOrOff)
    .option('--metrics-host <address>', 'the address to serve them on', '127.0.0.1')
    .examples('portal', 'portal --host :: --hostname example.org --contact keeper@example.org --recrawl')
    .reports<PortalFlags>(async (call) => {
      const { core, options } = call;
      checkAnyPortIsOn(options.geminiPort, options.gopherPort, options.httpPort);
      const { startPortal } = await import('../portal/portal.js');
      const portal = await startPortal(core, {
        ...options,
        hostnames: options.hostname,
        recrawl: options.recrawl === true ? RECRAWL_MINUTES : options.recrawl,
        startWorker: await workerStarter(options.envFrom ? ['--env-from', options.envFrom] : []),
      });
      await serveUntilStopped(call, portal, 'The portal is open');
    });

  addReviewCommands(program);

  program
    .command(WORKER, { hidden: true })
    .description("do the portal's reading and its jobs; the portal starts this itself")
    .examples('portal')
    .runs(async ({ core, signal }) => {
      const { serveAsWorker } = await import('../portal/workers/child.js');
      await serveAsWorker(core, signal);
    });
}
