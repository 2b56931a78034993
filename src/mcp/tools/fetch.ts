import * as z from 'zod';
import type { Scheme } from '../../formats/url.js';
import { meansSiteIsDown } from '../../page/results/error.js';
import {
  type FetchResult,
  type GeminiResult,
  type GopherResult,
  geminiResult,
  gopherResult,
} from '../../page/results/fetch.js';
import { viewArguments } from '../../page/view-request.js';
import { type FetchRequest, MAX_BATCH_URLS, type Reader } from '../../reader/reader.js';
import { VIEWS } from '../../settings/table.js';
import { defineTool, READS_THE_NETWORK, type Tool, type ToolCall } from '../tool.js';
import { copyAdvice } from './archive.js';

const refresh = z.boolean().optional().describe('Skip the 5-minute cache');
const followRedirects = z.boolean().optional().describe('Up to 5, on the same host');
const batchArguments = {
  urls: z.array(z.string()),
  view: z.enum(VIEWS).nullish(),
  find: z.string().nullish(),
  max_chars: z.int().min(1).nullish(),
  charset: z.string().nullish(),
  refresh: z.boolean().optional(),
};

export function fetchTools(reader: Reader): Tool[] {
  const withCopyAdvice = async (url: string, result: FetchResult): Promise<FetchResult> => {
    if (result.kind !== 'error' || !meansSiteIsDown(result.error)) return result;
    const advice = await copyAdvice(reader.core, url);
    return advice
      ? { ...result, error: { ...result.error, next_step: `${result.error.next_step} ${advice}` } }
      : result;
  };

  const single = async <Result>(
    only: Scheme,
    url: string,
    request: FetchRequest,
    { signal }: ToolCall,
  ): Promise<Result> => (await withCopyAdvice(url, await reader.fetch(url, request, { signal, only }))) as Result;

  const batch = async <Result>(
    only: Scheme,
    urls: string[],
    request: FetchRequest,
    call: ToolCall,
  ): Promise<{ result: Result[] }> => {
    const results = await reader.fetchMany(urls, request, { signal: call.signal, only, onProgress: call.progress });
    return {
      result: (await Promise.all(
        results.map((result, index) => withCopyAdvice(urls[index] ?? '', result)),
      )) as Result[],
    };
  };

  return [
    defineTool({
      name: 'gopher_fetch',
      title: 'Fetch from Gopher',
      description:
        'Read a gopher:// menu, text or search. Follow a menu item by its next_url. Binaries are only described.',
      input: z.object({
        url: z.string(),
        search: z.string().nullish().describe('Terms for a type 7 item'),
        ...viewArguments,
        refresh,
        follow_redirects: z.boolean().optional().describe('No effect on Gopher'),
      }),
      output: gopherResult,
      annotations: READS_THE_NETWORK,
      run: (args, call) => single<GopherResult>('gopher', args.url, args, call),
    }),
    defineTool({
      name: 'gemini_fetch',
      title: 'Fetch from Gemini',
      description:
        'Read a gemini:// page. kind says what came: a page, a prompt, a redirect or a request for an identity. Binaries are only described.',
      input: z.object({
        url: z.string(),
        input: z
          .string()
          .nullish()
          .describe('The answer to a prompt, unencoded. It may be published: send only what the person wants sent'),
        ...viewArguments,
        refresh,
        follow_redirects: followRedirects,
      }),
      output: geminiResult,
      annotations: READS_THE_NETWORK,
      run: (args, call) => single<GeminiResult>('gemini', args.url, args, call),
    }),
    defineTool({
      name: 'gopher_batch_fetch',
      title: 'Fetch several Gopher URLs',
      description: `As gopher_fetch, for up to ${MAX_BATCH_URLS} URLs, at about one a second per host.`,
      input: z.object(batchArguments),
      output: z.object({ result: z.array(gopherResult) }),
      annotations: READS_THE_NETWORK,
      run: (args, call) => batch<GopherResult>('gopher', args.urls, args, call),
    }),
    defineTool({
      name: 'gemini_batch_fetch',
      title: 'Fetch several Gemini URLs',
      description: `As gemini_fetch, for up to ${MAX_BATCH_URLS} URLs, at about one a second per host.`,
      input: z.object({ ...batchArguments, follow_redirects: z.boolean().optional() }),
      output: z.object({ result: z.array(geminiResult) }),
      annotations: READS_THE_NETWORK,
      run: (args, call) => batch<GeminiResult>('gemini', args.urls, args, call),
    }),
  ];
}
