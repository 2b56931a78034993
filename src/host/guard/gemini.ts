import type { TLSSocketOptions } from 'node:tls';
import { namesHost, readCertificate } from '../../formats/certificate.js';
import { normaliseHost } from '../../formats/host.js';
import type { Caller, ConnectionLimiter } from '../../serve/connection-limiter.js';
import { answerOverTls, type GeminiAnswer, serverContext, slowDownAnswer } from '../../serve/gemini-listener.js';
import type { KeyPair } from '../../wire/tls-client.js';
import { closeIfLeftEarly, forwardHello, peek, relayTls, TLS_HANDSHAKE } from './tls-relay.js';
import type { Upstream } from './upstream.js';

export interface GeminiGuardOptions {
  readonly port: number;
  readonly upstream: Upstream;
  readonly hostnames: readonly string[];
  /** The server's own. Without it, a refusal is a closed connection. */
  readonly keyPair?: KeyPair;
}

const UNAVAILABLE: GeminiAnswer = { status: 41, meta: 'The server is not available. Try again later' };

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
    const visitor = caller.socket;
    closeIfLeftEarly(visitor);
    const ban = limiter.guard.admit(caller.name);
    if (ban) return refuse(caller, slowDownAnswer(ban));
    const server = await upstream.connect(visitor);
    if (!server) return refuse(caller, UNAVAILABLE);
    const reply = await forwardHello(visitor, server);
    if (isProxyLineUntried && opening[0] === TLS_HANDSHAKE && !visitor.destroyed) checkProxyLine(reply);
    if (!reply) return refuse(caller, UNAVAILABLE);
    relayTls(caller, server, reply);
  }

  return limiter.open(port, '--gemini-port', (caller) => peek(caller.socket, (opening) => void pass(caller, opening)));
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
