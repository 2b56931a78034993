import * as z from 'zod';
import { pagingFields, untrusted } from './common.js';
import { errorResult } from './error.js';

const siteError = errorResult.shape.error;
const logsField = z.array(untrusted('a URL')).optional().describe('All its logs, if it has several');

/** In the order in which they are listed: what the person should hear of comes first. */
export const SITE_STATUSES = [
  'gone',
  'failed',
  'failed_earlier',
  'incomplete',
  'left',
  'waiting',
  'not_a_feed',
  'new',
  'nothing_new',
] as const;

const siteReport = z.object({
  url: untrusted('the site, as it was given or is followed'),
  status: z
    .enum(SITE_STATUSES)
    .describe(
      'gone: it answered 52, and is no longer followed. failed_earlier: it is not due for another try yet. ' +
        'incomplete: nothing new was found, but see warning. left: time ran out, or it was not its turn. ' +
        'waiting: it has unseen posts, which a call without peek or a period gives. ' +
        'not_a_feed: no log was found; if followed, it is watched for links and changes',
    ),
  feed: untrusted('where its log was found, if that is new').optional(),
  logs: logsField,
  more: z.number().optional().describe('How many of its posts there was no room for'),
  warning: z.string().optional().describe('Why posts may be missing'),
  moved_from: untrusted('its URL before a permanent redirect').optional(),
  error: siteError.optional(),
  failed_page: untrusted('the log that error is about').optional(),
});
export type FollowedSiteReport = z.infer<typeof siteReport>;

const newsEntry = z.object({
  title: untrusted('title').nullable(),
  url: untrusted('absolute URL').nullable(),
  updated: z.string().nullable().describe('Only the day, where the site gives no time'),
  site: untrusted('the url of one of sites'),
  change: z.enum(['new_link', 'page_changed']).optional().describe('Set where this is not an entry of a feed'),
});
export type NewsEntry = z.infer<typeof newsEntry>;

const newsList = z.object({
  kind: z.literal('news'),
  entries: z.array(newsEntry).describe('Each site has its share. Newest first, undated last'),
  total_entries: z.number(),
  ...pagingFields,
  sites: z.array(siteReport),
  sites_omitted: z.number().optional().describe('Sites that there was no room to list'),
  sites_read: z
    .number()
    .optional()
    .describe('Followed sites that were read without incident, and are too many to list'),
  sites_not_due: z.number().optional().describe('Followed sites that were asked lately, and not again now'),
  sites_left: z.number().describe('Sites that another call has to check'),
  next_step: z.string().optional(),
});
export type News = z.infer<typeof newsList>;

export const newsResult = z.discriminatedUnion('kind', [newsList, errorResult]);

const followedSite = z.object({
  url: untrusted('the site'),
  status: z.enum(['added', 'already_followed', 'removed', 'not_followed', 'refused']).optional(),
  error: siteError.optional(),
  feed: untrusted('where its log was found').optional(),
  logs: logsField,
  last_read: z.string().optional(),
  failures: z.number().optional().describe('Checks in a row that failed'),
});
export type FollowedSite = z.infer<typeof followedSite>;

const followList = z.object({
  kind: z.literal('following'),
  sites: z.array(followedSite).describe('Those that were named, or for list all'),
  total_followed: z.number(),
  ...pagingFields,
});
export type FollowList = z.infer<typeof followList>;

export const followResult = z.discriminatedUnion('kind', [followList, errorResult]);
