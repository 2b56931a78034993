import { type FileHandle, open, rename, rm } from 'node:fs/promises';
import { PorchlightError } from '../errors/error.js';
import { fileError } from '../errors/system.js';
import type { SiteUrl } from '../formats/url.js';
import { hasContent, type Page, readPage } from '../page/page.js';
import { isCut } from '../page/reply.js';
import type { Reader } from './reader.js';
import { followingRedirects } from './redirects.js';

export interface SaveOptions {
  readonly maxBytes: number;
  readonly timeoutSeconds: number;
  readonly signal?: AbortSignal;
  onProgress?(bytes: number): void;
}

export interface Saved {
  /** Read from the first bytes only. If it has no content, nothing was saved. */
  readonly page: Page;
  readonly bytes: number;
  readonly heldForMs: number;
}

/** Enough to tell a Gopher error line from a file. */
const PREVIEW_BYTES = 8192;

/** Saves a body byte for byte. The file appears only when it is whole, so a failure leaves an older one as it was. */
export async function saveToFile(reader: Reader, url: SiteUrl, file: string, options: SaveOptions): Promise<Saved> {
  const partial = `${file}.${process.pid}.part`;
  const failed = (error: unknown): never => {
    throw fileError(error, file);
  };
  const handle = await open(partial, 'wx').catch(failed);
  try {
    const saved = await download(reader, url, options, handle, failed);
    await handle.close();
    if (hasContent(saved.page)) await rename(partial, file).catch(failed);
    return saved;
  } finally {
    await handle.close();
    await rm(partial, { force: true });
  }
}

function download(
  reader: Reader,
  start: SiteUrl,
  options: SaveOptions,
  handle: FileHandle,
  failed: (error: unknown) => never,
): Promise<Saved> {
  const { maxBytes, timeoutSeconds, signal, onProgress } = options;
  const visit = reader.core.gate.begin(start, { roles: ['reader'], signal, timeoutSeconds });
  return followingRedirects(start, [], async (url) => {
    const preview: Buffer[] = [];
    let bytes = 0;
    const onBody = (chunk: Buffer): Promise<void> => {
      if (bytes < PREVIEW_BYTES) preview.push(chunk);
      bytes += chunk.length;
      onProgress?.(bytes);
      return handle.writeFile(chunk).catch(failed);
    };
    const fetched = await reader.downloader.stream(url, visit, { maxBytes, onBody });
    if (isCut(fetched)) throw cutShort(fetched.incomplete, options);
    return { page: readPage({ ...fetched, body: Buffer.concat(preview) }), bytes, heldForMs: fetched.heldForMs };
  });
}

function cutShort(why: string | null, { maxBytes, timeoutSeconds }: SaveOptions): PorchlightError {
  const [message, nextStep] =
    why === 'size'
      ? [`The file is larger than ${maxBytes} bytes`, 'Raise the limit with --max-size.']
      : why === 'time'
        ? [`The download took more than ${timeoutSeconds} s`, 'Allow it longer with --timeout.']
        : ['The connection broke during the download', 'Try again later.'];
  return new PorchlightError('FETCH_ERROR', `${message}, so nothing was saved.`, { nextStep });
}
