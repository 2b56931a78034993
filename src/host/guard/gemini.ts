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
  function checkProxyLine(visitor: Socket, server: Socket): void {
    const judge = (isTaken: boolean): void => {
      if (!isProxyLineUntried) return;
      isProxyLineUntried = false;
      if (isTaken) return;
      limiter.log(
        'WARNING',
        'The Gemini server broke off a handshake. If it reads no PROXY line, give --proxy-protocol gopher',
      );
    };
    server.once('data', (chunk: Buffer) => judge(chunk[0] === TLS_HANDSHAKE));
    server.once('close', () => visitor.readableEnded || visitor.destroyed || judge(false));
  }

  async function pass(caller: Caller, opening: Buffer): Promise<void> {
    const ban = limiter.guard.admit(caller.name);
    if (ban) return refuse(caller, slowDownAnswer(ban));
    const visitor = caller.socket;
    const server = await upstream.connect(visitor);
    if (!server) return refuse(caller, UNAVAILABLE);
    if (isProxyLineUntried && opening[0] === TLS_HANDSHAKE) checkProxyLine(visitor, server);
    // The request cannot be seen. The nearest sign of it is that the visitor answers the server's half of the handshake.
    server.once('data', () => visitor.once('data', caller.hasAsked));
    // A reply that was cut short lacks its close_notify, so a plain close cannot make it pass for whole.
    relay(caller, server, () => visitor.end());
  }

  return limiter.open(port, '--gemini-port', (caller) => {
    const { socket } = caller;
    const hangUp = (): void => void socket.destroy();
    // A connection that says nothing never reaches the server.
    socket.once('end', hangUp).once('data', (opening: Buffer) => {
      socket.off('end', hangUp).pause().unshift(opening);
      void pass(caller, opening);
    });
    socket.resume();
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
