import { PorchlightError } from '../../errors/error.js';
import { isInPeriod, parsePeriod } from '../../formats/time.js';
import { parseUrl, tryParseUrl } from '../../formats/url.js';
import type { FollowedSiteReport, News } from '../../page/results/following.js';
import type { Reader } from '../reader.js';
import { publicText, publicUrl } from '../request-info.js';
import { findLogs } from './find-logs.js';
import { entriesOf, groupDuplicates } from './posts.js';
import {
  askSites,
  failure,
  findingsOf,
  logFields,
  MAX_SITES_ASKED,
  type NewsCall,
  type NewsRequest,
  presentNews,
  type SiteEntry,
  statusOf,
} from './round.js';

/** The posts of the sites that the caller names, newest first. Nothing is stored, and what is followed plays no part. */
export async function newsOfSites(
  reader: Reader,
  urls: readonly string[],
  { limit, offset = 0, ...request }: NewsRequest,
  call: NewsCall,
): Promise<News> {
  const period = parsePeriod(request, reader.core.clock.now());
  const search = { signal: call.timeUp, refresh: request.refresh && offset === 0, offset, period };
  const distinct = [...new Set(urls)];
  const sites = distinct.slice(0, MAX_SITES_ASKED).map((given) => {
    const url = tryParseUrl(given);
    return { given, url: url ? publicUrl(url) : publicText(given) };
  });
  const answers = await askSites(reader.core, sites, call, async ({ given }) => {
    const found = await findLogs(reader, parseUrl(given), search);
    return { ...findingsOf(found), posts: entriesOf(found, ({ updated }) => isInPeriod(updated, period)) };
  });

  const entries: SiteEntry[] = [];
  const reports = answers.map(({ site: { url }, outcome }): FollowedSiteReport => {
    if (outcome === 'left') return { url, status: 'left' };
    if (outcome instanceof PorchlightError) return { url, ...failure(outcome) };
    for (const post of outcome.posts) entries.push({ ...post, site: url });
    return { url, ...statusOf(outcome, outcome.posts.length), ...logFields(url, outcome.logs) };
  });

  const left = distinct.length - reports.filter(({ status }) => status !== 'left').length;
  const nextStep = `Ask again for the sites that are left: those marked so, and any after the first ${MAX_SITES_ASKED}.`;
  const counts = { sites_left: left, ...(left > 0 && { next_step: nextStep }) };
  const once = sites.length > 1 ? groupDuplicates(entries).map(([first]) => first) : entries;
  return presentNews(once, reports, counts, { start: offset, offset, limit, fit: call.fit }).news;
}
