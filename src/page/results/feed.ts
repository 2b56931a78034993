import * as z from 'zod';
import { cacheFields, incompleteField, pagingFields, requestFields, untrusted } from './common.js';
import { errorResult } from './error.js';
import { certificateResult, inputResult, redirectResult } from './fetch.js';

const entriesResult = z.object({
  kind: z.literal('feed'),
  format: z.enum(['atom', 'rss', 'gemtext', 'menu', 'twtxt']),
  title: untrusted("the feed's title").nullable(),
  entries: z.array(
    z.object({
      title: untrusted('title').nullable(),
      url: untrusted('absolute URL').nullable(),
      updated: z.string().nullable(),
    }),
  ),
  total_entries: z.number().describe('After `since` is applied'),
  logs: z.array(untrusted('a URL')).optional().describe('Where the entries were found, if not on this page alone'),
  warning: z.string().optional().describe('Why entries may be missing'),
  not_a_feed: z.literal(true).optional().describe('The page lists no dated posts at all, which is not "nothing new"'),
  next_step: z.string().optional(),
  feed_links: z.array(untrusted('a URL')).optional().describe('Where a page with no dated links may keep its feed'),
  say_hello: z.array(untrusted('a URL')).optional().describe('Ways to write to the author'),
  ...pagingFields,
  ...incompleteField,
  ...cacheFields,
  ...requestFields,
});

export const feedResult = z.discriminatedUnion('kind', [
  entriesResult,
  inputResult,
  redirectResult,
  certificateResult,
  errorResult,
]);
export type FeedResult = z.infer<typeof feedResult>;
