import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { RULES } from '../../src/lint/lint-run.js';
import type { Cases } from './linting.js';

// The cases of every rule run from this one file, since starting a file for each would cost more than they do.

const names = RULES.map(({ name }) => name);
const namesIn = (folder: string) =>
  readdirSync(new URL(folder, import.meta.url)).map((file) => file.replace('.ts', ''));
const allCases: Cases[] = await Promise.all(names.map(async (name) => (await import(`./rules/${name}.ts`)).cases));

test('every rule has a file, cases and an entry in the docs, under one name', () => {
  const docs = readFileSync(new URL('../../docs/lint-rules.md', import.meta.url), 'utf8');
  expect(namesIn('../../src/lint/rules').sort()).toEqual([...names, 'index'].sort());
  expect(namesIn('./rules').sort()).toEqual([...names].sort());
  expect([...docs.matchAll(/^### (.*)/gm)].map(([, name]) => name).sort()).toEqual([...names].sort());
  // Each entry opens with why the rule matters.
  for (const name of names) expect(docs).toMatch(new RegExp(`^### ${name}\\n\\n[^-\\n].*\\.$`, 'm'));
  for (const { fails, passes } of allCases)
    expect(Math.min(Object.keys(fails).length, Object.keys(passes).length)).toBeGreaterThan(0);
});

describe.each(names.map((name, index) => [name, allCases[index]] as const))('%s', (name, { fails, passes }) => {
  const found = async (run) => (await run()).findings.filter(({ rule }) => rule === name);

  test.each(Object.entries(fails))('finds %s', async (_title, [run, where, words, more]) => {
    const [severity, line] = where.split(':');
    const expected = { severity, line: line ? Number(line) : null, message: expect.stringContaining(words), ...more };
    expect(await found(run)).toContainEqual(expect.objectContaining(expected));
  });

  test.each(Object.entries(passes))('passes %s', async (_title, run) => {
    expect(await found(run)).toEqual([]);
  });
});
