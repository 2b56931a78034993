import { PorchlightError } from '../errors/error.js';
import type { SiteUrl } from '../formats/url.js';
import { followingRedirects } from '../gate/redirects.js';
import { type Page, readPage } from '../page/page.js';
import { type Incomplete, isCut } from '../page/reply.js';
import type { Reader } from './reader.js';

export interface StreamOptions {
  readonly maxBytes: number;
  readonly timeoutSeconds: number;
  readonly followRedirects: boolean;
  readonly signal?: AbortSignal;
  /** Takes the body as it comes. `bytes` counts this chunk and all before it. */
  write(chunk: Buffer, bytes: number): Promise<void>;
}

export interface Streamed {
  /** Read from the first bytes only. If it has no content, what was written is not the file. */
  readonly page: Page;
  readonly bytes: number;
  readonly heldForMs: number;
}

/** Enough to tell a Gopher error line from a file. */
const PREVIEW_BYTES = 8192;

/** Passes on a body byte for byte. It throws unless the body came whole. */
export function streamBody(reader: Reader, start: SiteUrl, options: StreamOptions): Promise<Streamed> {
  const { maxBytes, timeoutSeconds, signal, write } = options;
  const visit = reader.downloader.begin(start, { signal, timeoutSeconds });
  const ask = async (url: SiteUrl): Promise<Streamed> => {
    const preview: Buffer[] = [];
    let bytes = 0;
    const onBody = (chunk: Buffer): Promise<void> => {
      if (bytes < PREVIEW_BYTES) preview.push(chunk);
      bytes += chunk.length;
      return write(chunk, bytes);
    };
    const fetched = await reader.downloader.stream(url, visit, { maxBytes, onBody });
    if (isCut(fetched)) throw cutShort(fetched.incomplete, options);
    return { page: readPage({ ...fetched, body: Buffer.concat(preview) }), bytes, heldForMs: fetched.heldForMs };
  };
  return options.followRedirects ? followingRedirects(start, [], ask) : ask(start);
}

function cutShort(why: Incomplete | null, { maxBytes, timeoutSeconds }: StreamOptions): PorchlightError {
  const failure = (cause: string, nextStep: string): PorchlightError =>
    new PorchlightError('FETCH_ERROR', `${cause}, so it was not saved.`, { nextStep });
  if (why === 'size') return failure(`The file is larger than ${maxBytes} bytes`, 'Raise the limit with --max-size.');
  if (why === 'time') return failure(`The file took more than ${timeoutSeconds} s`, 'Allow it longer with --timeout.');
  return failure('The connection broke in the middle of the file', 'Try again later.');
}
