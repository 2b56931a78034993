// A ClientHello needs a new key, which can take a tenth of a request to a near host. So one is made between requests,
// for the host that was read last. It has no identity, touches no network until it is taken, and is taken once.
import { TlsClient } from './tls-client.js';

let spare: TlsClient | undefined;

export function prepareClientFor(host: string): void {
  if (spare?.host === host) return;
  spare?.socket.destroy();
  spare = new TlsClient(host);
  // One that fails while it waits is passed over, and the request meets the fault itself.
  spare.socket.on('error', () => {});
}

/** A client without an identity: the spare, if it is for this host. */
export function anonymousClientFor(host: string): TlsClient {
  if (spare?.host !== host) return new TlsClient(host);
  const taken = spare;
  spare = undefined;
  return taken.socket.destroyed ? new TlsClient(host) : taken;
}
