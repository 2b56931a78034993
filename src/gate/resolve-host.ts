import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import { PorchlightError } from '../errors/error.js';
import type { SiteUrl } from '../formats/url.js';
import type { Settings } from '../settings/settings.js';
import { checkDestination, checkReach, reachOf } from './address-guard.js';
import { checkProxy } from './proxy-guard.js';
import { unlessAborted } from './shared-work.js';
import type { ResolvedHost, Visit } from './visit.js';

/** Gives all the addresses of a host name, best first. */
export type Resolver = (host: string) => Promise<readonly string[]>;

export const systemResolver: Resolver = async (host) =>
  (await lookup(host, { all: true })).map(({ address }) => address);

const MAX_ADDRESSES = 6;

/** Resolves a host once in a visit, so that the answer cannot change between the check and the connection. */
export async function resolveHost(
  url: SiteUrl,
  visit: Visit,
  settings: Settings,
  resolver: Resolver,
): Promise<ResolvedHost> {
  checkDestination(url, settings[url.scheme]);
  checkProxy(url, settings.proxy);
  const key = `${url.scheme} ${url.host}`;
  const known = visit.routes.get(key);
  if (known) return known;
  const found = isIP(url.host) ? [url.host] : await resolve(url.host, visit, resolver);
  const reaches = found.map(reachOf);
  checkReach(reaches, url, settings[url.scheme]);
  const route = { addresses: alternateFamilies(found), isLoopback: reaches.every((reach) => reach === 'loopback') };
  visit.routes.set(key, route);
  return route;
}

async function resolve(host: string, { deadline, signal }: Visit, resolver: Resolver): Promise<readonly string[]> {
  if (host.endsWith('.onion')) {
    const nextStep = 'Porchlight does not use Tor. Look for an ordinary address of the same site.';
    throw new PorchlightError('DNS_ERROR', 'An onion name is not in the DNS, and asking would leak it.', { nextStep });
  }
  try {
    const addresses = await deadline.limit(signal, (limit) => unlessAborted(resolver(host), limit));
    if (addresses.length > 0) return addresses;
  } catch {
    signal?.throwIfAborted();
  }
  throw new PorchlightError('DNS_ERROR');
}

/** So that the second try is in the other family when the first family is broken. */
function alternateFamilies(found: readonly string[]): string[] {
  const unique = [...new Set(found)];
  const preferred = unique.filter((address) => isIP(address) === isIP(unique[0] ?? ''));
  const others = unique.filter((address) => !preferred.includes(address));
  const paired = unique.flatMap((_, index) => [preferred[index] ?? [], others[index] ?? []].flat());
  return paired.slice(0, MAX_ADDRESSES);
}
