import { type Command, Option } from 'commander';
import { VIEWS, type View } from '../../settings/table.js';
import { action } from '../action.js';
import { byteSize, examples, wholeNumber } from '../arguments.js';

export interface FetchOptions {
  readonly input?: string;
  readonly search?: string;
  readonly view?: View;
  readonly find?: string;
  readonly offset?: number;
  readonly maxChars?: number;
  readonly charset?: string;
  readonly followRedirects?: boolean;
  readonly output?: string;
  readonly maxSize?: number;
  readonly timeout?: number;
}

export interface FeedOptions {
  readonly since?: string;
  readonly limit?: number;
  readonly offset?: number;
}

export function addFetchCommands(program: Command): void {
  program
    .command('fetch')
    .summary('read a page, or save a file')
    .description('Read a Gemini or Gopher page, or save a file. A host name with no scheme is taken as Gemini.')
    .argument('<url>')
    .option('--input <text>', 'the answer to a Gemini prompt')
    .option('--search <terms>', 'the terms for a Gopher search')
    .addOption(new Option('--view <name>', 'what to show of the page').choices(VIEWS))
    .option('--find <text>', 'show the lines that hold this, in any case')
    .option('--offset <number>', 'start from here', wholeNumber(0))
    .option('--max-chars <number>', 'show no more than this', wholeNumber(1))
    .option('--charset <name>', 'read the page as this charset, such as cp437')
    .option('--follow-redirects', 'follow redirects within the site (the default, except with --json)')
    .option('--no-follow-redirects', 'report a redirect instead')
    .addOption(
      new Option('-o, --output <file>', 'save the body, byte for byte; - is standard output').conflicts([
        'view',
        'find',
        'offset',
        'maxChars',
        'charset',
      ]),
    )
    .option('--max-size <size>', 'with --output, the most to download (default: 100M)', byteSize)
    .option('--timeout <seconds>', 'with --output, the longest it may take (default: 600)', wholeNumber(1))
    .option('--json', "print the MCP tool's result")
    .addHelpText(
      'after',
      examples(
        'fetch geminiprotocol.net',
        'fetch gopher://example.org/0/art.txt --charset cp437',
        'fetch example.org/photo.jpg --output photo.jpg',
      ),
    )
    .action(
      action<FetchOptions, [string]>(async (invocation, url) =>
        (await import('../reading/fetch.js')).runFetch(invocation, url),
      ),
    );

  program
    .command('feed')
    .summary('list the entries of a feed')
    .description('List the entries of a gemlog, a phlog menu, or an Atom, RSS or twtxt feed, newest first.')
    .argument('<url>')
    .option('--since <date>', 'leave out entries before this date or time')
    .option('--limit <number>', 'list no more than this (default: 50)', wholeNumber(1))
    .option('--offset <number>', 'skip this many', wholeNumber(0))
    .option('--json', "print the MCP tool's result")
    .addHelpText('after', examples('feed geminiprotocol.net/news/ --since 2024-01-01'))
    .action(
      action<FeedOptions, [string]>(async (invocation, url) =>
        (await import('../reading/feed.js')).runFeed(invocation, url),
      ),
    );

  program
    .command('robots')
    .summary('show what robots.txt allows at a URL')
    .description(
      'Show what each role may do at a URL, and the line of robots.txt that says so. The page itself is not asked for.',
    )
    .argument('<url>')
    .option('--json', 'print JSON')
    .addHelpText('after', examples('robots example.org/~ash/diary/'))
    .action(
      action<object, [string]>(async (invocation, url) =>
        (await import('../reading/robots.js')).runRobots(invocation, url),
      ),
    );
}
