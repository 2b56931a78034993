import type { Socket } from 'node:net';
import type { TLSSocketOptions } from 'node:tls';
import { namesHost, readCertificate } from '../../formats/certificate.js';
import { normaliseHost } from '../../formats/host.js';
import type { Caller, ConnectionLimiter } from '../../serve/connection-limiter.js';
import { answerOverTls, type GeminiAnswer, serverContext, slowDownAnswer } from '../../serve/gemini-listener.js';
import type { KeyPair } from '../../wire/tls-client.js';
import { relay, type Upstream } from './upstream.js';

export interface GeminiGuardOptions {
  readonly port: number;
  readonly upstream: Upstream;
  readonly hostnames: readonly string[];
  /** The server's own. Without it, a refusal is a closed connection. */
  readonly keyPair?: KeyPair;
}

const UNAVAILABLE: GeminiAnswer = { status: 41, meta: 'The server is not available. Try again later' };
const TLS_HANDSHAKE = 0x16;
const MAX_HELLO_BYTES = 65_536;
/** Less than a visitor has for the whole request, so that there is time left to say 41. */
const HELLO_TIMEOUT_MS = 7000;

/** Passes TLS through untouched, and counts each connection as one request. Gives the port. */
export function guardGemini(
  limiter: ConnectionLimiter,
  { port, upstream, hostnames, keyPair }: GeminiGuardOptions,
): Promise<number> {
  const tlsOptions = keyPair && asServer(keyPair, hostnames);
  let isProxyLineUntried = upstream.options.proxyProtocol;

  function refuse(caller: Caller, answer: GeminiAnswer): void {
    if (tlsOptions && !caller.socket.destroyed) answerOverTls(caller, tlsOptions, () => answer);
    else caller.socket.destroy();
  }

  /** A server that knows no PROXY line fails every handshake, and nothing else would tell the owner why. */
  function checkProxyLine(reply: Buffer | null): void {
    isProxyLineUntried = false;
    if (reply?.[0] === TLS_HANDSHAKE) return;
    limiter.log(
      'WARNING',
      'The Gemini server broke off a handshake. If it reads no PROXY line, give --proxy-protocol gopher',
    );
  }

  async function pass(caller: Caller, opening: Buffer): Promise<void> {
    const ban = limiter.guard.admit(caller.name);
    if (ban) return refuse(caller, slowDownAnswer(ban));
    const visitor = caller.socket;
    const server = await upstream.connect(visitor);
    if (!server) return refuse(caller, UNAVAILABLE);
    const reply = await forwardHello(visitor, server);
    if (isProxyLineUntried && opening[0] === TLS_HANDSHAKE && !visitor.destroyed) checkProxyLine(reply);
    if (!reply) return refuse(caller, UNAVAILABLE);
    visitor.write(reply);
    // The request cannot be seen. The nearest sign of it is that the visitor answers the server's half of the handshake.
    visitor.once('data', caller.hasAsked);
    // A reply that was cut short lacks its close_notify, so a plain close cannot make it pass for whole.
    relay(caller, server, () => visitor.end());
  }

  return limiter.open(port, '--gemini-port', (caller) => {
    const { socket } = caller;
    // One who leaves before the server has spoken can finish no handshake.
    socket.once('end', () => socket.bytesWritten === 0 && socket.destroy());
    // A connection that says nothing never reaches the server.
    socket.once('data', (opening: Buffer) => {
      socket.pause().unshift(opening);
      void pass(caller, opening);
    });
    socket.resume();
  });
}

/**
 * Passes the visitor's first bytes on, and gives the server's first. A server that has hung, or a container's port with
 * nothing behind it, accepts a connection and sends none. Then the visitor's bytes are put back for the guard to answer.
 */
function forwardHello(visitor: Socket, server: Socket): Promise<Buffer | null> {
  return new Promise((resolve) => {
    const hello: Buffer[] = [];
    const timer = setTimeout(() => server.destroy(), HELLO_TIMEOUT_MS);
    const forward = (chunk: Buffer): void => {
      hello.push(chunk);
      if (visitor.bytesRead > MAX_HELLO_BYTES) visitor.destroy();
      else server.write(chunk);
    };
    const finish = (reply: Buffer | null): void => {
      clearTimeout(timer);
      server.off('close', fail).pause();
      visitor.off('data', forward).pause();
      if (!reply) visitor.unshift(Buffer.concat(hello));
      resolve(reply);
    };
    const fail = (): void => finish(null);
    server.once('close', fail).once('data', finish);
    visitor.on('data', forward).resume();
  });
}

/** A visitor of another virtual host has pinned another certificate, and would take this one for an attack. */
function asServer(keyPair: KeyPair, hostnames: readonly string[]): TLSSocketOptions {
  const certificate = readCertificate(keyPair.cert);
  const secureContext = serverContext(keyPair);
  return {
    secureContext,
    SNICallback(servername, use) {
      const host = normaliseHost(servername);
      const isOurs = host !== null && (hostnames.includes(host) || namesHost(certificate, host));
      use(isOurs ? null : new Error('The certificate is for another host'), secureContext);
    },
  };
}
