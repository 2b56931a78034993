import tls from 'node:tls';
import { parseUrl } from '../../../src/formats/url.js';
import { lintSite } from '../../../src/lint/lint-site.js';
import { hosted } from '../../host/hosted.js';
import { testCore } from '../../support/core.js';
import { gemtext, listen, makeCertificate } from '../../support/sites.js';
import { type Cases, home, onHole } from '../linting.js';

const ownServer = { ownServer: true };
const answering = (reply: (request: string) => string) => async () => {
  const server = tls.createServer(await makeCertificate(), (socket) =>
    socket.on('error', () => {}).once('data', (request) => socket.end(reply(request.toString()))),
  );
  const { url } = await listen(server, 'gemini');
  return lintSite(testCore(), parseUrl(url), ownServer);
};
const lax = answering(() => gemtext(home()));
const fussy = answering((request) =>
  /^gemini:\/\/[\d.:]+\/(robots\.txt)?\r\n$/.test(request) ? gemtext(home()) : '59\r\n',
);
const redirecting = answering((request) => (/:\d+\r\n$/.test(request) ? '31 /\r\n' : gemtext(home())));
const own = async () => {
  const { port } = await hosted({ 'index.gmi': home() });
  return lintSite(testCore(), parseUrl(`gemini://localhost:${port}/`), ownServer);
};

export const cases: Cases = {
  fails: {
    'a server that accepts anything': [lax, 'warning', 'accepts a URL of 1,025'],
    'a server that answers for another host': [lax, 'warning', "accepts another host's URL"],
    'a bare LF that is accepted': [lax, 'advice', 'bare LF'],
    'an empty path that is refused': [fussy, 'warning', 'refuses a URL with an empty path'],
    'a sound long URL that is refused': [fussy, 'warning', 'refuses a URL of exactly 1,024'],
    'a refusal with another status': [fussy, 'advice', 'not with the usual status'],
    'an empty path that is redirected': [redirecting, 'advice', 'redirects an empty path'],
    'a hole that can be climbed out of': [
      onHole({ [`${'/..'.repeat(8)}/etc/passwd`]: 'root:x:0:0::/:\r\n' }, ownServer),
      'error',
      'outside its folder',
    ],
  },
  passes: { "Porchlight's own server": own },
};
