import { type Rule, warning } from '../rule.js';

export const addressFamily: Rule = {
  name: 'address-family',
  site(site, report) {
    if (!site.refusedFamily) return;
    const version = `IPv${site.refusedFamily}`;
    const fix = `Listen on ${version} too, or remove that address from the DNS.`;
    report(warning(`The host has an ${version} address, but the server refuses connections there.`, fix), site);
  },
};
