import { type Rule, warning } from '../rule.js';

export const addressFamily: Rule = {
  name: 'address-family',
  reason: 'Many clients try one address only, and give up if it refuses them.',
  site(site, report) {
    for (const { name } of site.conformance) {
      if (name !== 'ipv4' && name !== 'ipv6') continue;
      const version = name.replace('ip', 'IP');
      const fix = `Listen on ${version} too, or remove that address from the DNS.`;
      report(warning(`The host has an ${version} address, but the server refuses connections there.`, fix), site);
    }
  },
};
