// `host` against a bare TLS server and molly-brown, `guard` in front of each, a visitor's latency in a flood, and the
// surge guard's memory. Options: throughput, guard, flood or memory, to run that part alone.
import { spawnSync } from 'node:child_process';
import { measureFlood } from './serve/flood.js';
import { measureGuardMemory } from './serve/guard-memory.js';
import { measureGuard, measureThroughput } from './serve/throughput.js';

const ISOLATED = '--isolated';
const options = process.argv.slice(2);
const isIsolated = options.includes(ISOLATED);
const chosen = options.filter((option) => option !== ISOLATED);
const wants = (part: string): boolean => chosen.length === 0 || chosen.includes(part);

// molly-brown listens on every interface, so it runs only in a network namespace that has none but loopback.
const unshare = [process.getuid?.() === 0 ? '-n' : '-rn', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
const canIsolate = (): boolean => spawnSync('unshare', [...unshare, 'which', 'molly-brown']).status === 0;

if (process.platform !== 'linux') {
  console.log('This benchmark needs Linux: it uses many loopback addresses, and reads processor time from /proc.');
} else if (!isIsolated && (wants('throughput') || wants('guard')) && canIsolate()) {
  const again = [process.execPath, ...process.execArgv, ...process.argv.slice(1), ISOLATED];
  process.exitCode = spawnSync('unshare', [...unshare, ...again], { stdio: 'inherit' }).status ?? 1;
} else {
  if (wants('memory')) measureGuardMemory();
  if (wants('throughput')) await measureThroughput({ withMollyBrown: isIsolated });
  if (wants('guard')) await measureGuard({ withMollyBrown: isIsolated });
  if (wants('flood')) await measureFlood();
}
