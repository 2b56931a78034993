// Holds 500 idle connections to the benchmark's server, and floods it from one address, from "start" until "stop".
import { once } from 'node:events';
import net from 'node:net';
import { ask, newAddress } from './client.js';

const IDLE_CONNECTIONS = 500;
const FLOODERS = 50;
const port = Number(process.argv[2]);
const idle = new Set<net.Socket>();
let floods: Promise<void>[] = [];
let isOn = false;

/** The server cuts a silent connection after a while, and another then takes its place. */
function holdOne(): net.Socket {
  const socket = net.connect({ port, host: '127.0.0.1', localAddress: newAddress() });
  idle.add(socket);
  socket.on('error', () => {}).on('close', () => idle.delete(socket) && isOn && holdOne());
  return socket.resume();
}

async function flood(): Promise<void> {
  while (isOn) await ask(port, '127.0.0.66');
}

/** Ends once the address is banned, which is how a flood spends all but its first moment. */
async function start(): Promise<void> {
  isOn = true;
  await Promise.all(Array.from({ length: IDLE_CONNECTIONS }, () => once(holdOne(), 'connect')));
  floods = Array.from({ length: FLOODERS }, flood);
  while ((await ask(port, '127.0.0.66')) !== '44');
}

async function stop(): Promise<void> {
  isOn = false;
  for (const socket of idle) socket.destroy();
  await Promise.all(floods);
}

process.on('message', async (order) => {
  await (order === 'start' ? start() : stop());
  process.send?.('done');
});
