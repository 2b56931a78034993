import { Option } from 'commander';
import { PorchlightError } from '../errors/error.js';
import { isActionLink } from '../formats/action-link.js';
import { counted, formatCount } from '../formats/quantities.js';
import { folderAround, isUnder } from '../formats/scope.js';
import { pageKey } from '../formats/site.js';
import { dayOf } from '../formats/time.js';
import { parseUrl, type SiteUrl } from '../formats/url.js';
import type { Core } from '../gate/core.js';
import type { CrawlReport, SkipReason } from '../library/crawler/report.js';
import { typedUrl, wholeNumber } from './arguments.js';
import type { Command, Invocation, Line } from './command.js';
import { INTERRUPTED } from './stop-signal.js';
import { describeProblem, remarkIfNotErased, removalsOf, upgradedView } from './terminal/library-changes.js';
import { remark } from './terminal/output.js';
import { withProgress } from './terminal/progress.js';
import { table } from './terminal/table.js';

const FOR_A_RUN = ['followed', 'archive', 'discover', 'maxPages', 'failures'];

type CrawlFlags = {
  followed?: boolean;
  archive?: boolean;
  discover?: boolean;
  maxPages?: number;
  failures?: boolean;
};

const NONE_NAMED = 'The library remembers no site to crawl.';
const MOST_LISTED = 20;
const SKIPPED: Readonly<Record<SkipReason, string>> = {
  barred: 'barred by robots.txt',
  forgotten: 'forgotten',
  self_indexed: 'covered by a self-index',
  not_text: 'not text',
  needs_input: 'needing input or an identity',
  action: 'that may change something on the site',
  trapped: 'in a trap',
  over_quota: 'past the quota of an invited site',
};

export function addCrawlCommand(program: Command): void {
  const command: Command = program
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
    .examples(
      'crawl gemini://example.org/ gopher://example.org/',
      'crawl example.org/~me/ --archive',
      'crawl --followed',
      'crawl',
    )
    .reports<CrawlFlags & { list?: boolean; drop?: boolean }, [string[]]>(async (invocation, urls) => {
      const { followed, archive, discover, list, drop } = invocation.options;
      if (list && urls.length > 0) command.error('error: --list takes no URL');
      if (urls.length === 0 && !followed && (archive !== undefined || discover || drop))
        command.error('error: name the URLs that this option is for');
      await (list ? runList : drop ? runDrop : runCrawl)(invocation, urls.map(typedUrl));
    });
}

async function runCrawl({ core, options, signal, report }: Invocation<CrawlFlags>, typed: SiteUrl[]): Promise<void> {
  const named = (await upgradedView({ core, signal })).inventory.namedSites();
  const known = [...named.map(({ url }) => parseUrl(url)), ...typed];
  const urls = options.followed ? [...typed, ...(await followedFolders(core, known))] : typed;
  if (urls.length === 0 && options.followed) {
    throw new PorchlightError('INVALID_REQUEST', 'You follow no site that can be crawled.', {
      nextStep: 'Start with `porchlight follow URL`.',
    });
  }
  if (urls.length === 0 && named.length === 0) {
    throw new PorchlightError('INVALID_REQUEST', NONE_NAMED, {
      nextStep: 'Give a URL: `porchlight crawl example.org`.',
    });
  }
  const stillArchived = named.filter((site) => site.archive && urls.every(({ href }) => href !== site.url));
  for (const site of options.archive === false ? stillArchived : []) {
    if (urls.some((url) => isUnder(parseUrl(site.url), url) || isUnder(url, parseUrl(site.url))))
      remark(`Versions are still kept under ${site.url}. To stop that too, crawl that URL with --no-archive.`);
  }
  const { crawl } = await import('../library/crawler/crawl.js');
  let done = 0;
  const result = await withProgress((progress) =>
    crawl(core, {
      ...options,
      urls,
      signal,
      onProgress: ({ read, waiting }) =>
        progress.update(`${counted(read, 'page')} read, ${formatCount(waiting)} waiting`, ++done / (done + waiting)),
    }),
  );
  report(result, () => describe(result, options.failures));
  remarkIfNotErased(result);
  if (!result.finished) process.exitCode = INTERRUPTED;
  else if (cameToNothing(result)) {
    process.exitCode = 1;
    const isNew = ({ href }: SiteUrl): boolean => !named.some(({ url }) => url === href);
    if (!options.json && urls.some(isNew))
      remark('The URL is remembered all the same. If it was a mistake, use `porchlight crawl --drop URL`.');
  }
}

async function runList({ core, signal, report }: Invocation): Promise<void> {
  const sites = (await upgradedView({ core, signal })).inventory.namedSites();
  const rows = sites.map(({ url, archive, discover, max_pages: most, invited, crawled_at: at }) => {
    const options = [
      archive && '--archive',
      discover && '--discover',
      most && `--max-pages ${most}`,
      invited && 'invited by its owner',
    ];
    return [url, at ? dayOf(at) : '-', options.filter(Boolean).join(' ')];
  });
  report({ sites }, () => table(['URL', 'Last crawled', 'Options'], rows) || NONE_NAMED);
}

async function runDrop({ core, report }: Invocation, urls: SiteUrl[]): Promise<void> {
  const { dropNamedSites } = await import('../library/crawler/crawl.js');
  const result = await dropNamedSites(core, urls);
  remarkIfNotErased(result);
  report(result, ({ dropped }) => [
    ...dropped.map((url) => `${url} will not be revisited.`),
    'What was read stays. `porchlight forget` deletes it.',
  ]);
}

/** A followed page or feed stands for the folder that it is in. A folder that is `known` keeps that spelling. */
async function followedFolders(core: Core, known: readonly SiteUrl[]): Promise<SiteUrl[]> {
  const { listFollows } = await import('../reader/following/follow-list.js');
  const folders = new Map<string, SiteUrl>();
  const spellings = new Map(known.map((url) => [pageKey(url), url]));
  for (const followed of (await listFollows(core)).sites) {
    const folder = folderAround(parseUrl(followed.url));
    // An assistant may have added it to the list, so it does not count as named by the person.
    if (!isActionLink(folder)) folders.set(pageKey(folder), spellings.get(pageKey(folder)) ?? folder);
  }
  return [...folders.values()];
}

/** On the small internet some sites are always down, so a crawl fails only if it did nothing at all. */
function cameToNothing(result: CrawlReport): boolean {
  const hadTrouble = result.refused.length > 0 || result.set_aside.some(({ error }) => error);
  return hadTrouble && result.read + result.self_indexes.length === 0 && !removalsOf(result);
}

function describe(result: CrawlReport, namesFailures = false): Line[] {
  const { read, indexed, captured, failed, not_due, waiting } = result;
  const skipped = Object.entries(result.skipped).flatMap(([reason, count]) =>
    count > 0 ? `${formatCount(count)} ${SKIPPED[reason as SkipReason]}` : [],
  );
  const removals = removalsOf(result);
  return [
    result.resumed && 'Resumed where the last run stopped.',
    read === 0 && result.self_indexes.length === 0 && 'Read no page.',
    read > 0 &&
      `Read ${counted(read, 'page')}: ${formatCount(indexed)} in search, ${counted(captured, 'new capture')}.`,
    ...listed(result.self_indexes, ({ url, pages }) => `Took ${counted(pages, 'page')} from the self-index ${url}`),
    not_due > 0 && `Not due for another visit: ${counted(not_due, 'page')}.`,
    skipped.length > 0 && `Skipped: ${skipped.join(', ')}.`,
    failed > 0 && `Missing or failed: ${counted(failed, 'page')}.${namesFailures ? '' : ' --failures names them.'}`,
    ...(namesFailures ? result.failures.map(describeFailure) : []),
    removals && `Removed ${removals}.`,
    ...listed(result.traps, ({ shape, url }) => `Stopped at a trap (${shape}): ${url}`),
    ...listed(result.refused, ({ url, error }) => `Could not read ${url}: ${describeProblem(error)}`),
    ...listed(result.set_aside, ({ site, error }) =>
      error ? `Skipped ${site}: ${describeProblem(error)}` : `Left ${site} at its budget of pages for one run.`,
    ),
    ...listed(
      result.links_elsewhere,
      ({ url, site }) =>
        `The links of ${url} lead to ${site} instead. If that is the same site, crawl it by that name.`,
    ),
    ...listed(result.uninvited, (url) => `${url} no longer invites the crawler, and will not be revisited.`),
    !result.finished && 'Stopped.',
    waiting > 0 &&
      `${counted(waiting, 'URL is', 'URLs are')} waiting. ${cameToNothing(result) ? 'Once the cause is mended, run' : 'Run'} the same command to go on.`,
  ];
}

function describeFailure({ url, linked_from: from, error }: CrawlReport['failures'][number]): string {
  return `  ${url}\n    ${error.message}${from ? ` Linked from ${from}` : ''}`;
}

function listed<Item>(items: readonly Item[], describeOne: (item: Item) => string): string[] {
  const more = items.length - MOST_LISTED;
  return [
    ...items.slice(0, MOST_LISTED).map(describeOne),
    ...(more > 0 ? [`…and ${more} more, which --json lists.`] : []),
  ];
}
