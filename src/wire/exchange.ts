import type { Socket } from 'node:net';
import { PorchlightError } from '../errors/error.js';
import { gopherRequest } from '../formats/gopher-url.js';
import type { SiteUrl } from '../formats/url.js';
import type { Reply } from '../page/reply.js';
import { type Channel, plainLink } from './channel.js';
import type { Connection } from './connect.js';
import { type ReceiveOptions, Receiver } from './receiver.js';
import { openTlsChannel, type TlsOptions } from './tls-channel.js';

export interface ExchangeOptions extends ReceiveOptions {
  /** Sent in place of the URL's own request line, to see how a server takes a malformed one. */
  readonly rawRequest?: Buffer;
  /** Called as the request leaves. From then on the server may have acted on it, whatever else happens. */
  onSent?(): void;
  /** While a promise that it returns is pending, no more is read. */
  onBody?(chunk: Buffer): unknown;
}

export interface WireReply extends Reply {
  readonly address: string;
  /** Bytes of body received, also where `onBody` took them. */
  readonly size: number;
  readonly tls: Channel['tls'];
}

/** The reason with which a signal says that time is up, as against that the caller has lost interest. */
export class DeadlinePassed extends PorchlightError {
  constructor(seconds: number) {
    super('FETCH_ERROR', `The server gave no answer within the deadline of ${seconds} s.`);
  }
}

const LINGER_MS = 1000;

/** Sends one request and reads its reply. The connection is closed afterwards, whatever happens. */
export async function exchange(
  url: SiteUrl,
  { socket, address }: Connection,
  secure: TlsOptions | null,
  options: ExchangeOptions,
  signal: AbortSignal,
): Promise<WireReply> {
  let consumed: Promise<unknown> = Promise.resolve();
  let tls: WireReply['tls'] = null;
  let abort = (): void => {};
  let size = 0;

  const received = new Promise<Reply>((resolve, reject) => {
    const inTurn = (chunk: Buffer): void => {
      socket.pause();
      const turn = consumed.then(() => options.onBody?.(chunk));
      consumed = turn;
      turn.then(() => consumed === turn && socket.resume(), reject);
    };
    const receiver = new Receiver(url, options.onBody ? { ...options, onBody: inTurn } : options);
    let settled = false;
    const step = (next: () => Reply | null): void => {
      if (settled) return;
      try {
        const reply = next();
        if (!reply) return;
        size = receiver.size;
        resolve(reply);
      } catch (error) {
        reject(error);
      }
      settled = true;
    };
    const send = (link: Channel): void => {
      if (settled) return;
      tls = link.tls;
      options.onSent?.();
      link.send(options.rawRequest ?? requestLine(url), {
        data: (chunk) => step(() => receiver.take(chunk)),
        end: (ending) => step(() => receiver.end(ending)),
      });
    };
    abort = () =>
      step(() => {
        if (signal.reason instanceof DeadlinePassed && receiver.hasBegun) return receiver.cut('time');
        throw signal.reason;
      });

    if (signal.aborted) return abort();
    signal.addEventListener('abort', abort);
    if (!secure) return send(plainLink(socket));
    openTlsChannel(socket, secure).then(send, reject);
  });

  try {
    const reply = await received;
    if (reply.incomplete) socket.destroy();
    else closeGently(socket);
    if (options.onBody) await consumed;
    return { ...reply, address, size, tls };
  } catch (error) {
    socket.destroy();
    throw error;
  } finally {
    signal.removeEventListener('abort', abort);
  }
}

export function requestLine(url: SiteUrl): Buffer {
  return Buffer.from(`${url.scheme === 'gemini' ? url.href : gopherRequest(url)}\r\n`, 'latin1');
}

/** Lets the server close first, since a reset would land in its owner's error log. */
function closeGently(socket: Socket): void {
  if (socket.destroyed) return;
  if (socket.readableEnded) return void socket.end();
  const timer = setTimeout(() => socket.destroy(), LINGER_MS).unref();
  socket.unref().once('end', () => socket.end());
  socket.once('close', () => clearTimeout(timer));
}
