// The long fuzz: npm run fuzz -- [--seed N] [--runs N] [--only NAME]
import { spawnSync } from 'node:child_process';
import { parseArgs } from 'node:util';
import { allTargets, attempt, mutated, pumped, seeded, shown } from './engine.js';
import type { FuzzTarget } from './target.js';

const text = { type: 'string' } as const;
const { seed = '1965', runs = '20000', only } = parseArgs({ options: { seed: text, runs: text, only: text } }).values;

const [SMALL, LARGE] = [8000, 128_000];
/** Linear time grows 16 times between the two sizes and quadratic time 256 times. */
const WORST_GROWTH = 64;
const NOISE_MS = 40;
const HANG_MS = 60_000 + Number(runs) * 15;

async function cpuMs(target: FuzzTarget, input: Buffer, tries: number): Promise<number> {
  let least = Infinity;
  for (let n = 0; n < tries; n++) {
    const before = process.cpuUsage();
    await attempt(target, input);
    const { user, system } = process.cpuUsage(before);
    least = Math.min(least, (user + system) / 1000);
  }
  return least;
}

async function fuzz(target: FuzzTarget): Promise<void> {
  const random = seeded(Number(seed));
  for (let run = 0; run < Number(runs); run++) await attempt(target, mutated(target, random));
  for (let run = 0; run < Number(runs) / 100; run++) {
    const ofSize = pumped(target, random);
    const isSteep = async (tries: number) => {
      const large = await cpuMs(target, ofSize(LARGE), tries);
      return large > NOISE_MS && large > WORST_GROWTH * (await cpuMs(target, ofSize(SMALL), tries));
    };
    if ((await isSteep(1)) && (await isSteep(3)))
      throw new Error(`${target.name} takes more than linear time on the likes of ${shown(ofSize(100))}`);
  }
}

const targets = await allTargets();
if (only) {
  const target = targets.find(({ name }) => name === only);
  if (!target) throw new Error(`Choose one of: ${targets.map(({ name }) => name).join(', ')}`);
  await fuzz(target);
  console.log(`ok   ${only}`);
} else {
  // Each runs in a process of its own, since only from outside can a hang be seen and stopped.
  for (const { name } of targets) {
    const args = [...process.execArgv, ...process.argv.slice(1), '--only', name];
    const { status, signal } = spawnSync(process.execPath, args, {
      stdio: 'inherit',
      timeout: HANG_MS,
      killSignal: 'SIGKILL',
    });
    if (status === 0) continue;
    console.log(`${signal ? 'HUNG' : 'FAIL'} ${name}`);
    process.exitCode = 1;
  }
}
