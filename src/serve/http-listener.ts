import http from 'node:http';
import { isIP, type Socket } from 'node:net';
import { counted } from '../formats/quantities.js';
import { parseAddress } from './addresses.js';
import type { Caller, ConnectionLimiter } from './connection-limiter.js';
import { logFault, type Service, STALL_MS } from './exchange.js';

export interface HttpRequest {
  readonly method: string;
  /** Path and query, as sent. */
  readonly target: string;
  readonly headers: http.IncomingHttpHeaders;
  /** Empty while the guard judges the request. */
  readonly body: string;
}

export interface HttpAnswer {
  readonly status: number;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string | Uint8Array;
}

export interface HttpService extends Service<HttpRequest, HttpAnswer> {
  /** Words a refusal of the listener's own. */
  refuse(request: HttpRequest, status: number, message: string, waitSeconds?: number): HttpAnswer;
}

const MAX_HEADER_BYTES = 16_384;
const MAX_BODY_BYTES = 8192;

/** Serves HTTP behind a connection limiter, one request to a connection as on the other protocols, and gives the port. */
export function listenHttp(limiter: ConnectionLimiter, port: number, service: HttpService): Promise<number> {
  const callers = new WeakMap<Socket, Caller>();

  async function answer(incoming: http.IncomingMessage, caller: Caller): Promise<HttpAnswer> {
    const visitor = visitorOf(incoming, caller, limiter);
    const ban = limiter.guard.admit(visitor, service.signalsOf?.(requestOf(incoming)));
    // Read during a ban too, so that the refusal can give back what was typed.
    const body = await readBody(incoming);
    const request = requestOf(incoming, body ?? '');
    if (ban) {
      const message = `Your address has sent ${ban.reason}. Wait ${counted(ban.seconds, 'second')}.`;
      return service.refuse(request, 429, message, ban.seconds);
    }
    if (body === null) return service.refuse(request, 413, `A request may carry at most ${MAX_BODY_BYTES} bytes.`);
    caller.hasAsked();
    return service.answer(request, visitor);
  }

  const server = http.createServer({ maxHeaderSize: MAX_HEADER_BYTES }, async (incoming, outgoing) => {
    const caller = callers.get(incoming.socket);
    if (!callers.delete(incoming.socket) || !caller) return;
    const { status, headers, body } = await answer(incoming, caller).catch((error) => {
      logFault(limiter.log, error);
      return service.refuse(requestOf(incoming), 500, 'The server could not answer. Try again later.');
    });
    outgoing.setTimeout(STALL_MS, () => outgoing.destroy());
    outgoing
      .writeHead(status, { ...headers, 'Content-Length': Buffer.byteLength(body), Connection: 'close' })
      .end(body);
  });

  return limiter.open(port, '--http-port', (caller) => {
    callers.set(caller.socket, caller);
    server.emit('connection', caller.socket);
    caller.socket.resume();
  });
}

function requestOf({ method = '', url = '', headers }: http.IncomingMessage, body = ''): HttpRequest {
  return { method, target: url, headers, body };
}

/** A client can write anything at the start of X-Forwarded-For. Only what the named proxies added is believed. */
function visitorOf(
  { headers }: http.IncomingMessage,
  { name, socket }: Caller,
  limiter: ConnectionLimiter,
): string | null {
  if (!limiter.proxies.has(socket.remoteAddress ?? '')) return name;
  const hops = String(headers['x-forwarded-for'] ?? '')
    .split(',')
    .map((hop) => withoutPort(hop.trim()));
  const client = hops.findLast((hop) => !limiter.proxies.has(hop)) ?? hops[0] ?? '';
  return parseAddress(client) ? limiter.guard.identify(client) : name;
}

function withoutPort(hop: string): string {
  return isIP(hop) ? hop : hop.replace(/:\d{1,5}$/, '').replace(/^\[(.*)\]$/, '$1');
}

/** Null if it is too long, or never ends. */
function readBody(incoming: http.IncomingMessage): Promise<string | null> {
  if (Number(incoming.headers['content-length']) > MAX_BODY_BYTES) return Promise.resolve(null);
  return new Promise((resolve) => {
    let received = Buffer.alloc(0);
    incoming.on('data', (chunk: Buffer) => {
      if (received.length <= MAX_BODY_BYTES) received = Buffer.concat([received, chunk]);
      if (received.length > MAX_BODY_BYTES) resolve(null);
    });
    incoming.on('end', () => resolve(received.toString())).on('error', () => resolve(null));
  });
}
