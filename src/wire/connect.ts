import net from 'node:net';
import { PorchlightError } from '../errors/error.js';
import { systemCode } from '../errors/system.js';

/** Starts a TCP connection to an IP address. It is never given a name, so nothing is resolved twice. */
export type Connector = (address: string, port: number) => net.Socket;

export const systemConnector: Connector = (host, port) =>
  net.connect({ host, port, noDelay: true, allowHalfOpen: true });

export interface Connection {
  readonly socket: net.Socket;
  readonly address: string;
}

/** How long one address has before the next is tried beside it, as RFC 8305 advises. */
const HEAD_START_MS = 250;

const REASONS: Readonly<Record<string, string>> = {
  ECONNREFUSED: 'The server refused the connection.',
  ETIMEDOUT: 'The server did not answer the connection.',
  EHOSTUNREACH: 'There is no route to the server.',
  ENETUNREACH: 'There is no route to the server.',
};

/** Connects to the first address that answers, trying them in order. */
export function connectToAny(
  addresses: readonly string[],
  port: number,
  connector: Connector,
  signal: AbortSignal,
): Promise<Connection> {
  return new Promise((resolve, reject) => {
    const untried = [...addresses];
    const pending = new Set<net.Socket>();
    let timer: NodeJS.Timeout | undefined;

    const stop = (): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
      for (const socket of pending) socket.destroy();
    };
    const abort = (): void => {
      stop();
      reject(signal.reason);
    };
    const tryNext = (cause?: unknown): void => {
      clearTimeout(timer);
      const address = untried.shift();
      if (address === undefined) {
        if (pending.size > 0) return;
        stop();
        reject(new PorchlightError('FETCH_ERROR', REASONS[systemCode(cause)], { cause }));
        return;
      }
      const socket = connector(address, port);
      pending.add(socket);
      socket.on('error', (error) => pending.delete(socket) && tryNext(error));
      socket.once('connect', () => {
        pending.delete(socket);
        stop();
        resolve({ socket, address });
      });
      if (untried.length > 0) timer = setTimeout(tryNext, HEAD_START_MS);
    };

    if (signal.aborted) return reject(signal.reason);
    signal.addEventListener('abort', abort);
    tryNext();
  });
}
