import type { Socket } from 'node:net';
import { pipeline, Readable } from 'node:stream';
import type { Log } from '../errors/log.js';
import { systemCode } from '../errors/system.js';
import type { RequestSignals } from './surge-guard.js';

export type ResponseBody = string | Uint8Array | Readable;

/** What a listener needs from the face behind it. */
export interface Service<Request, Answer> {
  /** `visitor` is the guard's name for the sender, or null for one who is exempt. */
  answer(request: Request, visitor: string | null): Answer | Promise<Answer>;
  signalsOf?(request: Request): RequestSignals;
}

/** How long a client may take none of its reply. */
export const STALL_MS = 60_000;
const LINGER_MS = 2000;
const SLICE_BYTES = 65_536;

/**
 * Calls back with the first line and its line end, or with what came before `maxBytes` or the end of the stream.
 * `received` is all that was read, which may go on past the line.
 */
export function readLine(socket: Socket, maxBytes: number, use: (line: Buffer, received: Buffer) => void): void {
  let received: Buffer = Buffer.alloc(0);
  const finish = (): void => {
    // The socket keeps flowing: closing it with bytes unread would reset it, and the reply could be lost.
    socket.off('data', take).off('end', finishEarly);
    const lineFeed = received.subarray(0, maxBytes).indexOf(0x0a);
    use(received.subarray(0, lineFeed < 0 ? maxBytes : lineFeed + 1), received);
  };
  const take = (chunk: Buffer): void => {
    received = received.length === 0 ? chunk : Buffer.concat([received, chunk]);
    if (received.length >= maxBytes || chunk.includes(0x0a)) finish();
  };
  const finishEarly = (): void => (received.length > 0 ? finish() : void socket.destroy());
  socket.on('data', take).on('end', finishEarly).resume();
}

/**
 * Sends a whole reply and closes. A body that fails part-way breaks the connection, so that it cannot pass for whole.
 * `onProgress` is called at the start, and whenever the client has made room for more.
 */
export function sendAndClose(socket: Socket, header: string, body: ResponseBody = '', onProgress?: () => void): void {
  socket.setTimeout(STALL_MS, () => socket.destroy());
  closeWhenSent(socket);
  onProgress?.();
  const content = typeof body === 'string' ? Buffer.from(body) : body;
  if (content instanceof Uint8Array && content.length <= SLICE_BYTES) {
    socket.end(Buffer.concat([Buffer.from(header), content]));
    return;
  }
  if (onProgress) socket.on('drain', onProgress);
  socket.write(header);
  pipeline(content instanceof Readable ? content : Readable.from(slicesOf(content)), socket, () => {});
}

/** They are not copies, so many readers can share one body. */
function* slicesOf(body: Uint8Array): Generator<Uint8Array> {
  for (let start = 0; start < body.length; start += SLICE_BYTES) yield body.subarray(start, start + SLICE_BYTES);
}

/** Once the reply has ended, gives the client a moment to close its own side. */
export function closeWhenSent(socket: Socket): void {
  socket.once('finish', () => {
    const linger = setTimeout(() => socket.destroy(), LINGER_MS).unref();
    socket.once('close', () => clearTimeout(linger));
  });
}

/** An error's message may quote the request, so only its kind and place are logged. */
export function logFault(log: Log, error: unknown): void {
  const place = error instanceof Error ? /^\s+at (.*)$/m.exec(error.stack?.split(error.message).at(-1) ?? '')?.[1] : '';
  const kind = systemCode(error) || (error instanceof Error ? error.name : 'unknown');
  log('ERROR', 'A request could not be answered', { kind, at: place });
}
