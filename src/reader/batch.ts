import { PorchlightError } from '../errors/error.js';
import { tryParseUrl } from '../formats/url.js';

export const MAX_BATCH_URLS = 50;
const WORKERS_PER_SITE = 5;

export interface BatchOptions {
  /** When the batch has to be over, on the clock of `performance.now()`. */
  readonly endsAt?: number;
  onProgress?(done: number, total: number): void;
}

export function tooManyUrls(): PorchlightError {
  const nextStep = `Send at most ${MAX_BATCH_URLS} at a time.`;
  return new PorchlightError('INVALID_REQUEST', 'The batch has too many URLs, so none was fetched.', { nextStep });
}

/**
 * Works through the URLs of each site apart, so that one which hangs holds up no other, and gives the results in order.
 * While more of its site's URLs wait, a request gets only its share of the time that is left, as `seconds`.
 */
export async function runBatch<Result>(
  urls: readonly string[],
  { endsAt = Infinity, onProgress }: BatchOptions,
  work: (url: string, seconds: number) => Promise<Result>,
): Promise<Result[]> {
  const queues = new Map<string, [index: number, url: string][]>();
  for (const [index, url] of urls.entries()) {
    const { host, port } = tryParseUrl(url) ?? {};
    const site = `${host} ${port}`;
    queues.set(site, [...(queues.get(site) ?? []), [index, url]]);
  }

  // Less than this would cut off servers that are only slow.
  const shortestShareMs = (endsAt - performance.now()) / 5;
  const results: Result[] = [];
  let done = 0;
  const drain = async (queue: [index: number, url: string][]): Promise<void> => {
    let idle = WORKERS_PER_SITE;
    const worker = async (): Promise<void> => {
      idle--;
      for (let next = queue.shift(); next; next = queue.shift()) {
        const laterRounds = Math.ceil((queue.length - idle) / WORKERS_PER_SITE);
        const shareMs = laterRounds > 0 ? (endsAt - performance.now()) / (laterRounds + 1) : Infinity;
        results[next[0]] = await work(next[1], Math.max(shortestShareMs, shareMs) / 1000);
        onProgress?.(++done, urls.length);
      }
    };
    await Promise.all(Array.from({ length: WORKERS_PER_SITE }, worker));
  };
  await Promise.all([...queues.values()].map(drain));
  return results;
}
