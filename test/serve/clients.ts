// Bare clients, so that the servers are tested against something other than Porchlight's own reader.
import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import tls from 'node:tls';
import { onTestFinished } from 'vitest';

const secureContext = tls.createSecureContext({ ca: [] });

export async function repeat(count: number, ask: (n: number) => Promise<unknown>) {
  const replies = [];
  for (let n = 0; n < count; n++) replies.push(await ask(n));
  return replies;
}

export function dial(port: number, { secure = false, from = '127.0.0.1' } = {}): net.Socket {
  const address = { port, host: '127.0.0.1', localAddress: from };
  const socket = secure ? tls.connect({ ...address, rejectUnauthorized: false, secureContext }) : net.connect(address);
  onTestFinished(() => void socket.destroy());
  return socket.on('error', () => {});
}

export async function exchange(port: number, sent: string | Buffer, options = {}): Promise<Buffer> {
  const socket = dial(port, options);
  socket.write(sent);
  return Buffer.concat(await socket.toArray());
}

export const closed = (socket: net.Socket) => new Promise((resolve) => socket.resume().on('close', resolve));

export const gemini = async (port: number, path: string, from?: string) =>
  String(await exchange(port, `gemini://localhost:${port}${path}\r\n`, { secure: true, from }));

export const gopher = async (port: number, selector: string, from?: string) =>
  String(await exchange(port, `${selector}\r\n`, { from }));

export async function web(port: number, path: string, { body = undefined, ...options } = {}) {
  const request = http.request({ host: '127.0.0.1', port, path, agent: false, ...options }).end(body);
  const [response] = await once(request, 'response');
  const text = String(Buffer.concat(await response.toArray()));
  return { status: response.statusCode, headers: response.headers, text };
}
