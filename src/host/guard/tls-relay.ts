// Passing TLS through to the server, unread.
import type { Socket } from 'node:net';
import type { Caller } from '../../serve/connection-limiter.js';
import { relay } from './upstream.js';

/** The first byte of a handshake. */
export const TLS_HANDSHAKE = 0x16;
const MAX_HELLO_BYTES = 65_536;
/** Less than a visitor has for the whole request, so that there is time left to say 41. */
const HELLO_TIMEOUT_MS = 7000;

/** Calls back with the visitor's first bytes, and leaves them to be read. One who says nothing never reaches the server. */
export function peek(visitor: Socket, use: (opening: Buffer) => void): void {
  const close = (): void => void visitor.destroy();
  visitor.once('end', close).once('data', (opening: Buffer) => {
    visitor.off('end', close).pause().unshift(opening);
    use(opening);
  });
  visitor.resume();
}

/** One who leaves before the server has spoken can finish no handshake. */
export function closeIfLeftEarly(visitor: Socket): void {
  visitor.once('end', () => visitor.bytesWritten === 0 && visitor.destroy());
}

/**
 * Passes the visitor's first bytes on, and gives the server's first. A server that has hung, or a container's port with
 * nothing behind it, accepts a connection and sends none. Then the visitor's bytes are put back for the guard to answer.
 */
export function forwardHello(visitor: Socket, server: Socket): Promise<Buffer | null> {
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

/** Passes on the `reply` that `forwardHello` gave, and all that follows it. */
export function relayTls(caller: Caller, server: Socket, reply: Buffer): void {
  const visitor = caller.socket;
  visitor.write(reply);
  // The request cannot be seen. The nearest sign of it is that the visitor answers the server's half of the handshake.
  visitor.once('data', caller.hasAsked);
  // A reply that was cut short lacks its close_notify, so a plain close cannot make it pass for whole.
  relay(caller, server, () => visitor.end());
}
