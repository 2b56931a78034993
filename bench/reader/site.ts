// Two capsules on loopback, in a process of their own so that their work is not counted. It sends their origins to its parent.
import { once } from 'node:events';
import tls from 'node:tls';
import { mintCertificate } from '../../src/trust/mint.js';
import { INDEX, POST } from './pages.js';

const hosts = ['127.0.0.1', '127.0.0.2'];
const pair = await mintCertificate({
  commonName: 'localhost',
  hosts,
  notBefore: 0,
  notAfter: Date.now() + 86_400_000,
});
function answer(socket: tls.TLSSocket): void {
  socket.on('error', () => {});
  socket.once('data', (request) => {
    const { pathname } = new URL(String(request).trim());
    socket.end(pathname === '/robots.txt' ? '51\r\n' : `20 text/gemini\r\n${pathname === '/log/' ? INDEX : POST}`);
  });
}
const servers = hosts.map((host) => tls.createServer(pair, answer).listen(0, host));
await Promise.all(servers.map((server) => once(server, 'listening')));
process.send(servers.map((server) => `gemini://${server.address().address}:${server.address().port}`));
process.on('disconnect', () => process.exit());
