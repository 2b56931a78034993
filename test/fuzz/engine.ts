import { readdirSync } from 'node:fs';
import { PorchlightError } from '../../src/errors/error.js';
import type { FuzzTarget } from './target.js';

export type Random = (below: number) => number;

export const TOKENS = [
  ...' \t\n\r\0.,:;/\\?#%&*$<>"\'[]()=-_@~`|0a',
  '\r\n',
  '%2e',
  '../',
  '```',
  '=> ',
  '\ufeff',
  '\u202e',
  'é',
  '日',
  '🌱',
  '9'.repeat(20),
];

export async function allTargets(): Promise<FuzzTarget[]> {
  const files = readdirSync(new URL('targets/', import.meta.url)).map((file) => file.replace(/\.ts$/, ''));
  return (await Promise.all(files.map((file) => import(`./targets/${file}.ts`)))).flatMap(({ targets }) => targets);
}

/** A linear congruential generator: the same seed gives the same inputs on every machine. */
export function seeded(seed: number): Random {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

export function mutated({ samples }: FuzzTarget, random: Random): Buffer {
  let input = Buffer.from(samples[random(samples.length)]);
  for (let edits = 1 + random(6); edits > 0; edits--) {
    const at = random(input.length + 1);
    const inserted = [Buffer.alloc(0), Buffer.of(random(256)), piece(input, random)][random(3)];
    const removed = [0, 1, random(12), random(input.length)][random(4)];
    input = Buffer.concat([input.subarray(0, at), inserted, input.subarray(at + removed)]);
  }
  return input;
}

/** A family of inputs that differ only in how often one piece repeats, to see how time grows with size. */
export function pumped({ samples }: FuzzTarget, random: Random): (bytes: number) => Buffer {
  const sample = Buffer.from(samples[random(samples.length)]);
  const at = random(sample.length + 1);
  const unit = Buffer.concat(Array.from({ length: 1 + random(2) }, () => piece(sample, random)));
  const rest = random(3) === 0 ? Buffer.from('!') : sample.subarray(at);
  return (bytes) => Buffer.concat([sample.subarray(0, at), Buffer.alloc(bytes - (bytes % unit.length), unit), rest]);
}

/** Throws, showing the input, if the parser throws anything but a PorchlightError. */
export async function attempt(target: FuzzTarget, input: Buffer): Promise<void> {
  try {
    await target.parse(input);
  } catch (cause) {
    if (!(cause instanceof PorchlightError)) throw new Error(`${target.name} threw on ${shown(input)}`, { cause });
  }
}

export function shown(input: Buffer): string {
  return JSON.stringify(input.toString('latin1', 0, 400));
}

function piece(input: Buffer, random: Random): Buffer {
  if (input.length === 0 || random(2) === 0) return Buffer.from(TOKENS[random(TOKENS.length)]);
  const from = random(input.length);
  return input.subarray(from, from + 1 + random(random(2) ? 4 : 40));
}
