import { PorchlightError } from '../errors/error.js';
import type { Log } from '../errors/log.js';
import { tryParseUrl } from '../formats/url.js';

export const MAX_BATCH_URLS = 50;
/** The offset of a URL that has no more to give. */
export const FINISHED = -1;
/** More would only queue for their turns, and use up their deadlines there. */
const WORKERS_PER_SITE = 5;

export interface BatchOffsets {
  /** Where to go on in each URL. One with -1 is finished, and gets no result. */
  readonly offsets?: readonly number[];
}

export interface BatchCall {
  /** Aborting rejects the call. */
  readonly signal?: AbortSignal;
  /** Aborts when it is time to answer with what there is, and when `signal` does. */
  readonly timeUp?: AbortSignal;
  /** When `timeUp` aborts, on the clock of `performance.now()`. */
  readonly endsAt?: number;
  progress?(done: number, total: number): void;
}

/** An answer, why there is none, or `left` where time ran out before the URL had a full turn. */
export type Outcome<Answer> = Answer | PorchlightError | 'left';

/** Why a batch cannot be fetched at all, or null. */
export function refusalOf(urls: readonly string[], { offsets }: BatchOffsets): PorchlightError | null {
  if (urls.length > MAX_BATCH_URLS) {
    const nextStep = `Send at most ${MAX_BATCH_URLS} at a time.`;
    return new PorchlightError('INVALID_REQUEST', 'The batch has too many URLs, so none was fetched.', { nextStep });
  }
  if (!offsets || offsets.length === urls.length) return null;
  const nextStep = `Give one offset for each URL, in the same order, with ${FINISHED} for one that is finished.`;
  return new PorchlightError('INVALID_REQUEST', 'urls and offsets differ in length.', { nextStep });
}

/** The fetches that a batch calls for. One that continues another passes over what is finished, and reads what is in hand. */
export function jobsOf<Request extends BatchOffsets>(
  urls: readonly string[],
  request: Request,
): { url: string; index: number; request: Request }[] {
  return urls.flatMap((url, index) => {
    const offset = request.offsets?.[index];
    if (offset === FINISHED) return [];
    return {
      url,
      index,
      request: offset === undefined ? request : { ...request, offset, continues: true, refresh: false },
    };
  });
}

/**
 * Works through the URLs of each site apart, so that one which hangs or fails touches no other, and gives the outcomes
 * in order. While more of its site's URLs wait, a request's share of the time that is left is given as `seconds`.
 * Jobs that name the same `queue` count as one site.
 */
export async function askEach<Job extends { readonly url: string; readonly queue?: string }, Answer>(
  log: Log,
  jobs: readonly Job[],
  { signal, timeUp = signal, endsAt = Infinity, progress }: BatchCall,
  ask: (job: Job, seconds: number) => Promise<Answer>,
): Promise<{ job: Job; outcome: Outcome<Answer> }[]> {
  const results = jobs.map((job) => ({ job, outcome: 'left' as Outcome<Answer> }));
  const queues = new Map<string, typeof results>();
  for (const result of results) {
    const { host, port } = tryParseUrl(result.job.url) ?? {};
    const { queue = `${host} ${port}` } = result.job;
    queues.set(queue, [...(queues.get(queue) ?? []), result]);
  }

  // Less than this would cut off servers that are only slow.
  const shortestShareMs = (endsAt - performance.now()) / 5;
  let done = 0;
  const work = async (queue: typeof results, worker: number): Promise<void> => {
    for (let isFirst = true, next = queue.shift(); next && !timeUp?.aborted; isFirst = false, next = queue.shift()) {
      const idle = isFirst ? WORKERS_PER_SITE - 1 - worker : 0;
      const laterRounds = Math.ceil((queue.length - idle) / WORKERS_PER_SITE);
      const shareMs = laterRounds > 0 ? (endsAt - performance.now()) / (laterRounds + 1) : Infinity;
      next.outcome = await ask(next.job, Math.max(shortestShareMs, shareMs) / 1000).catch((error) => {
        if (!timeUp?.aborted) return explained(error, log);
        // A site that a whole call is too short for would otherwise be asked again at every call.
        return isFirst ? new PorchlightError('FETCH_ERROR', 'The site took too long.') : 'left';
      });
      progress?.(++done, jobs.length);
    }
  };
  await Promise.all(
    [...queues.values()].flatMap((queue) => Array.from({ length: WORKERS_PER_SITE }, (_, n) => work(queue, n))),
  );
  signal?.throwIfAborted();
  return results;
}

/** Any failure as one that a result can carry. What only the operator can mend goes to the log. */
export function explained(error: unknown, log: Log): PorchlightError {
  if (!(error instanceof PorchlightError)) {
    log('ERROR', 'A fetch failed within Porchlight', { stack: error instanceof Error ? error.stack : String(error) });
    return new PorchlightError('FETCH_ERROR', 'Porchlight itself failed.', { nextStep: 'Report it, with the log.' });
  }
  if (error.location) log('ERROR', error.message, { file: error.location });
  return error;
}
