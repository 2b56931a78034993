// Holds 500 idle connections to the benchmark's server, and floods it from one address, from "start" until "stop".
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { ask, connect, newAddress } from './client.js';

const IDLE_CONNECTIONS = 500;
const FLOODERS = 50;
const port = Number(process.argv[2]);
let finish = async (): Promise<number> => 0;

async function begin(): Promise<typeof finish> {
  const idle: Socket[] = [];
  for (let n = 0; n < IDLE_CONNECTIONS; n++) {
    const socket = connect(port, newAddress()).on('error', () => {});
    await once(socket.resume(), 'secureConnect');
    idle.push(socket);
  }
  let isOn = true;
  const flood = async (): Promise<void> => {
    while (isOn) await ask(port, '127.0.0.66');
  };
  const floods = Array.from({ length: FLOODERS }, flood);
  return async () => {
    isOn = false;
    const held = idle.filter((socket) => !socket.destroyed).length;
    await Promise.all(floods);
    for (const socket of idle) socket.destroy();
    return held;
  };
}

process.on('message', async (order) => {
  if (order === 'start') finish = await begin();
  process.send?.(order === 'start' ? 0 : await finish());
});
