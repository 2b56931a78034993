import net from 'node:net';
import type { Endpoint } from '../formats/host.js';

/**
 * Starts a connection to a server that the operator runs: the one behind the guard, or a control socket.
 * It passes no gate, so the target must never come from a page, a visitor or a model.
 */
export function connectToOwnServer(target: Endpoint | { readonly path: string }): net.Socket {
  return net.connect({ ...target, noDelay: true });
}
