import tls from 'node:tls';

const secureContext = tls.createSecureContext({ ca: [] });
let visitors = 0;

/** A new loopback address each time, so that the surge guard does all its work and bans nobody. */
export function newAddress(): string {
  const n = visitors++;
  return `127.${1 + (Math.floor(n / 62_500) % 250)}.${Math.floor(n / 250) % 250}.${1 + (n % 250)}`;
}

function connect(port: number, localAddress: string): tls.TLSSocket {
  const address = { port, host: '127.0.0.1', localAddress };
  return tls.connect({ ...address, servername: 'localhost', rejectUnauthorized: false, secureContext });
}

/** One request with a full handshake. Gives the reply's status, or an empty string if the connection was cut. */
export function ask(port: number, from: string, urlPort: number = port): Promise<string> {
  return new Promise((resolve) => {
    let status = '';
    const socket = connect(port, from).setNoDelay();
    socket.write(`gemini://localhost:${urlPort}/\r\n`);
    socket.on('data', (chunk: Buffer) => {
      status ||= chunk.toString('latin1', 0, 2);
    });
    for (const event of ['end', 'error', 'close']) socket.on(event, () => resolve(status));
  });
}

export async function visit(port: number, urlPort: number = port): Promise<void> {
  const status = await ask(port, newAddress(), urlPort);
  if (status !== '20') throw new Error(`The server on port ${port} answered "${status}".`);
}
