import ipaddr from 'ipaddr.js';
import { PorchlightError } from '../errors/error.js';
import { normaliseHost } from '../formats/host.js';
import type { SiteUrl } from '../formats/url.js';
import type { ProtocolSettings } from '../settings/table.js';

/** `forbidden` addresses are no site's, and cloud metadata services live among them: no setting opens those. */
export type Reach = 'public' | 'loopback' | 'private' | 'forbidden';

/** Mail, shells and databases, to which a crafted selector could be a command. */
export const DENIED_PORTS: readonly number[] = [
  22, 23, 25, 110, 143, 445, 465, 587, 993, 995, 1433, 3306, 3389, 5432, 5900, 6379, 9200, 11211, 27017,
];

const FORBIDDEN_RANGES = ['unspecified', 'broadcast', 'multicast', 'linkLocal'];
const METADATA_ADDRESSES = ['100.100.100.200', 'fd00:ec2::254'];

export function reachOf(address: string): Reach {
  if (!ipaddr.isValid(address)) return 'forbidden';
  const parsed = ipaddr.process(address);
  const range = parsed.range();
  if (FORBIDDEN_RANGES.includes(range) || METADATA_ADDRESSES.includes(parsed.toString())) return 'forbidden';
  if (range === 'loopback') return 'loopback';
  // The library calls unassigned IPv6 space unicast, and that includes forms such as ::7f00:1.
  const isAssigned = parsed.kind() === 'ipv4' || parsed.match(ipaddr.parseCIDR('2000::/3'));
  return range === 'unicast' && isAssigned ? 'public' : 'private';
}

/** Refuses what can be judged from the URL alone, before its name is looked up. */
export function checkDestination({ host, port, scheme }: SiteUrl, settings: ProtocolSettings): void {
  const variable = (name: string): string => `${scheme.toUpperCase()}_${name}`;
  if (settings.allowedHosts && !settings.allowedHosts.some((allowed) => normaliseHost(allowed) === host)) {
    const nextStep = `Choose a listed host. Only the operator can change ${variable('ALLOWED_HOSTS')}.`;
    throw new PorchlightError('INVALID_REQUEST', 'The host is not on the allow-list.', { nextStep });
  }
  if (DENIED_PORTS.includes(port)) {
    const nextStep = 'Check the port in the URL. No setting opens this one.';
    throw new PorchlightError('BLOCKED', `Port ${port} belongs to another kind of service.`, { nextStep });
  }
  if (settings.allowedPorts && !settings.allowedPorts.includes(port)) {
    const nextStep = `Choose a listed port. Only the operator can change ${variable('ALLOWED_PORTS')}.`;
    throw new PorchlightError('BLOCKED', `Port ${port} is not on the allow-list.`, { nextStep });
  }
  if (!settings.allowLocalHosts && /(^|\.)localhost$/.test(host)) throw local(scheme);
}

/** One bad address among good ones refuses them all. */
export function checkReach(reaches: readonly Reach[], { scheme }: SiteUrl, settings: ProtocolSettings): void {
  if (reaches.includes('forbidden')) {
    const nextStep = 'Check the host in the URL. No setting opens such addresses.';
    throw new PorchlightError('BLOCKED', 'The address is link-local, multicast or otherwise no site.', { nextStep });
  }
  if (!settings.allowLocalHosts && reaches.some((reach) => reach !== 'public')) throw local(scheme);
}

function local(scheme: string): PorchlightError {
  const nextStep = `To read a server on your own network, the operator sets ${scheme.toUpperCase()}_ALLOW_LOCAL_HOSTS=true.`;
  return new PorchlightError('BLOCKED', 'The host is a local or private address.', { nextStep });
}
