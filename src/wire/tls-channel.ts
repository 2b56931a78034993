import type { Socket } from 'node:net';
import type { TLSSocket } from 'node:tls';
import { PorchlightError } from '../errors/error.js';
import type { Channel, ChannelListener, Ending } from './channel.js';
import { connectThroughRelay, type FlightCheck, type KeyPair } from './tls-client.js';

export interface TlsOptions {
  readonly host: string;
  readonly identity?: KeyPair | null;
  /** Judges the server's certificate, in DER. Until it resolves, no request and no identity is sent. */
  verify(certificate: Buffer): Promise<void>;
}

/** Runs TLS over `tcp`, as far as a server whose certificate has been accepted. */
export function openTlsChannel(tcp: Socket, { host, identity, verify }: TlsOptions): Promise<Channel> {
  return new Promise((resolve, reject) => {
    let verdict: Promise<void> | undefined;
    let listener: ChannelListener | undefined;
    let ending: Ending | undefined;
    let established = false;
    const early: Buffer[] = [];

    const verified = (): Promise<void> | undefined => {
      if (verdict) return verdict;
      // The X509 form is much cheaper, but before Node 24 it takes the certificate away, so it waits for the handshake.
      const shown = established ? socket.getPeerX509Certificate() : socket.getPeerCertificate();
      if (shown?.raw) verdict = verify(shown.raw);
      return verdict;
    };
    const unverified = (): Promise<void> => Promise.reject(new PorchlightError('CERTIFICATE_UNVERIFIED'));
    const guardIdentity: FlightCheck = (flight, letGo) => {
      if (!identity) return letGo();
      // Deferred, because OpenSSL is still in the middle of the step that produced this flight.
      setImmediate(() => {
        const allowed = verified() ?? (revealsNothing(flight) ? Promise.resolve() : unverified());
        allowed.then(letGo, reject);
      });
    };
    const socket: TLSSocket = connectThroughRelay(tcp, host, identity, guardIdentity);

    const end = (how: Ending, cause?: unknown): void => {
      if (ending) return;
      ending = how;
      if (established) listener?.end(how);
      else reject(handshakeFailure(cause));
    };
    const endTcp = (): void => {
      // Two turns give TLS the time to report a close_notify that came just before.
      setImmediate(() =>
        setImmediate(() => {
          end(tcp.errored ? 'broken' : 'unconfirmed');
          socket.destroy();
        }),
      );
    };
    tcp.once('end', endTcp).once('close', endTcp);
    socket.on('data', (chunk: Buffer) => (listener ? listener.data(chunk) : early.push(chunk)));
    socket.on('end', () => end('clean'));
    socket.on('error', (error) => end('broken', error));

    const send: Channel['send'] = (request, given) => {
      listener = given;
      for (const chunk of early) given.data(chunk);
      if (ending) given.end(ending);
      else socket.write(request);
    };
    socket.once('secureConnect', () => {
      established = true;
      const tls = { version: socket.getProtocol() ?? '', cipher: socket.getCipher().standardName };
      (verified() ?? unverified()).then(() => resolve({ send, tls }), reject);
    });
  });
}

/** Whether a flight is an alert or a ClientHello, which after a retry follows a change of cipher. */
function revealsNothing(flight: Buffer): boolean {
  const [CHANGE_CIPHER, ALERT, HANDSHAKE, CLIENT_HELLO] = [20, 21, 22, 1];
  const record = flight[0] === CHANGE_CIPHER ? flight.subarray(6) : flight;
  return record.length === 0 || record[0] === ALERT || (record[0] === HANDSHAKE && record[5] === CLIENT_HELLO);
}

function handshakeFailure(cause: unknown): PorchlightError {
  if (cause) return new PorchlightError('TLS_ERROR', undefined, { cause });
  return new PorchlightError('FETCH_ERROR', 'The server closed the connection during the TLS handshake.');
}
