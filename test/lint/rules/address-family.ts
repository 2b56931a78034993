import { parseUrl } from '../../../src/formats/url.js';
import { lintSite } from '../../../src/lint/lint-site.js';
import { systemConnector } from '../../../src/wire/connect.js';
import { testCore } from '../../support/core.js';
import { capsule, freePort, gemtext } from '../../support/sites.js';
import { type Cases, home } from '../linting.js';

const resolvingTo =
  (...addresses: string[]) =>
  async () => {
    const { port } = await capsule({ '/': gemtext(home()) });
    // Every IPv6 connection meets a closed port, whether or not this computer has IPv6.
    const closed = await freePort();
    const connector = (address: string) => systemConnector('127.0.0.1', address === '::1' ? closed : port);
    return lintSite(
      testCore({}, { resolver: async () => addresses, connector }),
      parseUrl(`gemini://porch.test:${port}/`),
    );
  };

export const cases: Cases = {
  fails: { 'an address that refuses': [resolvingTo('127.0.0.1', '::1'), 'warning', 'IPv6'] },
  passes: { 'a host with one address': resolvingTo('127.0.0.1') },
};
