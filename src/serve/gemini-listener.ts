import type { Socket } from 'node:net';
import tls from 'node:tls';
import { cleanLine } from '../formats/clean-text.js';
import type { GeminiUrl } from '../formats/gemini-url.js';
import type { KeyPair } from '../wire/tls-client.js';
import { parseAddress } from './addresses.js';
import type { Caller, ConnectionLimiter } from './connection-limiter.js';
import { logFault, type ResponseBody, readLine, type Service, sendAndClose } from './exchange.js';
import { MAX_REQUEST_BYTES, parseGeminiRequest } from './gemini-request.js';
import type { BanNotice } from './surge-guard.js';

export interface GeminiAnswer {
  readonly status: number;
  readonly meta: string;
  readonly body?: ResponseBody;
}

export type GeminiService = Service<GeminiUrl, GeminiAnswer>;

export interface GeminiListenerOptions {
  readonly port: number;
  /** The port in visitors' URLs, where another is forwarded to `port`. */
  readonly publicPort?: number;
  /** Normalised. The address that a connection came to is accepted as well. */
  readonly hostnames: readonly string[];
  readonly keyPair: KeyPair;
}

/** Serves Gemini behind a connection limiter, and gives the port. */
export async function listenGemini(
  limiter: ConnectionLimiter,
  { port, publicPort, hostnames, keyPair }: GeminiListenerOptions,
  service: GeminiService,
): Promise<number> {
  const secureContext = serverContext(keyPair);

  const isOurs = (url: GeminiUrl, { localAddress = '', localPort }: Socket): boolean =>
    (url.port === publicPort || url.port === localPort) &&
    (hostnames.includes(url.host) || url.host === parseAddress(localAddress)?.toString());

  async function answer(line: Buffer, socket: Socket, { name }: Caller): Promise<GeminiAnswer> {
    const request = parseGeminiRequest(line);
    const ban = limiter.guard.admit(name, 'href' in request ? service.signalsOf?.(request) : {});
    if (ban) return slowDownAnswer(ban);
    if (!('href' in request)) return request;
    if (!isOurs(request, socket)) return { status: 53, meta: 'This server does not serve that host or port' };
    return service.answer(request, name);
  }

  return limiter.open(port, '--gemini-port', (caller) =>
    answerOverTls(caller, { secureContext }, (line, socket) =>
      answer(line, socket, caller).catch((error) => {
        logFault(limiter.log, error);
        return { status: 40, meta: 'The server could not answer. Try again later' };
      }),
    ),
  );
}

export function serverContext(keyPair: KeyPair): tls.SecureContext {
  return tls.createSecureContext({ ...keyPair, ca: [], minVersion: 'TLSv1.2' });
}

/** Does the handshake, reads the request line, sends its answer and closes. */
export function answerOverTls(
  caller: Caller,
  tlsOptions: tls.TLSSocketOptions,
  answer: (line: Buffer, socket: Socket) => GeminiAnswer | Promise<GeminiAnswer>,
): void {
  const socket = new tls.TLSSocket(caller.socket, { ...tlsOptions, isServer: true });
  socket.on('error', () => socket.destroy());
  socket.disableRenegotiation();
  readLine(socket, MAX_REQUEST_BYTES, async (line) => {
    caller.hasAsked();
    const { status, meta, body } = await answer(line, socket);
    sendAndClose(socket, `${status} ${cleanLine(meta)}\r\n`, body, caller.madeProgress);
  });
}

/** The offence is not named, because clients read the whole of this meta as a number. */
export function slowDownAnswer({ seconds }: BanNotice): GeminiAnswer {
  return { status: 44, meta: String(seconds) };
}
