import { type Command, Option } from 'commander';
import { action } from '../action.js';
import { examples, typedUrl, wholeNumber } from '../arguments.js';
import type { CrawlFlags } from './run.js';

const FOR_A_RUN = ['followed', 'archive', 'discover', 'maxPages', 'failures'];

export function addCrawlCommand(program: Command): void {
  const crawl: Command = program
    .command('crawl')
    .summary('read sites into the library, or revisit them')
    .description(
      'Read what is under the URLs into the library, as far as robots.txt allows an indexer, and remember them. With no URL, revisit what is due of all remembered sites. A crawl that was stopped goes on where it was.',
    )
    .argument('[url...]')
    .option('--followed', 'crawl the sites that you follow')
    .option('--archive', 'keep versions of these sites from now on, where robots.txt allows an archiver')
    .option('--no-archive', 'stop keeping new versions of these sites')
    .option('--discover', 'also follow links to other sites')
    .option('--max-pages <number>', 'the most pages to ask of one host in a run', wholeNumber(1))
    .option('--failures', 'name the pages that failed, and where they are linked')
    .addOption(new Option('--list', 'list the remembered sites').conflicts(['drop', ...FOR_A_RUN]))
    .addOption(new Option('--drop', 'stop revisiting these URLs; their pages stay').conflicts(FOR_A_RUN))
    .option('--json', 'print JSON')
    .addHelpText(
      'after',
      examples(
        'crawl gemini://example.org/ gopher://example.org/',
        'crawl example.org/~me/ --archive',
        'crawl --followed',
        'crawl',
      ),
    )
    .action(
      action<CrawlFlags & { list?: boolean; drop?: boolean }, [string[]]>(async (invocation, urls) => {
        const { followed, archive, discover, list, drop } = invocation.options;
        if (list && urls.length > 0) crawl.error('error: --list takes no URL');
        if (urls.length === 0 && !followed && (archive !== undefined || discover || drop))
          crawl.error('error: name the URLs that this option is for');
        const { runCrawl, runDrop, runList } = await import('./run.js');
        await (list ? runList : drop ? runDrop : runCrawl)(invocation, urls.map(typedUrl));
      }),
    );
}
