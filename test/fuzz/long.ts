// The long fuzz: npm run fuzz -- [--seed N] [--runs N] [--large N] [--only NAME]
import { spawnSync } from 'node:child_process';
import { parseArgs } from 'node:util';
import { type Cost, costOf, cpuMs } from './cost.js';
import { allTargets, attempt, mutated, pumped, seeded, shown } from './engine.js';
import { FORMATS, type Format } from './formats.js';
import { oddRecipe, ordinaryRecipe } from './structure.js';
import type { FuzzTarget } from './target.js';

const text = { type: 'string' } as const;
const options = { seed: text, runs: text, large: text, only: text };
const { seed = '1965', runs = '20000', large: largeRuns = '40', only } = parseArgs({ options }).values;

const [SMALL, LARGE] = [8000, 128_000];
/** Linear time grows 16 times between the two sizes and quadratic time 256 times. */
const WORST_GROWTH = 64;
const NOISE_MS = 40;
/** No input may cost more than this many times an ordinary one of its size. */
const WORST_RATIO = 10;
/** An ordinary input counts as at least this much, since fetching it costs as much before any parser runs. */
const LEAST_COST: Cost = { ms: 30, megabytes: 10 };
/** The first tries of any input also pay for compiling the code that it reaches. */
const TRIES = 3;
const MAX_FINDINGS = 2;
const HANG_MS = 60_000 + Number(runs) * 15 + Number(largeRuns) * 10_000;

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

/** Describes the inputs of this format that cost far more than an ordinary one. */
async function* costlyInputs(target: FuzzTarget, { structure, bytes }: Format): AsyncGenerator<string> {
  const random = seeded(Number(seed));
  // A smaller size comes first, so that a quadratic cost is found without waiting for it.
  const ordinary = new Map<number, Cost>();
  for (const size of [bytes / 8, bytes])
    ordinary.set(size, await costOf(target, ordinaryRecipe(structure).ofSize(size), TRIES));
  for (let run = 0, found = 0; run < Number(largeRuns) && found < MAX_FINDINGS; run++) {
    const recipe = oddRecipe(structure, random);
    for (const [size, usual] of ordinary) {
      const input = recipe.ofSize(size);
      if (!exceeds(await costOf(target, input), usual)) continue;
      const cost = await costOf(target, input, TRIES);
      if (!exceeds(cost, usual)) continue;
      found++;
      yield `${shownCost(cost)} against ${shownCost(usual)}, on ${size} bytes of ${recipe.description}`;
      break;
    }
  }
}

function exceeds(cost: Cost, usual: Cost): boolean {
  return (['ms', 'megabytes'] as const).some((of) => cost[of] > WORST_RATIO * Math.max(usual[of], LEAST_COST[of]));
}

function shownCost({ ms, megabytes }: Cost): string {
  return `${Math.round(ms)} ms and ${Math.round(megabytes)} MB`;
}

const targets = await allTargets();
if (only) {
  const target = targets.find(({ name }) => name === only);
  if (!target) throw new Error(`Choose one of: ${targets.map(({ name }) => name).join(', ')}`);
  await fuzz(target);
  for (const format of FORMATS.filter((each) => each.targets.includes(only))) {
    for await (const finding of costlyInputs(target, format)) {
      console.log(`COST ${only}: ${finding}`);
      process.exitCode = 1;
    }
  }
  if (!process.exitCode) console.log(`ok   ${only}`);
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
