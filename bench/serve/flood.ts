import { fork } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { median, percentile, reportRatio, timed } from '../support/report.js';
import { visit } from './client.js';
import { stage } from './servers.js';

const ROUNDS = 3;
const VISITS_A_ROUND = 80;

/** Calm and flooded spells take turns. The flood comes from a process of its own. */
export async function measureFlood(): Promise<void> {
  const { start, clear } = await stage();
  const { port } = await start('host');
  const flooder = fork(new URL('flooder.ts', import.meta.url), [String(port)]);
  const tell = async (order: string): Promise<void> => {
    flooder.send(order);
    await once(flooder, 'message');
  };
  const calm: number[] = [];
  const flooded: number[] = [];
  try {
    await sample(port);
    for (let round = 0; round < ROUNDS; round++) {
      calm.push(...(await sample(port)));
      await tell('start');
      flooded.push(...(await sample(port)));
      await tell('stop');
    }
  } finally {
    flooder.kill();
    clear();
  }
  reportRatio("A visitor's median ms, flooded / calm", median(flooded), median(calm), { atMost: 3 });
  reportRatio('The slowest 5%, flooded / calm', percentile(flooded, 95), percentile(calm, 95));
}

async function sample(port: number): Promise<number[]> {
  const times: number[] = [];
  for (let n = 0; n < VISITS_A_ROUND; n++) {
    await setTimeout(10);
    times.push(await timed(() => visit(port)));
  }
  return times;
}
