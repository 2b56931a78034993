import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import { PorchlightError } from '../errors/error.js';
import { type Endpoint, normaliseHost } from '../formats/host.js';
import type { ProxySetting } from '../settings/proxy.js';

/**
 * Porchlight cannot use a proxy, and someone who has set one may be counting on it to hide their address.
 * This judges by the name alone, because a DNS lookup would already give the visit away.
 */
export function checkProxy(target: Endpoint, proxy: ProxySetting | null): void {
  if (!proxy || proxy.exceptions.some((entry) => isNamedBy(entry, target))) return;
  const message = `${proxy.variable} is set, and Porchlight cannot use a proxy. Nothing was sent, because the site would see this computer's address.`;
  const nextStep = `To connect directly, the operator adds the host to NO_PROXY, or unsets ${proxy.variable} for Porchlight.`;
  throw new PorchlightError('BLOCKED', message, { nextStep });
}

/** An entry of NO_PROXY is `*`, a range of addresses, or a host with an optional port. A name covers its subdomains. */
function isNamedBy(entry: string, { host, port }: Endpoint): boolean {
  if (entry === '*') return true;
  if (ipaddr.isValidCIDR(entry)) return isInRange(host, entry);
  const [, written = entry, onlyPort] = /^([^:]+|\[.*\]):(\d+)$/.exec(entry) ?? [];
  if (onlyPort && Number(onlyPort) !== port) return false;
  const name = normaliseHost(written.replace(/^\*?\./, ''));
  return name !== null && (host === name || (!isIP(host) && host.endsWith(`.${name}`)));
}

function isInRange(host: string, cidr: string): boolean {
  if (!isIP(host)) return false;
  const [address, range] = [ipaddr.parse(host), ipaddr.parseCIDR(cidr)];
  return address.kind() === range[0].kind() && address.match(range);
}
