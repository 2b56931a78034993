// Scripted capsules and holes on loopback. Each one is closed when the test that made it ends.
import { once } from 'node:events';
import net from 'node:net';
import tls from 'node:tls';
import { onTestFinished } from 'vitest';
import { readCertificate } from '../../src/formats/certificate.js';
import { mintCertificate } from '../../src/trust/mint.js';

export const gemtext = (body: string) => `20 text/gemini\r\n${body}`;
export const plain = (body: string) => `20 text/plain\r\n${body}`;
export const latin1 = (text: string) => Buffer.from(text, 'latin1');

export interface SeenRequest {
  line: string;
  /** Path and query on Gemini; the whole line, read as Latin-1, on Gopher. */
  target: string;
  at: number;
  socket: net.Socket;
  /** The fingerprint of the client's certificate. */
  identity?: string;
}

/** A whole reply, or a function that gives one. A function that gives nothing has taken the socket over. */
export type Route = string | Buffer | ((request: SeenRequest) => string | Buffer | undefined);
/** By target. `*` answers what is not listed, robots.txt aside. They may be changed while the site runs. */
export type Routes = Record<string, Route>;

const DAY = 86_400_000;

export async function makeCertificate(order = {}) {
  const dates = { notBefore: Date.now() - DAY, notAfter: Date.now() + 365 * DAY };
  const hosts = ['localhost', '127.0.0.1', '127.0.0.2'];
  const pair = await mintCertificate({ commonName: 'localhost', hosts, ...dates, ...order });
  return { ...pair, fingerprint: readCertificate(pair.cert).fingerprint };
}

export async function capsule(routes: Routes, { host = '127.0.0.1', certificate = undefined, ...tlsOptions } = {}) {
  const shown = certificate ?? (await makeCertificate());
  const identitiesSeen: string[] = [];
  const options = { requestCert: true, rejectUnauthorized: false, ...tlsOptions };
  const server = tls.createServer({ ...options, cert: shown.cert, key: shown.key }, (socket) => {
    const identity = socket.getPeerCertificate().fingerprint256?.replaceAll(':', '').toLowerCase();
    if (identity) identitiesSeen.push(identity);
    answer(site, socket, '51 Not found\r\n', (line) => ({ target: line.replace(/^gemini:\/\/[^/?]*/, ''), identity }));
  });
  const useCertificate = ({ cert, key }) => server.setSecureContext({ ...options, cert, key });
  const site = Object.assign(await listen(server, 'gemini', host, routes), {
    certificate: shown,
    identitiesSeen,
    useCertificate,
  });
  return site;
}

export async function hole(routes: Routes, { host = '127.0.0.1' } = {}) {
  const server = net.createServer((socket) =>
    answer(site, socket, '3Not found\t\terror.host\t1\r\n.\r\n', (target) => ({ target })),
  );
  const item = (type: string, title: string, selector: string) =>
    `${type}${title}\t${selector}\t${host}\t${site.port}\r\n`;
  const site = Object.assign(await listen(server, 'gopher', host, routes), { item });
  return site;
}

/** Any server, on a free loopback port. */
export async function listen(server: net.Server, scheme: string, host = '127.0.0.1', routes: Routes = {}) {
  const open = new Set<net.Socket>();
  server.on('connection', (socket) => {
    site.connections++;
    open.add(socket);
    socket.on('error', () => {}).on('close', () => open.delete(socket));
  });
  await once(server.listen(0, host), 'listening');
  const { port } = server.address() as net.AddressInfo;
  const site = {
    server,
    routes,
    host,
    port,
    url: `${scheme}://${host.includes(':') ? `[${host}]` : host}:${port}`,
    requests: [] as SeenRequest[],
    connections: 0,
    /** The TCP sockets that are open now. */
    open,
    /** The targets asked for, robots.txt aside. */
    pages: () => site.requests.map(({ target }) => target).filter((target) => !target.endsWith('robots.txt')),
    stop() {
      server.close();
      for (const socket of open) socket.destroy();
    },
  };
  onTestFinished(site.stop);
  return site;
}

export async function freePort(): Promise<number> {
  const server = net.createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as net.AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

function answer(site, socket: net.Socket, notFound: string, describe) {
  let received = '';
  socket.on('error', () => {});
  socket.on('data', (chunk) => {
    if (received.includes('\r\n')) return;
    received += chunk.toString('latin1');
    const [line, rest] = received.split('\r\n');
    if (rest === undefined) return;
    const request = { line, at: performance.now(), socket, ...describe(line) };
    site.requests.push(request);
    const fallback = request.target.endsWith('robots.txt') ? undefined : site.routes['*'];
    const route = site.routes[request.target] ?? fallback ?? notFound;
    const reply = typeof route === 'function' ? route(request) : route;
    if (reply !== undefined) socket.end(reply);
  });
}
