import { type Command, Option } from 'commander';
import { VIEWS } from '../../settings/table.js';
import { action } from '../action.js';
import { byteSize, examples, wholeNumber } from '../arguments.js';
import type { FetchFlags } from './run.js';

export function addFetchCommand(program: Command): void {
  program
    .command('fetch')
    .summary('read a page, or save a file')
    .description('Read a Gemini or Gopher page, or save a file. A host name with no scheme is taken as Gemini.')
    .argument('<url>')
    .option('--input <text>', 'the answer to a Gemini prompt')
    .option('--search <terms>', 'the terms for a Gopher search')
    .addOption(new Option('--view <name>', 'what to show of the page').choices(VIEWS))
    .option('--find <text>', 'show the lines that hold this phrase, or else all its words')
    .option('--section <heading>', 'show only the part under this heading')
    .option('--offset <number>', 'start from here', wholeNumber(0))
    .option('--max-chars <number>', 'show no more than this', wholeNumber(1))
    .option('--charset <name>', 'read the page as this charset, such as cp437')
    .option('--follow-redirects', 'follow redirects within the site (the default, except with --json)')
    .option('--no-follow-redirects', 'report a redirect instead')
    .addOption(
      new Option('-o, --output <file>', 'save the body, byte for byte; - is standard output').conflicts([
        'view',
        'find',
        'section',
        'offset',
        'maxChars',
        'charset',
      ]),
    )
    .option('--max-size <size>', 'with --output, the most to download (default: 100M)', byteSize)
    .option('--timeout <seconds>', 'with --output, the longest it may take (default: 600)', wholeNumber(1))
    .option('--no-pager', 'print a long page without $PAGER')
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
      action<FetchFlags, [string]>(async (invocation, url) => (await import('./run.js')).runFetch(invocation, url)),
    );
}
