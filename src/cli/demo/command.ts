import type { Command } from 'commander';
import { examples } from '../arguments.js';
import { stopSignal } from '../stop-signal.js';

export function addDemoCommand(program: Command): void {
  program
    .command('demo')
    .summary('take a tour, with no network and no set-up')
    .description(
      'Serve a sample capsule and hole on this computer, and tour them through the real MCP server. Your own data and settings are left alone.',
    )
    .addHelpText('after', examples('demo'))
    .action(async () => (await import('./tour.js')).runTour(stopSignal()));
}
