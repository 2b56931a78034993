import { Option } from 'commander';
import { wholeNumber } from '../arguments.js';
import type { Command } from '../command.js';
import type { FollowExportFlags } from './list.js';
import type { NewsFlags } from './news.js';

const list = (): Promise<typeof import('./list.js')> => import('./list.js');

export function addFollowingCommands(program: Command): void {
  program
    .command('news')
    .summary('show what is new on the sites that you follow')
    .description(
      'Show the posts that you have not seen on the sites that you follow, and mark them as seen. With URLs, show the posts of those sites and store nothing.',
    )
    .argument('[url...]')
    .option('--since <when>', 'leave out posts before a date, or older than a span such as 7d, 2w, 3m or 1y')
    .option('--until <when>', 'leave out posts after a date, or newer than a span; they stay unseen')
    .option(
      '--limit <number>',
      'show no more than this (default: no limit, or 50 with URLs or a bare --all)',
      wholeNumber(1),
    )
    .option('--offset <number>', 'with --peek, --all or URLs, skip this many', wholeNumber(0))
    .option('--refresh', 'also ask the sites that were asked within the last hour')
    .option('--all', 'also show the posts that you have seen')
    .option('--peek', 'mark nothing as seen')
    .option('--no-pager', 'print a long list without $PAGER')
    .option('--json', "print the MCP tool's result")
    .examples('news', 'news --all --since 7d', 'news geminiprotocol.net gopher://example.org --since 2w')
    .reports<NewsFlags, [string[]]>(async (call, urls) => (await import('./news.js')).runNews(call, urls));

  program
    .command('follow')
    .summary('follow a site')
    .description('Follow sites, so that `news` shows their new posts. A front page, a log or a feed will do.')
    .argument('<url...>')
    .option('--json', "print the MCP tool's result")
    .examples('follow geminiprotocol.net gopher://example.org')
    .reports<object, [string[]]>(async (call, urls) => (await list()).runFollow(call, urls));

  program
    .command('unfollow')
    .description('stop following a site')
    .argument('<url...>')
    .option('--json', "print the MCP tool's result")
    .examples('unfollow geminiprotocol.net')
    .reports<object, [string[]]>(async (call, urls) => (await list()).runUnfollow(call, urls));

  const following = program
    .command('following')
    .description('list, import and export the sites that you follow')
    .examples('following', 'following import feeds.opml', 'following export feeds.gmi');

  following
    .command('list', { isDefault: true })
    .description('list the sites that you follow')
    .option('--json', "print the MCP tool's result")
    .examples('following list')
    .reports(async (call) => (await list()).runList(call));

  following
    .command('import')
    .description(
      'follow the sites in an OPML file, a list of links, or the subscriptions of Lagrange, Amfora or Newsboat',
    )
    .argument('<file>', '- is standard input')
    .examples('following import feeds.opml')
    .reports<object, [string]>(async (call, file) => (await list()).runImport(call, file));

  following
    .command('export')
    .description('write the sites that you follow as OPML or as a gemtext list of links')
    .argument('[file]', 'default: standard output')
    .addOption(
      new Option('--format <name>', 'default: gemtext for a .gmi file, else opml').choices(['opml', 'gemtext']),
    )
    .examples('following export feeds.opml', 'following export --format gemtext')
    .runs<FollowExportFlags, [string?]>(async (call, file) => (await list()).runExport(call, file));
}
