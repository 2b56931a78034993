// A capsule on loopback, in a process of its own so that its work is not counted. It sends its port to its parent.
import tls from 'node:tls';
import { mintCertificate } from '../../src/trust/mint.js';
import { INDEX, POST } from './pages.js';

const pair = await mintCertificate({
  commonName: 'localhost',
  hosts: ['127.0.0.1'],
  notBefore: 0,
  notAfter: Date.now() + 86_400_000,
});
const server = tls.createServer(pair, (socket) => {
  socket.on('error', () => {});
  socket.once('data', (request) => {
    const { pathname } = new URL(String(request).trim());
    socket.end(pathname === '/robots.txt' ? '51\r\n' : `20 text/gemini\r\n${pathname === '/log/' ? INDEX : POST}`);
  });
});
server.listen(0, '127.0.0.1', () => process.send(server.address().port));
process.on('disconnect', () => process.exit());
