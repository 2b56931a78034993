import { isIP } from 'node:net';
import { reachOf } from '../../gate/address-guard.js';
import { advice, type Rule, warning } from '../rule.js';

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
  reason: 'A link that works on the computer where it was written may work nowhere else.',
  site({ targets, root }, report) {
    for (const { url, isOwn, links } of targets.values()) {
      if (isOwn) continue;
      // A site under test may link to its neighbours. A menu that calls its own server localhost is still wrong.
      const isExcused =
        isLocal(root.host) && !(url.scheme === 'gopher' && url.host === 'localhost' && url.port === root.port);
      const fault = isLocal(url.host)
        ? !isExcused && LOCAL
        : /(^|\.)example(\.(com|net|org))?$/.test(url.host) && PLACEHOLDER;
      if (fault) for (const link of links) report(fault, link, { evidence: url.href, cause: url.host });
    }
  },
};

function isLocal(host: string): boolean {
  return isIP(host) ? reachOf(host) !== 'public' : /(^|\.)(localhost|localdomain)$|\.(local|lan)$/.test(host);
}
