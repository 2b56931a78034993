import { PorchlightError } from '../../errors/error.js';
import { newestFirst } from '../../formats/feed.js';
import { isWithin, parsePeriod } from '../../formats/time.js';
import { parseUrl, tryParseUrl } from '../../formats/url.js';
import type { FollowedSiteReport, News } from '../../page/results/following.js';
import { askEach } from '../batch.js';
import { MAX_LINKS } from '../log-links.js';
import type { Reader } from '../reader.js';
import { publicText, publicUrl } from '../request-info.js';
import { findLog } from './find-log.js';
import {
  failure,
  MAX_SITES_ASKED,
  type NewsCall,
  type NewsRequest,
  presentNews,
  type SiteEntry,
  statusOf,
  withoutDoubles,
} from './round.js';

/** The posts of the sites that the caller names, newest first. Nothing is stored, and what is followed plays no part. */
export async function newsOfSites(
  reader: Reader,
  urls: readonly string[],
  { limit, offset = 0, ...request }: NewsRequest,
  call: NewsCall,
): Promise<News> {
  const period = parsePeriod(request, reader.core.clock.now());
  const search = {
    signal: call.timeUp,
    refresh: Boolean(request.refresh) && offset === 0,
    offset,
    from: period.since,
    period,
  };
  const distinct = [...new Set(urls)];
  const sites = distinct.slice(0, MAX_SITES_ASKED).map((given) => {
    const url = tryParseUrl(given);
    return { given, url: url ? publicUrl(url) : publicText(given) };
  });
  const answers = await askEach(reader.core.log, sites, call, async ({ given }) =>
    findLog(reader, parseUrl(given), search),
  );

  const entries: SiteEntry[] = [];
  const reports = answers.map(({ job: { url }, outcome }): FollowedSiteReport => {
    if (outcome === 'left') return { url, status: 'left' };
    if (outcome instanceof PorchlightError) return { url, ...failure(outcome) };
    const wanted = (outcome.feed?.entries ?? []).filter(({ updated }) => isWithin(updated, period));
    for (const entry of wanted.sort(newestFirst).slice(0, MAX_LINKS)) entries.push({ ...entry, site: url });
    const feed = publicUrl(outcome.address);
    return {
      url,
      ...statusOf({ isFeed: outcome.feed !== null, missed: outcome.missed }, wanted.length),
      ...(feed !== url && { feed }),
    };
  });

  const left = distinct.length - reports.filter(({ status }) => status !== 'left').length;
  const nextStep = `Ask again for the sites that are left: those marked so, and any after the first ${MAX_SITES_ASKED}.`;
  const more = { sites_left: left, ...(left > 0 && { next_step: nextStep }) };
  const window = { start: offset, offset, limit, fit: call.fit };
  return presentNews(withoutDoubles(entries.sort(newestFirst)), reports, more, window);
}
