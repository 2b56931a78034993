import type { Command } from 'commander';
import { action } from './action.js';
import { examples, wholeNumber } from './arguments.js';
import { BIN } from './package-files.js';
import {
  addressList,
  announcementOf,
  checkAnyPortIsOn,
  describeAnnouncement,
  portOrOff,
  type ServerFlags,
  withServerOptions,
} from './server-options.js';
import { whenStopped } from './stop-signal.js';

interface PortalFlags extends ServerFlags {
  readonly httpPort: number | false;
  readonly contact?: string;
  readonly coolingOff: number;
  readonly queryTimeout: number;
  readonly envFrom?: string;
}

const WORKER = 'portal-worker';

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
    .addHelpText('after', examples('portal', 'portal --host :: --hostname example.org --contact keeper@example.org'))
    .action(
      action<PortalFlags>(async ({ core, options, signal, report }) => {
        checkAnyPortIsOn(options.geminiPort, options.gopherPort, options.httpPort);
        const { startPortal } = await import('../portal/portal.js');
        const { fork } = await import('node:child_process');
        const args = [WORKER, ...(options.envFrom ? ['--env-from', options.envFrom] : [])];
        const portal = await startPortal(core, {
          ...options,
          hostnames: options.hostname,
          startWorker: () =>
            fork(BIN, args, { serialization: 'advanced', stdio: ['ignore', 'ignore', 'inherit', 'ipc'] }),
        });
        const places = { ...announcementOf(portal), http: portal.http };
        report(places, () => describeAnnouncement('The portal is open', places));
        await whenStopped(signal);
        await portal.close();
      }),
    );

  program
    .command(WORKER, { hidden: true })
    .description("do the portal's reading and its jobs; the portal starts this itself")
    .addHelpText('after', examples('portal'))
    .action(
      action(async ({ core, signal }) => {
        const { serveAsWorker } = await import('../portal/workers/child.js');
        await serveAsWorker(core, signal);
      }),
    );
}
