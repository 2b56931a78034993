import * as z from 'zod';
import { PorchlightError } from '../../errors/error.js';
import { feedResult } from '../../page/results/feed.js';
import { followResult, type News, newsResult } from '../../page/results/following.js';
import type { FollowedSites } from '../../reader/following/followed-sites.js';
import type { Reader } from '../../reader/reader.js';
import type { Budget, Sized } from '../budget.js';
import { defineTool, READS_THE_NETWORK, type Tool } from '../tool.js';

const windowArguments = {
  since: z.string().nullish().describe('ISO date or time, or 7d, 2w, 3m, 1y'),
  until: z.string().nullish(),
  limit: z.int().min(1).nullish().describe('Default 50'),
  offset: z.int().min(0).optional(),
  refresh: z.boolean().optional(),
};

/** `isCallerKnown` is false where anyone on the network may call: they learn nothing of what the person follows. */
export function feedTools(reader: Reader, isCallerKnown: boolean): Tool[] {
  return [feedFetch(reader), whatsNew(reader, isCallerKnown), ...(isCallerKnown ? [followUpdate(reader)] : [])];
}

function feedFetch(reader: Reader): Tool {
  return defineTool({
    name: 'feed_fetch',
    title: 'Read a feed',
    description:
      'List the posts of a Gemini or Gopher log, or Atom, RSS or twtxt feed, newest first. A front page will do.',
    input: z.object({ url: z.string(), ...windowArguments }),
    output: feedResult,
    annotations: READS_THE_NETWORK,
    async run(args, { signal, timeUp, budget }) {
      const feed = await reader.feed(args.url, args, { signal: timeUp });
      signal.throwIfAborted();
      if (feed.kind !== 'feed') return feed;
      return budget.fit(feed.entries.length, (count) =>
        count < feed.entries.length
          ? { ...feed, entries: feed.entries.slice(0, count), truncated: true, next_offset: (args.offset ?? 0) + count }
          : feed,
      );
    },
  });
}

function whatsNew(reader: Reader, isCallerKnown: boolean): Tool {
  let followed: FollowedSites | undefined;
  return defineTool({
    name: 'whats_new',
    title: 'See what is new',
    description:
      'New posts on many Gemini and Gopher sites, newest first. With urls (front pages will do), reads those. Without, gives unseen posts of the followed sites and marks them seen, unless peek. all adds seen ones.',
    input: z.object({
      urls: z.array(z.string()).nullish(),
      ...windowArguments,
      peek: z.boolean().optional(),
      all: z.boolean().optional(),
    }),
    output: newsResult,
    annotations: { readOnlyHint: !isCallerKnown, destructiveHint: false, openWorldHint: true },
    async run({ urls, ...request }, { signal, timeUp, budget, progress, afterReply }) {
      const call = {
        signal,
        timeUp,
        progress,
        fit: (most: number, make: Sized<News>) => fitOrRefuse(budget, most, make),
      };
      if (urls?.length)
        return (await import('../../reader/following/named-sites.js')).newsOfSites(reader, urls, request, call);
      if (!isCallerKnown) throw new PorchlightError('FOLLOWING_WITHHELD');
      const { FollowedSites } = await import('../../reader/following/followed-sites.js');
      followed ??= new FollowedSites(reader);
      const { news, finish } = await followed.news(request, call);
      afterReply(finish);
      return news;
    },
  });
}

/** Refuses here, before the posts in the result are claimed. */
function fitOrRefuse(budget: Budget, most: number, make: Sized<News>): News {
  const news = budget.fit(most, make);
  if (!budget.fits(news)) throw new PorchlightError('RESULT_TOO_LARGE');
  return news;
}

function followUpdate({ core }: Reader): Tool {
  return defineTool({
    name: 'follow_update',
    title: 'Follow or unfollow sites',
    description: 'Add, remove or list the sites that the person follows, for whats_new.',
    input: z.object({
      action: z.enum(['add', 'remove', 'list']),
      urls: z.array(z.string()).nullish(),
      offset: z.int().min(0).optional(),
    }),
    output: followResult,
    annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: false },
    async run({ action, urls, offset = 0 }, { budget }) {
      const { addFollows, listFollows, removeFollows } = await import('../../reader/following/follow-list.js');
      const change = { add: addFollows, remove: removeFollows, list: listFollows }[action];
      const result = await change(core, urls ?? []);
      const isList = action === 'list';
      // If a report has to be cut, what failed is the part to keep.
      const sites = isList
        ? result.sites.slice(offset)
        : result.sites.toSorted((a, b) => Number(!a.error) - Number(!b.error));
      return budget.fit(sites.length, (count) => ({
        ...result,
        sites: sites.slice(0, count),
        truncated: count < sites.length,
        next_offset: isList && count < sites.length ? offset + count : null,
      }));
    },
  });
}
