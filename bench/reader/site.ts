// A capsule on loopback, in a process of its own so that its work is not counted. It sends its origin to its parent.
import { once } from 'node:events';
import tls from 'node:tls';
import { mintCertificate } from '../../src/trust/mint.js';
import { INDEX, POST } from './pages.js';

const HOST = '127.0.0.1';
const pair = await mintCertificate({
  commonName: 'localhost',
  hosts: [HOST],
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
const server = tls.createServer(pair, answer).listen(0, HOST);
await once(server, 'listening');
process.send(`gemini://${HOST}:${server.address().port}`);
process.on('disconnect', () => process.exit());
