// The floor: TLS, and one reply from memory to whatever is sent.
import { readFileSync } from 'node:fs';
import tls from 'node:tls';

const [port, pemFile, pageFile] = process.argv.slice(2);
const pem = readFileSync(pemFile);
const reply = Buffer.concat([Buffer.from('20 text/gemini\r\n'), readFileSync(pageFile)]);

tls
  .createServer({ cert: pem, key: pem, noDelay: true }, (socket) => {
    socket.on('error', () => {}).once('data', () => socket.end(reply));
  })
  .listen(Number(port), '127.0.0.1');
