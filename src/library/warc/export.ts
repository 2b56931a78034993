import { gzipSync } from 'node:zlib';
import { parseGeminiHeader } from '../../formats/gemini-header.js';
import { essenceOf, parseMediaType } from '../../formats/media-type.js';
import { originOf, parseUrl, type SiteUrl } from '../../formats/url.js';
import { newRecordId, warcRecord } from '../../formats/warc-writer.js';
import type { Clock } from '../../gate/clock.js';
import type { Reply } from '../../page/reply.js';
import { VERSION } from '../../settings/version.js';
import { requestLine } from '../../wire/exchange.js';
import { bodyDigest } from '../archive/body-store.js';
import type { Capture } from '../archive/capture.js';
import type { ArchiveView } from '../archive/copies.js';
import { formatMoment } from '../archive/moment.js';
import type { ExportReport } from '../archive/results.js';
import type { Library } from '../library.js';
import { KEPT_AS_FIELD, TRUNCATIONS, UNCONFIRMED_FIELD } from './fields.js';

export interface ExportOptions {
  readonly gzip: boolean;
  /** Every site, unless given. */
  readonly sites?: readonly SiteUrl[];
}

interface Exchange {
  readonly reply: Reply;
  readonly digest: string;
  readonly capturedAt: number;
  readonly lastSeenAt: number;
  readonly keptAs: 'copy' | 'version' | 'rules';
}

const ROBOTS_HEADER = parseGeminiHeader(Buffer.from('20 text/plain; charset=utf-8\r\n'));
const MISSING_HEADER = parseGeminiHeader(Buffer.from('51 Not found\r\n'));
const SAME_PAYLOAD_PROFILE = 'http://netpreserve.org/warc/1.1/revisit/identical-payload-digest';
const HOUR_MS = 3_600_000;
const CHUNK_BYTES = 256 * 1024;

/** The archive as a WARC file, made as `chunks` is read. `report` counts what has been given so far. */
export function exportWarc(
  library: Library,
  archive: ArchiveView,
  options: ExportOptions,
): { chunks: Iterable<Buffer>; report: ExportReport } {
  const report = { sites: 0, pages: 0, captures: 0, robots_files: 0, bytes: 0 };
  function* chunks(): Generator<Buffer> {
    const pending: Buffer[] = [];
    let given = 0;
    for (const record of warcRecords(archiveExchanges(library, archive, options, report), library.core.clock)) {
      // One member to a record lets a reader seek, and confines damage.
      const packed = options.gzip ? gzipSync(record, { chunkSize: record.length + 64 }) : record;
      pending.push(packed);
      report.bytes += packed.length;
      if (report.bytes - given < CHUNK_BYTES) continue;
      given = report.bytes;
      yield Buffer.concat(pending.splice(0));
    }
    yield Buffer.concat(pending);
  }
  return { chunks: chunks(), report };
}

/** Site by site, the rules and then each page's captures, oldest first. */
function* archiveExchanges(
  library: Library,
  archive: ArchiveView,
  { sites }: ExportOptions,
  report: ExportReport,
): Generator<Exchange> {
  const { captures } = library;
  const named = sites && new Set(sites.map(originOf));
  for (const origin of captures.origins()) {
    if (named && !named.has(origin)) continue;
    report.sites++;
    const rules = robotsExchanges(library, origin);
    report.robots_files += rules.filter(({ reply }) => reply.body.length > 0).length;
    yield* rules;
    for (const url of captures.urls(`${origin}/`)) {
      const history = archive.historyOf(parseUrl(url)).reverse();
      if (history.length > 0) report.pages++;
      yield* captureExchanges(library, history, report);
    }
  }
}

function* captureExchanges({ captures }: Library, history: Capture[], report: ExportReport): Generator<Exchange> {
  for (const capture of history) {
    const reply = captures.replyOf(capture);
    if (!reply) continue;
    report.captures++;
    yield { ...capture, reply, keptAs: capture.isVersion ? 'version' : 'copy' };
  }
}

function* warcRecords(exchanges: Iterable<Exchange>, clock: Clock): Generator<Buffer> {
  const infoId = newRecordId();
  const fields = { 'WARC-Type': 'warcinfo', 'WARC-Record-ID': infoId, 'WARC-Date': formatMoment(clock.now()) };
  const about = `software: Porchlight/${VERSION}\r\nformat: WARC File Format 1.1\r\nrobots: obey\r\n`;
  yield warcRecord({ ...fields, 'Content-Type': 'application/warc-fields' }, Buffer.from(about));
  for (const exchange of exchanges) yield* exchangeRecords(notInFuture(exchange, clock.now()), infoId);
}

/** A clock that ran ahead leaves dates that no importer would take. They are moved close to now, and keep their order. */
function notInFuture(exchange: Exchange, now: number): Exchange {
  const moved = (at: number): number => (at <= now + HOUR_MS ? at : now + HOUR_MS + Math.ceil((at - now) / 100_000));
  return { ...exchange, capturedAt: moved(exchange.capturedAt), lastSeenAt: moved(exchange.lastSeenAt) };
}

/** Each robots.txt that binds the site's captures. One that has gone missing is followed by a reply that says so. */
function robotsExchanges({ captures, rules }: Library, origin: string): Exchange[] {
  return rules.foldersOf(origin).flatMap((folder) => {
    const files = rules.of(origin, folder).filter(({ groups }) => groups.length > 0);
    const exchanges = files.map(({ url, text, readAt }) => robotsExchange(url, text, readAt));
    if (files.length === 0 || files.some(({ missingSince }) => missingSince === null)) return exchanges;
    // Whatever the clock did meanwhile, it must come after all that it still hides.
    const times = files.flatMap(({ readAt, missingSince }) => [readAt + 1, missingSince ?? 0]);
    const at = Math.max(...times, (captures.lastHiddenUnder(`${origin}/`) ?? 0) + 1);
    return [...exchanges, ...[...new Set(files.map(({ url }) => url))].map((url) => robotsExchange(url, '', at))];
  });
}

function robotsExchange(href: string, text: string, at: number): Exchange {
  const [url, body] = [parseUrl(href), Buffer.from(text)];
  const header = url.scheme === 'gopher' ? null : text === '' ? MISSING_HEADER : ROBOTS_HEADER;
  const reply = { url, header, body, incomplete: null };
  return { reply, digest: bodyDigest(body), capturedAt: at, lastSeenAt: at, keptAs: 'rules' };
}

/** A request, its response, and a revisit for the last time that the same response was seen. */
function* exchangeRecords(exchange: Exchange, infoId: string): Generator<Buffer> {
  const { reply, digest, capturedAt, lastSeenAt, keptAs } = exchange;
  const { url, header, body, incomplete } = reply;
  const [requestId, responseId] = [newRecordId(), newRecordId()];
  const opening = (type: string, id: string, at: number): Record<string, string> => ({
    'WARC-Type': type,
    'WARC-Record-ID': id,
    'WARC-Date': formatMoment(at),
    'WARC-Target-URI': url.href,
    'WARC-Warcinfo-ID': infoId,
    'Content-Type': `application/${url.scheme}; msgtype=${type === 'request' ? 'request' : 'response'}`,
  });
  yield warcRecord(opening('request', requestId, capturedAt), requestLine(url));

  const headerLine = header ? [header.raw] : [];
  const mediaType = header && header.status >= 20 && header.status < 30 ? parseMediaType(header.meta) : null;
  const answer = { 'WARC-Payload-Digest': digest, [KEPT_AS_FIELD]: keptAs };
  const response = {
    'WARC-Concurrent-To': requestId,
    'WARC-Identified-Payload-Type': mediaType && essenceOf(mediaType),
    'WARC-Truncated': incomplete && TRUNCATIONS[incomplete],
    [UNCONFIRMED_FIELD]: incomplete === 'unconfirmed' && 'true',
  };
  yield warcRecord({ ...opening('response', responseId, capturedAt), ...answer, ...response }, ...headerLine, body);
  if (lastSeenAt === capturedAt) return;

  const revisit = {
    'WARC-Profile': SAME_PAYLOAD_PROFILE,
    'WARC-Refers-To': responseId,
    'WARC-Refers-To-Target-URI': url.href,
    'WARC-Refers-To-Date': formatMoment(capturedAt),
    // The standard asks for this where the block holds the reply's header and not its body.
    'WARC-Truncated': header && 'length',
  };
  yield warcRecord({ ...opening('revisit', newRecordId(), lastSeenAt), ...answer, ...revisit }, ...headerLine);
}
