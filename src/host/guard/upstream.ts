import type { Socket } from 'node:net';
import type { Log } from '../../errors/log.js';
import { systemCode } from '../../errors/system.js';
import { type Endpoint, formatAuthority } from '../../formats/host.js';
import { parseAddress } from '../../serve/addresses.js';
import type { Caller } from '../../serve/connection-limiter.js';
import { closeWhenSent, STALL_MS } from '../../serve/exchange.js';
import { connectToOwnServer } from '../../wire/own-server.js';

export interface UpstreamOptions {
  readonly endpoint: Endpoint;
  /** Whether each connection begins with a PROXY line. */
  readonly proxyProtocol: boolean;
  /** The port that visitors use, where it is forwarded to the guard's. */
  readonly publicPort?: number;
  readonly log: Log;
}

const CONNECT_TIMEOUT_MS = 5000;

/** The server behind the guard. Each visitor gets a new connection, so service resumes as soon as the server does. */
export class Upstream {
  readonly options: UpstreamOptions;
  #isDown = false;

  constructor(options: UpstreamOptions) {
    this.options = options;
  }

  /** Connects on behalf of a visitor, for as long as the visitor stays. Null if the server cannot be reached. */
  connect(visitor: Socket): Promise<Socket | null> {
    const { endpoint, proxyProtocol, publicPort } = this.options;
    const server = connectToOwnServer(endpoint);
    if (proxyProtocol) server.write(proxyLine(visitor, publicPort));
    visitor.once('close', () => server.destroy());
    let cause = '';
    const timer = setTimeout(() => {
      cause = 'ETIMEDOUT';
      server.destroy();
    }, CONNECT_TIMEOUT_MS);

    return new Promise((resolve) => {
      const fail = (): void => {
        clearTimeout(timer);
        if (cause) this.#noteState(cause);
        resolve(null);
      };
      server.on('error', (error) => {
        cause = systemCode(error);
      });
      server.once('close', fail).once('connect', () => {
        clearTimeout(timer);
        this.#noteState(null);
        resolve(server.off('close', fail));
      });
    });
  }

  /** An outage is logged when it begins and when it ends, not for each visitor. */
  #noteState(failure: string | null): void {
    if (this.#isDown === (failure !== null)) return;
    this.#isDown = failure !== null;
    const { log, endpoint } = this.options;
    const upstream = formatAuthority(endpoint);
    if (failure) log('WARNING', 'The server behind the guard cannot be reached', { upstream, cause: failure });
    else log('INFO', 'The server behind the guard is back', { upstream });
  }
}

/** Passes bytes both ways, each at the pace of its reader. `onBreak` must close the visitor if the server fails. */
export function relay(caller: Caller, server: Socket, onBreak: () => void): void {
  const visitor = caller.socket;
  // A stream may be quiet for as long as it likes. Only a visitor who takes none of what waits for them is cut.
  visitor.setTimeout(STALL_MS).on('timeout', () => visitor.writableLength > 0 && visitor.destroy());
  closeWhenSent(visitor);
  caller.madeProgress();
  server.on('data', caller.madeProgress);
  server.once('end', () => server.destroy());
  server.once('close', () => {
    // Whatever else the visitor sends is dropped: left unread, it would turn the close into a reset.
    visitor.unpipe(server).resume();
    if (!server.readableEnded && !visitor.destroyed) onBreak();
  });
  visitor.pipe(server).pipe(visitor);
}

/** Version 1 of HAProxy's PROXY protocol. Gophernicus writes the last port in its menus. */
function proxyLine(
  { remoteAddress = '', remotePort, localAddress = '', localPort }: Socket,
  publicPort = localPort,
): string {
  const [from, to] = [parseAddress(remoteAddress), parseAddress(localAddress)];
  if (!from || !to) return 'PROXY UNKNOWN\r\n';
  return `PROXY ${from.kind() === 'ipv4' ? 'TCP4' : 'TCP6'} ${from} ${to} ${remotePort} ${publicPort}\r\n`;
}
