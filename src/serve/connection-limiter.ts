import { once } from 'node:events';
import net from 'node:net';
import { type Log, silentLog } from '../errors/log.js';
import { listenError } from '../errors/system.js';
import { AddressList, parseAddress } from './addresses.js';
import { SurgeGuard, type SurgeGuardOptions } from './surge-guard.js';

export interface ConnectionLimiterOptions extends SurgeGuardOptions {
  /** The address to bind. The default is 127.0.0.1. */
  readonly host?: string;
  /** Web proxies whose X-Forwarded-For is believed. */
  readonly trustProxy?: readonly string[];
  readonly maxConnections?: number;
  /** How long a client has to finish its handshake and send its request. */
  readonly requestTimeoutMs?: number;
  readonly log?: Log;
}

/** One open connection, as a listener sees it. */
export interface Caller {
  readonly socket: net.Socket;
  /** The guard's name for the address; null if it is exempt. */
  readonly name: string | null;
  /** The request has arrived, so the connection is no longer cut for being slow to ask or to make room. */
  hasAsked(): void;
  /** More of the reply has gone out. If no more follows for the request timeout, the connection may be cut to make room. */
  madeProgress(): void;
}

const DEFAULT_MAX_CONNECTIONS = 1000;
const MAX_CONNECTIONS_EACH = 64;
const LONE_TURN_MS = 20;
const QUEUED_TURN_MS = 100;
const DEADLINE_CHECK_MS = 100;

/** Where every connection to a server comes in, whatever its protocol. It caps them, and cuts those that say nothing. */
export class ConnectionLimiter {
  readonly guard: SurgeGuard;
  readonly proxies: AddressList;
  readonly log: Log;
  readonly requestTimeoutMs: number;
  readonly #now: () => number;
  readonly #host: string;
  readonly #maxConnections: number;
  readonly #servers: net.Server[] = [];
  readonly #open = new Set<net.Socket>();
  readonly #openByName = new Map<string, Set<net.Socket>>();
  readonly #lastTurns = new WeakMap<Set<net.Socket>, number>();
  /** Those that have not asked yet, oldest first, each with the time at which it will be cut. */
  readonly #silent = new Map<net.Socket, number>();
  readonly #lastProgress = new WeakMap<net.Socket, number>();
  #deadlineCheck: NodeJS.Timeout | undefined;

  constructor(options: ConnectionLimiterOptions = {}) {
    this.guard = new SurgeGuard(options);
    this.proxies = new AddressList(options.trustProxy);
    this.log = options.log ?? silentLog;
    this.requestTimeoutMs = options.requestTimeoutMs ?? 10_000;
    this.#now = options.now ?? Date.now;
    this.#host = options.host ?? '127.0.0.1';
    this.#maxConnections = options.maxConnections ?? DEFAULT_MAX_CONNECTIONS;
  }

  /** Listens, and gives the port. `flag` is the option to name if that fails. Sockets are handed over paused. */
  async open(port: number, flag: string, receive: (caller: Caller) => void): Promise<number> {
    const options = { pauseOnConnect: true, allowHalfOpen: true, noDelay: true };
    const server = net.createServer(options, (socket) => this.#letIn(socket, receive));
    await once(server.listen(port, this.#host), 'listening').catch((error) => {
      throw listenError(error, this.#host, port, flag);
    });
    server.on('error', (error) => this.log('WARNING', 'A connection could not be accepted', { cause: error.message }));
    this.#servers.push(server);
    return (server.address() as net.AddressInfo).port;
  }

  /** The address behind one of the guard's names. It is known only while a connection from it is open. */
  addressOf(name: string): string | undefined {
    const [socket] = this.#openByName.get(name) ?? [];
    return parseAddress(socket?.remoteAddress ?? '')?.toString();
  }

  async close(): Promise<void> {
    clearTimeout(this.#deadlineCheck);
    const closed = this.#servers.splice(0).map((server) => new Promise((resolve) => server.close(resolve)));
    for (const socket of this.#open) socket.destroy();
    await Promise.all(closed);
  }

  #letIn(socket: net.Socket, receive: (caller: Caller) => void): void {
    socket.on('error', () => socket.destroy());
    const address = socket.remoteAddress;
    if (!address) return void socket.destroy();
    const name = this.guard.identify(address);
    // A proxy carries many visitors, so its connections count only toward the total.
    const own = name === null || this.proxies.has(address) ? null : name;
    const siblings = (own !== null && this.#openByName.get(own)) || new Set<net.Socket>();
    if (!this.#makeRoom(siblings, MAX_CONNECTIONS_EACH) || !this.#makeRoom(this.#open, this.#maxConnections)) {
      return void socket.destroy();
    }

    this.#open.add(socket);
    siblings.add(socket);
    if (own !== null) this.#openByName.set(own, siblings);
    this.#silent.set(socket, this.#now() + this.requestTimeoutMs);
    this.#watchDeadlines();
    socket.once('close', () => {
      this.#release(socket, siblings);
      if (own !== null && this.#openByName.get(own)?.size === 0) this.#openByName.delete(own);
    });

    const caller: Caller = {
      socket,
      name,
      hasAsked: () => void this.#silent.delete(socket),
      madeProgress: () => void this.#lastProgress.set(socket, this.#now()),
    };
    if (own === null || !this.guard.isBanned(own)) receive(caller);
    else setTimeout(() => socket.destroyed || receive(caller), this.#waitForTurn(siblings)).unref();
  }

  /** One timer serves all the silent connections, and runs only while there are some. */
  #watchDeadlines(): void {
    this.#deadlineCheck ??= setTimeout(() => {
      this.#deadlineCheck = undefined;
      const now = this.#now();
      for (const [socket, deadline] of this.#silent) if (deadline <= now) socket.destroy();
      if (this.#silent.size > 0) this.#watchDeadlines();
    }, DEADLINE_CHECK_MS).unref();
  }

  /** Even "slow down" costs a TLS handshake, so a banned address gets its turns one by one, never in a burst. */
  #waitForTurn(siblings: Set<net.Socket>): number {
    const now = performance.now();
    const ahead = (this.#lastTurns.get(siblings) ?? 0) - now;
    const waitMs = ahead > 0 ? Math.min(ahead + QUEUED_TURN_MS, MAX_CONNECTIONS_EACH * QUEUED_TURN_MS) : LONE_TURN_MS;
    this.#lastTurns.set(siblings, now + waitMs);
    return waitMs;
  }

  /** At the cap, the oldest idle connection gives way, so that idle ones can lock nobody out. */
  #makeRoom(sockets: Set<net.Socket>, cap: number): boolean {
    if (sockets.size < cap) return true;
    const stalledSince = this.#now() - this.requestTimeoutMs;
    for (const socket of sockets) {
      const isIdle = this.#silent.has(socket) || (this.#lastProgress.get(socket) ?? Infinity) <= stalledSince;
      if (!isIdle) continue;
      this.#release(socket, sockets);
      socket.destroy();
      return true;
    }
    return false;
  }

  #release(socket: net.Socket, siblings: Set<net.Socket>): void {
    this.#silent.delete(socket);
    this.#open.delete(socket);
    siblings.delete(socket);
  }
}
