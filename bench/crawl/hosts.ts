// A process of its own that plays many small hosts, each on a loopback address, and notes when each is asked.
import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import net from 'node:net';
import tls from 'node:tls';
import { mintCertificate } from '../../src/trust/mint.js';
import { pick, seededRandom } from '../support/random.js';

export interface HostsOrder {
  readonly capsules: number;
  readonly holes: number;
  readonly pagesEach: number;
  /** Served as /big/search-index.gmi.gz. */
  readonly indexFile?: string;
}

export interface Traffic {
  /** For each host, the times of its requests in milliseconds, robots.txt included. */
  readonly times: number[][];
  readonly mostSockets: number;
}

const order: HostsOrder = JSON.parse(process.argv[2] ?? '');
const times: number[][] = [];
let [sockets, mostSockets] = [0, 0];
const vocabulary = Array.from({ length: 20_000 }, (_, rank) => (rank * 7919 + 1296).toString(36));

/** Some 300 words, the common ones much more often, and links to four pages further on. */
function pageOf(host: number, page: number): { text: string; links: number[] } {
  const random = seededRandom(host * 100_000 + page);
  const words = Array.from({ length: 300 }, () => vocabulary[Math.floor(vocabulary.length * random() ** 4)]);
  const links = [1, 2, 3, 4].map((step) => page * 4 + step).filter((next) => next < order.pagesEach);
  return { text: `${pick(vocabulary, random)}\n${words.join(' ')}`, links };
}

function answer(socket: net.Socket, host: number, request: string): void {
  const onGemini = request.startsWith('gemini:');
  const path = request.replace(/^gemini:\/\/[^/]*/, '');
  const page = /^\/?(?:page-(\d+))?$/.exec(path);
  if (order.indexFile && path === '/big/search-index.gmi.gz') {
    socket.write('20 text/gemini+gzip\r\n');
    createReadStream(order.indexFile).pipe(socket);
  } else if (page) {
    const { text, links } = pageOf(host, Number(page[1] ?? 0));
    const here = `${socket.localAddress}\t${socket.localPort}`;
    const info = text.replace(/.{1,70}\n?/g, (line) => `i${line.trim()}\t\t${here}\r\n`);
    if (onGemini) socket.end(`20 text/gemini\r\n# ${text}\n${links.map((next) => `=> page-${next} More\n`).join('')}`);
    else socket.end(`${info}${links.map((next) => `1More\t/page-${next}\t${here}\r\n`).join('')}.\r\n`);
  } else socket.end(onGemini ? '51 Not found\r\n' : '3Not found\t\terror.host\t1\r\n.\r\n');
}

async function start(host: number, keys: tls.TlsOptions | null): Promise<string> {
  const asked: number[] = [];
  times.push(asked);
  const serve = (socket: net.Socket): void => {
    socket.on('error', () => {}).once('data', (request) => answer(socket, host, String(request).trim()));
  };
  const server = keys ? tls.createServer(keys, serve) : net.createServer(serve);
  server.on('connection', (socket: net.Socket) => {
    asked.push(performance.now());
    mostSockets = Math.max(mostSockets, ++sockets);
    socket.on('close', () => sockets--);
  });
  const address = `127.0.${Math.floor(host / 250)}.${(host % 250) + 1}`;
  await once(server.listen(0, address), 'listening');
  return `${keys ? 'gemini' : 'gopher'}://${address}:${(server.address() as net.AddressInfo).port}/`;
}

const dates = { notBefore: Date.now() - 60_000, notAfter: Date.now() + 86_400_000 };
const keys = await mintCertificate({ commonName: 'localhost', hosts: ['localhost'], ...dates });
const urls: string[] = [];
for (let host = 0; host < order.capsules + order.holes; host++)
  urls.push(await start(host, host < order.capsules ? keys : null));
process.on('message', () => process.send?.({ times, mostSockets } satisfies Traffic));
process.on('disconnect', () => process.exit());
process.send?.(urls);
