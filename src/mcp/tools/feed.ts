import * as z from 'zod';
import { feedResult } from '../../page/results/feed.js';
import type { Reader } from '../../reader/reader.js';
import { defineTool, READS_THE_NETWORK, type Tool } from '../tool.js';

/** `isCallerKnown` is false where anyone on the network may call. */
export function feedTools(reader: Reader, _isCallerKnown: boolean): Tool[] {
  return [feedTool(reader)];
}

export function feedTool(reader: Reader): Tool {
  return defineTool({
    name: 'feed_fetch',
    title: 'Read a feed',
    description: 'List the entries of a gemlog, phlog menu, Atom, RSS or twtxt feed on Gemini or Gopher, newest first.',
    input: z.object({
      url: z.string(),
      since: z.string().nullish().describe('ISO date or time'),
      limit: z.int().min(1).nullish().describe('Default 50'),
      offset: z.int().min(0).optional(),
      refresh: z.boolean().optional(),
    }),
    output: feedResult,
    annotations: READS_THE_NETWORK,
    run: (args, { signal }) => reader.feed(args.url, args, { signal }),
  });
}
