import { isIP, type Socket } from 'node:net';
import { Duplex } from 'node:stream';
import { connect, createSecureContext, type SecureContext, type SecureContextOptions, type TLSSocket } from 'node:tls';

export interface KeyPair {
  readonly cert: string;
  readonly key: string;
}

/** Sees each flight before it leaves, and calls `send` if and when it may. */
export type FlightCheck = (flight: Buffer, send: () => void) => void;

// Trust comes from pins, and loading the root authorities would cost 40 ms.
const CONTEXT_OPTIONS: SecureContextOptions = { ca: [], minVersion: 'TLSv1.2' };
let anonymousContext: SecureContext | undefined;

/**
 * Starts TLS over `tcp` through a relay. Unlike Node's own pairing of the two, that can hold a flight back, and can tell
 * close_notify from the end of TCP: the end of `tcp` is not passed on, so the TLS socket ends only at a close_notify.
 */
export function connectThroughRelay(
  tcp: Socket,
  host: string,
  identity: KeyPair | null | undefined,
  check: FlightCheck,
): TLSSocket {
  const relay = new Duplex({
    read() {},
    write: (flight: Buffer, _encoding, done) =>
      check(flight, () => {
        if (tcp.writable) tcp.write(flight);
        done();
      }),
    final: (done) => {
      tcp.end();
      done();
    },
  });
  tcp.on('data', (chunk: Buffer) => relay.push(chunk));
  const servername = isIP(host) ? undefined : host;
  return connect({ socket: relay, servername, secureContext: contextFor(identity), rejectUnauthorized: false });
}

function contextFor(identity: KeyPair | null | undefined): SecureContext {
  if (identity) return createSecureContext({ ...CONTEXT_OPTIONS, cert: identity.cert, key: identity.key });
  anonymousContext ??= createSecureContext(CONTEXT_OPTIONS);
  return anonymousContext;
}
