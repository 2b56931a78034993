// The floor for latency: for each message, one TLS request with nothing else done, in a process of its own as the server is.
import tls from 'node:tls';

const secureContext = tls.createSecureContext({ ca: [] });
process.on('message', (url: string) => {
  const socket = tls.connect({
    host: '127.0.0.1',
    port: Number(new URL(url).port),
    secureContext,
    rejectUnauthorized: false,
  });
  let reply = '';
  socket.on('data', (chunk) => {
    reply += chunk;
  });
  socket.on('end', () => process.send(reply)).write(`${url}\r\n`);
});
