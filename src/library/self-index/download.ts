import { createHash } from 'node:crypto';
import { PorchlightError } from '../../errors/error.js';
import { parseMediaType } from '../../formats/media-type.js';
import { folderOfIndex, INDEX_NAME, isGzip, UNPACKED_INDEX_NAME } from '../../formats/self-index.js';
import { siteUrlAt, userFolderOf } from '../../formats/site.js';
import type { SiteUrl } from '../../formats/url.js';
import type { Fetched, Visit } from '../../gate/visit.js';
import { hasContent, readPage, type StatusPage } from '../../page/page.js';
import type { Library } from '../library.js';
import { invalidIndex, overQuota, type Quota, roomFor, tooLarge } from './limits.js';
import type { Spool } from './spool.js';
import type { SentIndex } from './unpack.js';

/** A self-index on disk, as it was sent. */
export interface IndexFile extends SentIndex {
  readonly url: SiteUrl;
  readonly folder: string;
  readonly digest: string;
  readonly lang: string | null;
  readonly fetchedAt: number;
}

export interface DownloadOptions {
  readonly quota?: Quota | undefined;
  onBytes(received: number): void;
}

/** Enough to hold a Gopher error line whole. */
export const HEAD_BYTES = 4097;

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
  const lang = langOf(reply);
  const digest = hash.update(lang ?? '').digest('hex');
  return {
    url,
    folder,
    chunks: () => spool.chunks(),
    isPacked: isGzip(head),
    digest,
    lang,
    fetchedAt: reply.fetchedAt,
  };
}

/** The language of all the pages that an index lists. */
export function langOf({ header }: Fetched): string | null {
  return (header && parseMediaType(header.meta)?.lang) ?? null;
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
