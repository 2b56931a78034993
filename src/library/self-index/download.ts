import { createHash } from 'node:crypto';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { PorchlightError } from '../../errors/error.js';
import { systemCode } from '../../errors/system.js';
import { parseMediaType } from '../../formats/media-type.js';
import { userFolderOf } from '../../formats/robots-match.js';
import { siteUrlAt } from '../../formats/scope.js';
import { folderOfIndex, INDEX_NAME, isGzip, UNPACKED_INDEX_NAME } from '../../formats/self-index.js';
import type { SiteUrl } from '../../formats/url.js';
import type { Fetched, Visit } from '../../gate/visit.js';
import { hasContent, readPage, type StatusPage } from '../../page/page.js';
import type { Library } from '../library.js';
import { invalidIndex, overQuota, type Quota, roomFor, tooLarge } from './limits.js';
import type { Spool } from './spool.js';

/** A self-index on disk, as it was sent. */
export interface IndexFile {
  readonly url: SiteUrl;
  readonly folder: string;
  readonly spool: Spool;
  readonly isPacked: boolean;
  readonly digest: string;
  readonly lang: string | null;
  readonly fetchedAt: number;
}

export interface DownloadOptions {
  readonly quota?: Quota | undefined;
  onBytes(received: number): void;
}

/** Enough to hold a Gopher error line whole. */
const HEAD_BYTES = 4097;

/** What is asked for when a person gives this URL: a folder means the index in it. Gopher sends any file as type 9. */
export function indexUrlOf(given: SiteUrl): SiteUrl {
  if (given.query !== null) return given;
  const path = userFolderOf(given) === `${given.path}/` ? `${given.path}/` : given.path;
  return siteUrlAt(given, path.replace(/^$|\/$/, `/${INDEX_NAME}`), '9');
}

/** Makes one request. It gives the file, or what the server said in its place. */
export async function download(
  library: Library,
  url: SiteUrl,
  visit: Visit,
  spool: Spool,
  { quota, onBytes }: DownloadOptions,
): Promise<IndexFile | { readonly page: StatusPage; readonly heldForMs: number }> {
  const folder = folderOfIndex(url);
  if (!folder) throw invalidIndex('The URL of a self-index must plainly name a file, with no query.');
  const { gate, settings } = library.core;
  const [limit, room] = [settings.library.indexMaxPackedSize, roomFor(library, { url, folder }, quota)];
  const hash = createHash('sha256');
  let [head, received] = [Buffer.alloc(0), 0];
  const onBody = (chunk: Buffer): Promise<void> => {
    if (head.length < HEAD_BYTES) head = Buffer.concat([head, chunk.subarray(0, HEAD_BYTES - head.length)]);
    if (head.length >= HEAD_BYTES) checkKind(url, head);
    received += chunk.length;
    onBytes(received);
    hash.update(chunk);
    return spool.append(chunk);
  };
  const reply = await gate.fetch(url, visit, { maxBytes: Math.min(limit, room + HEAD_BYTES), onBody });
  const page = readPage({ ...reply, body: head });
  if (!hasContent(page)) return { page, heldForMs: reply.heldForMs };
  checkKind(url, head);
  if (reply.incomplete === 'size') throw room < limit ? overQuota(room) : tooLarge(limit, 'as it is sent');
  checkWhole(reply, isGzip(head));
  const lang = (reply.header && parseMediaType(reply.header.meta)?.lang) ?? null;
  const digest = hash.update(lang ?? '').digest('hex');
  return { url, folder, spool, isPacked: isGzip(head), digest, lang, fetchedAt: reply.fetchedAt };
}

function checkKind(url: SiteUrl, head: Buffer): void {
  if (isGzip(head) || url.path.split('/').at(-1) === UNPACKED_INDEX_NAME) return;
  throw invalidIndex(`The file is not gzipped, and an unpacked one counts only under the name ${UNPACKED_INDEX_NAME}.`);
}

/** A gzip file proves itself whole, however the connection ended. */
function checkWhole({ incomplete }: Fetched, isPacked: boolean): void {
  if (incomplete === 'time') {
    const nextStep = 'Try again later. The operator can raise PORCHLIGHT_INDEX_TIMEOUT_SECONDS.';
    throw new PorchlightError('FETCH_ERROR', 'The self-index did not arrive in time. Nothing was changed.', {
      nextStep,
    });
  }
  if (incomplete && !isPacked) throw invalidIndex('The connection ended with no sign that the file is whole.');
}

const CHUNK_BYTES = 256 * 1024;

/** The unpacked bytes, from the start. A damaged or cut file throws INVALID_INDEX, perhaps only at its end. */
export async function* unpacked({ spool, isPacked }: IndexFile, signal?: AbortSignal): AsyncGenerator<Buffer> {
  // Errors of either stream come out of the loop below.
  const chunks = isPacked
    ? pipeline(spool.chunks(), createGunzip({ chunkSize: CHUNK_BYTES }), () => {})
    : spool.chunks();
  try {
    for await (const chunk of chunks) {
      signal?.throwIfAborted();
      yield chunk;
    }
  } catch (error) {
    const code = systemCode(error);
    if (!code.startsWith('Z_')) throw error;
    throw invalidIndex(code === 'Z_BUF_ERROR' ? 'The file is cut short.' : 'The file is damaged.', error);
  }
}

/** Unpacks the file without reading it, which is quick, to find any fault before the slow work. Stops past `limit`. */
export async function unpackedSize(file: IndexFile, limit: number, signal?: AbortSignal): Promise<number> {
  let size = 0;
  for await (const chunk of unpacked(file, signal)) {
    size += chunk.length;
    if (size > limit) break;
  }
  return size;
}
