// The list of followed sites. Changing it sends no request.
import { PorchlightError } from '../../errors/error.js';
import { isQuestion } from '../../formats/action-link.js';
import { itemKind } from '../../formats/gopher-types.js';
import { pageKey } from '../../formats/site.js';
import { formatTime } from '../../formats/time.js';
import { parseUrl, type SiteUrl, tryParseUrl } from '../../formats/url.js';
import { checkDestination } from '../../gate/address-guard.js';
import type { Core } from '../../gate/core.js';
import { toErrorResult } from '../../page/results/error.js';
import type { FollowedSite, FollowList } from '../../page/results/following.js';
import { type Follow, FollowStore, withFollows } from '../../store/state/follow-store.js';
import { publicText } from '../request-info.js';
import { logFields } from './round.js';

const MAX_FOLLOWS = 1000;

export async function listFollows({ state }: Core): Promise<FollowList> {
  const follows = await new FollowStore(state.sql).list();
  const sites = follows.map(({ url, logs, readAt, failures }) => ({
    url,
    ...logFields(
      url,
      logs.map((log) => log.url),
    ),
    ...(readAt !== null && { last_read: formatTime(readAt) }),
    ...(failures > 0 && { failures }),
  }));
  return listOf(sites, follows.length);
}

export async function addFollows(core: Core, urls: readonly string[]): Promise<FollowList> {
  checkCount(urls);
  return withFollows(core.state.sql, async (store) => {
    const follows = await store.list();
    const known = new Set(follows.flatMap(namesOf));
    const sites: FollowedSite[] = [];
    let total = follows.length;
    for (const given of urls) {
      const url = followable(core, given);
      if (url instanceof PorchlightError) sites.push(refused(given, url));
      else if (known.has(nameOf(url.href))) sites.push({ url: url.href, status: 'already_followed' });
      else if (total >= MAX_FOLLOWS) sites.push(refused(given, tooMany('Stop following some sites first.')));
      else {
        await store.add(url.href);
        known.add(nameOf(url.href));
        total++;
        sites.push({ url: url.href, status: 'added' });
      }
    }
    return listOf(sites, total);
  });
}

/** A site may be named by its own URL or by that of one of its logs. */
export async function removeFollows({ state }: Core, urls: readonly string[]): Promise<FollowList> {
  checkCount(urls);
  const result = await withFollows(state.sql, async (store) => {
    const follows = new Map((await store.list()).map((follow) => [follow.url, namesOf(follow)]));
    const sites: FollowedSite[] = [];
    for (const given of urls) {
      const name = nameOf(given);
      const matches = [...follows].filter(([, names]) => names.includes(name));
      const exact = matches.find(([url]) => url === tryParseUrl(given)?.href);
      const [url] = exact ?? matches.find(([, [own]]) => own === name) ?? matches[0] ?? [];
      if (url && follows.delete(url)) await store.remove(url);
      sites.push(url ? { url, status: 'removed' } : { url: publicText(given), status: 'not_followed' });
    }
    return listOf(sites, follows.size);
  });
  await state.sql.scrub();
  return result;
}

function followable({ settings }: Core, given: string): SiteUrl | PorchlightError {
  try {
    const url = parseUrl(given);
    checkDestination(url, settings[url.scheme]);
    const isFile = url.scheme === 'gopher' && ['binary', 'interactive'].includes(itemKind(url.type));
    // A query would be stored, and sent again every hour.
    return isFile || isQuestion(url) ? new PorchlightError('NOT_FOLLOWABLE') : url;
  } catch (error) {
    if (error instanceof PorchlightError) return error;
    throw error;
  }
}

function checkCount(urls: readonly string[]): void {
  if (urls.length === 0)
    throw new PorchlightError('INVALID_REQUEST', 'No URL was given.', { nextStep: 'Name at least one site.' });
  if (urls.length > MAX_FOLLOWS) throw tooMany('Name fewer. Nothing was changed.');
}

function tooMany(nextStep: string): PorchlightError {
  return new PorchlightError('INVALID_REQUEST', `At most ${MAX_FOLLOWS} sites can be followed.`, { nextStep });
}

function refused(given: string, cause: PorchlightError): FollowedSite {
  return { url: publicText(given), status: 'refused', error: toErrorResult(cause).error };
}

function namesOf({ url, logs }: Follow): string[] {
  return [url, ...logs.map((log) => log.url)].map(nameOf);
}

/** The same for all the names of a page, as with and without a last slash. */
function nameOf(url: string): string {
  const parsed = tryParseUrl(url);
  return parsed ? pageKey(parsed) : url;
}

function listOf(sites: FollowedSite[], total: number): FollowList {
  return { kind: 'following', sites, total_followed: total, truncated: false, next_offset: null };
}
