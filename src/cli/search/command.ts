import { wholeNumber } from '../arguments.js';
import type { Command } from '../command.js';
import type { Paging, SearchFlags, SiteFlags } from './run.js';

const OPERATORS = `
Query:
  quince jelly      every word, in any form; then pages with some of them
  "quince jelly"    a phrase
  quince OR medlar  either word
  -sugar            without this word, phrase or filter (also NOT sugar)
  intitle:WORD  inurl:WORD  site:HOST[/PATH]  lang:CODE  protocol:gemini|gopher
  type:gemtext|text|menu|image|feed  after:DATE  before:DATE  sort:newest`;

const load = (): Promise<typeof import('./run.js')> => import('./run.js');

export function addSearchCommands(program: Command): void {
  paged(program.command('search'), 10)
    .description('search the pages in your library')
    .argument('<query...>', 'what to look for')
    .option('--site <url>', 'search one site, with or without a library')
    .option('--newest', 'show the newest posts first')
    .allowUnknownOption()
    .hook('preAction', refuseMistypedOptions)
    .addHelpText('after', OPERATORS)
    .examples(
      'search how do I make quince jelly',
      `search '"quince jelly" -sugar after:2025'`,
      'search --site gemini://example.org/ quince',
    )
    .reports<SearchFlags, [string[]]>(async (call, words) => (await load()).search(call, words.join(' ')));

  paged(program.command('backlinks'), 100)
    .description('list the pages in your library that link to a URL')
    .argument('<url>', 'a gemini:// or gopher:// URL')
    .examples('backlinks gemini://example.org/')
    .reports<Paging, [string]>(async (call, url) => (await load()).backlinks(call, url));

  paged(program.command('latest'), 30)
    .description('list the newest posts of each site in your library')
    .option('--site <url>', 'list all the posts of one site')
    .examples('latest', 'latest --site gemini://example.org/')
    .reports<SiteFlags>(async (call) => (await load()).latest(call));

  paged(program.command('feeds'), 100)
    .description('list the feeds in your library, by their newest posts')
    .examples('feeds')
    .reports<Paging>(async (call) => (await load()).feeds(call));

  paged(program.command('sites'), 100)
    .description('list the sites in your library, by name')
    .examples('sites --limit 1000')
    .reports<Paging>(async (call) => (await load()).sites(call));

  program
    .command('stats')
    .description('count what your library holds')
    .option('--json', 'print the result as JSON')
    .examples('stats')
    .reports(async (call) => (await load()).stats(call));
}

function paged(command: Command, limit: number): Command {
  return command
    .option('--limit <n>', 'how many to show', wholeNumber(1), limit)
    .option('--offset <n>', 'how many to skip', wholeNumber(0), 0)
    .option('--json', 'print the result as JSON');
}

/** `-word` belongs to the query, but `--word` is a mistyped option unless `--` came before it. */
function refuseMistypedOptions(command: Pick<Command, 'args' | 'error'>): void {
  const mistyped = command.args.find((word) => /^--[a-z]\S*$/.test(word));
  if (mistyped && !process.argv.includes('--')) command.error(`error: unknown option '${mistyped}'`);
}
