import type { Surroundings } from '../../src/gate/core.js';
import { geminiResult, gopherResult } from '../../src/page/results/fetch.js';
import { Reader } from '../../src/reader/reader.js';
import { type Env, testCore } from './core.js';

/** A reader in this process. Every result that `fetch` gives is checked against its published schema. */
export function testReader(env: Env = {}, surroundings: Surroundings = {}) {
  const core = testCore(env, surroundings);
  const reader = new Reader(core);
  const fetch = async (url: string, request = {}, call = {}) => {
    const result = await reader.fetch(url, request, call);
    (/^\W*gopher/i.test(url) ? gopherResult : geminiResult).parse(result);
    return JSON.parse(JSON.stringify(result));
  };
  const codeOf = async (url: string, request = {}) => {
    const result = await fetch(url, request);
    return result.error?.code ?? result.kind;
  };
  return { core, reader, fetch, codeOf };
}

/** Settings for a property test: the same cases on every run, and few enough to be quick. */
export const SEEDED = { seed: 1965, numRuns: 300 };
