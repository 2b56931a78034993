import { Option } from 'commander';
import { collect, wholeNumber } from '../arguments.js';
import type { Command } from '../command.js';
import type { LintFlags } from './run.js';

export function addLintCommands(program: Command): void {
  program
    .command('lint')
    .summary('check a folder or a live site for faults')
    .description('Check a capsule or a hole: a folder before it is published, or a live URL')
    .argument('<target>', 'a folder, or a gemini:// or gopher:// URL')
    .addOption(
      new Option('--format <format>', 'how to write the report')
        .choices(['terminal', 'json', 'gemtext'])
        .default('terminal'),
    )
    .option('--json', 'the same as --format json')
    .option('--ignore <rule>', 'leave a rule out; may be repeated, or be a list with commas', collect)
    .option('--ignore-path <glob>', 'leave out the faults in these files or folders; may be repeated', collect)
    .option('--baseline <file>', 'report only the faults that are not in this file')
    .addOption(new Option('--write-baseline <file>', "record today's faults in this file").conflicts('baseline'))
    .option('--fix', 'mend the faults in a folder that have exactly one safe mend')
    .option('--dry-run', 'with --fix, show the changes and write nothing')
    .option('--max-warnings <count>', 'exit with status 1 if there are more warnings than this', wholeNumber(0))
    .option('--max-pages <count>', 'ask for no more pages than this', wholeNumber(1), 200)
    .option('--external', 'also check links to other sites')
    .option('--own-server', 'also send malformed requests; only for a server that is yours')
    .option('--base <url>', 'where the folder will be served, if its links do not make that plain')
    .examples(
      'lint ./capsule --max-warnings 0',
      'lint ./capsule --fix --dry-run',
      'lint gemini://example.org/ --ignore gemtext-title',
    )
    .hook('preAction', async (command) => {
      const { checkUsage } = await import('./run.js');
      checkUsage(command);
    })
    .reports<LintFlags, [string]>(async (invocation, target) => {
      const { runLint } = await import('./run.js');
      await runLint(invocation, target);
    });
}
