import type { Command } from 'commander';
import { action } from '../action.js';
import { examples, typedUrl } from '../arguments.js';

export function addRecheckCommand(program: Command): void {
  program
    .command('recheck')
    .summary('read robots.txt and self-indexes again, and apply retention')
    .description('Read robots.txt and self-indexes again now, delete what they bar, and apply the retention periods.')
    .argument('[url...]', 'sites, folders or pages (default: all that the library holds)')
    .option('--dry-run', 'say what would change, and change nothing')
    .option('--json', 'print JSON')
    .addHelpText('after', examples('recheck --dry-run', 'recheck gemini://example.org/'))
    .action(
      action<{ dryRun?: boolean }, [string[]]>(async (invocation, urls) => {
        const { runRecheck } = await import('./run.js');
        await runRecheck(invocation, urls.map(typedUrl));
      }),
    );
}
