import { isIP } from 'node:net';
import type { SiteUrl } from '../../formats/url.js';
import { reachOf } from '../../gate/address-guard.js';
import { advice, type Fault, type Rule, warning } from '../rule.js';

const LOCAL = warning(
  'This link names a local host, which for a visitor is their own computer or network.',
  'Write the public host name. In a Gopher menu it may come from the server\'s "host name" setting.',
);
const PLACEHOLDER = advice(
  'This link names a host that is reserved for examples.',
  'Write the real one, unless an example is meant.',
);

export const linkHost: Rule = {
  name: 'link-host',
  site({ targets, root }, report) {
    for (const { url, isOwn, links } of targets.values()) {
      const fault = isOwn ? null : faultOf(url, root);
      if (fault) for (const link of links) report(fault, link, { evidence: url.href, cause: url.host });
    }
  },
};

function faultOf({ scheme, host, port }: SiteUrl, root: SiteUrl): Fault | null {
  if (!isLocal(host)) return /(^|\.)example(\.(com|net|org))?$/.test(host) ? PLACEHOLDER : null;
  if (!isLocal(root.host)) return LOCAL;
  // A site under test may link to its neighbours, and call itself localhost until it is published.
  return scheme === 'gopher' && host === 'localhost' && port === root.port ? { ...LOCAL, severity: 'advice' } : null;
}

function isLocal(host: string): boolean {
  // 200::/7 is the Yggdrasil network, where an address means the same to every visitor.
  if (/^[23][\da-f]{2}:/.test(host)) return false;
  return isIP(host) ? reachOf(host) !== 'public' : /(^|\.)(localhost|localdomain)$|\.(local|lan)$/.test(host);
}
