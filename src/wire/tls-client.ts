import { isIP, type Socket } from 'node:net';
import { Duplex } from 'node:stream';
import { connect, createSecureContext, type SecureContext, type SecureContextOptions, type TLSSocket } from 'node:tls';

export interface KeyPair {
  readonly cert: string;
  readonly key: string;
}

/** Sees each flight before it leaves, and calls `send` if and when it may. */
export type Checkpoint = (flight: Buffer, send: () => void) => void;

// Trust comes from pins, and loading the root authorities would cost 40 ms.
const CONTEXT_OPTIONS: SecureContextOptions = { ca: [], minVersion: 'TLSv1.2' };
let anonymousContext: SecureContext | undefined;

/**
 * Our end of one TLS connection. It reaches TCP through a relay, which allows what Node's own pairing of the two does
 * not: to make the ClientHello before there is a connection, to hold a flight back, and to tell close_notify from
 * the end of TCP.
 */
export class TlsClient {
  readonly host: string;
  readonly socket: TLSSocket;
  readonly #relay: Duplex;
  #way: { readonly tcp: Socket; readonly checkpoint: Checkpoint } | undefined;

  constructor(host: string, identity?: KeyPair | null) {
    this.host = host;
    this.#relay = new Duplex({
      read() {},
      write: (flight: Buffer, _encoding, done) =>
        this.#way?.checkpoint(flight, () => {
          if (this.#way?.tcp.writable) this.#way.tcp.write(flight);
          done();
        }),
      final: (done) => {
        this.#way?.tcp.end();
        done();
      },
    });
    this.#relay.cork();
    this.socket = connect({
      socket: this.#relay,
      servername: isIP(host) ? undefined : host,
      secureContext: contextFor(identity),
      rejectUnauthorized: false,
    });
  }

  /** Starts the handshake. The end of `tcp` is not passed on, so `socket` ends only at a close_notify. */
  runOver(tcp: Socket, checkpoint: Checkpoint): void {
    this.#way = { tcp, checkpoint };
    tcp.on('data', (chunk: Buffer) => this.#relay.push(chunk));
    this.#relay.uncork();
  }
}

function contextFor(identity: KeyPair | null | undefined): SecureContext {
  if (identity) return createSecureContext({ ...CONTEXT_OPTIONS, cert: identity.cert, key: identity.key });
  anonymousContext ??= createSecureContext(CONTEXT_OPTIONS);
  return anonymousContext;
}
