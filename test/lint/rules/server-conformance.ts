import tls from 'node:tls';
import { parseUrl } from '../../../src/formats/url.js';
import { lintSite } from '../../../src/lint/lint-site.js';
import { hosted } from '../../host/hosted.js';
import { testCore } from '../../support/core.js';
import { gemtext, listen, makeCertificate } from '../../support/sites.js';
import { type Cases, home, onHole } from '../linting.js';

const ownServer = { ownServer: true };
const lax = async () => {
  const server = tls.createServer(await makeCertificate(), (socket) =>
    socket.on('error', () => {}).once('data', () => socket.end(gemtext(home()))),
  );
  const { url } = await listen(server, 'gemini');
  return lintSite(testCore(), parseUrl(url), ownServer);
};
const own = async () => {
  const { port } = await hosted({ 'index.gmi': home() });
  return lintSite(testCore(), parseUrl(`gemini://localhost:${port}/`), ownServer);
};

export const cases: Cases = {
  fails: {
    'a server that accepts anything': [lax, 'warning', 'accepts a URL of 1,025'],
    'a hole that can be climbed out of': [
      onHole({ [`${'/..'.repeat(8)}/etc/passwd`]: 'root:x:0:0::/:\r\n' }, ownServer),
      'error',
      'outside its folder',
    ],
  },
  passes: { "Porchlight's own server": own },
};
