import type { Command } from '../command.js';
import { INTERRUPTED, stopSignal } from '../stop-signal.js';

export function addDemoCommand(program: Command): void {
  program
    .command('demo')
    .summary('take a tour, with no network and no set-up')
    .description(
      'Serve a sample capsule and hole on this computer, and tour them through the real MCP server. Your own data and settings are left alone.',
    )
    .option('--portal', 'in place of the tour, leave the sample site and a portal running until Ctrl-C')
    .examples('demo', 'demo --portal')
    .action(async ({ portal }: { portal?: boolean }) => {
      const signal = stopSignal();
      const run = portal ? (await import('./portal.js')).runDemoPortal : (await import('./tour.js')).runTour;
      await run(signal).catch((error: unknown) => {
        if (!signal.aborted) throw error;
        process.exitCode = INTERRUPTED;
      });
    });
}
