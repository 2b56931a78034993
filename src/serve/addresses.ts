import { hash, randomBytes } from 'node:crypto';
import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import { PorchlightError } from '../errors/error.js';

type Address = ipaddr.IPv4 | ipaddr.IPv6;
type Range = [Address, number];

/** Addresses and CIDR ranges that the operator has named. */
export class AddressList {
  readonly #ranges: readonly Range[];

  constructor(entries: readonly string[] = []) {
    this.#ranges = entries.map((entry) => {
      const range = parseRange(entry);
      if (range) return range;
      throw new PorchlightError('INVALID_SETTING', `${JSON.stringify(entry)} is not an address or a range.`, {
        nextStep: 'Write it like 192.0.2.7, 192.0.2.0/24 or 2001:db8::/32.',
      });
    });
  }

  has(text: string): boolean {
    const address = this.#ranges.length > 0 && parseAddress(text);
    return !!address && this.#ranges.some((range) => range[0].kind() === address.kind() && address.match(range));
  }
}

export function parseRange(text: string): Range | null {
  const [, start = '', prefix] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(text) ?? [];
  const address = parseAddress(start);
  if (!address) return null;
  const width = address.kind() === 'ipv4' ? 32 : 128;
  return Number(prefix ?? 0) <= width ? [address, Number(prefix ?? width)] : null;
}

/** An IPv4 address in IPv6 dress, as a dual-stack socket reports it, is read as IPv4. */
export function parseAddress(text: string): Address | null {
  const [bare = ''] = text.split('%', 1);
  return isIP(bare) ? ipaddr.process(bare) : null;
}

export function newSalt(): string {
  return randomBytes(32).toString('hex');
}

/** Gives each visitor a name that cannot be traced to an address without the salt. */
export function pseudonyms(salt: string = newSalt()): (address: string) => string {
  return (address) => hash('sha256', salt + networkOf(address), 'base64');
}

/** One IPv6 customer has a whole /64 to choose addresses from. */
export function networkOf(text: string): string {
  const address = text.includes(':') && parseAddress(text);
  if (!address) return text;
  return address instanceof ipaddr.IPv6 ? address.parts.slice(0, 4).join(':') : address.toString();
}

/** The range that an address is in: on IPv6 that of this prefix, and on IPv4 its /24. */
export function rangeAround(text: string, ipv6Prefix: 48 | 64): string {
  const address = text.includes(':') ? parseAddress(text) : text;
  if (!(address instanceof ipaddr.IPv6)) return String(address).replace(/\d+$/, '0/24');
  const parts = address.parts.map((part, index) => (index < ipv6Prefix / 16 ? part : 0));
  return `${new ipaddr.IPv6(parts)}/${ipv6Prefix}`;
}
