// Several logs, plain or gzipped, read as one in the order of time.
import { open } from 'node:fs/promises';
import { addAbortSignal, pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { PorchlightError } from '../errors/error.js';
import { fileError, systemCode } from '../errors/system.js';
import { AccessLogParser, type LoggedRequest } from '../formats/access-log.js';

/** A file's path, or a stream with the name to call it by. */
export type LogSource = string | { readonly name: string; readonly stream: Readable };

export interface UnreadLines {
  count: number;
  first: { readonly file: string; readonly line: number } | null;
}

/** A log that is being read, and the requests of its latest chunk. */
interface Cursor {
  readonly batches: AsyncIterator<LoggedRequest[]>;
  batch: readonly LoggedRequest[];
  index: number;
}

/** No server takes a request half as long. */
const MAX_LINE_BYTES = 8192;
/** Each read is a trip to another thread, so reads are large. Batches are small, to stay in the processor's cache. */
const [READ_BYTES, BATCH_BYTES] = [2 ** 19, 2 ** 14];
const GZIP_FIRST_BYTE = 0x1f;
const BYTE_ORDER_MARK = '\xef\xbb\xbf';

/** Hands over each request, the earliest first, whatever the order of the logs. A file that is named twice is read once. */
export async function readLogs(
  sources: readonly LogSource[],
  { now, signal }: { readonly now: number; readonly signal?: AbortSignal },
  use: (request: LoggedRequest) => void,
): Promise<UnreadLines> {
  const unread: UnreadLines = { count: 0, first: null };
  const streams = new Map<unknown, Readable>();
  const waiting: Cursor[] = [];
  try {
    for (const source of sources) {
      const { name, stream, identity, writtenAt } = await openLog(source, now);
      if (streams.has(identity)) {
        if (stream !== streams.get(identity)) stream.destroy();
        continue;
      }
      streams.set(identity, signal ? addAbortSignal(signal, stream) : stream);
      const batches = requestsIn(name, stream, new AccessLogParser(writtenAt), unread);
      const cursor = { batches, batch: [], index: 0 };
      if (await refill(cursor)) enqueue(waiting, cursor);
    }
    for (let cursor = waiting.pop(); cursor; cursor = waiting.pop()) {
      const othersAt = nextTime(waiting.at(-1));
      do use(cursor.batch[cursor.index++] as LoggedRequest);
      while (cursor.index < cursor.batch.length && nextTime(cursor) <= othersAt);
      if (cursor.index < cursor.batch.length || (await refill(cursor))) enqueue(waiting, cursor);
    }
    return unread;
  } finally {
    for (const stream of streams.values()) stream.destroy();
  }
}

async function openLog(
  source: LogSource,
  now: number,
): Promise<{ name: string; stream: Readable; identity: unknown; writtenAt: number }> {
  if (typeof source !== 'string') return { ...source, identity: source.stream, writtenAt: now };
  try {
    const file = await open(source);
    const { dev, ino, mtimeMs } = await file.stat({ bigint: true });
    const identity = ino ? `${dev}:${ino}` : source;
    return {
      name: source,
      stream: file.createReadStream({ highWaterMark: READ_BYTES }),
      identity,
      writtenAt: Number(mtimeMs),
    };
  } catch (error) {
    throw fileError(error, source);
  }
}

async function refill(cursor: Cursor): Promise<boolean> {
  const { done, value } = await cursor.batches.next();
  if (done) return false;
  cursor.batch = value;
  cursor.index = 0;
  return true;
}

/** Keeps the log whose next request is the earliest at the end of the list. */
function enqueue(waiting: Cursor[], cursor: Cursor): void {
  const place = waiting.findLastIndex((other) => nextTime(other) >= nextTime(cursor)) + 1;
  waiting.splice(place, 0, cursor);
}

function nextTime(cursor: Cursor | undefined): number {
  return cursor ? (cursor.batch[cursor.index]?.time ?? 0) : Infinity;
}

/** No batch is empty. */
async function* requestsIn(
  file: string,
  stream: Readable,
  parser: AccessLogParser,
  unread: UnreadLines,
): AsyncGenerator<LoggedRequest[]> {
  let line = 0;
  try {
    for await (const lines of linesIn(unzipped(stream))) {
      const batch: LoggedRequest[] = [];
      for (const written of lines) {
        line++;
        const text = (written.startsWith(BYTE_ORDER_MARK) ? written.slice(BYTE_ORDER_MARK.length) : written).trimEnd();
        const request = written.length < MAX_LINE_BYTES && parser.parse(text);
        if (request) batch.push(request);
        else if (text !== '' && ++unread.count === 1) unread.first = { file, line };
      }
      if (batch.length > 0) yield batch;
    }
  } catch (cause) {
    throw readError(cause, file);
  }
}

function readError(cause: unknown, file: string): unknown {
  if (systemCode(cause) === 'ABORT_ERR') return cause;
  if (!systemCode(cause).startsWith('Z_')) return fileError(cause, file);
  const nextStep = 'Leave it out, or pipe in what zcat can save of it.';
  return new PorchlightError('FILE_ERROR', 'The gzipped log is damaged.', { nextStep, location: file, cause });
}

async function* unzipped(stream: Readable): AsyncGenerator<Buffer> {
  const rest = stream[Symbol.asyncIterator]();
  const { done, value: first } = await rest.next();
  if (done) return;
  async function* whole(): AsyncGenerator<Buffer> {
    yield first;
    yield* rest;
  }
  // An error reaches the reader of the pipeline's last stream.
  yield* first[0] === GZIP_FIRST_BYTE ? pipeline(whole(), createGunzip(), () => {}) : whole();
}

/** Batches of lines, one character to a byte. Of an overlong line, little is kept. */
async function* linesIn(chunks: AsyncIterable<Buffer>): AsyncGenerator<string[]> {
  let unfinished = '';
  let lineEnd: string | undefined;
  for await (const chunk of chunks) {
    for (let start = 0; start < chunk.length; start += BATCH_BYTES) {
      const text = unfinished + chunk.toString('latin1', start, start + BATCH_BYTES);
      // A visitor can put a CR in a request, so it ends lines only in a log that starts with no LF.
      lineEnd ??= /\r./.test(text) && !text.includes('\n') ? '\r' : '\n';
      const lines = text.split(lineEnd);
      unfinished = (lines.pop() ?? '').slice(0, MAX_LINE_BYTES);
      yield lines;
    }
  }
  yield [unfinished];
}
