import { setMaxListeners } from 'node:events';
import { counted } from '../../formats/quantities.js';
import { withDefaultScheme } from '../../formats/url.js';
import type { FollowedSiteReport, News, NewsEntry } from '../../page/results/following.js';
import { FollowedSites } from '../../reader/following/followed-sites.js';
import { newsOfSites } from '../../reader/following/named-sites.js';
import type { NewsRequest } from '../../reader/following/round.js';
import { Reader } from '../../reader/reader.js';
import type { Invocation, Line } from '../command.js';
import { adviceFor } from '../terminal/failure.js';
import { paint, printJson, printPaged, remark } from '../terminal/output.js';
import { renderEntry } from '../terminal/page.js';
import { withProgress } from '../terminal/progress.js';
import { NOTHING_FOLLOWED } from './list.js';

export interface NewsFlags extends NewsRequest {
  readonly pager: boolean;
}

const TIME_LIMIT_MS = 48_000;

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

  const news = await withProgress((bar) => {
    const progress = (done: number, total: number): void =>
      bar.update(`${done} of ${counted(total, 'site')}`, done / total);
    const call = { signal, timeUp: timeUp.signal, progress };
    if (isFollowed) return new FollowedSites(reader).news({ limit: Infinity, ...options }, call);
    return newsOfSites(reader, urls.map(withDefaultScheme), options, call);
  });
  const failed = news.sites.filter(({ status }) => status === 'failed').length;
  if (failed > 0 && failed === news.sites.length + (news.sites_read ?? 0) + (news.sites_not_due ?? 0))
    process.exitCode = 1;
  if (options.json) return printJson(news);

  printPaged(news.entries.map(render).join('\n') || whyEmpty(news), options.pager);
  const ofSites = news.sites.flatMap((site) => remarksOn(site, isFollowed));
  for (const line of [...ofSites, ...remarksOnRest(news, isFollowed, Boolean(options.peek))]) if (line) remark(line);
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

function whyEmpty({ sites, sites_read, sites_not_due }: News): string {
  if (sites_read) return 'Nothing new.';
  if (sites.length === 0 && !sites_not_due) return NOTHING_FOLLOWED;
  const isQuiet = sites.length === 0 || sites.some(({ status }) => status === 'nothing_new');
  return isQuiet ? 'Nothing new.' : 'No posts to show.';
}

function remarksOn({ url, status, error, feed, moved_from }: FollowedSiteReport, isFollowed: boolean): Line[] {
  const said = error?.meta ? ` The server says: ${JSON.stringify(error.meta)}.` : '';
  return [
    moved_from && moved_from !== url.slice(0, -1) && `${moved_from} has moved to ${url}, which you now follow.`,
    feed && isFollowed && `${url} keeps its log at ${feed}`,
    error && `${url}: ${error.message}${said} ${adviceFor(error)}`,
    status === 'failed_earlier' && `${url} could not be read last time, and is not due for another try yet.`,
    status === 'waiting' && `${url} has posts that you have not seen. Leave out --peek, or add --refresh.`,
  ];
}

function remarksOnRest(news: News, isFollowed: boolean, isPeek: boolean): Line[] {
  const { sites_left: left, sites_not_due: notDue, next_offset: next, total_entries: total } = news;
  const withoutFeed = news.sites.filter(({ status }) => status === 'not_a_feed').map(({ url }) => url);
  const goOn = isFollowed && !isPeek ? 'run it again for the rest' : `add --offset ${next}`;
  return [
    withoutFeed.length > 0 &&
      `No log or feed${isFollowed ? ', so only watched for changes' : ''}: ${withoutFeed.join(' ')}`,
    next !== null && `There are ${total} in all: ${goOn}.`,
    notDue && `Not asked again so soon: ${counted(notDue, 'site')}. Add --refresh to ask now.`,
    left > 0 &&
      `Still to check: ${counted(left, 'site')}. Run it again${isFollowed ? ', without --refresh' : ' with those'}.`,
  ];
}
