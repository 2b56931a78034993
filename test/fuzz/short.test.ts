import { expect, test } from 'vitest';
import { allTargets, attempt, mutated, pumped, seeded } from './engine.js';
import { FORMATS } from './formats.js';
import { field, many, oddRecipe, ordinaryRecipe } from './structure.js';

const targets = await allTargets();

test.each(targets.map((target) => [target.name, target]))(
  '%s takes damaged and swollen input',
  async (name, target) => {
    const random = seeded(70);
    const structured = FORMATS.filter((format) => format.targets.includes(name)).flatMap(({ structure }) =>
      [ordinaryRecipe(structure), oddRecipe(structure, random)].map((recipe) => recipe.ofSize(10_000)),
    );
    const inputs = [...Array.from({ length: 300 }, () => mutated(target, random)), pumped(target, random)(20_000)];
    for (const input of [...inputs, ...structured]) await expect(attempt(target, input)).resolves.toBeUndefined();
  },
);

test('every format names targets that exist', () => {
  expect(targets.map(({ name }) => name)).toEqual(expect.arrayContaining(FORMATS.flatMap((format) => format.targets)));
});

test('a structured input fills its size, and some have a long field and many records at once', () => {
  const structure = ['<', field('base'), '>', many('[№]')];
  expect(String(ordinaryRecipe(structure).ofSize(16))).toBe('<base>[0][1][2]');
  const random = seeded(70);
  const inputs = Array.from({ length: 10 }, () => oddRecipe(structure, random).ofSize(30_000));
  expect(inputs.every(({ length }) => length > 29_990 && length <= 30_000)).toBe(true);
  expect(inputs.some((input) => input.indexOf('>[0]') > 3000 && input.includes('[3000]'))).toBe(true);
});
