import { isIP } from 'node:net';
import { PorchlightError } from '../errors/error.js';
import type { SiteUrl } from '../formats/url.js';
import type { Settings } from '../settings/settings.js';
import type { RobotsReadStore } from '../store/state/robots-read-store.js';
import type { Pins, Verified } from '../trust/pins.js';
import { type Connector, connectToAny } from '../wire/connect.js';
import { type ExchangeOptions, exchange } from '../wire/exchange.js';
import type { KeyPair } from '../wire/tls-client.js';
import type { Clock } from './clock.js';
import type { Delay, Pacer } from './pacer.js';
import { type Resolver, resolveHost } from './resolve-host.js';
import type { Fetched, Visit } from './visit.js';

export interface SendOptions extends Partial<ExchangeOptions> {
  readonly identity?: KeyPair | null;
  /** For the linter: connect over this IP version only. */
  readonly family?: 4 | 6;
  /** For the linter: speak to a Gemini port without TLS, to see that it refuses. */
  readonly withoutTls?: boolean;
}

export interface GateParts {
  readonly settings: Settings;
  readonly pacer: Pacer;
  readonly pins: Pick<Pins, 'verify'>;
  readonly robotsReads: RobotsReadStore;
  readonly clock: Clock;
  readonly resolver: Resolver;
  readonly connector: Connector;
  /** For a gate that may stand idle for long. It keeps its robots.txt cache up to date until this aborts. */
  readonly closed?: AbortSignal;
}

/** Takes one request past the address guard, pacing and the pin. Consent is settled before it is called. */
export async function send(
  { settings: all, pacer, pins, clock, resolver, connector }: GateParts,
  url: SiteUrl,
  visit: Visit,
  options: SendOptions,
  pacing: { readonly delays: readonly Delay[]; readonly isRobotsRequest: boolean },
): Promise<Fetched> {
  const settings = all[url.scheme];
  const route = await resolveHost(url, visit, all, resolver);
  const { family, identity, withoutTls, maxBytes = settings.maxResponseSize } = options;
  const addresses = family ? route.addresses.filter((address) => isIP(address) === family) : route.addresses;
  if (addresses.length === 0) throw new PorchlightError('DNS_ERROR', `The host has no IPv${family} address.`);

  let verified: Verified | undefined;
  const verify = async (der: Buffer): Promise<void> => {
    verified = await pins.verify(url, der);
  };
  const isSecure = url.scheme === 'gemini' && !withoutTls;
  const secure = isSecure ? { host: url.host, identity, verify } : null;

  visit.onRequest?.();
  return pacer.pass({ host: url.host, route, settings, ...pacing }, visit, () =>
    visit.deadline.limit(visit.signal, async (signal) => {
      const began = performance.now();
      const connection = await connectToAny(addresses, url.port, connector, signal);
      const reply = await exchange(url, connection, secure, { ...options, maxBytes }, signal);
      const trust = { certificate: verified?.certificate ?? null, certificateWarning: verified?.warning ?? null };
      return { ...reply, ...trust, fetchedAt: clock.now(), elapsedMs: performance.now() - began };
    }),
  );
}
