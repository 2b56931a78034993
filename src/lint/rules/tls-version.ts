import { advice, type Rule } from '../rule.js';
import { firstReply } from '../site.js';

const OLDER = advice('The server speaks TLS 1.2, not 1.3.', "Turn on TLS 1.3, or update the server's TLS library.");

export const tlsVersion: Rule = {
  name: 'tls-version',
  site(site, report) {
    if (firstReply(site)?.tls?.version === 'TLSv1.2') report(OLDER, site);
  },
};
