import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { counted } from '../../formats/quantities.js';
import { withDefaultScheme } from '../../formats/url.js';
import type { FollowedSiteReport, News, NewsEntry } from '../../page/results/following.js';
import { type Delivery, FollowedSites } from '../../reader/following/followed-sites.js';
import { newsOfSites } from '../../reader/following/named-sites.js';
import type { NewsRequest } from '../../reader/following/round.js';
import { Reader } from '../../reader/reader.js';
import type { Invocation, Line } from '../command.js';
import { adviceFor } from '../terminal/failure.js';
import { jsonOf, paint, printPaged, remark } from '../terminal/output.js';
import { renderEntry } from '../terminal/page.js';
import { withProgress } from '../terminal/progress.js';
import { NOTHING_FOLLOWED } from './list.js';

export interface NewsFlags extends NewsRequest {
  readonly pager: boolean;
}

const TIME_LIMIT_MS = 48_000;
/** How long a reader that has seen enough takes to close its end of a pipe. */
const READER_EXIT_MS = 100;

export async function runNews(
  { core, options, signal }: Invocation<NewsFlags>,
  urls: readonly string[],
): Promise<void> {
  const reader = new Reader(core);
  const isFollowed = urls.length === 0;
  const timeUp = new AbortController();
  // Every site listens to it.
  setMaxListeners(0, timeUp.signal);
  signal.addEventListener('abort', () => timeUp.abort(signal.reason));
  setTimeout(() => timeUp.abort(), TIME_LIMIT_MS).unref();

  const { news, finish } = await withProgress(async (bar): Promise<Delivery> => {
    const progress = (done: number, total: number): void =>
      bar.update(`${done} of ${counted(total, 'site')}`, done / total);
    const call = { signal, timeUp: timeUp.signal, progress };
    const limit = options.all && !options.since ? null : Infinity;
    if (isFollowed) return new FollowedSites(reader).news({ limit, ...options }, call);
    return { news: await newsOfSites(reader, urls.map(withDefaultScheme), options, call), finish: async () => {} };
  });
  const failed = news.sites.filter(({ status }) => status === 'failed').length;
  if (failed > 0 && failed === news.sites.length + (news.sites_read ?? 0) + (news.sites_not_due ?? 0))
    process.exitCode = 1;

  const text = options.json ? jsonOf(news) : news.entries.map(render).join('\n') || whyEmpty(news);
  const mayBeLost = isFollowed && !options.peek && news.entries.length > 0;
  if (!mayBeLost || process.stdout.isTTY) printPaged(text, options.pager && !options.json);
  // If this fails the process ends, and its claim on the posts with it.
  else await printToTheEnd(text);
  if (!options.json) remarkOn(news, isFollowed, Boolean(options.peek || options.all));
  await finish(true);
}

/** A pipe takes a short text whole, even if `head` then drops most of it. Only a write after that fails. */
async function printToTheEnd(text: string): Promise<void> {
  const write = promisify<string, void>(process.stdout.write.bind(process.stdout));
  await write(text);
  await sleep(READER_EXIT_MS);
  await write('\n');
}

function remarkOn(news: News, isFollowed: boolean, keepsOffsets: boolean): void {
  const ofSites = news.sites.flatMap((site) => remarksOn(site, isFollowed));
  for (const line of [...ofSites, ...remarksOnRest(news, isFollowed, keepsOffsets)]) if (line) remark(line);
}

function render({ title, url, updated, site, change }: NewsEntry): string {
  const from = site.replace(/^gopher:\/\/([^/]*)\/./, '$1').replace(/^\w+:\/\/|\/$/g, '');
  const what = change === 'page_changed' ? `${title ?? 'The page'} has changed` : (title ?? '(no title)');
  return renderEntry(
    updated,
    `${what} ${paint('dim', `(${change === 'new_link' ? 'a new link on ' : ''}${from})`)}`,
    url,
  );
}

function whyEmpty({ sites, sites_read, sites_not_due, sites_left }: News): string {
  if (sites.length === 0 && !sites_read && !sites_not_due) return NOTHING_FOLLOWED;
  const withLogs = sites.filter(({ status }) => status !== 'not_a_feed');
  const hasAnyLog = withLogs.length > 0 || sites_read || sites_not_due;
  const isQuiet = hasAnyLog && sites_left === 0 && withLogs.every(({ status }) => status === 'nothing_new');
  return isQuiet ? 'Nothing new.' : 'No posts to show.';
}

function remarksOn(report: FollowedSiteReport, isFollowed: boolean): Line[] {
  const { url, status, error, failed_page, warning, feed, logs, more, moved_from } = report;
  const said = error?.meta ? ` The server says: ${JSON.stringify(error.meta)}.` : '';
  return [
    moved_from && moved_from !== url.slice(0, -1) && `${moved_from} has moved to ${url}, which you now follow.`,
    feed && isFollowed && `${url} keeps its ${logs ? `logs at ${logs.join(' ')}` : `log at ${feed}`}`,
    warning && `${url}: ${warning}`,
    more && `${url} has ${more} more.`,
    error && `${failed_page ?? url}: ${error.message}${said} ${adviceFor(error)}`,
    status === 'failed_earlier' && `${url} could not be read last time, and is not due for another try yet.`,
    status === 'waiting' && `${url} has posts that you have not seen. Leave out --peek, --since and --until.`,
  ];
}

function remarksOnRest(news: News, isFollowed: boolean, keepsOffsets: boolean): Line[] {
  const { sites_left: left, sites_not_due: notDue, next_offset: next, total_entries: total } = news;
  const withoutFeed = news.sites.filter(({ status }) => status === 'not_a_feed').map(({ url }) => url);
  const goOn = isFollowed && !keepsOffsets ? 'run it again for the rest' : `add --offset ${next}`;
  return [
    withoutFeed.length > 0 &&
      `No log or feed${isFollowed ? ', so only watched for changes' : ''}: ${withoutFeed.join(' ')}`,
    next !== null && `There are ${total} in all: ${goOn}.`,
    notDue && `Not asked again so soon: ${counted(notDue, 'site')}. Add --refresh to ask now.`,
    left > 0 &&
      `Still to check: ${counted(left, 'site')}. Run it again${isFollowed ? ', without --refresh' : ' with those'}.`,
  ];
}
