import type { Command } from 'commander';
import { action } from '../action.js';
import { examples, typedUrl } from '../arguments.js';

export function addSelfIndexCommands(program: Command): void {
  program
    .command('index')
    .summary('build a self-index of your own site')
    .description(
      'Build a self-index from the gemtext, text and gophermaps in a folder. Publishing it opts in to search.',
    )
    .argument('<dir>')
    .requiredOption('--base <url>', 'where the folder is published')
    .option('--out <file>', 'where to write it (default: search-index.gmi.gz in the folder)')
    .option('--json', 'print JSON')
    .addHelpText('after', examples('index ~/capsule --base gemini://example.org/ --out ~/capsule/search-index.gmi.gz'))
    .action(
      action<{ base: string; out?: string }, [string]>(async (invocation, dir) => {
        const { runIndex } = await import('./build.js');
        await runIndex(invocation, dir, typedUrl(invocation.options.base));
      }),
    );

  program
    .command('submit')
    .summary('add a self-index to the library')
    .description("Fetch a site's self-index and make its pages searchable, in place of any earlier ones.")
    .argument('<url>', 'the file, or the folder that holds search-index.gmi.gz')
    .option('--json', 'print JSON')
    .addHelpText('after', examples('submit gemini://example.org/search-index.gmi.gz'))
    .action(
      action<object, [string]>(async (invocation, url) => {
        const { runSubmit } = await import('./submit.js');
        await runSubmit(invocation, typedUrl(url));
      }),
    );
}
