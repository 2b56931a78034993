import * as z from 'zod';
import { PorchlightError } from '../../errors/error.js';
import { type Scheme, tryParseUrl } from '../../formats/url.js';
import { errorResult, toErrorResult } from '../../page/results/error.js';
import { type FetchResult, geminiResult, gopherResult, isStatus } from '../../page/results/fetch.js';
import { bareViewArguments } from '../../page/view-request.js';
import { askEach, FINISHED, jobsOf, MAX_BATCH_URLS, refusalOf } from '../../reader/batch.js';
import type { BatchRequest, Reader, Windowed } from '../../reader/reader.js';
import { publicText } from '../../reader/request-info.js';
import { type Budget, batchBudget, SMALLEST_SHARE } from '../budget.js';
import { defineTool, READS_THE_NETWORK, type Tool, type ToolCall } from '../tool.js';
import { withCopyAdvice } from './fetch.js';

interface Batch {
  readonly next_offsets?: number[];
  readonly next_step?: string;
  readonly result: FetchResult[];
}

/** What a URL of the batch gave, before its window is chosen. */
interface Part {
  readonly url: string;
  /** Its place among the URLs. */
  readonly index: number;
  readonly offset: number;
  readonly windowed: Windowed;
  readonly isPage: boolean;
}

/** Up to here a list that is too long gets a refusal for each URL, as gopher-mcp gave. Beyond, it gets one in all. */
const MOST_REFUSALS = 2 * MAX_BATCH_URLS;
const GO_ON = 'For the rest, make the same call with next_offsets as offsets.';
/** These stand for a page that is still to come. */
const UNFINISHED = ['ASK_AGAIN', 'RESULT_TOO_LARGE'];

export function batchTool(reader: Reader, scheme: Scheme): Tool {
  const { offset: _, ...view } = bareViewArguments;
  const flag = z.boolean().optional();
  const offsets = z.array(z.int().min(FINISHED)).optional();
  const common = z.object({ urls: z.array(z.string()), offsets, ...view, refresh: flag });
  const isGopher = scheme === 'gopher';
  const batch = z.object({
    next_offsets: z.array(z.number()).optional().describe('If the batch was cut: where each URL goes on, or -1'),
    next_step: z.string().optional(),
    result: z.array(isGopher ? gopherResult : geminiResult),
  });
  return defineTool<typeof common, z.ZodType<Batch | z.infer<typeof errorResult>>>({
    name: `${scheme}_batch_fetch`,
    title: `Fetch several ${isGopher ? 'Gopher' : 'Gemini'} URLs`,
    description: `As ${scheme}_fetch, for up to ${MAX_BATCH_URLS} URLs, at one a second per host. If cut, repeat with next_offsets as offsets.`,
    input: isGopher ? common : common.extend({ follow_redirects: flag }),
    output: z.union([batch, errorResult]),
    annotations: READS_THE_NETWORK,
    budget: ({ urls }) => batchBudget(reader.core.settings, urls.slice(0, MAX_BATCH_URLS).map(tryParseUrl)),
    async run({ urls, ...request }, call) {
      const refusal = refusalOf(urls, request);
      if (refusal) return refuseEach(urls, refusal, call.budget);
      const parts = await fetchParts(reader, scheme, urls, request, call);
      return fitBatch(parts, urls.length, call.budget, request.offsets !== undefined);
    },
  });
}

function refuseEach(urls: readonly string[], refusal: PorchlightError, budget: Budget): Batch {
  const refusals = urls.length > MAX_BATCH_URLS &&
    urls.length <= MOST_REFUSALS && { result: urls.map((url) => failure(refusal, url)) };
  if (refusals && budget.fits(refusals)) return refusals;
  throw refusal;
}

async function fetchParts(
  reader: Reader,
  only: Scheme,
  urls: readonly string[],
  request: BatchRequest,
  call: ToolCall,
): Promise<Part[]> {
  const answers = await askEach(reader.core.log, jobsOf(urls, request), call, async (job, seconds) => {
    const windowed = await reader.fetchWindowed(job.url, job.request, { signal: call.timeUp, only }, { seconds });
    const smallest = await withCopyAdvice(reader.core, job.url, windowed(1));
    return isStatus(smallest) ? { windowed: () => smallest, isPage: false } : { windowed, isPage: true };
  });
  return answers.map(({ job: { url, index, request }, outcome }) => {
    const late = { windowed: () => failure(new PorchlightError('ASK_AGAIN'), url), isPage: false };
    const isLate = outcome === 'left' || outcome instanceof PorchlightError;
    return { url, index, offset: request.offset ?? 0, ...(isLate ? late : outcome) };
  });
}

/** A first call shows the start of every page if there is room for that. Otherwise whole pages waste less. */
function fitBatch(parts: readonly Part[], urlCount: number, budget: Budget, continues: boolean): Batch {
  const room = budget.after({ next_offsets: Array(urlCount).fill(99_999_999), next_step: GO_ON });
  const shown =
    continues || room.maxBytes < parts.length * SMALLEST_SHARE ? inOrder(parts, room) : inShares(parts, room);
  const next_offsets: number[] = Array(urlCount).fill(FINISHED);
  for (const part of parts) next_offsets[part.index] = nextOffset(part, shown.get(part));
  const isCut = next_offsets.some((offset) => offset !== FINISHED);
  return { ...(isCut && { next_offsets, next_step: GO_ON }), result: parts.flatMap((part) => shown.get(part) ?? []) };
}

function inShares(parts: readonly Part[], room: Budget): Map<Part, FetchResult | undefined> {
  const crowdedOut = new PorchlightError('RESULT_TOO_LARGE', 'There is no room for this page in the batch.', {
    nextStep: 'Continue the batch, or ask for it alone.',
  });
  const pages = parts.map(({ windowed }) => windowed);
  const results = room.share(pages, (index) => failure(crowdedOut, parts[index]?.url ?? ''));
  return new Map(parts.map((part, index) => [part, results[index]]));
}

/** What is not a page gets its room first: the cache does not keep it, so to put it off would cost another request. */
function inOrder(parts: readonly Part[], room: Budget): Map<Part, FetchResult | undefined> {
  const queue = parts.toSorted((a, b) => Number(a.isPage) - Number(b.isPage));
  const results = room.fill(queue.map(({ windowed }) => windowed));
  return new Map(queue.map((part, index) => [part, results[index]]));
}

function nextOffset({ offset }: Part, result: FetchResult | undefined): number {
  if (!result || (result.kind === 'error' && UNFINISHED.includes(result.error.code))) return offset;
  return ('next_offset' in result ? result.next_offset : null) ?? FINISHED;
}

function failure(error: PorchlightError, url: string): FetchResult {
  return toErrorResult(error, { url: publicText(url) });
}
