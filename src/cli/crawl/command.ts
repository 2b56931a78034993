import type { Command } from 'commander';
import { action } from '../action.js';
import { examples, typedUrl, wholeNumber } from '../arguments.js';

export function addCrawlCommand(program: Command): void {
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
        const { runCrawl } = await import('./run.js');
        await runCrawl(invocation, urls.map(typedUrl));
      }),
    );
}
