import type { Socket } from 'node:net';
import { decodeText } from '../../formats/charset.js';
import { parseRobots, type RobotsGroup } from '../../formats/robots.js';
import { DAY_MS } from '../../formats/time.js';
import type { Clock } from '../../gate/clock.js';
import { MAX_ROBOTS_BYTES } from '../../gate/robots-loader.js';
import type { Caller, ConnectionLimiter } from '../../serve/connection-limiter.js';
import { readLine, STALL_MS, sendAndClose } from '../../serve/exchange.js';
import {
  BAD_REQUEST_MENU,
  MAX_GOPHER_REQUEST_BYTES,
  parseGopherRequest,
  slowDownMenu,
} from '../../serve/gopher-listener.js';
import { errorMenu } from '../../serve/menu.js';
import { signalReader } from '../../serve/request-signals.js';
import { closeIfLeftEarly, forwardHello, peek, relayTls, TLS_HANDSHAKE } from './tls-relay.js';
import { relay, type Upstream } from './upstream.js';

export interface GopherGuardOptions {
  readonly port: number;
  readonly upstream: Upstream;
  readonly hostname: string;
  readonly botPaths?: readonly string[];
  readonly clock: Clock;
}

const UNAVAILABLE = errorMenu('The server is temporarily unavailable. Try again later.');

/** Reads each selector, and passes the requests that it admits on as they came. Gives the port. */
export function guardGopher(
  limiter: ConnectionLimiter,
  { port, upstream, hostname, botPaths, clock }: GopherGuardOptions,
): Promise<number> {
  const robots = new ServedRobots(clock);
  const signalsOf = signalReader(() => robots.groups(), botPaths);

  async function pass(caller: Caller, line: Buffer, received: Buffer): Promise<void> {
    const visitor = caller.socket;
    const refuse = (menu: string): void => sendAndClose(visitor.resume(), menu);
    const request = parseGopherRequest(line, hostname, port);
    const ban = limiter.guard.admit(caller.name, request ? signalsOf(request) : {});
    if (ban) return refuse(slowDownMenu(ban));
    if (!request) return refuse(BAD_REQUEST_MENU);
    const text = line.toString('latin1');
    // Gophernicus believes any number of PROXY lines, so a visitor could forge an address and hide the real selector.
    if (/^PROXY (TCP|UNKNOWN)/i.test(text)) return refuse(errorMenu('Bad request: a PROXY line is no selector.'));

    const server = await upstream.connect(visitor);
    if (!server) return refuse(UNAVAILABLE);
    server.write(received);
    // A server that has hung still accepts connections.
    server.setTimeout(STALL_MS, () => server.destroy()).once('data', () => server.setTimeout(0));
    const robotsSelector = /^(\/?robots\.txt)\r?\n/.exec(text)?.[1];
    if (robotsSelector) robots.learnFrom(server, robotsSelector);
    // Gopher has no sure mark of a reply's end, so only a reset tells the visitor that one was cut short.
    relay(caller, server, () => (visitor.bytesWritten > 0 ? visitor.resetAndDestroy() : refuse(UNAVAILABLE)));
  }

  /** Some servers, such as geomyidae, speak TLS on the same port. The guard can then neither read nor answer. */
  async function passTls(caller: Caller): Promise<void> {
    const visitor = caller.socket;
    closeIfLeftEarly(visitor);
    const server = limiter.guard.admit(caller.name) ? null : await upstream.connect(visitor);
    const reply = server && (await forwardHello(visitor, server));
    if (server && reply) relayTls(caller, server, reply);
    else visitor.destroy();
  }

  return limiter.open(port, '--gopher-port', (caller) =>
    peek(caller.socket, (opening) => {
      if (opening[0] === TLS_HANDSHAKE) return void passTls(caller);
      readLine(caller.socket, MAX_GOPHER_REQUEST_BYTES, (line, received) => {
        caller.hasAsked();
        caller.socket.pause();
        void pass(caller, line, received);
      });
    }),
  );
}

/** The server's robots.txt as visitors last got it. Only its readers are held to it, so the guard need never fetch it. */
class ServedRobots {
  readonly #clock: Clock;
  #latest = { selector: '', groups: [] as readonly RobotsGroup[], expiresAt: 0 };

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  groups(): readonly RobotsGroup[] {
    return this.#clock.now() < this.#latest.expiresAt ? this.#latest.groups : [];
  }

  learnFrom(server: Socket, selector: string): void {
    const chunks: Buffer[] = [];
    server.on('data', (chunk: Buffer) => server.bytesRead <= MAX_ROBOTS_BYTES && chunks.push(chunk));
    server.once('end', () => {
      // A rule that was cut in two would bar too much.
      const groups = server.bytesRead > MAX_ROBOTS_BYTES ? [] : parseRobots(decodeText(Buffer.concat(chunks)).text);
      // Some servers know the file by only one of its two selectors.
      if (groups.length === 0 && selector !== this.#latest.selector) return;
      this.#latest = { selector, groups, expiresAt: this.#clock.now() + DAY_MS };
    });
  }
}
