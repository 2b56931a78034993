import { expect, test } from 'vitest';
import { allTargets, attempt, mutated, pumped, seeded } from './engine.js';

test.each((await allTargets()).map((target) => [target.name, target]))(
  '%s takes damaged and swollen input',
  async (_, target) => {
    const random = seeded(70);
    const inputs = [...Array.from({ length: 300 }, () => mutated(target, random)), pumped(target, random)(20_000)];
    for (const input of inputs) await expect(attempt(target, input)).resolves.toBeUndefined();
  },
);
