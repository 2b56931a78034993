import type { Command } from 'commander';
import { action } from '../action.js';
import { examples, typedUrl, wholeNumber } from '../arguments.js';
import { addForgetCommand } from './forget.js';
import { addSelfIndexCommands } from './self-index.js';

/** The commands by which things enter and leave the library. */
export function addCrawlCommands(program: Command): void {
  addSelfIndexCommands(program);

  program
    .command('crawl')
    .summary('read sites into the library')
    .description(
      'Read what is under the URLs into the library, as far as robots.txt allows an indexer. The same command resumes a crawl that was stopped, and later revisits the pages that are due.',
    )
    .argument('<url...>')
    .option('--archive', 'keep versions of these sites, where robots.txt allows an archiver')
    .option('--discover', 'also follow links to other sites')
    .option('--max-pages <number>', 'the most pages to ask of one host in this run', wholeNumber(1))
    .option('--json', 'print JSON')
    .addHelpText(
      'after',
      examples('crawl gemini://example.org/ gopher://example.org/', 'crawl example.org/~me/ --archive'),
    )
    .action(
      action<{ archive?: boolean; discover?: boolean; maxPages?: number }, [string[]]>(async (invocation, urls) => {
        const { runCrawl } = await import('../keeping/crawl.js');
        await runCrawl(invocation, urls.map(typedUrl));
      }),
    );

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
        const { runRecheck } = await import('../keeping/recheck.js');
        await runRecheck(invocation, urls.map(typedUrl));
      }),
    );

  addForgetCommand(program);
}
