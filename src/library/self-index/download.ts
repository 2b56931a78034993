// The one download of a self-index, for the library and for a site search alike.
import { createHash } from 'node:crypto';
import { QUEUE_SECONDS } from '../../crawl/ask.js';
import { PorchlightError } from '../../errors/error.js';
import { parseMediaType } from '../../formats/media-type.js';
import { folderOfIndex, isGzip } from '../../formats/self-index.js';
import type { SiteUrl } from '../../formats/url.js';
import { crawlDelayOf } from '../../gate/consent.js';
import type { Core } from '../../gate/core.js';
import { followingSafeRedirects } from '../../gate/redirects.js';
import type { Fetched, Visit, VisitOptions } from '../../gate/visit.js';
import { failureOf } from '../../page/failure.js';
import { hasContent, type Page, readPage } from '../../page/page.js';
import { absenceOf } from '../removal.js';
import { invalidIndex, overQuota, tooLarge } from './limits.js';
import type { Spool } from './spool.js';

/** A self-index, as it was sent. */
export interface IndexFile {
  readonly url: SiteUrl;
  readonly folder: string;
  readonly digest: string;
  /** The language of all the pages that it lists. */
  readonly lang: string | null;
  readonly fetchedAt: number;
  /** From the start, as often as it is asked for. */
  chunks(): AsyncIterable<Buffer>;
}

/** The server has answered, and with no self-index. */
export interface NoIndex {
  readonly error: PorchlightError;
  /** It says that there is no such file, which withdraws an index. Any other answer changes nothing. */
  readonly isMissing: boolean;
}

export interface DownloadOptions extends Omit<VisitOptions, 'onRequest'> {
  readonly maxBytes: number;
  /** How long the server may send nothing. The download's own deadline may be far too long to wait for a dead one. */
  readonly quietSeconds?: number | undefined;
  /** What a quota leaves for the index of a folder. */
  roomFor?(place: Pick<IndexFile, 'url' | 'folder'>): number;
  /** Throws if a URL may not be asked for. It is called before each request. */
  permit(url: SiteUrl, visit: Visit): Promise<void>;
  /** Without it, a redirect must stay on the site. */
  readonly mayFollow?: (target: SiteUrl) => boolean;
  onBytes?(received: number): void;
}

type Answer = { readonly page?: Page; readonly outcome: IndexFile | NoIndex };

/** Enough to hold a Gopher error line whole. */
const HEAD_BYTES = 4097;
/** Enough for the turns that the requests for robots.txt have used up. */
const TURN_SECONDS = 6;

/** After a redirect it is the index of the folder where it was found, and no other. A failure that may pass is thrown. */
export async function downloadIndex(
  core: Core,
  first: SiteUrl,
  spool: Spool,
  options: DownloadOptions,
): Promise<IndexFile | NoIndex> {
  const { roles, signal, onRobotsRead, queueSeconds, mayFollow } = options;
  const ask = async (url: SiteUrl): Promise<Answer> => {
    const visit = core.gate.begin(url, { roles, signal, onRobotsRead, queueSeconds });
    await options.permit(url, visit);
    return downloadOnce(core, url, visit, spool, options);
  };
  return (await followingSafeRedirects(first, [], ask, mayFollow)).outcome;
}

async function downloadOnce(
  core: Core,
  url: SiteUrl,
  visit: Visit,
  spool: Spool,
  options: DownloadOptions,
): Promise<Answer> {
  const folder = folderOfIndex(url);
  if (!folder) return refused('The URL of a self-index must plainly name a file, with no query.');
  const [limit, room] = [options.maxBytes, options.roomFor?.({ url, folder }) ?? Infinity];
  const hash = createHash('sha256');
  // Some servers answer every path with a page, and a page of links must not pass for an index.
  const notGzip = refused('The file is not gzipped, as a self-index must be.');
  let [head, received] = [Buffer.alloc(0), 0];
  const onBody = (chunk: Buffer): Promise<void> => {
    if (head.length < HEAD_BYTES) head = Buffer.concat([head, chunk.subarray(0, HEAD_BYTES - head.length)]);
    if (head.length >= HEAD_BYTES && !isGzip(head)) throw notGzip.outcome.error;
    received += chunk.length;
    options.onBytes?.(received);
    hash.update(chunk);
    return spool.append(chunk);
  };
  const maxBytes = Math.min(limit, room + HEAD_BYTES);
  const reply = await fetchUnlessStalled(core, url, visit, { ...options, maxBytes }, onBody).catch((error: unknown) => {
    if (error !== notGzip.outcome.error) throw error;
  });
  if (!reply) return notGzip;

  const page = readPage({ ...reply, body: head });
  if (!hasContent(page)) return { page, outcome: noIndexIn(page, reply) };
  if (!isGzip(head)) return notGzip;
  if (reply.incomplete === 'size') throw room < limit ? overQuota(room) : tooLarge(limit, 'as it is sent');
  // A gzip file proves itself whole, however else the connection ended.
  if (reply.incomplete === 'time') throw cameTooSlowly();
  const lang = (reply.header && parseMediaType(reply.header.meta)?.lang) ?? null;
  const digest = hash.update(lang ?? '').digest('hex');
  return { outcome: { url, folder, digest, lang, fetchedAt: reply.fetchedAt, chunks: () => spool.chunks() } };
}

async function fetchUnlessStalled(
  { gate }: Core,
  url: SiteUrl,
  { roles, routes, robots, signal, onRobotsRead }: Visit,
  { maxBytes, timeoutSeconds, quietSeconds = QUEUE_SECONDS }: DownloadOptions,
  onBody: (chunk: Buffer) => Promise<void>,
): Promise<Fetched> {
  const stall = new AbortController();
  const silence = new PorchlightError('FETCH_ERROR', `Nothing of the self-index came for ${quietSeconds} s.`);
  const delays = [...robots.values()].map((file) => crawlDelayOf(file, url.scheme, roles));
  const turnSeconds = TURN_SECONDS + Math.min(2 * Math.max(0, ...delays), timeoutSeconds ?? Infinity);
  const timer = setTimeout(() => stall.abort(silence), (quietSeconds + turnSeconds) * 1000);
  const either = signal ? AbortSignal.any([signal, stall.signal]) : stall.signal;
  const visit = { ...gate.begin(url, { roles, signal: either, timeoutSeconds, onRobotsRead }), routes, robots };
  const onEachChunk = (chunk: Buffer): Promise<void> => {
    timer.refresh();
    return onBody(chunk);
  };
  return gate.fetch(url, visit, { maxBytes, onBody: onEachChunk }).finally(() => clearTimeout(timer));
}

function noIndexIn(page: Page, { heldForMs }: Fetched): NoIndex {
  if (page.kind === 'redirect') return { error: new PorchlightError('INVALID_REDIRECT'), isMissing: false };
  if (page.kind !== 'failure')
    return refused('The server asks for input or an identity, and an index is public.').outcome;
  const [error, isMissing] = [failureOf(page, heldForMs), absenceOf(page) !== null];
  if (!isMissing && (page.status ?? 0) < 50) throw error;
  return { error, isMissing };
}

function refused(why: string): { readonly outcome: NoIndex } {
  return { outcome: { error: invalidIndex(why), isMissing: false } };
}

function cameTooSlowly(): PorchlightError {
  const nextStep = 'Try again later. For `porchlight submit`, the operator can raise PORCHLIGHT_INDEX_TIMEOUT_SECONDS.';
  return new PorchlightError('FETCH_ERROR', 'The self-index did not arrive in time. Nothing was changed.', {
    nextStep,
  });
}
